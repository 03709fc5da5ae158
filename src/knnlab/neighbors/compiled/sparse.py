"""Search a table in which most cells hold their column's typical value, such as word counts.

Write a scaled row as the typical row t plus its sparse offsets y. Two rows' distance is then a
sum that depends on the first alone, one that depends on the second alone, and a correction for
each column in which both are unusual. Only those columns are visited.
"""

from typing import NamedTuple

import numpy as np

from knnlab.neighbors.compiled.jit import kernel
from knnlab.neighbors.compiled.judge import Judge, make_judge
from knnlab.neighbors.compiled.lanes import LANES, aligned, at_most, load, splat
from knnlab.neighbors.compiled.shortlists import (
    Shortlists,
    begin,
    finish,
    make_shortlists,
    offer,
    room_for,
)
from knnlab.neighbors.rule import COSINE, MANHATTAN
from knnlab.neighbors.space import SKETCH_EDGE, Space
from knnlab.neighbors.table import bit_masks
from knnlab.neighbors.threads import Progress, blocks, run_all


class Shares(NamedTuple):
    """A score is `base[x] + factor[q] * factor[x] * (own[q] + own[x] + corrections)`."""

    own: np.ndarray
    factor: np.ndarray
    error: np.ndarray  # what the row's part of the sum can add to a score's float64 rounding


class SparseIndex:
    """The training `rows` of a space, in increasing order and without repeats."""

    def __init__(self, space: Space, rows: np.ndarray) -> None:
        self.space, self.rows, self.cells = space, rows, space.table.unusual
        table, cosine = space.table, space.metric == COSINE
        self.t = self._stretched(table.typical - space.shift, slice(None))
        self.offsets = self._stretched(self.cells.offsets, self.cells.columns)
        padded = -(-table.rows // LANES) * LANES
        self.shares = self._shares(self.cells.rows, self.cells.columns, self.offsets, padded)
        self.numbers, self.base = np.arange(padded, dtype=np.int32), np.full(padded, np.inf)
        self.base[rows] = 2 if cosine else 0
        # Except for cosine, the query's own error and the judge's margin cover any row's.
        self.worst = self.shares.error[rows].max() if cosine else 0.0

    def search(
        self, queries: np.ndarray, asking: np.ndarray, k: int, progress: Progress | None = None
    ) -> np.ndarray:
        """The table rows nearest to each of `queries[asking]`: (len(asking), k)."""
        step, found = self.space.step(queries), np.empty((len(asking), k), dtype=np.int32)

        def search_block(part: slice) -> None:
            self._search(queries, asking[part], step, found[part])

        run_all(search_block, blocks(len(asking), min(512, 2**24 / len(self.base))), progress)
        return found

    def _search(
        self, queries: np.ndarray, asking: np.ndarray, step: float, found: np.ndarray
    ) -> None:
        space, cells, typical, k = self.space, self.cells, self.space.table.typical, found.shape[1]
        is_table = queries is space.table.X
        masks = cells.masks[asking] if is_table else bit_masks(queries[asking] != typical)
        flags = np.unpackbits(masks.view(np.uint8), axis=1, bitorder="little").view(bool)
        lines, columns = np.divmod(np.flatnonzero(flags), flags.shape[1])
        offsets = self._stretched(queries[asking[lines], columns] - typical[columns], columns)
        mine = self._shares(lines, columns, offsets, len(asking))
        error = mine.error + self.worst
        slack = 4 * (error if space.metric == MANHATTAN else np.sqrt(error))
        judge = make_judge(space, queries, asking, k, step, slack, depth=1, room=room_for(k))
        if not self.t.any():  # columns in which both rows are typical add nothing
            judge = judge._replace(masks=cells.masks, query_masks=masks)
        by_query = lines.searchsorted(np.arange(len(asking) + 1)), columns, offsets
        by_column, count = (cells.starts, cells.rows, self.offsets), len(self.base)
        room = make_shortlists(1, room_for(k)), np.empty(count), aligned(count), self.numbers
        _accumulate(by_query, mine, by_column, self.shares, self.base, judge, *room, found)
        found[(mine.factor == 0) & (error < 1)] = self.rows[:k]  # zero vectors tie with all

    def _stretched(self, offsets: np.ndarray, columns: np.ndarray | slice) -> np.ndarray:
        with np.errstate(over="ignore"):
            y = offsets / self.space.scaling.spread[columns] * self.space.stretch[columns]
        return y if self.space.metric == COSINE else y.clip(-SKETCH_EDGE, SKETCH_EDGE)

    def _shares(self, rows: np.ndarray, columns: np.ndarray, y: np.ndarray, count: int) -> Shares:
        metric, rounding = self.space.metric, 2.0**-49 * (self.space.table.columns + 8)
        sizes = np.bincount(rows, abs(y) if metric == MANHATTAN else y * y, count).astype(float)
        if metric != COSINE:
            clipped = sizes >= (SKETCH_EDGE if metric == MANHATTAN else SKETCH_EDGE**2)
            return Shares(sizes, np.ones(count), np.where(clipped, np.inf, rounding * sizes))
        tt, ty = self.t @ self.t, np.bincount(rows, self.t[columns] * y, count)
        squares = tt + 2 * ty + sizes  # which cancel if the row is near the origin
        nonzero = (np.bincount(rows, y != 0, count) > 0) | self.t.any()
        sound = squares > 2.0**-900
        squares = np.where(sound, squares, 1)
        error = np.where(sound, 2 * rounding * (tt + sizes) / squares, np.where(nonzero, np.inf, 0))
        return Shares(-tt - 2 * ty, sound / np.sqrt(squares), np.where(error < 0.1, error, np.inf))


@kernel
def _accumulate(
    by_query: tuple[np.ndarray, np.ndarray, np.ndarray],
    mine: Shares,
    by_column: tuple[np.ndarray, np.ndarray, np.ndarray],
    theirs: Shares,
    base: np.ndarray,
    judge: Judge,
    shortlist: Shortlists,
    sums: np.ndarray,
    scores: np.ndarray,
    numbers: np.ndarray,
    found: np.ndarray,
) -> None:
    (query_starts, columns, query_offsets), (starts, rows, offsets) = by_query, by_column
    for row in range(len(sums)):
        sums[row] = theirs.own[row]
    for query in range(len(found)):
        own, factor = mine.own[query], mine.factor[query]
        if factor == 0 and judge.slack[query] < np.inf:
            continue
        for cell in range(query_starts[query], query_starts[query + 1]):
            a, j = query_offsets[cell], columns[cell]
            for at in range(np.uintp(starts[j]), np.uintp(starts[j + 1])):
                b = offsets[at]
                sums[rows[at]] += (
                    abs(a - b) - abs(a) - abs(b) if judge.metric == MANHATTAN else -2 * a * b
                )
        for row in range(len(sums)):
            part = factor * theirs.factor[row] * (own + sums[row])
            scores[row] = abs(base[row] + (part if abs(part) < 1e37 else 1e37))
            sums[row] = theirs.own[row]
        begin(shortlist, 0, judge.k)
        for start in range(0, len(scores), LANES):
            hits = at_most(load(scores, start), splat(shortlist.limits[0]))
            if hits:
                offer(shortlist, 0, judge, query, hits, scores[start:], numbers[start:])
        finish(shortlist, 0, judge, query, found)
