"""Naive Bayes on a matrix of values, with a distribution for each kind of feature.

Each distribution's `log_factors` takes values (rows, all features) and gives the sum of its own
features' log factors, (rows, classes). A missing value adds nothing.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from knnlab.classifiers.features import Features
from knnlab.classifiers.inputs import is_sparse
from knnlab.errors import InputError
from knnlab.neighbors.threads import blocks

_LOG_ZERO = -1e290  # -inf would turn a matrix product into NaN
_RULED_OUT = -1e280  # a log product below this has a factor of 0
_VARIANCE_FLOOR = 1e-9  # a share of the feature's own variance, so that units never matter
_ROUNDING = 1e-14  # log products this close, for their size, are the same product
_VALUES_AT_ONCE = 2**16
_FIRST_ROWS = 16  # enough for most numeric features to show a third value


@dataclass(frozen=True)
class Categorical:
    """One categorical feature."""

    column: int
    counts: np.ndarray  # (classes, categories)
    alpha: float

    @classmethod
    def fit(
        cls,
        values: np.ndarray,
        column: int,
        labels: np.ndarray,
        shape: tuple[int, int],
        alpha: float,
    ) -> Self:
        classes, categories = shape
        codes = np.fmax(values[:, column], -1).astype(np.intp) + 1  # missing ones gather in bin 0
        counts = np.bincount(codes * classes + labels, minlength=(categories + 1) * classes)
        return cls(column, counts.reshape(-1, classes)[1:].T, alpha)

    def log_factors(self, values: np.ndarray) -> np.ndarray:
        return self._by_category.take(np.fmax(values[:, self.column], -1).astype(np.intp), axis=0)

    @cached_property
    def _by_category(self) -> np.ndarray:
        """(categories + 1, classes). The spare last row is the 0 of a missing or unseen one."""
        seen = np.flatnonzero(self.counts.any(axis=0))
        logs = np.zeros((self.counts.shape[1] + 1, len(self.counts)))
        logs[seen] = _log_frequencies(self.counts[:, seen], self.alpha).T
        return logs


@dataclass(frozen=True)
class Bernoulli:
    """Features with two values. Any other number counts as the nearer one."""

    columns: np.ndarray
    threshold: np.ndarray  # (columns,)
    counts: np.ndarray  # (classes, columns, 2)
    alpha: float

    @classmethod
    def fit(
        cls, by_class: list[np.ndarray], columns: np.ndarray, threshold: np.ndarray, alpha: float
    ) -> Self:
        counts = [[side.sum(axis=0) for side in _sides(rows, threshold)] for rows in by_class]
        return cls(columns, threshold, np.array(counts).transpose(0, 2, 1), alpha)

    def log_factors(self, values: np.ndarray) -> np.ndarray:
        is_low, is_high = _sides(_take(values, self.columns), self.threshold)
        return is_low @ self._by_side[0] + is_high @ self._by_side[1]

    @cached_property
    def _by_side(self) -> np.ndarray:
        return np.ascontiguousarray(_log_frequencies(self.counts, self.alpha).T)


@dataclass(frozen=True)
class Multinomial:
    """Features that count draws from one vocabulary. The values may be a sparse matrix."""

    columns: np.ndarray
    counts: np.ndarray  # (classes, columns)
    alpha: float

    @classmethod
    def fit(
        cls, values: Any, columns: np.ndarray, labels: np.ndarray, classes: int, alpha: float
    ) -> Self:
        words = _word_counts(values, columns)
        counts = [np.ravel(words[labels == label].sum(axis=0)) for label in range(classes)]
        return cls(columns, np.array(counts), alpha)

    def log_factors(self, values: Any) -> np.ndarray:
        return _word_counts(values, self.columns) @ self._by_word

    @cached_property
    def _by_word(self) -> np.ndarray:
        return np.ascontiguousarray(_log_frequencies(self.counts, self.alpha).T)


@dataclass(frozen=True)
class Gaussian:
    """Other numeric features. Means and variances are in units of `span`, from `origin`."""

    columns: np.ndarray
    origin: np.ndarray  # (columns,)
    span: np.ndarray
    mean: np.ndarray  # (classes, columns)
    variance: np.ndarray

    @classmethod
    def fit(
        cls, by_class: list[np.ndarray], columns: np.ndarray, low: np.ndarray, high: np.ndarray
    ) -> Self:
        span = high - low
        moments = [_moments(_in_spans(rows, low, span)) for rows in by_class]
        count, mean, variance = np.array(moments).transpose(1, 0, 2)
        share = count / count.sum(axis=0)
        overall_mean = (share * mean).sum(axis=0)
        overall_variance = (share * (variance + (mean - overall_mean) ** 2)).sum(axis=0)
        # A class with no value for a feature takes the curve of all rows.
        mean = np.where(count > 0, mean, overall_mean)
        variance = np.where(count > 0, variance, overall_variance)
        return cls(columns, low, span, mean, variance + _VARIANCE_FLOOR * overall_variance)

    def log_factors(self, values: np.ndarray) -> np.ndarray:
        squares, log_peaks = self._squares(values), self._log_peak.sum(axis=1)
        if (missing := np.isnan(squares[0])).any():
            squares[:, missing] = 0
            log_peaks = np.einsum("rn,cn->rc", ~missing, self._log_peak)
        return log_peaks - np.einsum("crn,cn->rc", squares, self._steepness)

    def log_densities(self, row: np.ndarray) -> np.ndarray:
        """One row's factors, not summed: (all features,) -> (classes, columns)."""
        return self._log_peak - self._squares(row[None])[:, 0] * self._steepness

    def _squares(self, values: np.ndarray) -> np.ndarray:
        """The squared differences from each class's mean: (classes, rows, columns)."""
        with np.errstate(over="ignore"):
            scaled = _in_spans(_take(values, self.columns), self.origin, self.span)
            differences = scaled - self.mean[:, None]
            return np.square(differences, out=differences)

    @cached_property
    def _steepness(self) -> np.ndarray:
        return 0.5 / self.variance

    @cached_property
    def _log_peak(self) -> np.ndarray:
        return -np.log(2 * np.pi * self.variance) / 2 - np.log(self.span)


