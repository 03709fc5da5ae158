"""Measure each query against only the rows on its list."""

import numpy as np

from knnlab.neighbors.compiled.jit import kernel
from knnlab.neighbors.compiled.lanes import (
    LANES,
    add_gap,
    add_square,
    load,
    load_first,
    splat,
    total,
)
from knnlab.neighbors.compiled.ranking import (
    LARGEST,
    Judge,
    distance,
    place,
    reach,
    settle,
    shorten,
)
from knnlab.neighbors.rule import MANHATTAN


@kernel
def walk(
    points: np.ndarray,
    lists: np.ndarray,
    lines: np.ndarray,
    length: int,
    in_train: np.ndarray,
    judge: Judge,
    scores: np.ndarray,
    rows: np.ndarray,
    found: np.ndarray,
    reaches: np.ndarray,
) -> None:
    """The k nearest training rows in each `lists[line, :length]`, and the score that they reach."""
    manhattan, k, columns = judge.metric == MANHATTAN, judge.k, points.shape[1]
    whole = (columns - 1) // LANES * LANES
    for query in range(len(lines)):
        listed, count, slack = lists[lines[query]], np.intp(0), judge.slack[query]
        for i in range(length):
            rows[np.uintp(count)] = listed[i]
            count += in_train[np.uintp(listed[i])]
        if count < k:
            reaches[query] = np.inf
            continue
        mine = judge.asking[query] * columns
        for i in range(count):
            theirs, sums = rows[i] * columns, splat(0.0)
            for j in range(0, whole, LANES):
                a, b = load(points, mine + j), load(points, theirs + j)
                sums = add_gap(sums, a, b) if manhattan else add_square(sums, a, b)
            a = load_first(points, mine + whole, columns - whole)
            b = load_first(points, theirs + whole, columns - whole)
            scores[i] = total(add_gap(sums, a, b) if manhattan else add_square(sums, a, b))
        if count > LANES:
            count, _ = shorten(scores, rows, count, LARGEST, k, slack, judge.relative, manhattan)
        settle(judge, query, scores, rows, count)
        reaches[query] = reach(scores[k - 1], slack, judge.relative, manhattan)
        for i in range(k):
            found[query, i] = rows[i]


@kernel
def measure(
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
            distances[query, i] = distance(pair, weights, metric)
