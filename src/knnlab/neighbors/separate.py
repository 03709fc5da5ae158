"""A search of its own for each split."""

from collections.abc import Sequence
from functools import cached_property
from types import ModuleType

import numpy as np

from knnlab.neighbors.copies import Copies
from knnlab.neighbors.rule import MANHATTAN
from knnlab.neighbors.scaling import Scaling, fit_scaling
from knnlab.neighbors.space import Space
from knnlab.neighbors.table import Table
from knnlab.neighbors.threads import Progress
from knnlab.neighbors.tiers import choose_tier, plain_seconds

Split = tuple[np.ndarray, np.ndarray]

MOST_LISTED = 2**27  # row numbers that a shared search may keep: 512 MB


class Separate:
    """The splits of a table and how to search one. `sizes` holds their (train, test) counts."""

    def __init__(
        self,
        table: Table,
        splits: Sequence[Split],
        sizes: np.ndarray,
        k: int,
        scale: str | None,
        y: np.ndarray | None,
        exempt: np.ndarray | None,
    ) -> None:
        self.table, self.splits, self.sizes, self.k = table, splits, sizes, k
        self.scale, self.y, self.exempt = scale, y, exempt
        self.everyone = np.arange(table.rows)  # indexing it checks row numbers; kernels do not
        train, test = sizes.mean(axis=0)
        self.seconds = len(sizes) * plain_seconds(table, train, test, k)
        self.are_long = self.seconds / len(sizes) > 8 or len(sizes) == 1

    @cached_property
    def tier(self) -> ModuleType:
        return choose_tier(self.seconds, eager=self.table.metric == MANHATTAN)

    @cached_property
    def copies(self) -> Copies:
        return Copies(self.table, self.k)

    @property
    def list_length(self) -> int:
        """How many of a row's nearest all but surely hold k rows of a random training set."""
        share = min(self.sizes[:, 0].min() / self.table.rows, 1)
        spare = 4.5 * np.sqrt(self.k * (1 - share)) + 5 * (1 - share) + 1
        return min(int((self.k + spare) / share), self.table.rows)

    def fit(self, train: np.ndarray) -> Scaling:
        rows = np.asarray(train, dtype=np.intp)
        return fit_scaling(
            self.table.X, self.scale, self.y, self.exempt, rows=rows, moments=self.tier.moments
        )

    def solve(self, task: range, progress: Progress | None = None) -> list[np.ndarray]:
        return [self.search(*self.splits[number], progress=progress) for number in task]

    def search(
        self,
        train: np.ndarray,
        test: np.ndarray,
        space: Space | None = None,
        progress: Progress | None = None,
    ) -> np.ndarray:
        space = space or self._space(train)
        train, test = (self.everyone[rows] for rows in (train, test))
        index = self.tier.make_index(space, self.copies.first_k(np.sort(train)), len(test))
        return index.search(space.table.X, test, self.k, progress)

    def _space(self, train: np.ndarray) -> Space:
        if not self.scale:
            return Space(self.table)
        scaling = self.fit(train)
        if scaling.whitening is None:
            return Space(self.table, scaling)
        return Space(self.table.with_rows(scaling.apply(self.table.X)))
