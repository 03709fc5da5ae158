"""From candidates with float32 scores to exact neighbours, by the rule where scores are close."""

from typing import NamedTuple

import numpy as np

from knnlab.neighbors import rule
from knnlab.neighbors.compiled.candidates import (
    Candidates,
    Tolerance,
    count_at_most,
    reach,
    shorten,
)
from knnlab.neighbors.compiled.jit import helper, inlined, kernel
from knnlab.neighbors.compiled.vectors import lowest_bit, pad
from knnlab.neighbors.neighborhoods import Neighborhoods
from knnlab.neighbors.rule import COSINE
from knnlab.neighbors.scaling import Scaling
from knnlab.neighbors.space import Space
from knnlab.neighbors.threads import blocks, run_all
from knnlab.neighbors.voters import Queries, Voters

_term, _cosine_distance = inlined(rule.term), inlined(rule.cosine_distance)

ALL_COLUMNS = np.empty((0, 0), dtype=np.int64)


class Rule(NamedTuple):
    """What the rule's distance from a query to a row of `X` takes."""

    X: np.ndarray
    queries: np.ndarray
    scalings: np.ndarray  # (1 or queries, 3, columns) center, spread and weight
    gain: float
    metric: int
    masks: np.ndarray = ALL_COLUMNS  # (rows, words) if given, only these columns add anything
    query_masks: np.ndarray = ALL_COLUMNS

    @classmethod
    def of(cls, space: Space, queries: np.ndarray, own: Scaling | None = None) -> "Rule":
        scaling, table = own or space.scaling, space.table
        scalings = np.empty((len(own.center) if own else 1, 3, table.columns))
        scalings[:, 0], scalings[:, 1], scalings[:, 2] = (
            scaling.center,
            scaling.spread,
            table.weights,
        )
        return cls(table.X, queries, scalings, 1.0 if own else space.gain, space.metric)


def distances(
    space: Space, queries: Queries, rows: np.ndarray, own: Scaling | None = None
) -> np.ndarray:
    sums, whole = np.empty(rows.shape), Rule.of(space, queries.X, own)
    rows = np.ascontiguousarray(rows, dtype=np.int32)

    def fill(part: slice) -> None:
        mine = whole._replace(scalings=whole.scalings[part]) if own else whole
        _measure_lines(
            mine, queries.rows[part], rows[part], np.empty((2, space.table.columns)), sums[part]
        )

    run_all(fill, blocks(len(rows), 2**22 / (rows.shape[1] * space.table.columns)))
    return sums


@kernel
def _measure_lines(
    rule: Rule, asking: np.ndarray, rows: np.ndarray, pair: np.ndarray, sums: np.ndarray
) -> None:
    for query in range(len(asking)):
        _measure(rule, query, asking[query], rows[query], pair, sums[query])


@helper
def _measure(
    rule: Rule, query: int, asking: int, rows: np.ndarray, pair: np.ndarray, sums: np.ndarray
) -> None:
    """`rule.distance` from one query to some rows. `pair` is room for their coordinates."""
    scaling = rule.scalings[query if len(rule.scalings) > 1 else 0]
    center, spread, weights, metric = scaling[0], scaling[1], scaling[2], rule.metric
    mine, a, b, words = rule.queries[asking], pair[0], pair[1], rule.masks.shape[1]
    for j in range(0 if words else len(a)):
        a[j] = (mine[j] - center[j]) / spread[j] * rule.gain
    for i in range(len(rows)):
        row, totals = rule.X[rows[i]], (0.0, 0.0, 0.0)
        for word in range(words):
            bits = rule.masks[rows[i], word] | rule.query_masks[query, word]
            while bits:
                j, bits = 64 * word + lowest_bit(bits), bits & (bits - 1)
                x, y = (mine[j] - center[j]) / spread[j], (row[j] - center[j]) / spread[j]
                totals = _add(totals, x * rule.gain, y * rule.gain, weights[j], metric)
        if not words:
            for j in range(len(b)):
                b[j] = (row[j] - center[j]) / spread[j] * rule.gain
            for j in range(len(b)):
                totals = _add(totals, a[j], b[j], weights[j], metric)
        sums[i] = _cosine_distance(*totals) if metric == COSINE else totals[0]


@inlined
def _add(
    totals: tuple[float, float, float], a: float, b: float, weight: float, metric: int
) -> tuple[float, float, float]:
    ab, aa, bb = totals
    if metric == COSINE:
        aa, bb = aa + _term(a, a, weight, metric), bb + _term(b, b, weight, metric)
    return ab + _term(a, b, weight, metric), aa, bb


def rank(
    rule: Rule,
    asking: np.ndarray,
    lists: Candidates,
    tolerance: Tolerance,
    step: float,
    voters: Voters,
    found: Neighborhoods,
    lines: np.ndarray,
) -> None:
    """Write each query's neighbours to its line of `found`, unless it has under k candidates.

    Unequal scores differ by at least `step`, which may be 0.
    """
    room = lists.scores.shape[1]
    spare, sums, pair = (
        np.empty((3, room), np.int32),
        np.empty(room),
        np.empty((2, rule.X.shape[1])),
    )
    votes, work = (
        (voters.labels, voters.counts, voters.share),
        (spare, spare[0].view(np.float32), sums, pair),
    )
    _rank(rule, asking, lists, tolerance, step, *votes, *work, lines, *found.arrays)


