"""A table's values as columns on one scale, which needs no labels and tolerates outliers."""

from typing import Any

import numpy as np

from knnlab.classifiers.features import Features
from knnlab.classifiers.inputs import dense
from knnlab.neighbors.threads import blocks

_QUANTILES = 65  # per feature; ranks are interpolated between them
_LARGEST_Z = 4.0  # standard deviations that a z-score approaches and never reaches
_MANY_CATEGORIES = 100  # in a feature with more, a category needs 3 rows, so identifiers drop out
_MOST_ONE_HOT_VALUES = 2**24  # rows x categories, past which the rarer categories count as unseen
_MOST_WORDS = 2000  # features of a table of counts; rarer ones are ignored
_VALUES_AT_ONCE = 2**15  # that stay in the cache
_MISSING = -2  # a missing value's code as a category


class Columns:
    """The columns for a training table's `values` (rows, features), whatever their order.

    A number becomes the mean of its scaled rank and its softly clipped z-score. If it is missing
    it becomes 0, and a further column flags that. Each category, "missing" included, gets a
    column of 0 and 1. `source` holds the feature behind each column.

    >>> from knnlab.classifiers.features import read_features
    >>> features, values = read_features([[1, "red"], [3, "blue"], [None, "red"]])
    >>> Columns(features, values).apply(values).astype(float).round(1).tolist()
    [[-0.9, 0.0, 0.0, 1.0], [0.9, 0.0, 1.0, 0.0], [0.0, 1.0, 0.0, 1.0]]
    """

    def __init__(self, features: Features, values: Any) -> None:
        self.used: np.ndarray | slice = slice(None)
        if features.is_count.all() and values.shape[1] > _MOST_WORDS:
            frequency = np.asarray((values != 0).sum(axis=0)).ravel()
            self.used = np.sort(np.argsort(-frequency, kind="stable")[:_MOST_WORDS])
        values = dense(values[:, self.used])
        self.is_categorical = (features.is_categorical & ~features.is_boolean)[self.used]
        varies = np.fmax.reduce(values) > np.fmin.reduce(values)
        self.numeric = np.flatnonzero(varies & ~self.is_categorical)
        self._fit_numbers(np.sort(values.T[self.numeric], axis=1))

        flags, most = [], max(_MANY_CATEGORIES, _MOST_ONE_HOT_VALUES // len(values))
        for feature in np.flatnonzero(self.is_categorical | np.isnan(values).any(axis=0)).tolist():
            codes, counts = np.unique(self._codes(values, feature), return_counts=True)
            too_rare = np.sort(counts)[:-most].max(initial=2 * (len(codes) > _MANY_CATEGORIES))
            codes = codes[(counts > too_rare) & (counts < len(values))]
            flags += [(feature, code) for code in codes if self.is_categorical[feature] or code]
        if not flags and not len(self.numeric):
            flags = [(0, _MISSING - 1)]  # nothing varies, but a search needs a column
        self.flagged, self.flag_codes = np.array(flags, dtype=np.intp).reshape(-1, 2).T
        self.source = np.arange(len(features.names))[self.used][np.r_[self.numeric, self.flagged]]

    def apply(self, values: Any) -> np.ndarray:
        """(rows, features) -> float32 (rows, columns)"""
        values = dense(values[:, self.used])
        matrix = np.empty((len(values), len(self.source)), np.float32)
        for part in blocks(len(self.numeric), _VALUES_AT_ONCE / len(values)):
            with np.errstate(over="ignore"):
                numbers = np.clip(values.T[self.numeric[part]] / self.unit[part], -1e100, 1e100)
            z = (numbers - self.mean[part]) / self.deviation[part]
            z /= np.sqrt(1 + (z / _LARGEST_Z) ** 2)
            z += list(map(np.interp, numbers, self.quantiles[part], self.ranks[part]))
            matrix[:, : len(self.numeric)][:, part] = np.where(np.isnan(z), 0, z / 2).T
        matrix[:, len(self.numeric) :] = self._codes(values, self.flagged) == self.flag_codes
        return matrix

    def _codes(self, values: np.ndarray, features: Any) -> np.ndarray:
        """Each value's category; every number that is present has the category 0."""
        chosen = values[:, features]
        return np.where(np.isnan(chosen), _MISSING, chosen * self.is_categorical[features])

    def _fit_numbers(self, ordered: np.ndarray) -> None:
        """`ordered` is (features, rows), sorted, so that the rows' order cannot change a sum."""
        # Dividing by the largest value keeps squares from overflowing or vanishing.
        self.unit = np.fmax.reduce(abs(ordered), axis=1, keepdims=True)
        ordered /= self.unit
        self.mean = np.nanmean(ordered, axis=1, keepdims=True)
        self.deviation = np.nanstd(ordered, axis=1, keepdims=True)
        levels = np.linspace(0, 1, _QUANTILES)
        present = (~np.isnan(ordered)).sum(axis=1, keepdims=True)
        places = np.minimum(levels * present, present - 1).astype(np.intp)
        self.quantiles = np.take_along_axis(ordered, places, axis=1)
        # Equal quantiles share the mean of their levels.
        rises = np.diff(self.quantiles, prepend=-np.inf, append=np.inf) > 0
        lowest = np.maximum.accumulate(levels * rises[:, :-1], axis=1)
        highest = np.minimum.accumulate(np.where(rises[:, 1:], levels, 1)[:, ::-1], axis=1)[:, ::-1]
        self.ranks = (lowest + highest - 1) * np.sqrt(3)  # uniform ranks then have variance 1
