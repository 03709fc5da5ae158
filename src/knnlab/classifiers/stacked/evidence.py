"""What a query's neighbours say about its class: a wide vote, and kriging on the nearest few.

Under both, a neighbour's weight falls to 0 at the edge of the neighbourhood. So rows that tie
there are treated alike, whichever of them the search lists.
"""

from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from knnlab.classifiers.stacked.distances import Distance
from knnlab.neighbors.compiled.jit import helper, kernel
from knnlab.neighbors.search import Searcher

VOTERS = 128
_KRIGED = 24
_NUGGET = 0.04  # a label's noise, as a share of the kriged neighbourhood's radius
_VOTE_SHARPNESS = 32  # a class's vote counts as none below about 1/32 of its share of all rows
_BEYOND = 1.25  # where the edge lies if there are too few rows, as a multiple of the farthest
_TIED = 1 - 1e-12  # a distance above this share of another differs from it only by rounding
_TINY = 1e-100


class Evidence(NamedTuple):
    """Some queries' evidence under one distance. Each array starts with (queries, ...)."""

    rows: np.ndarray  # (queries, neighbours)
    distances: np.ndarray  # (queries, neighbours)
    vote_weights: np.ndarray  # (queries, at most VOTERS)
    kriging_weights: np.ndarray  # (queries, at most _KRIGED)
    values: np.ndarray  # (queries, 2, classes): from the vote, and from kriging


class BaseLearner:
    """One member of the stack: distinct rows and their class `shares`, under a learnt distance."""

    def __init__(self, distance: Distance, matrix: np.ndarray, shares: np.ndarray) -> None:
        self.distance, self.shares, self.prior = distance, shares, shares.mean(axis=0)
        self.points = distance.points(matrix)
        self.sole_class = np.where(shares.max(axis=1) == 1, shares.argmax(axis=1), -1)
        self.searcher = Searcher(self.points, distance.metric)

    def evidence(self, matrix: np.ndarray, copies: np.ndarray) -> Evidence:
        """`copies` is the training row that equals each query, or -1. It is left out."""
        queries, is_euclidean = self.distance.points(matrix), self.distance.metric == "euclidean"
        rows = self.searcher.nearest(queries, min(VOTERS + 1, len(self.points))).indices
        distances = np.empty(rows.shape)
        _measure(self.points, is_euclidean, queries, rows, distances)
        is_other = rows != copies[:, None]
        votes = _normalised(_closeness(distances, VOTERS)[0] * is_other[:, :VOTERS])

        closeness, radius = _closeness(distances, _KRIGED)
        kriging = closeness * is_other[:, :_KRIGED]
        kriging = np.sqrt(kriging / (kriging.max(axis=1, keepdims=True) + _TINY))
        # Where the nearest rows all agree, any weights give the same evidence.
        classes = self.sole_class[rows[:, :_KRIGED]]
        mixed = np.flatnonzero((classes != classes[:, :1]).any(axis=1) | (classes[:, 0] < 0))
        nugget, workspace = _NUGGET * radius + _TINY, np.empty((_KRIGED + 1, _KRIGED))
        _krige(self.points, is_euclidean, rows, distances, mixed, nugget, workspace, kriging)
        kriging = _normalised(kriging)

        vote = np.log1p(_VOTE_SHARPNESS * self._tally(rows, votes) / (self.prior + _TINY))
        values = np.stack([vote, self._tally(rows, kriging)], axis=1)
        return Evidence(rows, distances, votes, kriging, values)

    def contributions(self, evidence: Evidence, weights: np.ndarray) -> np.ndarray:
        """What each training row adds to one query's weighted evidence, (rows, classes)."""
        rows, votes, kriging = evidence.rows[0], evidence.vote_weights, evidence.kriging_weights
        per_vote = evidence.values[0, 0] / (self._tally(evidence.rows, votes)[0] + _TINY)
        parts = np.zeros(self.shares.shape)
        parts[rows[: votes.size]] = weights[0] * votes.T * per_vote
        parts[rows[: kriging.size]] += weights[1] * kriging.T
        return parts * self.shares

    def _tally(self, rows: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """The weight that goes to each class, (queries, classes)."""
        queries, k = weights.shape
        layout = weights.ravel(), rows[:, :k].ravel(), k * np.arange(queries + 1)
        return csr_array(layout, shape=(queries, len(self.shares))) @ self.shares


def _closeness(distances: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """How far within the radius each of the k nearest lies, and the radius: the next one's."""
    radius = distances[:, k] if k < distances.shape[1] else _BEYOND * distances[:, -1]
    return np.maximum(_TIED * radius[:, None] - distances[:, :k], 0), radius


def _normalised(weights: np.ndarray) -> np.ndarray:
    return weights / (weights.sum(axis=1, keepdims=True) + _TINY)


@kernel
def _krige(
    points: np.ndarray,
    is_euclidean: bool,
    rows: np.ndarray,
    distances: np.ndarray,
    chosen: np.ndarray,
    nugget: np.ndarray,
    workspace: np.ndarray,
    weights: np.ndarray,
) -> None:
    """Ordinary kriging with a linear variogram, in which near-copies share one vote.

    Seen from a query, two neighbours' labels covary by d(i) + d(j) - d(i, j), and each has the
    further variance nugget / weight². The `weights` of the `chosen` queries are replaced by the
    solution of covariance x = 1. `workspace` holds its Cholesky factor, and one more row.
    """
    cholesky, solved = workspace[:-1], workspace[-1]
    for query in chosen:
        near, far, taper = rows[query], distances[query], weights[query]
        for i in range(len(taper)):
            for j in range(i + 1):
                apart = _distance(points[near[i]], points[near[j]], is_euclidean)
                rest = (far[i] + far[j] - apart) * taper[i] * taper[j]
                for k in range(j):
                    rest -= cholesky[i, k] * cholesky[j, k]
                cholesky[i, j] = (
                    rest * cholesky[j, j] if j < i else 1 / np.sqrt(rest + nugget[query])
                )
            rest = taper[i]
            for k in range(i):
                rest -= cholesky[i, k] * solved[k]
            solved[i] = rest * cholesky[i, i]  # the diagonal holds reciprocals
        for i in range(len(taper) - 1, -1, -1):
            solved[i] *= cholesky[i, i]
            for k in range(i):
                solved[k] -= cholesky[i, k] * solved[i]
            taper[i] *= solved[i]


@kernel
def _measure(
    points: np.ndarray, is_euclidean: bool, queries: np.ndarray, rows: np.ndarray, out: np.ndarray
) -> None:
    for query in range(len(rows)):
        for i in range(rows.shape[1]):
            out[query, i] = _distance(queries[query], points[rows[query, i]], is_euclidean)


@partial(helper, fastmath={"reassoc"})  # several times quicker than the search's ordered sum
def _distance(a: np.ndarray, b: np.ndarray, is_euclidean: bool) -> float:
    total = 0.0
    for column in range(len(a)):
        difference = abs(a[column] - b[column])
        total += difference * difference if is_euclidean else difference
    return np.sqrt(total) if is_euclidean else total
