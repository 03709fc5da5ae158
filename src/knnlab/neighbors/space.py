"""A table under one scaling: the exact coordinates of its rows, and a quick sketch of them."""

import math
from functools import cached_property

import numpy as np

from knnlab.errors import InputError
from knnlab.neighbors.rule import COSINE, MANHATTAN
from knnlab.neighbors.scaling import Scaling
from knnlab.neighbors.table import Table, is_whole, median
from knnlab.neighbors.threads import blocks

SKETCH_EDGE = 2.0**50  # a query's sketch is clipped here, so that its squares fit in float32
LEAST_SIZE = 2.0**-450  # the squares of a smaller vector would underflow in float64


class Space:
    """A table under a scaling without whitening.

    A row's sketch is its weighted coordinates, moved so that a typical row is near 0; for cosine,
    its direction. A score is the plain distance between two sketches, squared unless the metric is
    Manhattan. Computed without rounding, it is a fixed multiple of the rule's distance, give or
    take `blur`.
    """

    def __init__(self, table: Table, scaling: Scaling | None = None) -> None:
        self.table, self.metric = table, table.metric
        self.scaling = scaling or Scaling(np.zeros(table.columns), np.ones(table.columns))
        self.is_scaled = bool(scaling and (scaling.center.any() or (scaling.spread != 1).any()))
        with np.errstate(over="ignore"):
            extremes = self.scaling.apply(table.extremes)
        largest = abs(extremes).max()
        self.gain = 1.0 if 2.0**-100 < largest < 2.0**100 else _power_of_two(largest, 200)
        """Multiplies extreme coordinates, exactly, so that their squares fit in float64."""
        stretch = table.weights if self.metric == MANHATTAN else np.sqrt(table.weights)
        if self.metric == COSINE:
            self.sketch_gain = 1.0
            self.shift, self.stretch = self.scaling.center, stretch * self.gain
            self.blur = 2.0**-48 * (table.columns + 4)  # the rule's own rounding
            return
        width = ((extremes[1] - extremes[0]) * stretch).max()
        self.sketch_gain = 1.0 if 0.1 < width < 2.0**30 else _power_of_two(width, 30)
        self.shift, self.stretch = table.typical, stretch * self.sketch_gain
        # The rule's terms can underflow, and scaling rounds a coordinate by a share of its size.
        rounding = 2.0**-530 * table.columns * self.sketch_gain / self.gain
        if self.is_scaled:
            rounding += 2.0**-50 * float(abs(self.scaling.apply(table.typical)) @ self.stretch)
        self.blur = rounding if self.metric == MANHATTAN else 2.0**25 * rounding * rounding
        self.blur += 2.0**-100 * table.columns  # underflow in float32

    def coordinates(self, X: np.ndarray) -> np.ndarray:
        """What the rule measures: (..., columns) -> the same shape."""
        scaled = self.scaling.apply(X) if self.is_scaled else X
        return scaled if self.gain == 1 else scaled * self.gain

    def sizes(self, rows: np.ndarray) -> np.ndarray:
        """The weighted Euclidean length of each scaled row."""
        sizes = np.empty(len(rows))
        for part in blocks(len(rows), 2**16 / self.table.columns):
            squares = np.square(self.coordinates(rows[part]))
            sizes[part] = np.sqrt(np.einsum("ij,j->i", squares, self.table.weights)) / self.gain
        return sizes

    def step(self, queries: np.ndarray) -> float:
        """The least by which two unequal scores can differ, if all are whole numbers; else 0."""
        table = self.table
        if self.is_scaled or self.metric == COSINE or not table.is_whole:
            return 0.0
        if queries is not table.X and not is_whole(queries):
            return 0.0
        return 0.5 * self.sketch_gain * (1 if self.metric == MANHATTAN else self.sketch_gain)

    def sketch(self, rows: np.ndarray) -> np.ndarray:
        """(rows, columns) -> (rows, columns), and for cosine one more that marks zero vectors."""
        if self.metric != COSINE:
            return self._stretched(rows)
        directions = self._directions(rows)
        directions -= self.origin
        return directions

    def is_zero(self, sketches: np.ndarray) -> np.ndarray:
        """Which are zero vectors under cosine: equally far from all rows, so the first win."""
        return (sketches[:, -1] == 1) & (self.metric == COSINE)

    @cached_property
    def origin(self) -> np.ndarray:
        """For cosine, the typical direction, which is taken off every sketch."""
        if self.metric != COSINE:
            return np.zeros(self.table.columns + 1)
        return np.append(median(self._directions(self.table.sample[::4]))[:-1], 0)

    def _stretched(self, rows: np.ndarray) -> np.ndarray:
        moved = rows - self.shift
        if self.is_scaled:
            moved /= self.scaling.spread
        if (self.stretch != 1).any():
            with np.errstate(over="ignore"):  # such a query is clipped
                moved *= self.stretch
        return moved

    def _directions(self, rows: np.ndarray) -> np.ndarray:
        """Unit vectors. Zero vectors get an axis of their own, square to every other row."""
        stretched = self._stretched(rows)
        sizes = np.sqrt(np.einsum("ij,ij->i", stretched, stretched))
        directions = np.empty((len(rows), rows.shape[1] + 1))
        directions[:, -1] = zero = sizes < LEAST_SIZE
        if stretched[zero].any():
            raise too_uneven()
        np.divide(stretched, (sizes + zero)[:, None], out=directions[:, :-1])
        return directions


def too_uneven() -> InputError:
    return InputError("the rows' sizes differ by over 100 powers of ten; fix the outliers")


def _power_of_two(size: float, exponent: int) -> float:
    """The power of two that brings `size` to about 2 ** exponent."""
    if not math.isfinite(size):
        raise InputError("a scaled value is too large for a float; fix the outliers")
    return 2.0 ** min(exponent - math.frexp(size)[1], 900) if size else 1.0
