"""Exact search for the nearest training rows."""

from typing import Any

import numpy as np

from knnlab.errors import InputError
from knnlab.neighbors.copies import Copies
from knnlab.neighbors.leave_one_out import without_self
from knnlab.neighbors.rule import COSINE, EUCLIDEAN, MANHATTAN, Neighbors, check_k
from knnlab.neighbors.separate import Split as Split
from knnlab.neighbors.sharing import split_neighbors as split_neighbors
from knnlab.neighbors.space import Space
from knnlab.neighbors.table import Table, as_rows, column_extremes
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

    `weights` (columns,) multiply each column's term in the distance.

    >>> nearest(np.array([[7.0], [7.0], [9.0]]), None, k=1).indices.ravel()
    array([1, 0, 0])
    """
    check_k(k, len(train) - (queries is None))
    return Searcher(train, metric, weights).nearest(queries, k, progress)


class Searcher:
    """Training rows to search again and again. It keeps the last search's index for the next.

    >>> searcher = Searcher(np.array([[0.0, 0.0], [3.0, 4.0]]))
    >>> searcher.nearest(np.array([[3.0, 4.0]]), k=2).distances
    array([[0., 5.]])
    """

    def __init__(
        self, train: np.ndarray, metric: str = "euclidean", weights: np.ndarray | None = None
    ) -> None:
        self._arguments = train, metric, weights
        self.table = Table(train, metric, weights)
        self._used = self.table.weights > 0
        if self._used.any() and not self._used.all():
            self.table = Table(self.table.X[:, self._used], metric, self.table.weights[self._used])
        self.space = Space(self.table)
        self._last: dict[tuple[Any, ...], Any] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return Searcher, self._arguments

    def nearest(
        self, queries: np.ndarray | None, k: int, progress: Progress | None = None
    ) -> Neighbors:
        """The k nearest training rows to each query; with None, to each other training row."""
        table, space, omit_self = self.table, self.space, queries is None
        check_k(k, table.rows - omit_self)
        points = table.X if queries is None else self._checked(queries)
        asking, wanted = np.arange(len(points)), int(k) + omit_self
        seconds = plain_seconds(table, table.rows, len(points), wanted)
        tier = choose_tier(seconds, eager=table.metric == MANHATTAN)
        few = len(points) < 16  # too few to repay a look for copies
        key = tier, wanted, few, len(points) > 200  # an index is built to suit its queries
        if (index := self._last.get(key)) is None:
            rows = np.arange(table.rows)
            rows = rows if few else Copies(table, wanted).first_k(rows)
            index = tier.make_index(space, rows, len(points))
            self._last = {key: index}
        found = index.search(points, asking, wanted, progress).astype(np.intp, copy=False)
        if omit_self:
            found = without_self(found, asking)

        def measure() -> np.ndarray:
            sums = tier.distances(space, points, asking, found)
            if space.metric == COSINE:
                return np.maximum(sums, 0)
            return (np.sqrt(sums) if space.metric == EUCLIDEAN else sums) / space.gain

        return Neighbors(found, measure)

    def _checked(self, queries: np.ndarray) -> np.ndarray:
        queries, columns = as_rows(queries), len(self._used)
        if queries.shape[1] != columns:
            raise InputError(f"the queries have {queries.shape[1]} columns; give them {columns}")
        if self.table.columns < columns:
            queries = as_rows(queries[:, self._used])
        if len(queries) and float(abs(column_extremes(queries)).max()) * self.space.gain > 2.0**440:
            raise InputError("a query is over 70 powers of ten beyond the table; fix the outlier")
        return queries
