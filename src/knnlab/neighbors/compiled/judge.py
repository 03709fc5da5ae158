"""From one query's candidates, with their float32 scores, to its exact neighbours."""

from typing import NamedTuple

import numpy as np

from knnlab.neighbors.compiled.exact import distance, place
from knnlab.neighbors.compiled.jit import helper, pasted
from knnlab.neighbors.compiled.lanes import lowest_bit
from knnlab.neighbors.compiled.sorting import sort_by_rule, sort_by_score
from knnlab.neighbors.rule import MANHATTAN
from knnlab.neighbors.space import SKETCH_EDGE, Space


class Judge(NamedTuple):
    """What ordering the candidates of some queries takes, with room to work."""

    X: np.ndarray
    queries: np.ndarray
    asking: np.ndarray
    scaling: np.ndarray  # (3, columns) center, spread and weight
    gain: float
    metric: int
    k: int
    relative: float  # with `slack`, how far apart two scores must be for their order to be sure
    slack: np.ndarray  # (asking,)
    step: float  # see `Space.step`
    masks: np.ndarray  # (rows, words) the cells that can add to a distance; all, if it is empty
    query_masks: np.ndarray  # (asking, words)
    pair: np.ndarray  # (3, columns) a query's coordinates, a candidate's, and their weights
    exact: np.ndarray  # (room,)
    spare: np.ndarray  # (3, room)


def make_judge(
    space: Space,
    queries: np.ndarray,
    asking: np.ndarray,
    k: int,
    step: float,
    slack: np.ndarray,
    depth: int,
    room: int,
) -> Judge:
    """The judge of `queries[asking]`, for `room` candidates each.

    A score was rounded up to `depth` times on its way; the root halves what that does to it.
    """
    roundings = (depth + 16) * (2.2 if space.metric == MANHATTAN else 1.1)
    table, no_masks = space.table, np.empty((0, 0), dtype=np.int64)
    return Judge(
        X=table.X,
        queries=queries,
        asking=asking,
        scaling=np.array([space.scaling.center, space.scaling.spread, table.weights]),
        gain=space.gain,
        metric=space.metric,
        k=k,
        relative=np.exp(2.0**-24 * roundings),
        slack=slack + 4 * (space.blur if space.metric == MANHATTAN else np.sqrt(space.blur)),
        step=step,
        masks=no_masks,
        query_masks=no_masks,
        pair=np.empty((3, table.columns)),
        exact=np.empty(room),
        spare=np.empty((3, room), dtype=np.int32),
    )


def sketch_slack(points: np.ndarray, metric: int) -> np.ndarray:
    """Rounding moves a query's sketch, and those near it, by 2^-24 of its length."""
    if metric == MANHATTAN:
        lengths = np.einsum("ij->i", abs(points))
    else:
        lengths = np.sqrt(np.einsum("ij,ij->i", points, points))
    return np.where(lengths < SKETCH_EDGE / 2, lengths * np.float64(2.0**-21), np.inf)


@helper
def reach(score: float, slack: float, relative: float, metric: int) -> float:
    """Any candidate with a score above this is certainly farther."""
    if metric == MANHATTAN:
        return score * relative + slack
    return (np.sqrt(np.float64(score)) * relative + slack) ** 2


@helper
def settle(judge: Judge, query: int, scores: np.ndarray, rows: np.ndarray, count: int) -> None:
    """Bring the k nearest of the candidates to the front, in the rule's order."""
    sort_by_score(scores, rows, count, judge.spare)
    center, spread, weights = judge.scaling[0], judge.scaling[1], judge.scaling[2]
    a, b, slack = judge.pair[0], judge.pair[1], judge.slack[query]
    start, placed = np.intp(0), False
    while start < judge.k:
        # Find a run of scores, each too close to the one before to call.
        end, top = start + 1, reach(scores[start], slack, judge.relative, judge.metric)
        while end < count and scores[end] <= top:
            end, top = end + 1, reach(scores[end], slack, judge.relative, judge.metric)
        if end - start > 1:
            mine = judge.queries[judge.asking[query]]
            for i in range(start, end):
                if top - scores[start] < judge.step:
                    judge.exact[i] = 0  # no room for a difference, so they all tie
                elif len(judge.masks):
                    used = _place_unusual(judge, query, mine, rows[i])
                    judge.exact[i] = distance(a, b, judge.pair[2][:used], judge.metric)
                else:
                    if not placed:
                        place(mine, center, spread, judge.gain, a)
                        placed = True
                    place(judge.X[rows[i]], center, spread, judge.gain, b)
                    judge.exact[i] = distance(a, b, weights, judge.metric)
            sort_by_rule(judge.exact, rows, scores, start, end)
        start = end


@pasted
def _place_unusual(judge: Judge, query: int, mine: np.ndarray, row: int) -> int:
    """Put in `pair` only the columns in which either row is unusual: the others add exactly 0."""
    used, pair = 0, judge.pair
    for word in range(judge.masks.shape[1]):
        bits = judge.masks[row, word] | judge.query_masks[query, word]
        while bits:
            j, bits = 64 * word + lowest_bit(bits), bits & (bits - 1)
            center, spread = judge.scaling[0, j], judge.scaling[1, j]
            pair[0, used] = (mine[j] - center) / spread * judge.gain
            pair[1, used] = (judge.X[row, j] - center) / spread * judge.gain
            pair[2, used] = judge.scaling[2, j]
            used += 1
    return used
