"""Naive Bayes on a matrix of cells: counts for symbols and flags, normal curves for numbers."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from knnlab.classifiers.columns import Columns
from knnlab.errors import InputError

_VARIANCE_FLOOR = 1e-9  # a share of the column's own variance, so that units never matter
_LOG_ZERO = -1e290  # -inf would turn a matrix product into NaN
_ROUNDING = 1e-14  # log products this close, for their size, are the same product
_BLOCK_CELLS = 2**16


@dataclass(frozen=True)
class Flags:
    """Columns with two values. A cell counts as the nearer one."""

    columns: np.ndarray
    threshold: np.ndarray  # (flags,)
    counts: np.ndarray  # (classes, flags, 2)


@dataclass(frozen=True)
class Normals:
    """Numeric columns. Means and variances are in units of `span`, measured from `origin`."""

    columns: np.ndarray
    origin: np.ndarray  # (normals,)
    span: np.ndarray
    mean: np.ndarray  # (classes, normals)
    variance: np.ndarray

    def log_densities(self, cells: np.ndarray) -> np.ndarray:
        """(rows, columns) -> (classes, rows, normals), with NaN for a missing cell."""
        steepness, log_peak = self._curves
        with np.errstate(over="ignore"):
            terms = (_some(cells, self.columns) - self.origin) / self.span - self.mean[:, None]
            terms *= terms
            terms *= steepness
        terms += log_peak
        return terms

    @cached_property
    def _curves(self) -> tuple[np.ndarray, np.ndarray]:
        variance = self.variance[:, None]
        return -0.5 / variance, -np.log(2 * np.pi * variance) / 2 - np.log(self.span)


@dataclass(frozen=True)
class BayesModel:
    """A column in none of the three groups never varied in training, and is ignored."""

    alpha: float
    class_sizes: np.ndarray
    flags: Flags
    normals: Normals
    symbol_counts: dict[int, np.ndarray]  # column -> (classes, symbols)

    def log_products(self, cells: np.ndarray) -> np.ndarray:
        """log(prior × factors), shape (rows, classes)."""
        total = np.tile(_log(self.class_sizes / self.class_sizes.sum()), (len(cells), 1))
        for column, counts in self.symbol_counts.items():
            seen = np.flatnonzero(counts.any(axis=0))
            # The spare last row is the 0 that a missing or unseen symbol adds.
            by_symbol = np.zeros((counts.shape[1] + 1, len(counts)))
            by_symbol[seen] = self._log_frequencies(counts[:, seen]).T
            total += by_symbol[np.fmax(cells[:, column], -1).astype(np.intp)]
        low, high = np.ascontiguousarray(self._log_frequencies(self.flags.counts).T)
        width = len(self.flags.columns) + self.normals.mean.size
        step = max(_BLOCK_CELLS // max(width, 1), 1)
        for start in range(0, len(cells), step):
            block, sums = cells[start : start + step], total[start : start + step]
            if len(self.flags.columns):
                is_low, is_high = _sides(_some(block, self.flags.columns), self.flags.threshold)
                sums += is_low @ low + is_high @ high
            if len(self.normals.columns):
                terms = self.normals.log_densities(block)
                terms[:, np.isnan(terms[0])] = 0
                sums += np.einsum("crn->rc", terms)
        return np.where(total > _LOG_ZERO / 2, total, -np.inf)

    def log_posteriors(self, cells: np.ndarray) -> np.ndarray:
        """Shape (rows, classes). A row that rules out every class gets the prior."""
        logs = self.log_products(cells)
        logs[np.isneginf(logs).all(axis=1)] = _log(self.class_sizes)
        best = logs.max(axis=1, keepdims=True)
        logs -= best
        logs[logs > _ROUNDING * -np.abs(best)] = 0
        return logs - np.log(np.exp(logs).sum(axis=1, keepdims=True))

    def predict(self, cells: np.ndarray) -> np.ndarray:
        """Each row's class number; the first, in a tie."""
        return self.log_posteriors(cells).argmax(axis=1)

    def _log_frequencies(self, counts: np.ndarray) -> np.ndarray:
        smoothed = counts + float(self.alpha)
        smoothed[~smoothed.any(axis=-1)] = 1  # no cell in this class and no smoothing: uniform
        return _log(smoothed / smoothed.sum(axis=-1, keepdims=True))


