"""The rule's distance between two rows, compiled."""

import numpy as np

from knnlab.neighbors import rule
from knnlab.neighbors.compiled.jit import helper, kernel
from knnlab.neighbors.rule import COSINE
from knnlab.neighbors.scaling import Scaling
from knnlab.neighbors.space import Space
from knnlab.neighbors.threads import blocks, run_all

_term, _cosine_distance = helper(rule.term), helper(rule.cosine_distance)


@helper
def place(
    row: np.ndarray, center: np.ndarray, spread: np.ndarray, gain: float, out: np.ndarray
) -> None:
    """`Space.coordinates` of one row."""
    for j in range(len(row)):
        out[j] = (row[j] - center[j]) / spread[j] * gain


@helper
def distance(a: np.ndarray, b: np.ndarray, weights: np.ndarray, metric: int) -> float:
    """`rule.distance` of one pair of points, over as many columns as there are weights."""
    total = aa = bb = 0.0
    for j in range(len(weights)):
        total += _term(a[j], b[j], weights[j], metric)
        if metric == COSINE:
            aa += _term(a[j], a[j], weights[j], metric)
            bb += _term(b[j], b[j], weights[j], metric)
    return _cosine_distance(total, aa, bb) if metric == COSINE else total


def distances(
    space: Space,
    queries: np.ndarray,
    asking: np.ndarray,
    found: np.ndarray,
    own: Scaling | None = None,
) -> np.ndarray:
    """The same as `plain.distances`."""
    table, result = space.table, np.empty(found.shape)
    scaling, gain = (own, 1.0) if own else (space.scaling, space.gain)
    centers, spreads = np.atleast_2d(scaling.center, scaling.spread)
    found = np.ascontiguousarray(found, dtype=np.int32)

    def fill(part: slice) -> None:
        lines, pair = part if own else slice(None), np.empty((2, table.columns))
        _measure(
            table.X,
            queries,
            asking[part],
            found[part],
            centers[lines],
            spreads[lines],
            gain,
            table.weights,
            table.metric,
            pair,
            result[part],
        )

    run_all(fill, blocks(len(found), 2**23 / (found.shape[1] * table.columns)))
    return result


@kernel
def _measure(
    X: np.ndarray,
    queries: np.ndarray,
    asking: np.ndarray,
    found: np.ndarray,
    centers: np.ndarray,
    spreads: np.ndarray,
    gain: float,
    weights: np.ndarray,
    metric: int,
    pair: np.ndarray,
    distances: np.ndarray,
) -> None:
    """The rule's distances to the rows `found`, under one scaling or one for each query."""
    for query in range(len(asking)):
        center, spread = centers[query % len(centers)], spreads[query % len(spreads)]
        place(queries[asking[query]], center, spread, gain, pair[0])
        for i in range(found.shape[1]):
            place(X[found[query, i]], center, spread, gain, pair[1])
            distances[query, i] = distance(pair[0], pair[1], weights, metric)
