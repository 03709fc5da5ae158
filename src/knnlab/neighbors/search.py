"""Exact search for the nearest training rows."""

from typing import Any

import numpy as np

from knnlab.errors import InputError
from knnlab.neighbors.copies import Copies
from knnlab.neighbors.leave_one_out import without_self
from knnlab.neighbors.neighborhoods import Neighborhoods, check_ties
from knnlab.neighbors.rule import COSINE, EUCLIDEAN, MANHATTAN, Neighbors, check_k
from knnlab.neighbors.separate import Split as Split
from knnlab.neighbors.sharing import split_neighbors as split_neighbors
from knnlab.neighbors.space import Space
from knnlab.neighbors.table import Table, as_rows, column_extremes
from knnlab.neighbors.threads import Progress as Progress
from knnlab.neighbors.threads import blocks
from knnlab.neighbors.tiers import choose_tier, plain_seconds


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
    check_k(k, len(train) - (queries is None))
    return Searcher(train, metric, weights).nearest(queries, k, progress)


def most_left_out(rows: int, groups: np.ndarray | None = None) -> int:
    """The largest k that `Searcher.left_out` allows for so many training rows."""
    return rows - (1 if groups is None else int(np.unique(groups, return_counts=True)[1].max()))


class Searcher:
    """Training rows to search again and again. It keeps the last search's index for the next.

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
        self.share = labels is not None and distance_ties == "share"
        self.labels = np.zeros(len(train), np.intp) if labels is None else np.asarray(labels)
        self.classes = classes or int(self.labels.max(initial=0)) + 1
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
    ) -> Neighborhoods:
        """The k nearest training rows to each query; with None, to each other training row."""
        if queries is None:
            return self.left_out(k, progress=progress)
        check_k(k, self.table.rows)
        return self._with_ties(np.asarray(queries), int(k), None, None, progress)

    def left_out(
        self,
        k: int,
        rows: np.ndarray | slice = slice(None),
        groups: np.ndarray | None = None,
        progress: Progress | None = None,
    ) -> Neighborhoods:
        """The k nearest to each of the training `rows`, other than itself and its group."""
        check_k(k, most_left_out(self.table.rows, groups))
        codes = np.arange(self.table.rows)
        if groups is not None:
            codes = np.unique(groups, return_inverse=True)[1]
        train = np.asarray(self._arguments[0])
        return self._with_ties(train[rows], int(k), codes, codes[rows], progress)

    def _with_ties(
        self, queries: np.ndarray, k: int, groups: Any, own: Any, progress: Progress | None
    ) -> Neighborhoods:
        shape, count = (len(queries), k), self.table.rows
        indices, distances = np.empty(shape, np.intp), np.empty(shape)
        ties_next = np.zeros(shape, bool)
        unlisted = np.zeros((len(queries), self.classes), np.int32)
        pending, width = np.arange(len(queries)), min(k + 1 + (groups is not None), count)
        self._checked(queries)
        while len(pending):
            again = []
            for part in blocks(len(pending), 2**22 / width):
                these = pending[part]
                found = self._listed(queries[these], width, progress)
                far, rows, last = found.distances.copy(), found.indices, found.distances[:, -1]
                if groups is not None:
                    far[groups[rows] == own[these, None]] = np.inf
                    order = np.argsort(far, axis=1, kind="stable")
                    far, rows = (np.take_along_axis(a, order, axis=1) for a in (far, rows))
                indices[these], distances[these] = rows[:, :k], far[:, :k]
                short = far[:, k - 1] > last
                if self.share:
                    short |= far[:, k - 1] == last
                    line, place = np.nonzero(far[:, k:] == far[:, k - 1 : k])
                    bins = line * self.classes + self.labels[rows[line, place + k]]
                    counts = np.bincount(bins, minlength=len(these) * self.classes)
                    unlisted[these] = counts.reshape(len(these), -1)
                    ties_next[these, :-1] = far[:, 1:k] == far[:, : k - 1]
                    ties_next[these, -1] = unlisted[these].any(axis=1)
                again.append(these[short & (width < count)])
            pending, width, progress = np.concatenate(again), min(4 * width, count), None
        if self.space.metric == COSINE:
            distances = np.maximum(distances, 0)
        else:
            distances = np.sqrt(distances) if self.space.metric == EUCLIDEAN else distances
            distances = distances / self.space.gain
        return Neighborhoods(indices, self.labels[indices], ties_next, unlisted, lambda: distances)

    def _listed(self, queries: np.ndarray | None, k: int, progress: Progress | None) -> Neighbors:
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
            return np.asarray(tier.distances(space, points, asking, found))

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
