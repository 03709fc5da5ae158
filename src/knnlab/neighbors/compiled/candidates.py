"""Each query's candidates so far, kept few by a limit on their scores that only falls."""

from typing import NamedTuple

import numpy as np

from knnlab.neighbors.compiled.jit import helper, inlined
from knnlab.neighbors.compiled.vectors import LANES, at_most, count_bits, lowest_bit, pad

NO_LIMIT = np.finfo(np.float32).max  # infinity marks what must never be a candidate


class Tolerance(NamedTuple):
    """A length over `relative` times another, plus the query's slack, is certainly greater."""

    relative: float
    manhattan: bool
    k: int

    @classmethod
    def of(cls, roundings: int, manhattan: bool, k: int) -> "Tolerance":
        """For scores that were rounded up to so many times. A root halves what that does."""
        return cls(
            float(np.exp(2.0**-24 * (roundings + 16) * (2.2 if manhattan else 1.1))), manhattan, k
        )


class Candidates(NamedTuple):
    scores: np.ndarray  # (queries, room)
    rows: np.ndarray  # (queries, room)
    counts: np.ndarray  # (queries,) 0 if the room was too small
    crowded: np.ndarray  # (queries,) the count at which to shorten the list
    limits: np.ndarray  # (queries + LANES,) no neighbour has a higher score
    slack: np.ndarray  # (queries,)
    groups: np.ndarray  # (queries,)

    @classmethod
    def empty(cls, room: int, k: int, slack: np.ndarray, groups: np.ndarray) -> "Candidates":
        """With `room` for each query, and some more to work in."""
        shape = len(slack), (room + 2 * LANES + 15) // 32 * 32 + 16  # odd lines share no cache set
        counts, limits = np.zeros(len(slack), np.intp), np.empty(len(slack) + LANES, np.float32)
        limits[: len(slack)], limits[len(slack) :] = NO_LIMIT, -1
        rows = np.empty(shape, dtype=np.int32)
        return cls(
            np.empty(shape, dtype=np.float32), rows, counts, counts + k, limits, slack, groups
        )


@inlined
def reach(score: float, slack: float, tolerance: Tolerance) -> float:
    """Any candidate with a score above this is certainly farther."""
    if tolerance.manhattan:
        return score * tolerance.relative + slack
    length = np.sqrt(np.float64(score)) * tolerance.relative + slack
    return length * length


@inlined
def within(length: float, slack: float, tolerance: Tolerance) -> np.float32:
    """A score whose `reach` is certainly short of this length. It is negative if none is."""
    room = (length * (1 - 2.0**-20) - slack) / tolerance.relative
    return np.float32((room if tolerance.manhattan else room * room) if room > 1e-15 else -1.0)


@inlined
def count_at_most(scores: np.ndarray, count: int, limit: np.float32) -> int:
    """How many of the first `count` scores, which `pad` must follow, are at most `limit`."""
    total = 0
    for line in range((count + LANES - 1) // LANES):
        total += count_bits(at_most(scores, line, limit))
    return total


@inlined
def offer(
    lists: Candidates,
    query: int,
    tolerance: Tolerance,
    hits: int,
    new_scores: np.ndarray,
    new_rows: np.ndarray,
    groups: np.ndarray,
) -> None:
    """Add the rows that the mask `hits` marks to a query's list, unless they are of its group."""
    scores, rows, count = lists.scores[query], lists.rows[query], lists.counts[query]
    own = lists.groups[query]
    while hits:
        hit, end = np.uintp(lowest_bit(hits)), np.uintp(count)
        scores[end], rows[end] = new_scores[hit], new_rows[hit]
        count += own < 0 or groups[np.uintp(new_rows[hit])] != own
        hits &= hits - 1
    if count >= lists.crowded[query]:
        count, limit = shorten(
            scores, rows, count, lists.limits[query], lists.slack[query], tolerance
        )
        lists.crowded[query], lists.limits[query] = 2 * count + 4, limit
        if lists.crowded[query] > len(scores) - 2 * LANES:  # too many tie: give up
            count, lists.limits[query] = 0, -1
    lists.counts[query] = count


@helper
def shorten(
    scores: np.ndarray,
    rows: np.ndarray,
    count: int,
    limit: np.float32,
    slack: float,
    tolerance: Tolerance,
) -> tuple[int, np.float32]:
    """Drop candidates that k others certainly beat. Returns the new count and limit."""
    pad(scores, count)
    low, high, k = np.float32(0), limit, tolerance.k
    if limit == NO_LIMIT:
        high = low
        for i in range(count):
            high = scores[i] if scores[i] > high else high
    # Bisect for a score that k candidates, or a few more, do not exceed.
    for _ in range(32):
        middle = (low + high) * np.float32(0.5)
        under = count_at_most(scores, count, middle)
        low, high = (middle, high) if under < k else (low, middle)
        if (under >= k) & (under <= k + k // 8) | (high - low <= high * np.float32(1e-4)):
            break
    bound = reach(high, slack, tolerance)
    limit = np.float32(bound) if bound < limit else limit
    return keep_at_most(scores, rows, count, limit), limit


@inlined
def keep_at_most(scores: np.ndarray, rows: np.ndarray, count: int, limit: np.float32) -> int:
    """Move the candidates within the limit to the front, and return how many they are."""
    kept = 0
    for i in range(count):
        score = scores[i]
        scores[np.uintp(kept)], rows[np.uintp(kept)] = score, rows[i]
        kept += score <= limit
    return kept
