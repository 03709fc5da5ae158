"""Values as the matrix that distances are measured on: missing ones filled, categories one-hot.

scikit-learn's imputer and encoder would do the same, but the worked problems must not load it,
and they take longer than a whole small fit.
"""

from dataclasses import dataclass

import numpy as np

from knnlab.classifiers.features import UNSEEN, Features
from knnlab.classifiers.inputs import MAX_VALUES
from knnlab.errors import InputError


@dataclass(frozen=True)
class Encoding:
    """A number or a boolean takes one matrix column, and any other category one of its own.

    Two different categories differ in two matrix columns, so each column has weight 1/2 and the
    feature's term is 0 or 1. An unseen category is equally far from every training row.
    """

    fill: np.ndarray  # (features,) what a missing value becomes
    source: np.ndarray  # (matrix columns,) the feature behind each
    category: np.ndarray  # (matrix columns,) the category that each marks, or NaN for a copy
    is_categorical: np.ndarray  # (matrix columns,)
    unscaled: np.ndarray  # (matrix columns,) categories and counts
    was_complete: bool  # whether the training rows had no missing value

    @property
    def weights(self) -> np.ndarray:
        return np.where(np.isnan(self.category), 1.0, 0.5)

    @property
    def starts(self) -> np.ndarray:
        """Each feature's first matrix column."""
        return np.searchsorted(self.source, np.arange(len(self.fill)))

    def filled(self, values: np.ndarray) -> np.ndarray:
        if not np.isnan(np.einsum("ij->", values)):  # quicker than looking at each
            return values
        return np.where(np.isnan(values), self.fill, values)

    def apply(self, values: np.ndarray, is_complete: bool = False) -> np.ndarray:
        """(rows, features) -> (rows, matrix columns)"""
        values = values if is_complete else self.filled(values)
        if not self.is_categorical.any():
            return values
        matrix = values.take(self.source, axis=1)
        np.equal(matrix, self.category, out=matrix, where=~np.isnan(self.category))
        matrix[(matrix == UNSEEN) & self.is_categorical] = 0.5  # neither true nor false
        return matrix


def fit_encoding(features: Features, values: np.ndarray) -> Encoding:
    """Learn the encoding from the training rows' values (rows, features).

    >>> from knnlab.classifiers.features import read_features
    >>> features, values = read_features([["red", 1], ["blue", None], ["red", 2]])
    >>> fit_encoding(features, values).apply(values).tolist()
    [[0.0, 1.0, 1.0], [1.0, 0.0, 1.5], [0.0, 1.0, 2.0]]
    """
    means = _means(values)
    if not (is_complete := bool(np.isfinite(means).all())):
        features.refuse_infinity(values)
    widths, seen = np.ones(len(features.names), dtype=int), {}
    for index in np.flatnonzero(features.is_categorical & ~features.is_boolean):
        present = np.flatnonzero(_category_counts(values[:, index]))
        seen[index] = present if len(present) else np.zeros(1, dtype=np.intp)
        widths[index] = len(seen[index])
    if seen and len(values) * widths.sum() > MAX_VALUES:
        raise InputError(
            f"column {features.names[widths.argmax()]!r} has {widths.max():,} categories, too "
            f"many for {len(values):,} rows; drop it, or merge its rare categories"
        )
    source = np.repeat(np.arange(len(widths)), widths)
    category = np.full(len(source), np.nan)
    for index, present in seen.items():
        category[source == index] = present
    is_categorical = features.is_categorical[source]
    unscaled = is_categorical | features.is_count[source]
    fill = typical_row(features, values, means)
    return Encoding(fill, source, category, is_categorical, unscaled, is_complete)


def typical_row(
    features: Features, values: np.ndarray, means: np.ndarray | None = None
) -> np.ndarray:
    """Each feature's mean, or its commonest category (the first, in a tie); 0 if it is empty."""
    typical = mean_of_present(values, means)
    typical[np.isnan(typical)] = 0
    typical[features.is_boolean] = typical[features.is_boolean] > 0.5
    for index in np.flatnonzero(features.is_categorical & ~features.is_boolean):
        typical[index] = _category_counts(values[:, index]).argmax()
    return typical


def mean_of_present(values: np.ndarray, means: np.ndarray | None = None) -> np.ndarray:
    """As `np.nanmean(values, axis=0)`, but quick where nothing is missing, and with no warning.

    `means` are the plain means, if they are already known.
    """
    mean = _means(values) if means is None else means
    if (has_missing := np.isnan(mean)).any():
        # Sorted, so that the rows' order cannot change a filled value's last digit, and so a tie.
        incomplete = np.sort(values[:, has_missing], axis=0)
        with np.errstate(invalid="ignore"):
            mean[has_missing] = np.nansum(incomplete, axis=0) / (~np.isnan(incomplete)).sum(axis=0)
    return mean


def _means(values: np.ndarray) -> np.ndarray:
    return np.einsum("ij->j", values) / len(values)  # quicker than mean() along short rows


def _category_counts(column: np.ndarray) -> np.ndarray:
    return np.bincount(column[column >= 0].astype(np.intp), minlength=1)
