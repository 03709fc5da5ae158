"""The compiled back end. `tiers.Backend` describes its functions."""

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


class Points(DensePoints):
    def index(self, voters: Voters, queries: int) -> LeafIndex | SparseIndex:
        if self.space.table.is_sparse and not voters.has_repeats:
            return SparseIndex(self, voters)
        return LeafIndex(self, voters, queries)


def points(space: Space) -> Points:
    return Points(space)