@dataclass(frozen=True)
class BayesModel:
    """A feature that has no distribution never varied in training, and is ignored."""

    class_sizes: np.ndarray
    given_priors: np.ndarray | None
    categoricals: list[Categorical]
    bernoulli: Bernoulli
    gaussian: Gaussian
    multinomial: Multinomial

    @property
    def priors(self) -> np.ndarray:
        given = self.given_priors
        return self.class_sizes / self.class_sizes.sum() if given is None else given

    def log_products(self, values: Any) -> np.ndarray:
        """log(prior × factors), shape (rows, classes)."""
        total = np.tile(_safe_log(self.priors), (values.shape[0], 1))
        for feature in self.categoricals:
            total += feature.log_factors(values)
        if len(self.multinomial.columns):
            total += self.multinomial.log_factors(values)
        width = max(len(self.bernoulli.columns) + self.gaussian.mean.size, 1)
        for group in (self.bernoulli, self.gaussian):
            for rows in blocks(len(total), _VALUES_AT_ONCE / width) if len(group.columns) else []:
                total[rows] += group.log_factors(values[rows])
        return np.where(total > _RULED_OUT, total, -np.inf)

    def log_posteriors(self, values: Any) -> np.ndarray:
        """Shape (rows, classes). A row that rules out every class gets the prior."""
        logs = np.asfortranarray(self.log_products(values))  # quicker to reduce over few classes
        logs[np.isneginf(logs).all(axis=1)] = _safe_log(self.priors)
        best = logs.max(axis=1, keepdims=True)
        logs -= best
        logs[logs > _ROUNDING * -np.abs(best)] = 0
        return logs - np.log(np.exp(logs).sum(axis=1, keepdims=True))