def fit_bayes(
    columns: Columns,
    cells: np.ndarray,
    labels: np.ndarray,
    n_classes: int,
    alpha: float = 1.0,
) -> BayesModel:
    """Fit on training cells (rows, columns) and class numbers (rows,), skipping missing cells.

    >>> cells = np.array([[1.0], [2.0], [8.0], [9.0]])
    >>> model = fit_bayes(Columns.numeric(1), cells, np.array([0, 0, 1, 1]), n_classes=2)
    >>> model.predict(np.array([[3.0], [7.0]])).tolist()
    [0, 1]
    """
    if not (isinstance(alpha, int | float | np.number) and 0 <= alpha < np.inf):
        raise InputError(f"alpha is {alpha!r}; give a number from 0 up (1 is Laplace smoothing)")
    low, high = np.fmin.reduce(cells, axis=0), np.fmax.reduce(cells, axis=0)
    is_text = columns.is_symbolic & ~columns.is_truth
    is_normal = ~is_text & ((cells > low) & (cells < high)).any(axis=0)
    is_flag = ~is_text & ~is_normal & (low < high)
    threshold = low / 2 + high / 2
    if is_flag.any() and not is_normal.any():
        # Among flags alone, a constant is a flag too: a word that no training message has.
        is_flag |= ~is_text & (low == high)
        threshold = np.where(low < high, threshold, np.where(low == 0, 0.5, low / 2))
    by_class = [cells[labels == label] for label in range(n_classes)]
    return BayesModel(
        alpha,
        np.bincount(labels, minlength=n_classes),
        _fit_flags(by_class, np.flatnonzero(is_flag), threshold[is_flag]),
        _fit_normals(by_class, np.flatnonzero(is_normal), low[is_normal], high[is_normal]),
        {
            index: _count_symbols(cells[:, index], len(symbols), labels, n_classes)
            for index, symbols in enumerate(columns.symbols)
            if symbols and is_text[index]
        },
    )


def _fit_flags(by_class: list[np.ndarray], columns: np.ndarray, threshold: np.ndarray) -> Flags:
    counts = [
        [side.sum(axis=0) for side in _sides(_some(rows, columns), threshold)] for rows in by_class
    ]
    return Flags(columns, threshold, np.array(counts).transpose(0, 2, 1))


def _fit_normals(
    by_class: list[np.ndarray], columns: np.ndarray, low: np.ndarray, high: np.ndarray
) -> Normals:
    span = high - low
    moments = [_moments((_some(rows, columns) - low) / span) for rows in by_class]
    count, mean, variance = np.array(moments).transpose(1, 0, 2)
    share = count / count.sum(axis=0)
    overall_mean = (share * mean).sum(axis=0)
    overall_variance = (share * (variance + (mean - overall_mean) ** 2)).sum(axis=0)
    # A class with no cell in a column takes the curve of all rows.
    mean = np.where(count > 0, mean, overall_mean)
    variance = np.where(count > 0, variance, overall_variance)
    return Normals(columns, low, span, mean, variance + _VARIANCE_FLOOR * overall_variance)


def _moments(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Count, mean and variance of each column's present cells. Overwrites `rows`."""
    missing = np.isnan(rows)
    count = len(rows) - missing.sum(axis=0)
    rows[missing] = 0
    mean = rows.sum(axis=0) / np.maximum(count, 1)
    rows -= mean
    rows[missing] = 0
    return count, mean, np.einsum("rc,rc->c", rows, rows) / np.maximum(count, 1)


def _count_symbols(
    column: np.ndarray, n_symbols: int, labels: np.ndarray, n_classes: int
) -> np.ndarray:
    present = column >= 0
    bins = labels[present] * n_symbols + column[present].astype(np.intp)
    return np.bincount(bins, minlength=n_classes * n_symbols).reshape(n_classes, n_symbols)


def _some(cells: np.ndarray, columns: np.ndarray) -> np.ndarray:
    return cells if len(columns) == cells.shape[1] else cells[:, columns]


def _sides(cells: np.ndarray, threshold: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return cells <= threshold, cells > threshold  # a missing cell is on neither


def _log(values: np.ndarray) -> np.ndarray:
    return np.log(values, out=np.full(values.shape, _LOG_ZERO), where=values > 0)
