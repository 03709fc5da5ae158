"""Scaling inside a split only reweights the columns, so one search can still serve all splits.

The shared search gives each column its largest spread in any split, so no split's distance is
below the shared one. That puts a floor under the distance to every row that is not listed, and
neighbours found among the listed rows are the true ones if the k-th is under the floor. A row
tries longer and longer rungs of its list, and failing those gets a search of its own.
"""

from itertools import combinations
from typing import NamedTuple, Self

import numpy as np

from knnlab.neighbors.copies import Copies
from knnlab.neighbors.floors import cosine_floor, lengths
from knnlab.neighbors.rule import COSINE
from knnlab.neighbors.scaling import Scaling
from knnlab.neighbors.separate import MOST_LISTED, Separate
from knnlab.neighbors.space import Space
from knnlab.neighbors.threads import Progress, run_all
from knnlab.neighbors.tiers import choose_tier

_TRIAL_ROWS = 128
_THREADED_FROM_CELLS = 2**18  # smaller scalings are fitted before a thread has had its turn


class Lists(NamedTuple):
    """Some rows' nearest in the shared search, a line for each."""

    rows: np.ndarray  # (lines, longest rung)
    rungs: np.ndarray  # increasing lengths
    floors: np.ndarray  # (lines, rungs) the shared length to the last row of each rung


