"""The mixed distance: values encoded, scaled and weighted, all fitted on training rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from knnlab.classifiers.choice import Voting, order_by_value
from knnlab.classifiers.criteria import Scorer
from knnlab.classifiers.encoding import Encoding, fit_encoding
from knnlab.classifiers.features import Features
from knnlab.classifiers.inputs import check_option, read_weights
from knnlab.classifiers.weights import (
    CANDIDATES,
    class_prototypes,
    cross_validated_weights,
    spread_weights,
)
from knnlab.neighbors.neighborhoods import Neighborhoods
from knnlab.neighbors.scaling import Scaling, check_scale, fit_scaling
from knnlab.neighbors.search import Searcher

Weighting = str | Sequence[float] | np.ndarray | None


@dataclass(frozen=True)
class Space:
    """Where rows lie. Each feature's term in the distance is multiplied by its weight."""

    encoding: Encoding
    scaling: Scaling
    column_weights: np.ndarray  # (features,)

    @cached_property
    def weights(self) -> np.ndarray | None:
        """The weight of each column of the points; None if all are 1."""
        weights = self.column_weights[self.encoding.source] * self.encoding.weights
        return None if (weights == 1).all() else weights

    def points(self, values: np.ndarray) -> np.ndarray:
        """(rows, features) -> (rows, matrix columns)"""
        return self.scaling.apply(self.encoding.apply(values))

    def differences(self, values: np.ndarray, query: np.ndarray) -> np.ndarray:
        """How far each row is from one query in each feature, unweighted: (rows, features)."""
        apart = np.abs(self.points(values) - self.points(query[None]))
        apart = np.where(self.encoding.is_categorical, apart > 0, apart)
        return np.maximum.reduceat(apart, self.encoding.starts, axis=1)

    def with_unseen(self, found: Neighborhoods, queries: np.ndarray, metric: str) -> Neighborhoods:
        """`found` for these query points, with each unseen category counted at a distance of 1.

        The points put it nearer than that, by the same amount for every training row, so the
        order of the neighbours is already right.
        """
        encoding = self.encoding
        if metric == "cosine" or not encoding.is_categorical.any():
            return found
        power = 2 if metric == "euclidean" else 1

        def measure() -> np.ndarray:
            sums = np.add.reduceat(queries, encoding.starts, axis=1)
            is_one_hot = ~np.isnan(encoding.category[encoding.starts])
            shortfall = np.where(is_one_hot, (sums == 0) / 2, (sums == 0.5) * (1 - 0.5**power))
            weights = self.column_weights * encoding.is_categorical[encoding.starts]
            extra = (shortfall * weights).sum(axis=1, keepdims=True) ** (1 / power)
            return (np.hypot if power == 2 else np.add)(found.distances, extra)

        return replace(found, measure=measure)


def fit_space(
    features: Features,
    values: np.ndarray,
    labels: np.ndarray,
    scale: str | None,
    weighting: Weighting = None,
    *,
    k: int | None = 5,
    metric: str = "euclidean",
    voting: Voting | None = None,
    scorer: Scorer | None = None,
    copy: bool = True,
) -> tuple[Space, np.ndarray]:
    """The space of the training values (rows, features), and their points in it.

    `weighting` is None, a weight for each feature, "spread", "cv" (graded weights) or "select"
    (weights of 0 or 1). The last two cross-validate k-NN or, if `k` is None, prototypes; by
    default with scikit-learn's vote, for accuracy. Without `copy`, the points may be the very
    array of `values`.

    >>> values = np.array([[0.0, 5], [1, 0], [2, 9], [7, 8], [8, 1], [9, 4]])
    >>> labels = np.array([0, 0, 0, 1, 1, 1])
    >>> space, points = fit_space(Features.numeric(2), values, labels, "minmax", "select", k=1)
    >>> space.column_weights.tolist(), points.shape
    ([1.0, 0.0], (6, 2))
    """
    encoding = fit_encoding(features, values)
    matrix = encoding.apply(values, encoding.was_complete)
    check_scale(scale)
    scale = None if encoding.unscaled.all() else scale
    scaling = fit_scaling(matrix, scale, labels, encoding.unscaled)
    space = Space(encoding, scaling, np.ones(values.shape[1]))
    if scale is None:
        points = np.array(matrix, order="C", copy=(copy and matrix is values) or None)
    else:
        points = scaling.apply(matrix)
    if weighting is None:
        return space, points
    if not isinstance(weighting, str):
        weights = read_weights(weighting, values.shape[1], "column weights")
        return replace(space, column_weights=weights), points
    check_option("weighting", weighting, ["spread", *CANDIDATES])
    if weighting == "spread":
        return replace(space, column_weights=spread_weights(features, values, labels)), points
    rule, classes = voting or Voting("row_order"), int(labels.max()) + 1
    order = (
        order_by_value(points, labels) if rule.distance_ties == "share" else np.arange(len(labels))
    )

    def fit_fold(train: np.ndarray, test: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
        train, test = order[train], order[test]
        known, known_labels, queries = points[train], labels[train], points[test]
        if k is None:
            known = space.points(class_prototypes(features, values[train], known_labels))
            known_labels = np.unique(known_labels)

        def proba(column_weights: np.ndarray) -> np.ndarray:
            weights = replace(space, column_weights=column_weights).weights
            searcher = Searcher(known, metric, weights, known_labels, classes, rule.distance_ties)
            return rule.proba(searcher.nearest(queries, min(k or 1, len(known))))

        return proba

    scorer = (scorer or Scorer("accuracy", labels)).subset(order)
    weights = cross_validated_weights(points[order], encoding.source, weighting, fit_fold, scorer)
    return replace(space, column_weights=weights), points
