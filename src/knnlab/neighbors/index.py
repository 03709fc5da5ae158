"""One search of some training rows, whichever back end makes it."""

import numpy as np

from knnlab.neighbors.neighborhoods import Neighborhoods
from knnlab.neighbors.rule import COSINE
from knnlab.neighbors.space import Space
from knnlab.neighbors.threads import Progress
from knnlab.neighbors.tiers import Points
from knnlab.neighbors.voters import FEW_QUERIES, NO_GROUP, Queries, Voters, find_copies, thinned


class Search:
    """The voters of a space, ready for the k nearest to about so many `queries`."""

    def __init__(self, space: Space, points: Points, voters: Voters, k: int, queries: int) -> None:
        self.space, self.k = space, k
        self.copies = find_copies(space, k) if queries >= FEW_QUERIES else None
        self.voters, self.own_groups = thinned(voters, self.copies, k)
        self.index = points.index(self.voters, queries)

    def of_rows(
        self, rows: np.ndarray, leave_out: bool = False, progress: Progress | None = None
    ) -> Neighborhoods:
        """For rows of the table. With `leave_out`, each passes over its own group."""
        queries = Queries.of(self.space.table.X, rows)
        if leave_out:
            queries = queries._replace(groups=self.own_groups[rows])
        if self.copies is None:
            return self.of(queries, progress)
        keys = self.copies[rows] * (len(self.copies) + 1) + (queries.groups - NO_GROUP)
        _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
        return self.of(queries.take(first), progress)[inverse]

    def of(self, queries: Queries, progress: Progress | None = None) -> Neighborhoods:
        space, count = self.space, len(queries.rows)
        zero = np.zeros(count, dtype=bool)
        if space.metric == COSINE:
            # Only a row that is at the centre in its heaviest column can be there in all.
            center, weights = space.scaling.center, space.table.weights
            column = weights.argmax()
            zero = (queries.X[queries.rows, column] == center[column]) | (weights[column] == 0)
            zero[zero] = ~((queries.X[queries.rows[zero]] != center) & (weights > 0)).any(axis=1)
        if count and not zero.any():
            return self.index.search(queries, self.k, progress)
        found = Neighborhoods.empty(count, self.k, self.voters.classes)
        if not zero.all():
            found[~zero] = self.index.search(queries.take(~zero), self.k, progress)
        for group in np.unique(queries.groups[zero]):
            found[zero & (queries.groups == group)] = self._all_equally_far(group)
        return found

    def _all_equally_far(self, group: int) -> Neighborhoods:
        """The neighbours of a zero vector, whose cosine distance to every row is 1."""
        voters, found = self.voters, Neighborhoods.empty(1, self.k, self.voters.classes)
        listed, beyond = np.split(voters.rows[voters.groups[voters.rows] != group], [self.k])
        found.indices[:], found.labels[:] = listed, voters.labels[listed]
        if voters.share:
            found.unlisted[:] = np.bincount(
                voters.labels[beyond], voters.counts[beyond], voters.classes
            )
            found.ties_next[:] = np.arange(1, self.k + 1) < self.k + len(beyond)
        return found