@kernel
def _rank(
    rule: Rule,
    asking: np.ndarray,
    lists: Candidates,
    tolerance: Tolerance,
    step: float,
    labels: np.ndarray,
    counts: np.ndarray,
    share: bool,
    spare: np.ndarray,
    spare_scores: np.ndarray,
    sums: np.ndarray,
    pair: np.ndarray,
    lines: np.ndarray,
    indices: np.ndarray,
    found_labels: np.ndarray,
    ties_next: np.ndarray,
    unlisted: np.ndarray,
) -> None:
    k = tolerance.k
    for query in range(len(asking)):
        scores, rows, count = lists.scores[query], lists.rows[query], lists.counts[query]
        line, slack = lines[query], lists.slack[query]
        if count < k:
            continue
        if count > k + k // 2:
            count = shorten(scores, rows, count, lists.limits[query], slack, tolerance)[0]
        _sort_by_score(scores, rows, count, spare, spare_scores)
        start = _first_close(scores, min(k, count - 1), slack, tolerance)
        while start < k:
            # Find a run of scores, each too close to the one before to call.
            end, top = start + 1, reach(scores[np.uintp(start)], slack, tolerance)
            while end < count and scores[np.uintp(end)] <= top:
                end, top = end + 1, reach(scores[np.uintp(end)], slack, tolerance)
            if end - start > 1:
                for i in range(start, end):
                    sums[i] = 0
                if top - scores[start] >= step:  # or there is no room for a difference
                    _measure(rule, query, asking[query], rows[start:end], pair, sums[start:end])
                listed = end if end < k else k
                _sort_first(sums[start:end], rows[start:end], listed - start)
                for i in range(start + 1, end if share else 0):
                    before = i - 1 if i < k else k - 1
                    if sums[i] == sums[before]:
                        ties_next[line, before] = True
                        if i >= k:
                            unlisted[line, labels[rows[i]]] += counts[rows[i]]
            start = end
        for i in range(k):
            indices[line, i], found_labels[line, i] = rows[i], labels[np.uintp(rows[i])]


@inlined
def _first_close(scores: np.ndarray, gaps: int, slack: float, tolerance: Tolerance) -> int:
    """How many sorted scores lead that are each clearly below the next. Most often, all `gaps`."""
    # What `reach` adds to a score grows with the score.
    margin = reach(scores[gaps], slack, tolerance) - scores[gaps]
    for i in range(gaps):
        if np.float64(scores[np.uintp(i + 1)]) - scores[np.uintp(i)] <= margin:
            return i
    return gaps


@helper
def _sort_by_score(
    scores: np.ndarray, rows: np.ndarray, count: int, spare: np.ndarray, old_scores: np.ndarray
) -> None:
    """Sort with no branch that is hard to predict. `old_scores` is `spare[0]` as floats."""
    old_bits, old_rows, taken, few = spare[0], spare[1], spare[2], count <= 256
    for shift in range(0, 1 if few else 32, 8):
        for i in range(count):
            old_scores[i], old_rows[i], taken[i] = scores[i], rows[i], 0
        if not few:  # a radix sort, since these floats sort as their bits do
            for i in range(count):
                taken[np.uintp(old_bits[i] >> shift & 255)] += 1
            for digit in range(255):
                taken[digit + 1] += taken[digit]
            for i in range(count - 1, -1, -1):
                digit = old_bits[np.uintp(i)] >> shift & 255
                taken[digit] = at = taken[digit] - 1
                scores[np.uintp(at)], rows[np.uintp(at)] = old_scores[i], old_rows[i]
    if few:  # each goes to the place given by how many it does not beat
        pad(old_scores, count)
        for i in range(count):
            last = np.uintp(count_at_most(old_scores, count, old_scores[i]) - 1)
            place = last - np.uintp(taken[last])
            scores[place], rows[place] = old_scores[i], old_rows[i]
            taken[last] += 1


@helper
def _sort_first(sums: np.ndarray, rows: np.ndarray, count: int) -> None:
    """Bring the `count` least (sum, row) to the front, in order, through a heap of that size."""
    for parent in range(count // 2 - 1, -1, -1):
        _sift(sums, rows, parent, parent, count)
    for other in range(count, len(rows)):
        if _precedes(sums, rows, other, np.intp(0)):
            _sift(sums, rows, np.intp(0), other, count)
    for last in range(count - 1, 0, -1):
        _sift(sums, rows, np.intp(0), last, last)


@inlined
def _precedes(sums: np.ndarray, rows: np.ndarray, first: int, second: int) -> bool:
    a, b = np.uintp(first), np.uintp(second)
    return (sums[a] < sums[b]) | (sums[a] == sums[b]) & (rows[a] < rows[b])


@helper
def _sift(sums: np.ndarray, rows: np.ndarray, parent: int, other: int, size: int) -> None:
    """Swap an entry of the heap with another, and let the new one sink to its place."""
    sinking = parent
    while True:
        a, b = np.uintp(parent), np.uintp(other)
        sums[a], sums[b], rows[a], rows[b] = sums[b], sums[a], rows[b], rows[a]
        child = 2 * sinking + 1
        child += child + 1 < size and _precedes(sums, rows, child, child + 1)
        if child >= size or not _precedes(sums, rows, sinking, child):
            return
        parent, other, sinking = sinking, child, child