def fit_bayes(
    features: Features,
    values: Any,
    labels: np.ndarray,
    classes: int,
    alpha: float = 1.0,
    priors: np.ndarray | None = None,
) -> BayesModel:
    """Fit on training values (rows, features) and class codes (rows,), skipping missing values.

    >>> values = np.array([[1.0], [2.0], [8.0], [9.0]])
    >>> model = fit_bayes(Features.numeric(1), values, np.array([0, 0, 1, 1]), classes=2)
    >>> model.log_posteriors(np.array([[3.0], [7.0]])).argmax(axis=1).tolist()
    [0, 1]
    """
    is_number = isinstance(alpha, int | float | np.number) and not isinstance(alpha, bool)
    if not (is_number and 0 <= alpha < np.inf):
        raise InputError(f"alpha is {alpha!r}; give a number from 0 up (1 is Laplace smoothing)")
    is_text = features.is_categorical & ~features.is_boolean
    numeric = np.flatnonzero(~is_text & ~features.is_count)
    numbers = _take(values, numeric)
    low, high = np.fmin.reduce(numbers, axis=0), np.fmax.reduce(numbers, axis=0)
    is_normal = _has_third_value(numbers[:_FIRST_ROWS], low, high)
    if not is_normal.all():
        is_normal = _has_third_value(numbers, low, high)
    is_binary, threshold = ~is_normal & (low < high), low / 2 + high / 2
    if is_binary.any() and not is_normal.any():
        # Among binary features alone, a constant is one too: a word that no training row has.
        is_binary |= low == high
        threshold = np.where(low < high, threshold, np.where(low == 0, 0.5, low / 2))
    by_class = [numbers.compress(labels == label, axis=0) for label in range(classes)]
    binary, normal = np.flatnonzero(is_binary), np.flatnonzero(is_normal)
    return BayesModel(
        np.bincount(labels, minlength=classes),
        priors,
        [
            Categorical.fit(values, column, labels, (classes, len(categories)), alpha)
            for column in np.flatnonzero(is_text).tolist()
            if (categories := features.categories[column])
        ],
        Bernoulli.fit(
            [_take(rows, binary) for rows in by_class], numeric[binary], threshold[binary], alpha
        ),
        Gaussian.fit(
            [_take(rows, normal) for rows in by_class], numeric[normal], low[normal], high[normal]
        ),
        Multinomial.fit(values, np.flatnonzero(features.is_count), labels, classes, alpha),
    )


def _take(values: Any, columns: np.ndarray) -> Any:
    if not len(columns):
        return np.empty((values.shape[0], 0))
    return values if len(columns) == values.shape[1] else values[:, columns]


def _word_counts(values: Any, columns: np.ndarray) -> Any:
    words = _take(values, columns)
    stored = words.data if is_sparse(words) else words
    if stored.min(initial=0) >= 0:
        return words
    if (stored < 0).any():
        raise InputError(f"{np.nanmin(stored):g} cannot be a count; set `counts` to leave it out")
    return np.nan_to_num(words)  # a missing count adds nothing, like a count of 0


def _has_third_value(values: np.ndarray, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    return np.any((values > low) & (values < high), axis=0)


def _sides(values: np.ndarray, threshold: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return values <= threshold, values > threshold  # a missing value is on neither


def _in_spans(values: np.ndarray, origin: np.ndarray, span: np.ndarray) -> np.ndarray:
    shifted = values - origin
    shifted /= span
    return shifted


def _moments(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Count, mean and variance of each column's present values. Overwrites `rows`."""
    missing = np.isnan(rows)
    count = np.full(rows.shape[1], len(rows))
    if missing.any():
        count -= missing.sum(axis=0)
    rows[missing] = 0
    mean = np.einsum("rc->c", rows) / np.maximum(count, 1)
    rows -= mean
    rows[missing] = 0
    return count, mean, np.einsum("rc,rc->c", rows, rows) / np.maximum(count, 1)


def _log_frequencies(counts: np.ndarray, alpha: float) -> np.ndarray:
    smoothed = counts + float(alpha)
    smoothed[~smoothed.any(axis=-1)] = 1  # no value in this class and no smoothing: uniform
    return _safe_log(smoothed / smoothed.sum(axis=-1, keepdims=True))


def _safe_log(values: np.ndarray) -> np.ndarray:
    return np.log(values, out=np.full(values.shape, _LOG_ZERO), where=values > 0)
