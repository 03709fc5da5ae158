"""The mixed distance: cells encoded, scaled and weighted, all fitted on training rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from knnlab.classifiers.columns import Columns
from knnlab.classifiers.encoding import Encoding, fit_encoding
from knnlab.classifiers.weights import (
    best_columns,
    class_prototypes,
    cross_validated_weights,
    graded_weights,
    spread_weights,
)
from knnlab.errors import InputError, suggest
from knnlab.neighbors.neighborhoods import Neighborhoods
from knnlab.neighbors.scaling import Scaling, fit_scaling
from knnlab.neighbors.search import nearest
from knnlab.neighbors.votes import vote_counts

Weighting = str | Sequence[float] | np.ndarray | None

_CANDIDATES = {"cv": graded_weights, "select": best_columns}


@dataclass(frozen=True)
class Space:
    """Where rows lie. Each column's term in the distance is multiplied by its weight."""

    encoding: Encoding
    scaling: Scaling
    column_weights: np.ndarray  # (table columns,)

    @cached_property
    def weights(self) -> np.ndarray | None:
        """The weight of each column of the points; None if all are 1."""
        weights = self.column_weights[self.encoding.source] * self.encoding.weights
        return None if (weights == 1).all() else weights

    def points(self, cells: np.ndarray) -> np.ndarray:
        """(rows, table columns) -> (rows, matrix columns)"""
        return self.scaling.apply(self.encoding.apply(cells))

    def gaps(self, cells: np.ndarray, query: np.ndarray) -> np.ndarray:
        """Each column's unweighted gap between rows of cells and one query: (rows, columns)."""
        apart = np.abs(self.points(cells) - self.points(query[None]))
        apart = np.where(self.encoding.is_symbolic, apart > 0, apart)
        return np.maximum.reduceat(apart, self.encoding.starts, axis=1)

    def nearest(
        self, train: np.ndarray, queries: np.ndarray | None, k: int, metric: str = "euclidean"
    ) -> Neighborhoods:
        """The k nearest of the points `train` to each query point; with None, to each other."""
        return nearest(train, queries, k, metric, self.weights)


def fit_space(
    columns: Columns,
    cells: np.ndarray,
    labels: np.ndarray,
    scale: str | None,
    weighting: Weighting = None,
    *,
    k: int | None = 5,
    metric: str = "euclidean",
) -> tuple[Space, np.ndarray]:
    """The space of the training cells (rows, columns), and their points in it.

    `weighting` is None, a weight for each column, "spread", "cv" (graded weights) or "select"
    (weights of 0 or 1). The last two cross-validate k-NN or, if `k` is None, prototypes.

    >>> cells = np.array([[0.0, 5], [1, 0], [2, 9], [7, 8], [8, 1], [9, 4]])
    >>> labels = np.array([0, 0, 0, 1, 1, 1])
    >>> space, points = fit_space(Columns.numeric(2), cells, labels, "minmax", "select", k=1)
    >>> space.column_weights.tolist(), points.shape
    ([1.0, 0.0], (6, 2))
    """
    encoding = fit_encoding(columns, cells)
    matrix = encoding.apply(cells)
    scaling = fit_scaling(matrix, scale, labels, encoding.is_symbolic)
    space, points = Space(encoding, scaling, np.ones(cells.shape[1])), scaling.apply(matrix)

    def trial(train: np.ndarray, test: np.ndarray) -> Callable[[np.ndarray], int]:
        known, known_labels, queries = points[train], labels[train], points[test]
        if k is None:
            known = space.points(class_prototypes(columns, cells[train], known_labels))
            known_labels = np.unique(known_labels)

        def right_answers(weights: np.ndarray) -> int:
            weighted = replace(space, column_weights=weights)
            found = weighted.nearest(known, queries, min(k or 1, len(known)), metric)
            votes = vote_counts(known_labels[found.indices], labels.max() + 1)
            return int((votes.argmax(axis=1) == labels[test]).sum())

        return right_answers

    if weighting is None:
        return space, points
    if not isinstance(weighting, str):
        weights = _given_weights(weighting, cells.shape[1])
    elif weighting == "spread":
        weights = spread_weights(columns, cells, labels)
    elif weighting not in _CANDIDATES:
        raise InputError(
            f"unknown weighting {weighting!r}; {suggest(weighting, ['spread', *_CANDIDATES])}"
        )
    elif len(cells) == 1:
        weights = space.column_weights
    else:
        weights = cross_validated_weights(
            points, encoding.source, labels, _CANDIDATES[weighting], trial
        )
    return replace(space, column_weights=weights), points


def _given_weights(given: Sequence[float] | np.ndarray, count: int) -> np.ndarray:
    weights = np.array(given)
    if (
        weights.shape != (count,)
        or weights.dtype.kind not in "fiub"
        or not np.isfinite(weights).all()
        or weights.min() < 0
        or not weights.any()
    ):
        raise InputError(f"give {count} column weights, none negative and not all 0")
    return weights.astype(float)
