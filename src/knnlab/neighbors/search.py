"""Exact search for the nearest training rows."""

import numpy as np

from knnlab.errors import InputError
from knnlab.neighbors.copies import Copies
from knnlab.neighbors.leave_one_out import without_self
from knnlab.neighbors.rule import COSINE, EUCLIDEAN, Neighbors, check_k
from knnlab.neighbors.separate import Split as Split
from knnlab.neighbors.sharing import split_neighbors as split_neighbors
from knnlab.neighbors.space import Space, Table, as_rows, column_extremes
from knnlab.neighbors.threads import Progress as Progress
from knnlab.neighbors.tiers import choose_tier, plain_seconds


def nearest(
    train: np.ndarray,
    queries: np.ndarray | None,
    k: int,
    metric: str = "euclidean",
    weights: np.ndarray | None = None,
    progress: Progress | None = None,
) -> Neighbors:
    """The k nearest of `train` (rows, columns) to each query; with None, to each other row.

    >>> nearest(np.array([[7.0], [7.0], [9.0]]), None, k=1).indices.ravel()
    array([1, 0, 0])
    """
    omit_self = queries is None
    check_k(k, len(train) - omit_self)
    table = Table(train, metric, weights)
    space = Space(table)
    points = table.X if queries is None else _checked(queries, space)
    asking, wanted = np.arange(len(points)), k + omit_self
    tier = choose_tier(plain_seconds(table, table.rows, len(points), wanted))
    index = tier.Index(space, Copies(table, wanted).first_k(np.arange(table.rows)))
    found = index.search(points, asking, wanted, progress)
    if omit_self:
        found = without_self(found, asking)

    def measure() -> np.ndarray:
        sums = tier.distances(space, points, asking, found)
        if space.metric == COSINE:
            return np.maximum(sums, 0)
        return (np.sqrt(sums) if space.metric == EUCLIDEAN else sums) / space.gain

    return Neighbors(found.astype(np.intp, copy=False), measure)


def _checked(queries: np.ndarray, space: Space) -> np.ndarray:
    queries = as_rows(queries)
    if queries.shape[1] != space.table.columns:
        raise InputError(
            f"the queries have {queries.shape[1]} columns; give the table's {space.table.columns}"
        )
    if len(queries) and float(abs(column_extremes(queries)).max()) * space.gain > 2.0**440:
        raise InputError("a query is over 40 powers of ten larger than the table; fix the outlier")
    return queries
