"""Scaling inside a split only reweights the columns, so one search can still serve all splits.

The shared search gives each column its largest spread in any split, so no split's distance is
below the shared one. That puts a floor under the distance to every row that is not listed, and
neighbours found among the listed rows are the true ones if the k-th is under the floor. The
remaining rows are searched separately.
"""

from typing import Self

import numpy as np

from knnlab.neighbors.copies import Copies
from knnlab.neighbors.floors import cosine_floor, lengths, turn
from knnlab.neighbors.plain import index as plain
from knnlab.neighbors.rule import COSINE
from knnlab.neighbors.scaling import Scaling
from knnlab.neighbors.separate import Separate
from knnlab.neighbors.shared_raw import MOST_LISTED
from knnlab.neighbors.space import Space
from knnlab.neighbors.threads import Progress, run_all

_TRIAL_ROWS = 128


class SharedScaled:
    def __init__(self, separate: Separate) -> None:
        self.separate, self.table, self.tier = separate, separate.table, separate.tier
        table = self.table
        self.scalings = run_all(separate.fit, [train for train, _ in separate.splits])
        center = np.mean([scaling.center for scaling in self.scalings], axis=0)
        spread = np.max([scaling.spread for scaling in self.scalings], axis=0)
        self.base = Space(
            table, Scaling(center if table.metric == COSINE else table.typical, spread)
        )
        first = separate.list_length
        self.rungs = [first + first // 8]
        while 2 * self.rungs[-1] <= min(
            8 * self.rungs[0], table.rows // 4, MOST_LISTED // table.rows
        ):
            self.rungs.append(2 * self.rungs[-1])
        rows = Copies(table, self.rungs[-1]).first_k(np.arange(table.rows))
        self.index = self.tier.make_index(self.base, rows, table.rows)
        self.sizes = self.base.sizes(table.X) if table.metric == COSINE else None

    @classmethod
    def plan(cls, separate: Separate) -> Self | None:
        """The shared search, if there is enough to share and its lists fit in memory."""
        table = separate.table
        worthwhile = (
            separate.scale != "pooled"
            and separate.sizes.prod(axis=1).sum() >= 2 * table.rows**2
            and 2 * separate.list_length <= min(table.rows // 4, MOST_LISTED // table.rows)
            and separate.tier is not plain
            and not table.is_sparse
        )
        return cls(separate) if worthwhile else None

    def prepare(self, progress: Progress | None) -> None:
        self.rungs = self._worthwhile_rungs()
        if self.rungs:
            self.lists, self.floors = self._list(np.arange(self.table.rows), progress)

    def solve(self, task: range, progress: Progress | None = None) -> list[np.ndarray]:
        return [self._solve(number, progress) for number in task]

    def _solve(self, number: int, progress: Progress | None) -> np.ndarray:
        train, test = (np.array(rows, dtype=np.intp) for rows in self.separate.splits[number])
        space = Space(self.table, self.scalings[number])
        if not self.rungs:
            return self.separate.search(train, test, space, progress)
        found, rung = self._climb(space, train, test, self.lists, self.floors, test)
        if (left := rung == len(self.rungs)).any():
            found[left] = self.separate.search(train, test[left], space)
        if progress:
            progress(1)
        return found

    def _list(self, rows: np.ndarray, progress: Progress | None) -> tuple[np.ndarray, np.ndarray]:
        """The rows' nearest in the shared search, and the shared length to each rung's last."""
        lists = self.index.search(self.table.X, rows, self.rungs[-1], progress)
        lasts = lists[:, np.array(self.rungs) - 1]
        return lists, lengths(self.tier.distances(self.base, self.table.X, rows, lasts), self.base)

    def _climb(
        self,
        space: Space,
        train: np.ndarray,
        test: np.ndarray,
        lists: np.ndarray,
        floors: np.ndarray,
        lines: np.ndarray,
    ) -> tuple[np.ndarray, np.ndarray]:
        """The test rows' neighbours, and the rung that proves each; past the last if none does."""
        k = self.separate.k
        found = np.empty((len(test), k), dtype=np.int32)
        rung = np.full(len(test), len(self.rungs))
        in_train = np.zeros(self.table.rows, dtype=bool)
        in_train[train] = True
        if np.count_nonzero(in_train) < len(train):
            return found, rung  # a row that trains twice is listed only once
        listed = self.tier.Listed(space, in_train, lists)
        floors = floors[lines]
        if self.sizes is not None:
            drift = self.base.sizes(space.scaling.center[None])[0]
            shrink = np.maximum(self.sizes - drift, 0) / np.maximum(listed.sizes, 1e-300)
            turns = turn(self.sizes, drift)
            chords = floors - (turns[test] + turns[train].max())[:, None]
            floors = cosine_floor(chords, shrink[test, None], shrink[train].min())
        pending, reach = np.arange(len(test)), np.full(len(test), np.inf)
        for step, length in enumerate(self.rungs):
            # A longer list seldom brings the k-th much nearer, so skip rungs that are still short.
            hopeful = (reach[pending] < 1.05 * floors[pending, step]) | (reach[pending] == np.inf)
            trying = pending[hopeful]
            found[trying], reach[trying] = listed.search(test[trying], lines[trying], length, k)
            rung[trying[reach[trying] < floors[trying, step]]] = step
            pending = pending[rung[pending] > step]
        return found, rung

    def _worthwhile_rungs(self) -> list[int]:
        """Try a few rows of the first split, and keep the rungs that save more than they cost."""
        train, test = (np.array(rows, dtype=np.intp) for rows in self.separate.splits[0])
        test = test[:: len(test) // _TRIAL_ROWS + 1].copy()
        space, lines = Space(self.table, self.scalings[0]), np.arange(len(test))
        _, rung = self._climb(space, train, test, *self._list(test, None), lines)
        uses = self.separate.sizes[:, 1].sum() / self.table.rows
        columns = self.table.columns
        # Rough nanoseconds for one row: a search of its own, and one place on its list.
        searching = 1500 + 0.012 * columns * len(train)
        listing = 50 + 0.1 * columns
        costs = [uses * searching]
        for step, length in enumerate(self.rungs):
            walking = np.mean(np.take(self.rungs, np.minimum(rung, step))) * (6 + 0.1 * columns)
            costs.append(
                1.5 * searching
                + listing * length
                + uses * (walking + searching * np.mean(rung > step))
            )
        return self.rungs[: np.argmin(costs)]
