"""The rows to be searched, and their exact coordinates under one scaling."""

import math
from functools import cached_property

import numpy as np

from knnlab.errors import InputError
from knnlab.neighbors.rule import COSINE, EUCLIDEAN, METRICS, check_metric
from knnlab.neighbors.scaling import Scaling
from knnlab.neighbors.threads import blocks

LEAST_SIZE = 2.0**-450  # the squares of a shorter vector would underflow in float64

_SAMPLE_ROWS = 31


class Table:
    """Finite float64 rows, with the metric and the column weights that they are measured by."""

    def __init__(self, X: np.ndarray, metric: str, weights: np.ndarray | None = None) -> None:
        check_metric(metric)
        self.metric = METRICS.index(metric)
        self.X = as_rows(X)
        self.rows, self.columns = self.X.shape
        self.weights = np.ones(self.columns) if weights is None else np.array(weights, dtype=float)
        usable = (self.weights >= 0) & (self.weights < 1e30)
        if self.weights.shape != (self.columns,) or not usable.all():
            raise InputError(f"give {self.columns} column weights, each from 0 to 1e30")
        self.squares, self.largest = row_sizes(self.X)
        self.sample = self.X[:: max(-(-self.rows // _SAMPLE_ROWS), 1)]

    @cached_property
    def extremes(self) -> np.ndarray:
        """Each column's least and greatest value: (2, columns)."""
        X = self.X
        if len(X) > 256 > self.columns:  # NumPy reduces long lines much faster than short ones
            whole = len(X) - len(X) % 64
            lines = X[:whole].reshape(whole // 64, -1)
            X = np.vstack([lines.min(0).reshape(64, -1), lines.max(0).reshape(64, -1), X[whole:]])
        return np.array([X.min(axis=0), X.max(axis=0)])

    @cached_property
    def typical(self) -> np.ndarray:
        return median(self.sample)

    @cached_property
    def is_whole(self) -> bool:
        """Whether the values are whole numbers, and the weights whole or half."""
        return is_whole(self.sample) and is_whole(2 * self.weights[None]) and is_whole(self.X)

    @property
    def only_signs_count(self) -> bool:
        """Under cosine, the rows of a single column are exactly 0, 1 or 2 apart."""
        return self.metric == COSINE and self.columns == 1 and self.weights[0] == 1

    @cached_property
    def is_sparse(self) -> bool:
        """Whether the table is wide, and nearly every value is its column's typical one."""
        return self.columns > 100 and bool((self.sample != self.typical).mean() < 0.05)

    @cached_property
    def unusual(self) -> tuple[np.ndarray, np.ndarray]:
        """The rows and columns of the values that are not typical, column by column."""
        rows, columns = np.divmod(np.flatnonzero(self.typical != self.X), self.columns)
        order = np.argsort(columns, kind="stable")
        return rows[order], columns[order]

    @cached_property
    def hashes(self) -> tuple[np.ndarray, np.ndarray]:
        """A number for each row that its copies share, and those numbers sorted."""
        width = np.maximum(np.ptp(self.extremes, axis=0), 1e-280)
        with np.errstate(all="ignore"):
            mixer = np.log(np.arange(self.columns) + np.pi) / width
            hashes = np.einsum("ij,j->i", self.X, mixer)
        return hashes, np.sort(hashes)

    @cached_property
    def originals(self) -> np.ndarray:
        """For each row, an equal row that stands for it."""
        _, first, inverse = np.unique(self.hashes[0], return_index=True, return_inverse=True)
        first = first[inverse]
        parts = blocks(self.rows, 2**16 / self.columns)
        equal = np.concatenate([(self.X[part] == self.X[first[part]]).all(1) for part in parts])
        return np.where(equal, first, np.arange(self.rows))


class Space:
    """A table under a scaling without whitening."""

    def __init__(self, table: Table, scaling: Scaling | None = None) -> None:
        self.table, self.metric = table, table.metric
        self.scaling = scaling or Scaling(np.zeros(table.columns), np.ones(table.columns))
        self.is_scaled = bool(scaling and (scaling.center.any() or (scaling.spread != 1).any()))
        largest = table.largest
        if self.is_scaled:
            with np.errstate(over="ignore"):
                largest = abs(self.scaling.apply(table.extremes)).max()
        self.gain = 1.0 if 2.0**-100 < largest < 2.0**100 else power_of_two(largest, 200)
        """Multiplies extreme coordinates, exactly, so that their squares fit in float64."""

    def coordinates(self, X: np.ndarray) -> np.ndarray:
        """What the rule measures: (..., columns) -> the same shape."""
        scaled = self.scaling.apply(X) if self.is_scaled else X
        return scaled if self.gain == 1 else scaled * self.gain

    def sizes(self, X: np.ndarray) -> np.ndarray:
        """The weighted Euclidean length of each scaled row."""
        sizes = np.empty(len(X))
        for part in blocks(len(X), 2**16 / self.table.columns):
            sizes[part] = np.square(self.coordinates(X[part])) @ self.table.weights
        return np.sqrt(sizes) / self.gain

    def reported(self, sums: np.ndarray) -> np.ndarray:
        """The rule's sums as distances in the table's own units."""
        if self.metric == COSINE:
            return np.maximum(sums, 0)
        return (np.sqrt(sums) if self.metric == EUCLIDEAN else sums) / self.gain

    def is_whole(self, queries: np.ndarray) -> bool:
        """Whether all the rule's sums for these queries are whole or half numbers."""
        if self.is_scaled or self.metric == COSINE or not self.table.is_whole:
            return False
        return queries is self.table.X or is_whole(queries)


def as_rows(X: np.ndarray) -> np.ndarray:
    X = np.ascontiguousarray(X, dtype=np.float64).view()
    X.flags.writeable = False  # or kernels would be compiled once for each kind
    if X.ndim != 2 or not X.shape[1]:
        raise InputError(f"the table has the shape {X.shape}; give it as (rows, columns)")
    return X


def row_sizes(X: np.ndarray) -> tuple[np.ndarray, float]:
    """Each row's sum of squares, and about the largest value. Refuses NaN and infinity."""
    with np.errstate(all="ignore"):
        squares = np.vecdot(X, X)
    if 1e-100 < (most := squares.max(initial=0)) < 1e100:
        return squares, math.sqrt(most)
    largest = abs(X).max(axis=0, initial=0)
    if not (usable := largest < 1e307).all():
        raise InputError(f"column {usable.argmin()} holds NaN or infinity; fill or drop such cells")
    return squares, float(largest.max())


def median(rows: np.ndarray) -> np.ndarray:
    """Each column's middle value: unlike a mean, no outlier moves it."""
    return np.sort(rows, axis=0)[len(rows) // 2]


def is_whole(X: np.ndarray) -> bool:
    return all((X[part] == np.rint(X[part])).all() for part in blocks(len(X), 2**16 / X.shape[1]))


def power_of_two(size: float, exponent: int) -> float:
    """The power of two that brings `size` to about 2 ** exponent."""
    if not math.isfinite(size):
        raise InputError("a scaled value is too large for a float; fix the outliers")
    return 2.0 ** min(exponent - math.frexp(size)[1], 900) if size else 1.0


def too_uneven() -> InputError:
    return InputError("the rows' sizes differ by over 100 powers of ten; fix the outliers")
