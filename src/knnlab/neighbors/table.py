"""The rows to be searched, and what is worth knowing about them once."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from knnlab.errors import InputError
from knnlab.neighbors.rule import METRICS, check_metric
from knnlab.neighbors.threads import blocks

_SAMPLE_ROWS = 63


class Unusual(NamedTuple):
    """The cells that differ from their column's typical value, column by column."""

    masks: np.ndarray  # (rows, words) a bit for each column
    starts: np.ndarray  # (columns + 1,) where each column begins in the next three
    rows: np.ndarray
    columns: np.ndarray
    offsets: np.ndarray  # the cell less the typical value


class Table:
    """Finite float64 rows, with the metric and the column weights that they are measured by."""

    def __init__(self, X: np.ndarray, metric: str, weights: np.ndarray | None = None) -> None:
        check_metric(metric)
        self.metric = METRICS.index(metric)
        self.X = as_rows(X)
        self.rows, self.columns = self.X.shape
        self.extremes = column_extremes(self.X)
        self.weights = np.ones(self.columns) if weights is None else np.array(weights, dtype=float)
        usable = (self.weights >= 0) & (self.weights < 1e30)
        if self.weights.shape != (self.columns,) or not usable.all():
            raise InputError(f"give {self.columns} column weights, each from 0 to 1e30")
        self.sample = self.X[:: -(-self.rows // _SAMPLE_ROWS)]
        self.typical = median(self.sample)

    def with_rows(self, X: np.ndarray) -> "Table":
        return Table(X, METRICS[self.metric], self.weights)

    @cached_property
    def is_whole(self) -> bool:
        """Whether the cells are whole numbers, and the weights whole or half."""
        return is_whole(self.sample) and is_whole(2 * self.weights[None]) and is_whole(self.X)

    @cached_property
    def is_sparse(self) -> bool:
        """Whether two rows share so few unusual cells that visiting only those is quicker."""
        if self.columns <= 100:
            return False
        shares = (self.sample != self.typical).mean(axis=0)
        return bool(shares.mean() < 0.1 and 100 + 200 * shares @ shares < self.columns)

    @cached_property
    def unusual(self) -> Unusual:
        differs = self.typical != self.X
        rows, columns = np.divmod(np.flatnonzero(differs), self.columns)
        order = np.argsort(columns, kind="stable")
        rows, columns = rows[order], columns[order]
        starts = np.searchsorted(columns, np.arange(self.columns + 1))
        offsets = self.X[rows, columns] - self.typical[columns]
        return Unusual(bit_masks(differs), starts, rows.astype(np.uint32), columns, offsets)


def as_rows(X: np.ndarray) -> np.ndarray:
    X = np.ascontiguousarray(X, dtype=np.float64).view()
    X.flags.writeable = False  # or kernels would be compiled once for each kind
    if X.ndim != 2 or not X.shape[1]:
        raise InputError(f"the table has the shape {X.shape}; give it as (rows, columns)")
    return X


def column_extremes(X: np.ndarray) -> np.ndarray:
    """Each column's least and greatest cell, shape (2, columns). Refuses gaps and infinities."""
    if len(X) > 256 > X.shape[1]:  # NumPy reduces long lines much faster than short ones
        whole = len(X) - len(X) % 64
        lines = X[:whole].reshape(whole // 64, -1)
        X = np.vstack([lines.min(0).reshape(64, -1), lines.max(0).reshape(64, -1), X[whole:]])
    extremes = np.array([X.min(axis=0), X.max(axis=0)])
    if not (usable := (abs(extremes) < 1e307).all(axis=0)).all():
        raise InputError(f"column {usable.argmin()} holds NaN or infinity; fill or drop such cells")
    return extremes


def median(rows: np.ndarray) -> np.ndarray:
    """Each column's middle cell: unlike a mean, no outlier moves it."""
    return np.sort(rows, axis=0)[len(rows) // 2]


def is_whole(X: np.ndarray) -> bool:
    return all((X[part] == np.rint(X[part])).all() for part in blocks(len(X), 2**16 / X.shape[1]))


def bit_masks(flags: np.ndarray) -> np.ndarray:
    """(rows, columns) -> (rows, words), with column j in bit j % 64 of word j // 64."""
    packed = np.zeros((len(flags), -(-flags.shape[1] // 64) * 8), dtype=np.uint8)
    packed[:, : -(-flags.shape[1] // 8)] = np.packbits(flags, axis=1, bitorder="little")
    return packed.view("<i8")
