"""Exact search for the nearest training rows."""

from dataclasses import replace
from typing import Any

import numpy as np

from knnlab.errors import InputError
from knnlab.neighbors import plain
from knnlab.neighbors.index import Search
from knnlab.neighbors.neighborhoods import Neighborhoods, check_ties
from knnlab.neighbors.rule import check_k
from knnlab.neighbors.sharing import Split as Split
from knnlab.neighbors.sharing import split_neighbors as split_neighbors
from knnlab.neighbors.space import Space, Table, as_rows, row_sizes
from knnlab.neighbors.threads import Progress as Progress
from knnlab.neighbors.tiers import Backend, Points, choose_backend
from knnlab.neighbors.voters import FEW_QUERIES, Queries, Voters


def nearest(
    train: np.ndarray,
    queries: np.ndarray | None,
    k: int,
    metric: str = "euclidean",
    weights: np.ndarray | None = None,
    progress: Progress | None = None,
) -> Neighborhoods:
    """The k nearest of `train` (rows, columns) to each query; with None, to each other row.

    `weights` (columns,) multiply each column's term in the distance.

    >>> nearest(np.array([[7.0], [7.0], [9.0]]), None, k=1).indices.ravel()
    array([1, 0, 0])
    """
    return Searcher(train, metric, weights).nearest(queries, k, progress)


def most_left_out(rows: int, groups: np.ndarray | None = None) -> int:
    """The largest k that `Searcher.left_out` allows for so many training rows."""
    return rows - (1 if groups is None else int(np.unique(groups, return_counts=True)[1].max()))


class Searcher:
    """Training rows to search again and again. It keeps the last search's index for the next.

    Parameters
    ----------
    train : ndarray of shape (rows, columns)
        Finite numbers. They are not copied, so they must not change.
    metric : {"euclidean", "manhattan", "cosine"}, default="euclidean"
    weights : ndarray of shape (columns,), optional
        What each column's term in the distance is multiplied by.
    labels : ndarray of shape (rows,), optional
        Class codes from 0. Without them no ties are reported.
    classes : int, optional
        The number of classes, if it is more than `labels` shows.
    distance_ties : {"share", "row_order"}, default="share"
        Whether rows at one distance share their votes, or the first of them vote.

    Examples
    --------
    >>> searcher = Searcher(np.array([[0.0, 0.0], [3.0, 4.0]]))
    >>> searcher.nearest(np.array([[3.0, 4.0]]), k=2).distances
    array([[0., 5.]])
    """

    def __init__(
        self,
        train: np.ndarray,
        metric: str = "euclidean",
        weights: np.ndarray | None = None,
        labels: np.ndarray | None = None,
        classes: int | None = None,
        distance_ties: str = "share",
    ) -> None:
        check_ties(distance_ties=distance_ties)
        self._arguments = train, metric, weights, labels, classes, distance_ties
        table = Table(train, metric, weights)
        self._used = table.weights > 0
        if self._used.any() and not self._used.all():
            table = Table(table.X[:, self._used], metric, table.weights[self._used])
        self.table, self.space = table, Space(table)
        if labels is not None and (np.shape(labels) != (table.rows,) or np.any(np.less(labels, 0))):
            raise InputError(f"give {table.rows} labels, as class codes from 0")
        share = labels is not None and distance_ties == "share"
        self._voters = Voters.all(table.rows, labels, classes or 0, share)
        self._points: dict[Backend, Points] = {}
        self._last: tuple[Any, Search] | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return Searcher, self._arguments

    def nearest(
        self, queries: np.ndarray | None, k: int, progress: Progress | None = None
    ) -> Neighborhoods:
        """The k nearest training rows to each query; with None, to each other training row."""
        if queries is None:
            return self.left_out(k, progress=progress)
        check_k(k, self.table.rows)
        asking = Queries.of(self._checked(queries), np.arange(len(queries)))
        backend, search = self._prepare(self._voters, int(k), len(queries))
        return self._measurable(search.of(asking, progress), asking, backend)

    def left_out(
        self,
        k: int,
        rows: np.ndarray | slice = slice(None),
        groups: np.ndarray | None = None,
        progress: Progress | None = None,
    ) -> Neighborhoods:
        """The k nearest to each of the training `rows`, other than itself and its group."""
        check_k(k, most_left_out(self.table.rows, groups))
        voters = self._voters.each_alone()
        if groups is not None:
            codes = np.unique(groups, return_inverse=True)[1].reshape(self.table.rows)
            voters = voters._replace(groups=codes.astype(np.int32))
        asking = Queries.of(self.table.X, np.ascontiguousarray(voters.rows[rows]))
        backend, search = self._prepare(voters, int(k), len(asking.rows))
        return self._measurable(search.of_rows(asking.rows, True, progress), asking, backend)

    def _prepare(self, voters: Voters, k: int, queries: int) -> tuple[Backend, Search]:
        is_first = self._last is None
        backend: Backend = plain
        if queries >= FEW_QUERIES or not is_first:
            rows = plain.TREE_FROM_ROWS if plain.suits_tree(self.table) else self.table.rows
            backend = choose_backend(plain.seconds(self.table, rows, queries, k))
        if not is_first:  # then more searches are likely to come
            queries = max(queries, self.table.rows, FEW_QUERIES)
        key = backend, k, queries >= FEW_QUERIES, voters is self._voters or voters.groups.tobytes()
        last = self._last
        if last is None or last[0] != key:
            if backend not in self._points:
                self._points[backend] = backend.points(self.space)
            self._last = last = key, Search(self.space, self._points[backend], voters, k, queries)
        return backend, last[1]

    def _measurable(
        self, found: Neighborhoods, queries: Queries, backend: Backend
    ) -> Neighborhoods:
        space = self.space

        def measure() -> np.ndarray:
            return space.reported(backend.distances(space, queries, found.indices))

        indices, labels = found.indices.astype(np.intp), found.labels.astype(np.intp)
        return replace(found, indices=indices, labels=labels, measure=measure)

    def _checked(self, queries: np.ndarray) -> np.ndarray:
        queries, columns = as_rows(queries), len(self._used)
        if queries.shape[1] != columns:
            raise InputError(f"the queries have {queries.shape[1]} columns; give them {columns}")
        if self.table.columns < columns:
            queries = as_rows(queries[:, self._used])
        if row_sizes(queries)[1] * self.space.gain > 2.0**440:
            raise InputError("a query is over 70 powers of ten beyond the table; fix the outlier")
        return queries
