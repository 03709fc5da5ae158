"""What a query's neighbours say about its class: a wide vote, and kriging on the nearest few.

Under both, a neighbour's weight falls to 0 at the edge of the neighbourhood. So rows that tie
there are treated alike, whichever of them the search lists.
"""

from typing import NamedTuple

import numpy as np

from knnlab.classifiers.stacked.distances import Distance
from knnlab.neighbors.compiled.jit import kernel
from knnlab.neighbors.search import Searcher

VOTERS = 128
_KRIGED = 24
_NUGGET = 0.04  # a label's noise, as a share of the kriged neighbourhood's radius
_VOTE_SHARPNESS = 32  # a class's vote counts as none below about 1/32 of its share of all rows
_BEYOND = 1.25  # where the edge lies if there are too few rows, as a multiple of the farthest
_TINY = 1e-300


class Opinion(NamedTuple):
    """Some queries' evidence under one distance. Each array starts with (queries, ...)."""

    rows: np.ndarray  # (queries, neighbours)
    distances: np.ndarray  # (queries, neighbours)
    vote_weights: np.ndarray  # (queries, at most VOTERS)
    kriging_weights: np.ndarray  # (queries, at most _KRIGED)
    evidence: np.ndarray  # (queries, 2, classes): from the vote, and from kriging


class View:
    """Distinct training rows under one learnt distance, with their class `shares`."""

    def __init__(self, distance: Distance, matrix: np.ndarray, shares: np.ndarray) -> None:
        self.distance, self.shares, self.prior = distance, shares, shares.mean(axis=0)
        self.points = np.ascontiguousarray(distance.points(matrix))
        self.searcher = Searcher(self.points, distance.metric)

    def opinion(self, queries: np.ndarray, copies: np.ndarray) -> Opinion:
        """`copies` is the training row that equals each query, or -1. It is left out."""
        found = self.searcher.nearest(
            self.distance.points(queries), min(VOTERS + 1, len(self.points))
        )
        rows, distances = found.indices, found.distances
        is_other = rows != copies[:, None]
        votes = _normalised((_closeness(distances, VOTERS)[0] * is_other[:, :VOTERS]) ** 2)
        closeness, radius = _closeness(distances, _KRIGED)
        closeness *= is_other[:, :_KRIGED]
        trust = np.sqrt(closeness / (closeness.max(axis=1, keepdims=True) + _TINY))
        kriging = np.empty_like(trust)
        _krige(
            self.points,
            self.distance.metric == "euclidean",
            np.ascontiguousarray(rows[:, :_KRIGED]),
            np.ascontiguousarray(distances[:, :_KRIGED]),
            trust,
            _NUGGET * radius + _TINY**0.25,
            np.zeros((self.points.shape[1], _KRIGED)),
            np.zeros((_KRIGED + 1, _KRIGED)),
            kriging,
        )
        kriging = _normalised(kriging)
        vote = np.log1p(_VOTE_SHARPNESS * self._tally(rows, votes) / (self.prior + _TINY))
        evidence = np.stack([vote, self._tally(rows, kriging)], axis=1)
        return Opinion(rows, distances, votes, kriging, evidence)

    def parts(self, opinion: Opinion, weights: np.ndarray) -> np.ndarray:
        """What each training row adds to one query's weighted evidence, (rows, classes)."""
        rows, votes, kriging = opinion.rows[0], opinion.vote_weights, opinion.kriging_weights
        per_vote = opinion.evidence[0, 0] / (self._tally(opinion.rows, votes)[0] + _TINY)
        parts = np.zeros(self.shares.shape)
        parts[rows[: votes.size]] = weights[0] * votes.T * per_vote
        parts[rows[: kriging.size]] += weights[1] * kriging.T
        return parts * self.shares

    def _tally(self, rows: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """The weight that goes to each class, (queries, classes)."""
        return (weights[:, None] @ self.shares.take(rows[:, : weights.shape[1]], axis=0))[:, 0]


def _closeness(distances: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """How far within the radius each of the k nearest lies, and the radius: the next one's."""
    radius = distances[:, k] if k < distances.shape[1] else _BEYOND * distances[:, -1]
    return radius[:, None] - distances[:, :k], radius


def _normalised(weights: np.ndarray) -> np.ndarray:
    return weights / (weights.sum(axis=1, keepdims=True) + _TINY)


@kernel
def _krige(
    points: np.ndarray,
    is_euclidean: bool,
    rows: np.ndarray,
    distances: np.ndarray,
    trust: np.ndarray,
    nugget: np.ndarray,
    near: np.ndarray,
    system: np.ndarray,
    weights: np.ndarray,
) -> None:
    """Ordinary kriging with a linear variogram, in which near-copies share one vote.

    Seen from the query, two neighbours' labels covary by d(i) + d(j) - d(i, j), and each has the
    further variance nugget / trust². The `weights`, up to a factor, solve covariance x = 1.
    `near` and `system` are room to work in.
    """
    count = rows.shape[1]
    for query in range(len(rows)):
        for i in range(count):
            for column in range(points.shape[1]):
                near[column, i] = points[rows[query, i], column]
        for i in range(count):
            system[i] = 0
            for column in range(points.shape[1]):
                own = near[column, i]
                for j in range(_KRIGED):
                    gap = abs(own - near[column, j])
                    system[i, j] += gap * gap if is_euclidean else gap
            for j in range(i, count):
                apart = np.sqrt(system[i, j]) if is_euclidean else system[i, j]
                covariance = distances[query, i] + distances[query, j] - apart
                system[i, j] = covariance * trust[query, i] * trust[query, j]
            system[i, i] += nugget[query]
            weights[query, i] = trust[query, i]
        for i in range(count):  # Gaussian elimination on the upper triangle
            for j in range(i + 1, count):
                factor = system[i, j] / system[i, i]
                for column in range(_KRIGED):
                    system[j, column] -= factor * system[i, column]
                weights[query, j] -= factor * weights[query, i]
        for i in range(count - 1, -1, -1):
            weights[query, i] /= system[i, i]
            for j in range(i):
                weights[query, j] -= system[j, i] * weights[query, i]
            weights[query, i] *= trust[query, i]
