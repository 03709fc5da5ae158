"""The compiled tier: the functions of `plain.index`, and `Listed`."""

import numpy as np

from knnlab.neighbors.compiled.exact import distances
from knnlab.neighbors.compiled.rows import moments, moments_without
from knnlab.neighbors.compiled.scan import LeafIndex
from knnlab.neighbors.compiled.sparse import SparseIndex
from knnlab.neighbors.compiled.walk import Listed, first_k
from knnlab.neighbors.space import Space

__all__ = ["Listed", "distances", "first_k", "make_index", "moments", "moments_without"]


def make_index(space: Space, rows: np.ndarray, queries: int) -> LeafIndex | SparseIndex:
    """The training `rows` of a space, in increasing order, ready for about `queries` queries."""
    if space.table.is_sparse and (rows[1:] > rows[:-1]).all():
        return SparseIndex(space, rows)
    return LeafIndex(space, rows, queries)
