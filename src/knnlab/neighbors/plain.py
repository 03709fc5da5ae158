"""The search in plain NumPy, for jobs that would be over before compiled code had loaded.

A screen gives each candidate a float32 score, within `slack + relative * distance` of the
distance between the sketches. Only where two scores are too close to call is the rule applied.
"""

from functools import cached_property
from typing import Any

import numpy as np

from knnlab.neighbors.rule import MANHATTAN, distance
from knnlab.neighbors.scaling import Scaling
from knnlab.neighbors.scaling import moments as moments
from knnlab.neighbors.space import SKETCH_EDGE, Space
from knnlab.neighbors.threads import Progress, blocks, run_all

_NEVER = 3e38  # the score of padding
_SCORES_PER_BLOCK = 2**19

Candidates = tuple[np.ndarray, np.ndarray, np.ndarray]
"""Flat arrays: which query, which training point, and its score."""


def uses_tree(rows: int, columns: int) -> bool:
    return columns <= 10 and rows >= 1500 * 2 ** (columns / 3)


def moments_without(X: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each of the rows, the `moments` of all the others: both (len(rows), columns)."""
    each = np.array([moments(X, np.delete(np.arange(len(X)), row)) for row in rows])
    return each[:, 0], each[:, 1]


def distances(
    space: Space,
    queries: np.ndarray,
    asking: np.ndarray,
    found: np.ndarray,
    own: Scaling | None = None,
) -> np.ndarray:
    """The rule's distance from each of `queries[asking]` to its line of table rows in `found`.

    `own` gives each query a scaling in place of the space's, and leaves out its gain.
    """
    table, result = space.table, np.empty(found.shape)
    for part in blocks(len(found), 2**15 / (found.shape[1] * table.columns)):
        place = space.coordinates
        if own:
            place = Scaling(own.center[part, None], own.spread[part, None]).apply
        a, b = place(queries[asking[part], None]), place(table.X[found[part]])
        result[part] = distance(a, b, table.weights, table.metric)
    return result


class Index:
    """The training `rows` of a space, in increasing order, ready to be searched."""

    def __init__(self, space: Space, rows: np.ndarray) -> None:
        self.space, self.rows = space, rows
        self.manhattan = space.metric == MANHATTAN
        self.width = space.sketch(space.table.X[:1]).shape[1]
        self.relative = 2.0**-24 * (self.width + 8) * (1.5 if self.manhattan else 4)
        self._layouts: dict[type, np.ndarray] = {}

    def search(
        self, queries: np.ndarray, asking: np.ndarray, k: int, progress: Progress | None = None
    ) -> np.ndarray:
        """The table rows nearest to each of `queries[asking]`: (len(asking), k)."""
        count = len(self.rows)
        tree = uses_tree(count, self.width) and len(asking) >= 64 and k <= count / 100
        size = 2**15 / k if tree else max(_SCORES_PER_BLOCK / count, min(32, 2**24 / count))
        size = min(size, 2**16 / k + 1, 2 ** (32 - count.bit_length()))
        _ = self._tree if tree else self._layout(np.float32)  # built once, not by each thread
        found = np.empty((len(asking), k), dtype=np.intp)

        def search_block(part: slice) -> None:
            points = self.space.sketch(queries[asking[part]])
            live = ~self.space.is_zero(points)
            found[part], points = self.rows[:k], points[live]
            if not len(points):
                return
            sizes = self._sizes(np.clip(points, -SKETCH_EDGE, SKETCH_EDGE, out=points))
            screen = self._screen_by_tree if tree else self._screen_all
            candidates, slack = screen(points, sizes, k)
            found[part][live] = self._settle(candidates, slack, queries, asking[part][live], k)

        run_all(search_block, blocks(len(asking), size), progress)
        return found

    def _sizes(self, points: np.ndarray) -> np.ndarray:
        return abs(points).sum(axis=1) if self.manhattan else np.einsum("ij,ij->i", points, points)

    def _slack(self, sizes: np.ndarray, precision: type) -> np.ndarray:
        """Each query's absolute error; infinite if its sketch was clipped."""
        rounding = np.finfo(precision).eps * (2 if self.manhattan else 4 * (self.width + 8))
        clipped = sizes >= (SKETCH_EDGE if self.manhattan else SKETCH_EDGE**2)
        return np.where(clipped, np.inf, sizes * rounding + self.space.blur)

    def _reach(self, scores: np.ndarray, slack: np.ndarray) -> np.ndarray:
        """Any candidate with a score above this is certainly farther."""
        return (scores + slack) * ((1 + self.relative) / max(1 - self.relative, 1e-9)) + slack

    def _layout(self, precision: type) -> np.ndarray:
        """The training points as rows of (sketch, 1, size), padded to a multiple of 128."""
        if precision not in self._layouts:
            padded = np.zeros((-(-len(self.rows) // 128) * 128, self.width + 2), dtype=precision)
            points = padded[: len(self.rows)]

            def fill(part: slice) -> None:
                points[part, :-2] = sketch = self.space.sketch(self.space.table.X[self.rows[part]])
                points[part, -2], points[part, -1] = 1, self._sizes(sketch)

            run_all(fill, blocks(len(points), 2**16 / self.width), threaded=points.size > 2**19)
            padded[len(points) :, -1] = _NEVER
            self._layouts[precision] = np.asfortranarray(padded) if self.manhattan else padded
        return self._layouts[precision]

    def _scores(self, points: np.ndarray, sizes: np.ndarray, precision: type) -> np.ndarray:
        """(padded training points, queries)"""
        train = self._layout(precision)
        if not self.manhattan:
            return train @ np.vstack([-2 * points.T, sizes, np.ones(len(sizes))], dtype=precision)
        scores = np.zeros((len(points), len(train)), dtype=precision)
        scores[:, len(self.rows) :] = _NEVER
        with np.errstate():
            np.setbufsize(64)  # until the end of the block: buffering only slows these loops
            for part in blocks(len(points), 2**16 / len(train)):
                gaps = np.empty_like(total := scores[part])
                for mine, theirs in zip(points[part].T.astype(precision), train.T, strict=False):
                    total += np.abs(np.subtract(mine[:, None], theirs, out=gaps), out=gaps)
        return np.ascontiguousarray(scores.T)

    def _screen_all(
        self, points: np.ndarray, sizes: np.ndarray, k: int
    ) -> tuple[Candidates, np.ndarray]:
        groups = 128 * -(-k // 40)
        for precision in (np.float32, np.float64)[np.float64 in self._layouts :]:
            scores, slack = self._scores(points, sizes, precision), self._slack(sizes, precision)
            # The k-th smallest of the groups' minima is a cheap bound on the k-th smallest score.
            minima = scores
            if lines := len(scores) // groups:
                minima = scores[: lines * groups].reshape(lines, groups, -1).min(axis=0)
            kth = np.maximum(np.sort(np.ascontiguousarray(minima.T))[:, k - 1], 0)
            limit = np.minimum(self._reach(kth, slack), _NEVER / 2).astype(precision)
            hits = np.flatnonzero(scores.reshape(-1, 128 * len(limit)) <= np.tile(limit, 128))
            if len(hits) < len(points) * (k + 8) or np.mean(slack > 0.004 * kth) < 0.25:
                break  # float32 tells the neighbours apart well enough
        point = hits // len(points)
        return (hits - point * len(points), point, np.maximum(scores.ravel()[hits], 0)), slack

    @cached_property
    def _tree(self) -> Any:
        from scipy.spatial import KDTree

        points = self.space.sketch(self.space.table.X[self.rows])
        return KDTree(points, leafsize=24, balanced_tree=False, compact_nodes=False)

    def _screen_by_tree(
        self, points: np.ndarray, sizes: np.ndarray, k: int
    ) -> tuple[Candidates, np.ndarray]:
        slack, power = self._slack(sizes, np.float64), 1 if self.manhattan else 2
        pending, width, parts = np.arange(len(points)), k + 2, []
        while len(pending):
            width = min(width, len(self.rows))
            lengths, point = self._tree.query(points[pending], width, p=power)
            scores = lengths**power
            within = scores <= self._reach(scores[:, k - 1], slack[pending])[:, None]
            tied_on = within[:, -1] & (width < len(self.rows))
            within[tied_on] = False
            parts.append((pending[within.nonzero()[0]], point[within], scores[within]))
            pending, width = pending[tied_on], 4 * width
        query, point, score = (np.concatenate(part) for part in zip(*parts, strict=True))
        return (query, point, score), slack

    def _settle(
        self,
        candidates: Candidates,
        slack: np.ndarray,
        queries: np.ndarray,
        asking: np.ndarray,
        k: int,
    ) -> np.ndarray:
        query, point, score = candidates
        # Floats that are not negative sort as their bits do, so one key holds all three.
        bits = len(self.rows).bit_length()
        keys = (query << 31 | abs(score).astype(np.float32).view(np.int32)) << bits | point
        keys.sort()
        query, point = keys >> (31 + bits), keys & (2**bits - 1)
        score = ((keys >> bits).astype(np.int32) & 0x7FFFFFFF).view(np.float32)
        starts = np.searchsorted(query, np.arange(len(asking)))
        close = np.zeros(len(keys) + 1, dtype=bool)  # too close to the one before to call
        close[1:-1] = score[1:] <= self._reach(score, slack[query])[:-1]
        close[starts] = False
        if len(doubtful := np.flatnonzero(close[:-1] | close[1:])):
            query, rivals = query[doubtful], point[doubtful]
            exact = distances(self.space, queries, asking[query], self.rows[rivals, None])[:, 0]
            point[doubtful] = rivals[np.lexsort((rivals, exact, query))]
        return self.rows[point[starts[:, None] + np.arange(k)]]
