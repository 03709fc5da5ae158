"""Exact search for the nearest training rows."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from knnlab.neighbors.rule import Neighbors, check_k, check_metric, distance
from knnlab.neighbors.scaling import fit_scaling

Split = tuple[np.ndarray, np.ndarray]
Progress = Callable[[float], None]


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
    check_metric(metric)
    check_k(k, len(train) - (queries is None))
    train = np.asarray(train, dtype=np.float64)
    asked = train if queries is None else np.asarray(queries, dtype=np.float64)
    weights = np.ones(train.shape[1]) if weights is None else weights
    found = Neighbors(np.empty((len(asked), k), dtype=np.intp), np.empty((len(asked), k)))
    columns = np.ascontiguousarray(train.T)
    step = max(1, 2**15 // len(train))
    for start in range(0, len(asked), step):
        rows = slice(start, start + step)
        block = distance(asked[rows].T[:, :, None], columns, metric, weights)
        if queries is None:
            np.fill_diagonal(block[:, start:], np.inf)
        found.indices[rows] = order = np.argsort(block, axis=1, kind="stable")[:, :k]
        found.distances[rows] = np.take_along_axis(block, order, axis=1)
    if metric == "euclidean":
        np.sqrt(found.distances, out=found.distances)
    return found


def split_neighbors(
    X: np.ndarray,
    splits: Sequence[Split],
    k: int,
    metric: str = "euclidean",
    scale: str | None = None,
    *,
    y: np.ndarray | None = None,
    weights: np.ndarray | None = None,
    exempt: np.ndarray | None = None,
    omit_self: bool = False,
    progress: Progress | None = None,
) -> Iterator[np.ndarray]:
    """For each (train, test) in turn, the row numbers of the test rows' neighbours: (test, k)."""
    X = np.asarray(X, dtype=np.float64)
    for train, test in splits:
        scaling = fit_scaling(X[train], scale, None if y is None else y[train], exempt)
        rows = np.sort(train)
        check_k(k, len(rows) - omit_self)
        found = nearest(
            scaling.apply(X[rows]), scaling.apply(X[test]), k + omit_self, metric, weights
        )
        table_rows = rows[found.indices]
        if omit_self:
            others = np.argsort(table_rows == np.asarray(test)[:, None], axis=1, kind="stable")
            table_rows = np.take_along_axis(table_rows, others[:, :k], axis=1)
        yield table_rows
