"""Search by screening, then applying the rule where two scores are too close to call."""

import numpy as np

from knnlab.neighbors.plain.screens import Candidates, Screens
from knnlab.neighbors.rule import MANHATTAN, distance
from knnlab.neighbors.scaling import Scaling
from knnlab.neighbors.scaling import moments as moments
from knnlab.neighbors.space import SKETCH_EDGE, Space
from knnlab.neighbors.table import Table
from knnlab.neighbors.threads import Progress, blocks, run_all, threads_for

_SCORES_PER_BLOCK = 2**20


def screen_nanoseconds(table: Table, train: float, queries: float, k: int) -> tuple[float, float]:
    """Rough times to screen by scoring all pairs, and by a tree."""
    manhattan, columns = table.metric == MANHATTAN, table.columns
    scoring = queries * train * (0.4 + columns * (0.2 if manhattan else 0.018))
    if columns > 12 or train < 1000:  # a tree would not repay its import
        return scoring, np.inf
    return scoring, 150 * train + queries * 70 * (k + 4) * 2 ** (
        columns / (2.2 if manhattan else 2.7)
    )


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
        a, b = place(queries[asking[part], None]), place(table.X.take(found[part], axis=0))
        result[part] = distance(a, b, table.weights, table.metric)
    return result


def first_k(
    lists: np.ndarray, lines: np.ndarray, in_train: np.ndarray, offsets: np.ndarray, k: int
) -> tuple[np.ndarray, np.ndarray]:
    """The first k rows of each `lists[line]` with `in_train[offset + row]`; and which had fewer."""
    found, short = np.empty((len(lines), k), dtype=lists.dtype), np.empty(len(lines), dtype=bool)
    for part in blocks(len(lines), 2**16 / lists.shape[1]):
        listed = lists.take(lines[part], axis=0)
        kept = np.flatnonzero(in_train.take(listed + offsets[part, None]))
        starts = kept.searchsorted(np.arange(len(listed) + 1) * lists.shape[1])
        short[part] = np.diff(starts) < k
        if len(kept):
            found[part] = listed.take(kept.take(starts[:-1, None] + np.arange(k), mode="clip"))
    return found, short


class Index:
    """The training `rows` of a space, in increasing order, ready to be searched."""

    def __init__(self, space: Space, rows: np.ndarray) -> None:
        self.space, self.rows, self.screens = space, rows, Screens(space, rows)
        self._scored = 0.0

    def search(
        self, queries: np.ndarray, asking: np.ndarray, k: int, progress: Progress | None = None
    ) -> np.ndarray:
        """The table rows nearest to each of `queries[asking]`: (len(asking), k)."""
        count, screens, table = len(self.rows), self.screens, self.space.table
        scoring, by_tree = screen_nanoseconds(table, count, len(asking), k)
        # A tree is built once scoring has cost this index as much, and is free from then on.
        paid = min(self._scored, screen_nanoseconds(table, count, 0, k)[1])
        self._scored += scoring
        tree = by_tree - paid < scoring and k < count
        threads = threads_for(min(scoring, by_tree - paid))
        # Looking at every cell, to save a few ties from the rule, would not pay.
        step = self.space.step(queries) if len(asking) * k * 20 > table.rows else 0.0
        _ = screens.tree if tree else screens.layout(screens.precision(k))  # not once per thread
        found = np.empty((len(asking), k), dtype=np.intp)

        def search_block(part: slice) -> None:
            points, lines = self.space.sketch(queries.take(asking[part], axis=0)), found[part]
            live: np.ndarray | slice = slice(None)
            if (zero := self.space.is_zero(points)).any():
                lines[zero], live = self.rows[:k], ~zero
            if len(points := points[live]):
                points.clip(-SKETCH_EDGE, SKETCH_EDGE, out=points)
                candidates = (screens.by_tree if tree else screens.by_scoring_all)(points, k)
                lines[live] = self._settle(candidates, step, queries, asking[part][live], k)

        tasks = blocks(len(asking), self._block_size(k, tree), threads)
        run_all(search_block, tasks, progress, threaded=threads > 1)
        return found

    def _block_size(self, k: int, tree: bool) -> float:
        """How many queries to search at once."""
        count = len(self.rows)
        for_product = min(64, 8 * _SCORES_PER_BLOCK / count)  # which is slow with few queries
        return min(
            2**11 if tree else max(_SCORES_PER_BLOCK / count, for_product),
            2**16 / k + 1,  # the candidates stay in the cache
            2**18 / self.screens.width + 32,  # and so do the sketches
            2 ** (32 - count.bit_length()),  # query, score and point fit in one sort key
        )

    def _settle(
        self, candidates: Candidates, step: float, queries: np.ndarray, asking: np.ndarray, k: int
    ) -> np.ndarray:
        query, point, score, tolerance = candidates
        score = abs(score)  # rounding can leave a zero just below 0
        if whole := bool(step) and tolerance.reach(top := score.max()).max() - top < 0.9 * step:
            score = np.rint(score / step)  # which is exact, so that equal scores are ties
        # Floats that are not negative sort as their bits do, so one key holds all three.
        bits = len(self.rows).bit_length()
        keys = (query << 31 | score.astype(np.float32, copy=False).view(np.int32)) << bits | point
        keys.sort()
        query, point = keys >> (31 + bits), keys & (2**bits - 1)
        starts = query.searchsorted(np.arange(len(asking)))
        if not whole:
            score = ((keys >> bits).astype(np.int32) & 0x7FFFFFFF).view(np.float32)
            close = np.zeros(len(keys) + 1, dtype=bool)  # too close to the one before to call
            close[1:-1] = score[1:] <= tolerance.reach(score, query)[:-1]
            close[starts] = False
            if len(doubtful := np.flatnonzero(close[:-1] | close[1:])):
                query, rivals = query[doubtful], point[doubtful]
                exact = distances(self.space, queries, asking[query], self.rows[rivals, None])
                point[doubtful] = rivals[np.lexsort((rivals, exact[:, 0], query))]
        return self.rows.take(point.take(starts[:, None] + np.arange(k)))


def make_index(space: Space, rows: np.ndarray, queries: int) -> Index:
    """The same as the compiled tier's, though this index needs no warning of its `queries`."""
    return Index(space, rows)
