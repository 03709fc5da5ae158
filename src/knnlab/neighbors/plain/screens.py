"""For a block of queries, find all the training points that could be among the k nearest."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from knnlab.neighbors.rule import COSINE, MANHATTAN
from knnlab.neighbors.space import SKETCH_EDGE, Space
from knnlab.neighbors.table import median
from knnlab.neighbors.threads import blocks, run_all

_NEVER = 3e38  # the score of padding
_LINE = 128  # scores are padded to a multiple of this many training points
_GAPS_AT_ONCE = 2**18  # few enough for the cache, enough that threads seldom wait for the GIL


class Tolerance(NamedTuple):
    """A query's scores are within `slack + relative * score` of their unrounded values."""

    slack: np.ndarray
    relative: float

    def reach(self, scores: np.ndarray, query: np.ndarray | slice = slice(None)) -> np.ndarray:
        """Any candidate with a score above this is certainly farther."""
        growth = (1 + self.relative) / (1 - self.relative)
        return scores * np.float64(growth) + (self.slack * (1 + growth))[query]


class Candidates(NamedTuple):
    """Flat arrays: which query, which training point, and its score."""

    query: np.ndarray
    point: np.ndarray
    score: np.ndarray
    tolerance: Tolerance


class Screens:
    def __init__(self, space: Space, rows: np.ndarray) -> None:
        self.space, self.rows, self.manhattan = space, rows, space.metric == MANHATTAN
        self.width = space.table.columns + (space.metric == COSINE)  # of a sketch
        # A sum's error bound grows with its length, so long rows are summed in stretches.
        self.stretches = blocks(self.width + 2, 256)
        self.depth = self.stretches[0].stop + len(self.stretches) + 5
        self._layouts: dict[type, np.ndarray] = {}

    def precision(self, k: int) -> type:
        """float64 where float32 would leave so many pairs to the rule that it costs more."""
        doubt = min(1e-6 * self.depth * self.width**0.5 * k, 1)
        dear = doubt * k * (30 if self.manhattan else 300) > len(self.rows)
        return np.float64 if dear or np.float64 in self._layouts else np.float32

    def layout(self, precision: type) -> np.ndarray:
        """The training points as rows of (sketch, 1, squared length or 0)."""
        if precision not in self._layouts:
            points: np.ndarray = np.empty((len(self.rows), self.width + 2), precision)
            X = self.space.table.X
            everyone = np.array_equal(self.rows, np.arange(len(X)))  # then no copy is needed

            def fill(part: slice) -> None:
                sketch = self.space.sketch(X[part] if everyone else X.take(self.rows[part], axis=0))
                points[part, :-2], points[part, -2] = sketch, 1
                points[part, -1] = 0 if self.manhattan else self._sizes(sketch)

            run_all(fill, blocks(len(points), 2**17 / self.width), threaded=points.size > 2**21)
            self._layouts[precision] = np.asfortranarray(points) if self.manhattan else points
        return self._layouts[precision]

    @cached_property
    def tree(self) -> Any:
        from scipy.spatial import KDTree

        points = self.space.sketch(self.space.table.X.take(self.rows, axis=0))
        return KDTree(points, leafsize=24, balanced_tree=False, compact_nodes=False)

    def by_scoring_all(self, points: np.ndarray, k: int) -> Candidates:
        sizes = self._sizes(points)
        for precision in (self.precision(k), np.float64):
            scores = self._scores(points, sizes, precision)
            longest = float(self.layout(precision)[:, -1].max())
            tolerance, kth = self._tolerance(sizes, precision, longest), _bound_on_kth(scores, k)
            hits = _cells_within(scores, np.minimum(tolerance.reach(kth), _NEVER / 2))
            if precision is np.float64 or len(hits) < len(points) * (1.2 * k + 2):
                break  # few more candidates than neighbours
            blurred = tolerance.slack > 0.004 * kth + self.space.blur
            if blurred.mean() < 0.25:
                break  # the others are real ties, which float64 would not tell apart either
        point = hits // len(points)
        return Candidates(hits - point * len(points), point, scores.take(hits), tolerance)

    def by_tree(self, points: np.ndarray, k: int) -> Candidates:
        tolerance = self._tolerance(self._sizes(points), np.float64)
        pending, width, parts, power = np.arange(len(points)), k + 1, [], 1 if self.manhattan else 2
        while len(pending):
            width = min(width, len(self.rows))
            lengths, point = self.tree.query(points[pending], width, p=power)
            scores = lengths**power
            within = scores <= tolerance.reach(scores[:, k - 1], pending)[:, None]
            tied_on = within[:, -1] & (width < len(self.rows))
            within[tied_on] = False
            parts.append((pending[within.nonzero()[0]], point[within], scores[within]))
            pending, width = pending[tied_on], 3 * width
        query, point, score = (np.concatenate(part) for part in zip(*parts, strict=True))
        return Candidates(query, point, score, tolerance)

    def _sizes(self, points: np.ndarray) -> np.ndarray:
        return abs(points).sum(axis=1) if self.manhattan else np.einsum("ij,ij->i", points, points)

    def _tolerance(self, sizes: np.ndarray, precision: type, longest: float = np.inf) -> Tolerance:
        """The bounds of docs/engine.md, given that no point's squared length exceeds `longest`."""
        unit = float(np.finfo(precision).eps) / 2
        summed = 1.1 * unit * self.depth + 2.0**-52 * self.width
        if self.manhattan:
            slack, relative = 4 * unit * sizes, summed
        elif longest < 3 * median(sizes):  # no outlier, so this is the tighter
            slack, relative = summed * (np.sqrt(sizes) + np.sqrt(longest)) ** 2, 0.0
        else:
            slack, relative = 6 * summed * sizes, 3 * summed
        clipped = sizes >= (SKETCH_EDGE if self.manhattan else SKETCH_EDGE**2)
        slack[clipped] = np.inf
        return Tolerance(slack + self.space.blur, relative + 2.0**-22)

    def _scores(self, points: np.ndarray, sizes: np.ndarray, precision: type) -> np.ndarray:
        """(padded training points, queries)"""
        train, asked = self.layout(precision), np.empty((len(points), self.width + 2), precision)
        asked[:, :-2] = points
        if self.manhattan:
            asked[:, -2:] = 1, 0
        else:  # so that the product is -2 q·x + |q|² + |x|²
            asked[:, -2:] = 0
            asked *= -2
            asked[:, -2], asked[:, -1] = sizes, 1
        padded: np.ndarray = np.empty((-(-len(train) // _LINE) * _LINE, len(asked)), precision)
        scores, padded[len(train) :] = padded[: len(train)], _NEVER
        score, (first, *others) = _sum_of_gaps if self.manhattan else _product, self.stretches
        score(train[:, first], asked[:, first], scores)
        for part in others:
            scores += score(train[:, part], asked[:, part], np.empty_like(scores))
        return padded


def _bound_on_kth(scores: np.ndarray, k: int) -> np.ndarray:
    """For each query, a score that k points reach: the k-th smallest of some groups' minima."""
    groups = _LINE * -(-k // 40)  # over three for each neighbour, so that few share a group
    if lines := len(scores) // groups:
        scores = scores[: lines * groups].reshape(lines, groups, -1).min(axis=0)
    minima = scores.T.copy()
    minima.sort()
    return np.maximum(minima[:, k - 1], 0)


def _cells_within(scores: np.ndarray, limits: np.ndarray) -> np.ndarray:
    """`np.flatnonzero(scores <= limits)`, quicker where few are."""
    long_line = np.empty((_LINE, len(limits)), dtype=scores.dtype)
    long_line[:] = limits
    # NumPy is slow to find scattered flags, so first drop the words of eight that have none.
    words = (scores.reshape(-1, long_line.size) <= long_line.ravel()).ravel().view(np.uint64)
    (kept,) = (words != 0).nonzero()
    (flags,) = words.take(kept).view(bool).nonzero()
    return kept.take(flags >> 3) * 8 + (flags & 7)


def _product(train: np.ndarray, asked: np.ndarray, out: np.ndarray) -> np.ndarray:
    return np.matmul(train, asked.T, out=out)


def _sum_of_gaps(train: np.ndarray, asked: np.ndarray, out: np.ndarray) -> np.ndarray:
    """The Manhattan distances (train, asked). Quickest if `train` is stored column by column."""
    ones = np.ones_like(asked[0])
    with np.errstate():
        np.setbufsize(64)  # until the end of this block: buffering only slows these loops
        for points in blocks(len(train), _GAPS_AT_ONCE / len(ones)):
            columns = train[points].T
            for queries in blocks(len(asked), _GAPS_AT_ONCE / columns.size):
                gaps = asked[queries, :, None] - columns
                out[points, queries] = (ones @ np.abs(gaps, out=gaps)).T
    return out
