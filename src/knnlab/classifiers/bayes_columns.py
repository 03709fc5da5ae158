"""The three kinds of column in Naive Bayes: how each is fitted, and what it adds to a product.

Each `log_factors` takes cells (rows, table columns) and gives the sum of its own columns' log
factors, (rows, classes). A missing cell adds nothing.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

LOG_ZERO = -1e290  # -inf would turn a matrix product into NaN
_VARIANCE_FLOOR = 1e-9  # a share of the column's own variance, so that units never matter


@dataclass(frozen=True)
class Symbols:
    """One column of symbols."""

    column: int
    counts: np.ndarray  # (classes, symbols)
    alpha: float

    def log_factors(self, cells: np.ndarray) -> np.ndarray:
        codes = np.fmax(cells[:, self.column], -1).astype(np.intp)
        return self._by_symbol.take(codes, axis=0)

    @cached_property
    def _by_symbol(self) -> np.ndarray:
        """(symbols + 1, classes). The spare last row is the 0 of a missing or unseen symbol."""
        n_classes, n_symbols = self.counts.shape
        seen = np.flatnonzero(self.counts.any(axis=0))
        logs = np.zeros((n_symbols + 1, n_classes))
        logs[seen] = _log_frequencies(self.counts[:, seen], self.alpha).T
        return logs


@dataclass(frozen=True)
class Flags:
    """Columns with two values. A cell counts as the nearer one."""

    columns: np.ndarray
    threshold: np.ndarray  # (flags,)
    counts: np.ndarray  # (classes, flags, 2)
    alpha: float

    @classmethod
    def fit(
        cls, by_class: list[np.ndarray], columns: np.ndarray, threshold: np.ndarray, alpha: float
    ) -> Self:
        counts = [
            [side.sum(axis=0) for side in _sides(_some(rows, columns), threshold)]
            for rows in by_class
        ]
        return cls(columns, threshold, np.array(counts).transpose(0, 2, 1), alpha)

    def log_factors(self, cells: np.ndarray) -> np.ndarray:
        is_low, is_high = _sides(_some(cells, self.columns), self.threshold)
        return is_low @ self._by_side[0] + is_high @ self._by_side[1]

    @cached_property
    def _by_side(self) -> np.ndarray:
        return np.ascontiguousarray(_log_frequencies(self.counts, self.alpha).T)


@dataclass(frozen=True)
class Normals:
    """Numeric columns. Means and variances are in units of `span`, measured from `origin`."""

    columns: np.ndarray
    origin: np.ndarray  # (normals,)
    span: np.ndarray
    mean: np.ndarray  # (classes, normals)
    variance: np.ndarray

    @classmethod
    def fit(
        cls, by_class: list[np.ndarray], columns: np.ndarray, low: np.ndarray, high: np.ndarray
    ) -> Self:
        span = high - low
        moments = [_moments(_in_spans(rows, columns, low, span)) for rows in by_class]
        count, mean, variance = np.array(moments).transpose(1, 0, 2)
        share = count / count.sum(axis=0)
        overall_mean = (share * mean).sum(axis=0)
        overall_variance = (share * (variance + (mean - overall_mean) ** 2)).sum(axis=0)
        # A class with no cell in a column takes the curve of all rows.
        mean = np.where(count > 0, mean, overall_mean)
        variance = np.where(count > 0, variance, overall_variance)
        return cls(columns, low, span, mean, variance + _VARIANCE_FLOOR * overall_variance)

    def log_factors(self, cells: np.ndarray) -> np.ndarray:
        squares, log_peaks = self._squared_gaps(cells), self._log_peak.sum(axis=1)
        if (missing := np.isnan(squares[0])).any():
            squares[:, missing] = 0
            log_peaks = np.einsum("rn,cn->rc", ~missing, self._log_peak)
        return log_peaks - np.einsum("crn,cn->rc", squares, self._steepness)

    def log_densities(self, row: np.ndarray) -> np.ndarray:
        """One row's factors, not summed: (table columns,) -> (classes, normals)."""
        return self._log_peak - self._squared_gaps(row[None])[:, 0] * self._steepness

    def _squared_gaps(self, cells: np.ndarray) -> np.ndarray:
        """From each class's mean: (classes, rows, normals)."""
        with np.errstate(over="ignore"):
            gaps = _in_spans(cells, self.columns, self.origin, self.span) - self.mean[:, None]
            return np.square(gaps, out=gaps)

    @cached_property
    def _steepness(self) -> np.ndarray:
        return 0.5 / self.variance

    @cached_property
    def _log_peak(self) -> np.ndarray:
        return -np.log(2 * np.pi * self.variance) / 2 - np.log(self.span)


def count_symbols(
    column: np.ndarray, n_symbols: int, labels: np.ndarray, n_classes: int
) -> np.ndarray:
    """How often each class has each symbol: (classes, symbols)."""
    codes = np.fmax(column, -1).astype(np.intp) + 1  # missing cells gather in bin 0
    counts = np.bincount(codes * n_classes + labels, minlength=(n_symbols + 1) * n_classes)
    return counts.reshape(-1, n_classes)[1:].T


def safe_log(values: np.ndarray) -> np.ndarray:
    return np.log(values, out=np.full(values.shape, LOG_ZERO), where=values > 0)


def _log_frequencies(counts: np.ndarray, alpha: float) -> np.ndarray:
    smoothed = counts + float(alpha)
    smoothed[~smoothed.any(axis=-1)] = 1  # no cell in this class and no smoothing: uniform
    return safe_log(smoothed / smoothed.sum(axis=-1, keepdims=True))


def _moments(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Count, mean and variance of each column's present cells. Overwrites `rows`."""
    missing = np.isnan(rows)
    count = np.full(rows.shape[1], len(rows))
    if missing.any():
        count -= missing.sum(axis=0)
    rows[missing] = 0
    mean = np.einsum("rc->c", rows) / np.maximum(count, 1)
    rows -= mean
    rows[missing] = 0
    return count, mean, np.einsum("rc,rc->c", rows, rows) / np.maximum(count, 1)


def _in_spans(
    cells: np.ndarray, columns: np.ndarray, origin: np.ndarray, span: np.ndarray
) -> np.ndarray:
    shifted = _some(cells, columns) - origin
    shifted /= span
    return shifted


def _some(cells: np.ndarray, columns: np.ndarray) -> np.ndarray:
    return cells if len(columns) == cells.shape[1] else cells[:, columns]


def _sides(cells: np.ndarray, threshold: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return cells <= threshold, cells > threshold  # a missing cell is on neither
