"""Each query's candidates so far, kept short by a limit on their scores that only falls."""

from typing import NamedTuple

import numpy as np

from knnlab.neighbors.compiled.jit import helper, pasted
from knnlab.neighbors.compiled.judge import Judge, reach, settle
from knnlab.neighbors.compiled.lanes import (
    LANES,
    aligned,
    at_most,
    count_bits,
    load,
    lowest_bit,
    splat,
    store,
)

NO_LIMIT = np.finfo(np.float32).max  # infinity marks what must never be a candidate


class Shortlists(NamedTuple):
    scores: np.ndarray  # (lists, room)
    rows: np.ndarray  # (lists, room)
    counts: np.ndarray  # (lists,)
    crowded: np.ndarray  # (lists,) the count at which to shorten the list
    limits: np.ndarray  # (lists,) no neighbour has a higher score


def room_for(k: int) -> int:
    return 16 * (k // 4 + 65)


def make_shortlists(lists: int, room: int) -> Shortlists:
    counts, crowded = np.empty((2, lists), dtype=np.intp)
    rows = np.empty((lists, room), dtype=np.int32)
    return Shortlists(aligned(lists, room), rows, counts, crowded, aligned(lists))


@pasted
def begin(lists: Shortlists, line: int, k: int) -> None:
    lists.counts[line], lists.crowded[line], lists.limits[line] = 0, k, NO_LIMIT


@pasted
def offer(
    lists: Shortlists,
    line: int,
    judge: Judge,
    query: int,
    hits: int,
    new_scores: np.ndarray,
    new_rows: np.ndarray,
) -> None:
    """Add the rows that the mask `hits` marks to a query's list."""
    scores, rows, count, left = lists.scores[line], lists.rows[line], lists.counts[line], hits
    while left:
        hit, end = lowest_bit(left), np.uintp(count)
        scores[end], rows[end] = new_scores[hit], new_rows[hit]
        count, left = count + 1, left & (left - 1)
    if count >= lists.crowded[line]:
        limit, k = lists.limits[line], judge.k
        count, lists.limits[line] = shorten(
            scores, rows, count, limit, k, judge.slack[query], judge.relative, judge.metric
        )
        most = len(scores) - 2 * LANES
        if count > (most + k) // 2:  # so many ties that only the rule can make room
            settle(judge, query, scores, rows, count)
            count = k
        lists.crowded[line] = min(count + count // 2 + 4, most)
    lists.counts[line] = count


@pasted
def finish(lists: Shortlists, line: int, judge: Judge, query: int, found: np.ndarray) -> None:
    """Write a query's neighbours to its line of `found`."""
    scores, rows, count, k = lists.scores[line], lists.rows[line], lists.counts[line], judge.k
    if count > k + k // 2:
        count, _ = shorten(
            scores,
            rows,
            count,
            lists.limits[line],
            k,
            judge.slack[query],
            judge.relative,
            judge.metric,
        )
    settle(judge, query, scores, rows, count)
    for i in range(k):
        found[query, i] = rows[i]


@helper
def shorten(
    scores: np.ndarray,
    rows: np.ndarray,
    count: int,
    limit: np.float32,
    k: int,
    slack: float,
    relative: float,
    metric: int,
) -> tuple[int, np.float32]:
    """Drop candidates that k others certainly beat. Returns the new count and limit."""
    store(scores, count, splat(np.inf))
    low, high = np.float32(0), np.float32(limit)
    if limit == NO_LIMIT:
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
    limit = np.float32(min(limit, reach(high, slack, relative, metric)))
    kept = 0
    for i in range(count):
        score = scores[i]
        scores[np.uintp(kept)], rows[np.uintp(kept)] = score, rows[i]
        kept += score <= limit
    return kept, limit
