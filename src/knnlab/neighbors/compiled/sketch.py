"""Rows in the small forms that are scored: float32 sketches, and those rounded to 16 bits.

A row's sketch is its weighted coordinates, moved so that a typical row is near 0; for cosine, its
direction. A score is the plain distance between two sketches, squared unless the metric is
Manhattan. Without rounding it would be a fixed multiple of the rule's distance.
"""

from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from knnlab.neighbors.compiled.jit import helper, kernel
from knnlab.neighbors.compiled.vectors import ROW_STEP, aligned
from knnlab.neighbors.rule import COSINE, MANHATTAN
from knnlab.neighbors.space import LEAST_SIZE, Space, median, power_of_two, too_uneven
from knnlab.neighbors.threads import blocks, run_all

EDGE = 2.0**50  # a query's sketch is clipped here, so that its squares fit in float32


class Sketches(NamedTuple):
    points: np.ndarray  # (rows, a multiple of ROW_STEP)
    slack: np.ndarray  # (rows,) how much rounding can change the order of the lengths from a row
    extents: np.ndarray  # (rows,) a point's Euclidean length; for Manhattan, its largest value
    sizes: np.ndarray  # (rows,) for cosine, the length that was divided out


class Sketcher:
    """How the rows of a space are sketched."""

    def __init__(self, space: Space) -> None:
        table, scaling, self.space = space.table, space.scaling, space
        self.manhattan, self.cosine = space.metric == MANHATTAN, space.metric == COSINE
        self.width = table.columns + self.cosine  # zero vectors get an axis of their own
        weights = table.weights if self.manhattan else np.sqrt(table.weights)
        with np.errstate(over="ignore"):
            stretch = weights / scaling.spread
            widest = ((table.extremes[1] - table.extremes[0]) * stretch).max()
        self.gain = 1.0 if self.cosine or 0.1 < widest < 2.0**30 else power_of_two(widest, 30)
        self.origin = np.zeros(table.columns)
        if self.cosine:
            self.shift, self.stretch = scaling.center, stretch * space.gain
            sample = (table.sample[::4] - self.shift) * self.stretch
            sizes = np.maximum(np.sqrt(np.vecdot(sample, sample)), LEAST_SIZE)
            self.origin = median(sample / sizes[:, None])
            self.blur = np.sqrt(2.0**-48 * (table.columns + 4))  # the rule's own rounding
            return
        self.shift, self.stretch = table.typical, stretch * self.gain
        # The rule's terms can underflow, and scaling rounds a coordinate by a share of its size.
        self.blur = table.columns * (2.0**-520 * self.gain / space.gain + 2.0**-50)
        if space.is_scaled:
            self.blur += 2.0**-49 * float(abs(table.typical - scaling.center) @ self.stretch)

    def sketch(self, X: np.ndarray, rows: np.ndarray) -> Sketches:
        points = aligned(len(rows), -(-self.width // ROW_STEP) * ROW_STEP)
        norms, extents, sizes = np.empty((3, len(rows)))
        recipe = np.array([self.shift, self.stretch, self.origin])

        def fill(part: slice) -> None:
            out = points[part], norms[part], extents[part], sizes[part]
            if not _sketch(X, rows[part], recipe, self.space.metric, np.empty(X.shape[1]), *out):
                raise too_uneven()

        run_all(fill, blocks(len(rows), 2**20 / X.shape[1]))
        return Sketches(points, norms * 2.0**-21 + 4 * self.blur, extents, sizes)

    @cached_property
    def table(self) -> Sketches:
        return self.sketch(self.space.table.X, np.arange(self.space.table.rows))

    @cached_property
    def unit(self) -> float:
        """What 1 is worth in a rounded row. With extents under 1.8 times the table's, sums fit."""
        most = min(2**14, 2**29 / self.width)
        return max(float(self.table.extents.max()), 2.0**-30) / most

    def rounded(self, sketches: Sketches) -> np.ndarray:
        """Pairs of int16 columns and then the row's own sum as an int32, all viewed as float32."""
        words = np.empty((len(sketches.points), -(-self.width // 2) + 1), dtype=np.int32)
        _round(
            sketches.points, np.float32(1 / self.unit), self.manhattan, words.view(np.int16), words
        )
        return words.view(np.float32)

    @cached_property
    def rounded_table(self) -> np.ndarray:
        return self.rounded(self.table)


@kernel
def _sketch(
    X: np.ndarray,
    rows: np.ndarray,
    recipe: np.ndarray,
    metric: int,
    line: np.ndarray,
    points: np.ndarray,
    norms: np.ndarray,
    extents: np.ndarray,
    sizes: np.ndarray,
) -> bool:
    shift, stretch, origin, columns = recipe[0], recipe[1], recipe[2], len(line)
    for i in range(len(rows)):
        row, point, shrink, zero = X[rows[i]], points[i], 1.0, False
        for j in range(ROW_STEP):
            point[np.uintp(len(point) - 1 - j)] = 0
        for j in range(columns):
            line[j] = (row[j] - shift[j]) * stretch[j]
        if metric == COSINE:
            sizes[i] = size = _measure(line)[0]
            point[columns] = zero = size < LEAST_SIZE
            if zero and _measure(line)[1]:
                return False
            shrink = 1 / (size + zero)
        for j in range(columns):
            line[j] = value = line[j] * shrink - origin[j]
            point[j] = -EDGE if value < -EDGE else EDGE if value > EDGE else value
        length, total, largest = _measure(line)
        norm = total if metric == MANHATTAN else length
        norms[i] = norm if norm < EDGE / 2 and not zero else np.inf  # then only the rule decides
        extents[i] = largest if metric == MANHATTAN else length + zero
    return True


@partial(helper, fastmath={"reassoc", "nsz", "nnan"})
def _measure(values: np.ndarray) -> tuple[float, float, float]:
    """The Euclidean length, the sum of the absolute values, and the largest of those."""
    squares = total = largest = 0.0
    for j in range(len(values)):
        size = abs(values[j])
        squares += size * size
        total += size
        largest = size if size > largest else largest
    return np.sqrt(squares), total, largest


@kernel
def _round(
    points: np.ndarray, scale: np.float32, manhattan: bool, halves: np.ndarray, words: np.ndarray
) -> None:
    for i in range(len(points)):
        point, rounded, own = points[i], halves[i], np.int32(0)
        for j in range(len(rounded) - 2):
            rounded[j] = value = np.int16(np.int32(np.rint(point[j] * scale)))
            own = np.int32(own + value * (1 if manhattan else value))
        words[i, words.shape[1] - 1] = own
