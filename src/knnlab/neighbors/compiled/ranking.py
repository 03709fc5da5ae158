"""From one query's candidates, with their float32 scores, to its exact neighbours."""

from typing import NamedTuple

import numpy as np

from knnlab.neighbors import rule
from knnlab.neighbors.compiled.jit import helper
from knnlab.neighbors.compiled.lanes import LANES, at_most, count_bits, load, splat, store
from knnlab.neighbors.rule import COSINE, MANHATTAN
from knnlab.neighbors.space import SKETCH_EDGE, Space

LARGEST = np.finfo(np.float32).max
_MOST_RANKED = 2048  # ranking by counting is quadratic; past this, the rule orders them all

term, cosine_distance = helper(rule.term), helper(rule.cosine_distance)


class Judge(NamedTuple):
    """What the rule needs, for one block of queries, with room to work."""

    X: np.ndarray
    queries: np.ndarray
    asking: np.ndarray
    center: np.ndarray
    spread: np.ndarray
    weights: np.ndarray
    gain: float
    metric: int
    k: int
    relative: float
    slack: np.ndarray  # (asking,)
    pair: np.ndarray  # (2, columns) the coordinates of a query and of a candidate
    exact: np.ndarray  # (room,), like the next two
    old_scores: np.ndarray
    old_rows: np.ndarray


def make_judge(
    space: Space, queries: np.ndarray, asking: np.ndarray, points: np.ndarray, k: int, room: int
) -> Judge:
    """The judge of `queries[asking]`, whose sketches are `points`, for `room` candidates each.

    Rounding a sketch to float32 moves it by 2^-24 of its length, and each step of a sum adds as
    much to its relative error. `slack` and `relative` allow for both, in both of two scores.
    """
    table = space.table
    if space.metric == MANHATTAN:
        lengths, blur = np.einsum("ij->i", abs(points)), space.blur
    else:
        lengths, blur = np.sqrt(np.einsum("ij,ij->i", points, points)), np.sqrt(space.blur)
    slack = 2.0**-21 * lengths.astype(np.float64) + 4 * blur
    slack[lengths >= SKETCH_EDGE / 2] = np.inf
    return Judge(
        X=table.X,
        queries=queries,
        asking=asking,
        center=space.scaling.center,
        spread=space.scaling.spread,
        weights=table.weights,
        gain=space.gain,
        metric=space.metric,
        k=k,
        relative=np.exp(3 * 2.0**-24 * (table.columns + 16)),
        slack=slack,
        pair=np.empty((2, table.columns)),
        exact=np.empty(room),
        old_scores=np.empty(room, dtype=np.float32),
        old_rows=np.empty(room, dtype=np.int32),
    )


@helper
def reach(score: float, slack: float, relative: float, manhattan: bool) -> float:
    """Any candidate with a score above this is certainly farther."""
    if manhattan:
        return score * relative + slack
    return (np.sqrt(np.float64(score)) * relative + slack) ** 2


@helper
def shorten(
    scores: np.ndarray,
    rows: np.ndarray,
    count: int,
    limit: float,
    k: int,
    slack: float,
    relative: float,
    manhattan: bool,
) -> tuple[int, float]:
    """Drop candidates that k others certainly beat. Returns the new count and limit."""
    store(scores, count, splat(np.inf))
    low, high = np.float32(0), np.float32(limit)
    if limit == LARGEST:
        high = low
        for i in range(count):
            high = max(high, scores[i])
    # Bisect for a score that k candidates, or a few more, do not exceed.
    for _ in range(32):
        middle, within = (low + high) * np.float32(0.5), 0
        for start in range(0, count, LANES):
            within += count_bits(at_most(load(scores, start), splat(middle)))
        low, high = (middle, high) if within < k else (low, middle)
        if (within >= k) & (within <= k + k // 16) | (high - low <= high * np.float32(1e-4)):
            break
    limit = np.float32(min(limit, reach(high, slack, relative, manhattan)))
    kept = 0
    for i in range(count):
        score = scores[i]
        scores[np.uintp(kept)], rows[np.uintp(kept)] = score, rows[i]
        kept += score <= limit
    return kept, limit


@helper
def settle(judge: Judge, query: int, scores: np.ndarray, rows: np.ndarray, count: int) -> None:
    """Bring the k nearest of the candidates to the front, in the rule's order."""
    ranked = count <= _MOST_RANKED
    if ranked:
        _sort_by_score(judge.old_scores, judge.old_rows, scores, rows, count)
    start, placed = np.intp(0), False
    while start < judge.k:
        # A run of scores, each too close to the one before to call.
        end = start + 1 if ranked else count
        while end < count and scores[end] <= reach(
            scores[end - 1], judge.slack[query], judge.relative, judge.metric == MANHATTAN
        ):
            end += 1
        if end - start > 1:
            if not placed:
                place(
                    judge.queries[judge.asking[query]],
                    judge.center,
                    judge.spread,
                    judge.gain,
                    judge.pair[0],
                )
                placed = True
            for i in range(start, end):
                place(judge.X[rows[i]], judge.center, judge.spread, judge.gain, judge.pair[1])
                judge.exact[i] = distance(judge.pair, judge.weights, judge.metric)
            _sort_by_rule(judge.exact, rows, scores, start, end)
        start = end


@helper
def _sort_by_score(
    old_scores: np.ndarray, old_rows: np.ndarray, scores: np.ndarray, rows: np.ndarray, count: int
) -> None:
    """Each goes to the place given by how many it beats, which needs no unpredictable branch."""
    for i in range(count):
        old_scores[i], old_rows[i], rows[i] = scores[i], rows[i], -1
    store(old_scores, count, splat(-1.0))
    for i in range(count):
        score, place = old_scores[i], count
        for start in range(0, count, LANES):
            place -= count_bits(at_most(splat(score), load(old_scores, start)))
        while rows[place] >= 0:
            place += 1
        scores[place], rows[place] = score, old_rows[i]


@helper
def place(
    row: np.ndarray, center: np.ndarray, spread: np.ndarray, gain: float, out: np.ndarray
) -> None:
    """`Space.coordinates` of one row."""
    for j in range(len(row)):
        out[j] = (row[j] - center[j]) / spread[j] * gain


@helper
def distance(pair: np.ndarray, weights: np.ndarray, metric: int) -> float:
    """`rule.distance` of one pair of points."""
    total = aa = bb = 0.0
    for j in range(len(weights)):
        a, b = pair[0, j], pair[1, j]
        total += term(a, b, weights[j], metric)
        if metric == COSINE:
            aa += term(a, a, weights[j], metric)
            bb += term(b, b, weights[j], metric)
    return cosine_distance(total, aa, bb) if metric == COSINE else total


@helper
def _sort_by_rule(
    exact: np.ndarray, rows: np.ndarray, scores: np.ndarray, start: int, end: int
) -> None:
    """Shell's sort, which for the usual two or three is a plain insertion."""
    gap = 1
    while gap < (end - start) // 6:
        gap = 3 * gap + 1
    while gap:
        for i in range(start + gap, end):
            distance, row, score, at = exact[i], rows[i], scores[i], i
            while at - gap >= start:
                before = at - gap
                if exact[before] < distance or (exact[before] == distance and rows[before] <= row):
                    break
                exact[at], rows[at], scores[at] = exact[before], rows[before], scores[before]
                at = before
            exact[at], rows[at], scores[at] = distance, row, score
        gap //= 3
