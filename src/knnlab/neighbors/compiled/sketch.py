"""Rows in the small forms that are scored: float32 sketches, and those rounded to 16 bits.

A row's sketch is its weighted coordinates, moved so that a typical row is near 0; for cosine, its
direction. A score is the plain distance between two sketches, squared unless the metric is
Manhattan. Without rounding it would be a fixed multiple of the rule's distance.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from knnlab.neighbors.compiled.jit import helper, kernel
from knnlab.neighbors.compiled.leaves import BOX_COLUMNS
from knnlab.neighbors.compiled.vectors import ROW_STEP, aligned, score_rows
from knnlab.neighbors.rule import COSINE, MANHATTAN
from knnlab.neighbors.space import LEAST_SIZE, Space, median, power_of_two, too_uneven
from knnlab.neighbors.threads import blocks, lazy, one_blas_thread, run_all

DIFFUSE_FROM_COLUMNS = 120  # see benchmarks/search_constants.py
EDGE = 2.0**50  # a query's sketch is clipped here, so that its squares fit in float32
LONGEST = 29_000  # with 2 ** 14 and their rounding, under the root of 2 ** 31
_EDGE = np.float32(EDGE)


class Sketches(NamedTuple):
    points: np.ndarray  # (rows, a multiple of ROW_STEP)
    slack: np.ndarray  # (rows,) how much rounding can change the order of the lengths from a row
    lengths: np.ndarray  # (rows,) a point's Euclidean length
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
        lengths, sizes = np.empty((2, len(rows)))
        recipe, zeros = (
            np.array([self.shift, self.stretch, self.origin]),
            np.zeros(points.shape[1], np.float32),
        )

        def fill(part: slice) -> None:
            out = points[part], lengths[part], sizes[part]
            if not _sketch(X, rows[part], recipe, self.cosine, zeros, *out):
                raise too_uneven()

        run_all(fill, blocks(len(rows), 2**20 / X.shape[1]))
        # Rounding moves a sketch, and those near it, by 2^-24 of its length in the metric.
        slack = lengths * (2.0**-21 * self.width ** (self.manhattan / 2)) + 4 * self.blur
        slack[(lengths > EDGE / 2) | (sizes < LEAST_SIZE)] = np.inf  # then only the rule decides
        return Sketches(points, slack, lengths, sizes)

    @lazy
    def table(self) -> Sketches:
        return self.sketch(self.space.table.X, np.arange(self.space.table.rows))

    @lazy
    def is_diffuse(self) -> bool:
        """Whether the table is wide, and boxes in its widest columns would rule out little.

        That is so if in those columns a typical pair is no farther apart than a near pair in all.
        """
        if self.width < DIFFUSE_FROM_COLUMNS:
            return False
        sample = self.table.points[:: len(self.table.points) // 64 + 1].astype(float)
        in_boxes = 2 * np.sort(sample.var(axis=0))[-BOX_COLUMNS:].sum()
        squares = np.vecdot(sample, sample)
        with one_blas_thread():  # or its idle threads would spin beside the search's
            apart = np.sort(squares[:, None] + squares - 2 * sample @ sample.T)
        return bool(in_boxes < np.median(apart[:, :2].max(axis=1)))

    @lazy
    def unit(self) -> float:
        """What 1 is worth in a rounded row. Sums fit in 31 bits for rows up to `LONGEST` units."""
        return max(float(self.table.lengths.max()), 2.0**-30) / 2**14

    def rounded(self, points: np.ndarray) -> np.ndarray:
        """Pairs of int16 columns and then the row's own sum as an int32, all viewed as float32."""
        words = np.empty((len(points), -(-self.width // 2) + 1), dtype=np.int32)
        _round(points, np.float32(1 / self.unit), self.manhattan, words.view(np.int16), words)
        return words.view(np.float32)

    @lazy
    def rounded_table(self) -> np.ndarray:
        return self.rounded(self.table.points)


@kernel
def _sketch(
    X: np.ndarray,
    rows: np.ndarray,
    recipe: np.ndarray,
    cosine: bool,
    zeros: np.ndarray,
    points: np.ndarray,
    lengths: np.ndarray,
    sizes: np.ndarray,
) -> bool:
    shift, stretch, origin = recipe[0], recipe[1], recipe[2]
    for i in range(len(rows)):
        row, point, size = X[rows[i]], points[i], 1.0
        for j in range(ROW_STEP):
            point[np.uintp(len(point) - 1 - j)] = 0
        if cosine:
            size = _size(row, shift, stretch)
            point[len(row)] = size < LEAST_SIZE
        sizes[i], shrink = size, 1 / max(size, LEAST_SIZE)
        for j in range(len(row)):
            value = np.float32((row[j] - shift[j]) * stretch[j] * shrink - origin[j])
            point[j] = -_EDGE if value < -_EDGE else _EDGE if value > _EDGE else value
        for j in range(len(row) if size < LEAST_SIZE else 0):
            if (row[j] - shift[j]) * stretch[j]:
                return False
    for i in range(len(rows)):
        lengths[i] = np.sqrt(score_rows(zeros, points, len(zeros), (i,), False)[0])
    return True


@partial(helper, fastmath={"reassoc"})
def _size(row: np.ndarray, shift: np.ndarray, stretch: np.ndarray) -> float:
    squares = 0.0
    for j in range(len(row)):
        squares += _square(row[j], shift[j], stretch[j])
    return np.sqrt(squares)


@partial(helper, fastmath=False, forceinline=True)  # only the sum may be reordered
def _square(value: float, shift: float, stretch: float) -> float:
    return ((value - shift) * stretch) ** 2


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
