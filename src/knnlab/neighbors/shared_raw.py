"""Without scaling all splits have the same distances, so one search serves them all.

Each row's nearest in the whole table are listed once. Its neighbours in a split are the first k
of those that train.
"""

from typing import Self

import numpy as np

from knnlab.neighbors.copies import Copies
from knnlab.neighbors.separate import MOST_LISTED, Separate
from knnlab.neighbors.space import Space
from knnlab.neighbors.threads import Progress
from knnlab.neighbors.tiers import choose_tier, plain_seconds


class SharedRaw:
    def __init__(self, separate: Separate) -> None:
        self.separate, self.table, self.length = separate, separate.table, separate.list_length
        self.seconds = plain_seconds(self.table, self.table.rows, self.table.rows, self.length)

    @classmethod
    def plan(cls, separate: Separate) -> Self | None:
        """The shared search, if it is the quicker and its lists fit in memory."""
        shared = cls(separate)
        overhead = 2e-4 * (len(separate.sizes) - 1)
        quicker = shared.seconds < 1.25 * separate.seconds + overhead and len(separate.sizes) > 1
        return shared if quicker and shared.length * shared.table.rows <= MOST_LISTED else None

    def prepare(self, progress: Progress | None) -> None:
        self.separate.tier = tier = choose_tier(self.seconds, eager=True)
        everyone = self.separate.everyone
        rows = Copies(self.table, self.length).first_k(everyone)
        index = tier.make_index(Space(self.table), rows, self.table.rows)
        self.lists = index.search(self.table.X, everyone, self.length, progress)

    def solve(self, task: range, progress: Progress | None = None) -> list[np.ndarray]:
        splits = [self.separate.splits[number] for number in task]
        train_sizes, test_sizes = self.separate.sizes[task.start : task.stop].T
        everyone = self.separate.everyone
        trains, tests = (everyone[np.concatenate(rows)] for rows in zip(*splits, strict=True))
        offsets = np.arange(len(splits)) * self.table.rows
        in_train = np.zeros(len(splits) * self.table.rows, dtype=bool)
        in_train[trains + offsets.repeat(train_sizes)] = True
        first_k, k = self.separate.tier.first_k, self.separate.k
        found, short = first_k(self.lists, tests, in_train, offsets.repeat(test_sizes), k)
        # A row that trains twice, as in a bootstrap, is listed only once.
        repeats = np.count_nonzero(in_train.reshape(len(splits), -1), axis=1) < train_sizes
        short |= repeats.repeat(test_sizes)
        ends, complete = test_sizes.cumsum().tolist(), not short.any()
        parts = [slice(start, end) for start, end in zip([0, *ends], ends, strict=False)]
        for (train, _), part in zip(splits, parts, strict=True):
            if not complete and (left := short[part]).any():
                found[part][left] = self.separate.search(train, tests[part][left])
        if progress:
            progress(1)
        return [found[part] for part in parts]
