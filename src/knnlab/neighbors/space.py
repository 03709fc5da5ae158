"""A table under one scaling: the exact coordinates of its rows, and a quick sketch of them."""

from functools import cached_property

import numpy as np

from knnlab.errors import InputError
from knnlab.neighbors.rule import COSINE, MANHATTAN, METRICS, check_metric
from knnlab.neighbors.scaling import Scaling
from knnlab.neighbors.threads import blocks

SKETCH_EDGE = 2.0**50  # a query's sketch is clipped here, so that its squares fit in float32
LEAST_SIZE = 2.0**-450  # a smaller vector's squares would underflow
_SAMPLE_ROWS = 63


class Table:
    """Finite float64 rows, with the metric and the column weights that they are measured by."""

    def __init__(self, X: np.ndarray, metric: str, weights: np.ndarray | None = None) -> None:
        check_metric(metric)
        self.metric = METRICS.index(metric)
        self.X = as_rows(X)
        self.rows, self.columns = self.X.shape
        self.extremes = column_extremes(self.X)
        self.weights = np.ones(self.columns) if weights is None else np.array(weights, dtype=float)
        if self.weights.shape != (self.columns,) or not 0 <= self.weights.min() < 1e30:
            raise InputError(f"give {self.columns} column weights, each finite and not negative")
        self.sample = self.X[:: -(-self.rows // _SAMPLE_ROWS)]
        self.typical = _median(self.sample)

    def with_rows(self, X: np.ndarray) -> "Table":
        return Table(X, METRICS[self.metric], self.weights)


class Space:
    """A table under a scaling without whitening.

    A row's sketch is its weighted coordinates, moved so that a typical row is near 0; for cosine,
    its direction. The plain distance between two unrounded sketches (squared, but for Manhattan)
    is a fixed multiple of the rule's, give or take `blur`.
    """

    def __init__(self, table: Table, scaling: Scaling | None = None) -> None:
        self.table, self.metric = table, table.metric
        self.scaling = scaling or Scaling(np.zeros(table.columns), np.ones(table.columns))
        extremes = self.scaling.apply(table.extremes)
        self.gain = _power_of_two(abs(extremes).max(), 300)
        """Multiplies all coordinates exactly, so that their squares stay in float64's range."""
        stretch = table.weights if self.metric == MANHATTAN else np.sqrt(table.weights)
        if self.metric == COSINE:
            self.sketch_gain = 1.0
            self._shift, stretch = self.scaling.center, stretch * self.gain
            self.blur = 2.0**-48 * (table.columns + 4)  # the rule's own rounding
        else:
            width = ((extremes[1] - extremes[0]) * stretch).max()
            self.sketch_gain = _power_of_two(width, 30)
            self._shift, stretch = table.typical, stretch * self.sketch_gain
            # Scaling rounds each coordinate, by an amount that grows with its distance from 0.
            offset = abs(self.scaling.apply(table.typical)) @ stretch if scaling else 0.0
            rounding = 2.0**-50 * offset
            self.blur = rounding if self.metric == MANHATTAN else 2.0**25 * rounding**2
            self.blur += 2.0**-100 * table.columns  # underflow in float32
        self._stretch = stretch

    def coordinates(self, rows: np.ndarray) -> np.ndarray:
        """What the rule measures: (..., columns) -> the same shape."""
        return self.scaling.apply(rows) * self.gain

    def sizes(self, rows: np.ndarray) -> np.ndarray:
        """The weighted Euclidean length of each scaled row."""
        sizes = np.empty(len(rows))
        for part in blocks(len(rows), 2**16 / self.table.columns):
            squares = np.square(self.coordinates(rows[part]))
            sizes[part] = np.sqrt(np.einsum("ij,j->i", squares, self.table.weights)) / self.gain
        return sizes

    def sketch(self, rows: np.ndarray) -> np.ndarray:
        """(rows, columns) -> (rows, columns), and for cosine one more that marks zero vectors."""
        if self.metric == COSINE:
            return self._directions(rows) - self._typical_direction
        return self._stretched(rows)

    @cached_property
    def recipe(self) -> np.ndarray:
        """What a sketch is made with, column by column: shift, spread, stretch and origin."""
        origin = self._typical_direction[:-1] if self.metric == COSINE else 0 * self._shift
        return np.array([self._shift, self.scaling.spread, self._stretch, origin])

    def is_zero(self, sketches: np.ndarray) -> np.ndarray:
        """Which are zero vectors under cosine: equally far from all rows, so the first win."""
        return (sketches[:, -1] == 1) & (self.metric == COSINE)

    def _stretched(self, rows: np.ndarray) -> np.ndarray:
        moved = rows - self._shift
        moved /= self.scaling.spread
        moved *= self._stretch
        return moved

    def _directions(self, rows: np.ndarray) -> np.ndarray:
        """Unit vectors. Zero vectors get an axis of their own, square to every other row."""
        stretched = self._stretched(rows)
        lengths = np.sqrt(np.einsum("ij,ij->i", stretched, stretched))[:, None]
        zero = lengths < LEAST_SIZE
        if stretched[zero[:, 0]].any():
            raise too_uneven()
        return np.hstack([stretched / (lengths + zero), zero])

    @cached_property
    def _typical_direction(self) -> np.ndarray:
        return np.append(_median(self._directions(self.table.sample))[:-1], 0)


def too_uneven() -> InputError:
    return InputError("the rows' sizes differ by over 200 powers of ten; fix the outliers")


def as_rows(X: np.ndarray) -> np.ndarray:
    X = np.ascontiguousarray(X, dtype=np.float64).view()
    X.flags.writeable = False  # or kernels would be compiled once for each kind
    if X.ndim != 2 or not X.shape[1]:
        raise InputError(f"the table has the shape {X.shape}; give it as (rows, columns)")
    return X


def column_extremes(X: np.ndarray) -> np.ndarray:
    """Each column's least and greatest cell, shape (2, columns). Refuses gaps and infinities."""
    # NumPy reduces long rows much faster than short ones, so put many rows on each line.
    whole = len(X) - len(X) % 64
    if whole > 256:
        lines = X[:whole].reshape(whole // 64, -1)
        X = np.vstack([lines.min(0).reshape(64, -1), lines.max(0).reshape(64, -1), X[whole:]])
    extremes = np.array([X.min(axis=0), X.max(axis=0)])
    if not (usable := (abs(extremes) < 1e307).all(axis=0)).all():
        raise InputError(
            f"column {usable.argmin()} holds NaN or infinity; fill or drop those cells"
        )
    return extremes


def _median(rows: np.ndarray) -> np.ndarray:
    return np.sort(rows, axis=0)[len(rows) // 2]


def _power_of_two(size: float, exponent: int) -> float:
    """The power of two that brings `size` to about 2 ** exponent."""
    if not np.isfinite(size):
        raise InputError("a scaled value is too large for a float; fix the outliers")
    return 2.0 ** min(exponent - int(np.frexp(size)[1]), 900)