class SharedScaled:
    def __init__(self, separate: Separate, rungs: np.ndarray) -> None:
        self.separate, self.table, self.rungs = separate, separate.table, rungs
        table = self.table
        trains = [train for train, _ in separate.splits]
        self.scalings = run_all(separate.fit, trains, threaded=table.X.size > _THREADED_FROM_CELLS)
        center = np.mean([scaling.center for scaling in self.scalings], axis=0)
        spread = np.max([scaling.spread for scaling in self.scalings], axis=0)
        self.base = Space(
            table, Scaling(center if table.metric == COSINE else table.typical, spread)
        )
        rows = Copies(table, rungs[-1]).first_k(np.arange(table.rows))
        self.index = separate.tier.make_index(self.base, rows, table.rows)
        if table.metric == COSINE:
            self.sizes = self.base.sizes(table.X)

    @classmethod
    def plan(cls, separate: Separate) -> Self | None:
        """The shared search, if there is enough to share and its lists fit in memory."""
        table = separate.table
        # From about the list that holds k training rows, each rung half as long again.
        rungs = (0.95 * separate.list_length * 1.5 ** np.arange(6)).astype(int)
        rungs = rungs[rungs <= min(table.rows // 4, MOST_LISTED // table.rows)]
        worthwhile = (
            separate.scale != "pooled"
            and separate.sizes.prod(axis=1).sum() >= 2 * table.rows**2
            and len(rungs)
            and not table.is_sparse
        )
        if not worthwhile:
            return None
        separate.tier = choose_tier(separate.seconds, eager=True)
        can_share = hasattr(separate.tier, "Listed")  # only compiled code can
        return cls(separate, np.maximum(rungs, separate.k)) if can_share else None

    def prepare(self, progress: Progress | None) -> None:
        self.rungs = self._worthwhile_rungs()
        if len(self.rungs):
            # Near rows share most of their lists, so taking them in turn spares the cache.
            order = self.index.near_order(self.table.X)
            self.lists, self.lines = self._list(order, progress), np.argsort(order)

    def solve(self, task: range, progress: Progress | None = None) -> list[np.ndarray]:
        return [self._solve(number, progress) for number in task]

    def _solve(self, number: int, progress: Progress | None) -> np.ndarray:
        space, train, test = self._split(number)
        if not len(self.rungs):
            return self.separate.search(train, test, space, progress)
        turn, found = np.argsort(self.lines[test]), np.empty((len(test), self.separate.k), np.int32)
        asking = test[turn]
        found[turn], rung = self._climb(space, train, asking, self.lists, self.lines[asking])
        if len(left := turn[rung == len(self.rungs)]):
            found[left] = self.separate.search(train, test[left], space)
        if progress:
            progress(1)
        return found

    def _split(self, number: int) -> tuple[Space, np.ndarray, np.ndarray]:
        train, test = (self.separate.everyone[rows] for rows in self.separate.splits[number])
        return Space(self.table, self.scalings[number]), train, test

    def _list(self, asking: np.ndarray, progress: Progress | None = None) -> Lists:
        rows = self.index.search(self.table.X, asking, int(self.rungs[-1]), progress)
        lasts = self.separate.tier.distances(
            self.base, self.table.X, asking, rows[:, self.rungs - 1]
        )
        return Lists(rows, self.rungs, lengths(lasts, self.base))

    def _climb(
        self, space: Space, train: np.ndarray, test: np.ndarray, lists: Lists, lines: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The test rows' neighbours, and the rung that proves each; past the last if none does."""
        k, in_train = self.separate.k, np.zeros(self.table.rows, dtype=bool)
        found, rung = np.empty((len(test), k), np.int32), np.full(len(test), len(lists.rungs))
        in_train[train] = True
        if np.count_nonzero(in_train) < len(train):
            return found, rung  # a row that trains twice is listed only once
        listed, floors = self.separate.tier.Listed(space, in_train, lists.rows), lists.floors[lines]
        if self.table.metric == COSINE:
            floors = self._cosine_floors(floors, space, listed.sizes, train, test)
        found, reach = listed.search(test, lines, int(lists.rungs[0]), k)
        rung[reach < floors[:, 0]] = 0
        pending = np.flatnonzero(rung)
        for step, length in enumerate(lists.rungs.tolist()[1:], 1):
            # A longer list seldom brings the k-th nearer, so skip the rungs that are still short.
            hopeful = (reach[pending] < floors[pending, step]) | (reach[pending] == np.inf)
            if len(trying := pending[hopeful]):
                found[trying], reach[trying] = listed.search(test[trying], lines[trying], length, k)
                rung[trying[reach[trying] < floors[trying, step]]] = step
                pending = pending[rung[pending] > step]
        return found, rung

    def _cosine_floors(
        self,
        chords: np.ndarray,
        space: Space,
        sizes: np.ndarray,
        train: np.ndarray,
        test: np.ndarray,
    ) -> np.ndarray:
        """From the shared chords, floors under those of a split in which rows have these sizes."""
        if sizes.min() < 1e-100:
            return np.zeros_like(chords)
        shrink, tilts = self.sizes / sizes, self.base.sizes(space.scaling.center[None]) / sizes
        tilt_range = tilts[train].min(), tilts[train].max()
        return cosine_floor(
            chords, shrink[test, None], shrink[train].min(), tilts[test, None], tilt_range
        )

    def _worthwhile_rungs(self) -> np.ndarray:
        """Try a few rows of the first split, and keep the rungs that save more than they cost."""
        space, train, test = self._split(0)
        trial = test[:: len(test) // _TRIAL_ROWS + 1].copy()
        _, rung = self._climb(space, train, trial, self._list(trial), np.arange(len(trial)))
        uses, columns = self.separate.sizes[:, 1].sum() / self.table.rows, self.table.columns
        # Rough nanoseconds for one row: a search of its own, a place on its list made or read,
        # and its share of the Python that each split runs for a rung or a search.
        searching = 1500 + min(0.012 * columns * len(train), 150 * 2 ** min(columns / 2.7, 99))
        listing, reading = 45 + 0.05 * columns, 4 + 0.06 * columns
        calling = 2e5 * len(self.scalings) / self.table.rows
        costs = {(0, 0): uses * searching + calling}
        for start, end in combinations(range(len(self.rungs) + 1), 2):
            read_again = self.rungs[rung[(rung > start) & (rung < end)]].sum() / len(trial)
            unproved = np.mean(rung >= end)
            once = 1.5 * searching + listing * self.rungs[end - 1]
            each_use = reading * (self.rungs[start] + read_again) + 1.3 * searching * unproved
            costs[start, end] = once + uses * each_use + calling * (end - start + (unproved > 0))
        return self.rungs[slice(*min(costs, key=costs.__getitem__))]
