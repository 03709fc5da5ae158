"""The compiled back end. `tiers.Backend` describes its functions."""

import numpy as np

from knnlab.neighbors.compiled.dense import DensePoints, LeafIndex
from knnlab.neighbors.compiled.moments import moments, moments_without
from knnlab.neighbors.compiled.ranking import distances
from knnlab.neighbors.compiled.sparse import SparseIndex
from knnlab.neighbors.compiled.voting import first_k, winners
from knnlab.neighbors.space import Space
from knnlab.neighbors.voters import Voters

__all__ = [
    "PAIRS_PER_LISTED",
    "distances",
    "first_k",
    "moments",
    "moments_without",
    "points",
    "winners",
]

PAIRS_PER_LISTED = 4  # see benchmarks/search_constants.py

# glibc returns freed memory to the system, and each split would then fault it in again, until the
# program has once freed a larger block (see M_MMAP_THRESHOLD in mallopt(3)). This is never touched.
np.empty(2**24, dtype=np.uint8)


class Points(DensePoints):
    def index(self, voters: Voters, queries: int) -> LeafIndex | SparseIndex:
        if self.space.table.is_sparse and not voters.has_repeats:
            return SparseIndex(self, voters)
        return LeafIndex(self, voters, queries)


def points(space: Space) -> Points:
    return Points(space)
