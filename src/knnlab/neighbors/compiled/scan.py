"""Score blocks of nearby queries against the leaves, passing over what is certainly too far."""

from typing import NamedTuple

import numpy as np

from knnlab.neighbors.compiled.jit import inlined, kernel
from knnlab.neighbors.compiled.lanes import (
    LANES,
    add_gap,
    add_square,
    at_most,
    clamp,
    load,
    lowest_bit,
    splat,
    store,
)
from knnlab.neighbors.compiled.leaves import Leaves, aligned, top_step
from knnlab.neighbors.compiled.ranking import LARGEST, Judge, settle, shorten
from knnlab.neighbors.rule import MANHATTAN

_STRETCH = 32  # columns between looks at whether a tile's sums are already too large


class Block(NamedTuple):
    """The candidates of LANES queries."""

    scores: np.ndarray  # (LANES, room)
    rows: np.ndarray  # (LANES, room)
    counts: np.ndarray  # (LANES,)
    crowded: np.ndarray  # (LANES,) the count at which to shorten the list
    limits: np.ndarray  # (LANES,) no neighbour has a higher score
    across: np.ndarray  # (box columns, LANES) the queries' sketches
    tile: np.ndarray  # (LANES, LANES) their scores for the current leaf
    hits: np.ndarray  # (LANES,) masks of those scores that are within the limit


def make_block(leaves: Leaves, room: int) -> Block:
    return Block(
        aligned(LANES, room),
        np.empty((LANES, room), dtype=np.int32),
        np.empty(LANES, dtype=np.intp),
        np.empty(LANES, dtype=np.intp),
        aligned(LANES),
        aligned(leaves.boxes.shape[1], LANES),
        aligned(LANES, LANES),
        np.empty(LANES, dtype=np.int64),
    )


@kernel
def scan(
    leaves: Leaves,
    points: np.ndarray,
    homes: np.ndarray,
    judge: Judge,
    block: Block,
    found: np.ndarray,
) -> int:
    """Fill `found` (queries, k) for the queries' sketches, given in the order of their homes."""
    manhattan, k, work = judge.metric == MANHATTAN, judge.k, 0
    scores, rows, counts, crowded, limits, across, tile, hits = block
    most = scores.shape[1] - 2 * LANES
    for first in range(0, len(points), LANES):
        queries = points[first : first + LANES]
        for lane in range(LANES):
            counts[lane], crowded[lane] = 0, k
            limits[lane] = LARGEST if lane < len(queries) else -1
            for j in range(len(across)):
                across[j, lane] = queries[min(lane, len(queries) - 1), j]
        # The exclusive or visits the tree's branches from the nearest to the farthest.
        for step in range(top_step(len(leaves.points))):
            leaf = homes[first + len(queries) // 2] ^ step
            if leaf >= len(leaves.points):
                continue
            waiting, near = _near_box(leaves.boxes[leaf], across, limits, manhattan), 0
            while waiting:
                work += 1
                near |= _score_four(
                    leaves.points[leaf], queries, waiting, limits, tile, hits, manhattan
                )
                for _ in range(4):
                    waiting &= waiting - 1
            while near:
                lane, near = lowest_bit(near), near & (near - 1)
                count = _collect(
                    hits[lane],
                    tile[lane],
                    leaves.rows[leaf],
                    scores[lane],
                    rows[lane],
                    counts[lane],
                )
                if count >= crowded[lane]:
                    count, limits[lane] = shorten(
                        scores[lane],
                        rows[lane],
                        count,
                        limits[lane],
                        k,
                        judge.slack[first + lane],
                        judge.relative,
                        manhattan,
                    )
                    if count > (most + k) // 2:  # so many ties that only the rule can make room
                        settle(judge, first + lane, scores[lane], rows[lane], count)
                        count = k
                    crowded[lane] = min(count + count // 2 + 4, most)
                counts[lane] = count
        for lane in range(len(queries)):
            count, _ = shorten(
                scores[lane],
                rows[lane],
                counts[lane],
                limits[lane],
                k,
                judge.slack[first + lane],
                judge.relative,
                manhattan,
            )
            settle(judge, first + lane, scores[lane], rows[lane], count)
            for i in range(k):
                found[first + lane, i] = rows[lane, i]
    return work


@inlined
def _near_box(box: np.ndarray, across: np.ndarray, limits: np.ndarray, manhattan: bool) -> int:
    """The mask of the queries for which a leaf's box is within the limit."""
    total = splat(0.0)
    for j in range(len(box)):
        at = load(across, j * LANES)
        wall = clamp(at, splat(box[j, 0]), splat(box[j, 1]))
        total = add_gap(total, at, wall) if manhattan else add_square(total, at, wall)
    return at_most(total, load(limits, 0))


@inlined
def _score_four(
    leaf: np.ndarray,
    queries: np.ndarray,
    waiting: int,
    limits: np.ndarray,
    tile: np.ndarray,
    hits: np.ndarray,
    manhattan: bool,
) -> int:
    """Score the first four waiting queries. Returns the mask of those with a point in reach."""
    a, rest = lowest_bit(waiting), _next(waiting)
    b, c, d = lowest_bit(rest), lowest_bit(_next(rest)), lowest_bit(_next(_next(rest)))
    qa, qb, qc, qd = queries[a], queries[b], queries[c], queries[d]
    sa = sb = sc = sd = splat(0.0)
    start = 0
    while True:
        end = len(leaf) if start + 2 * _STRETCH > len(leaf) else start + _STRETCH
        if manhattan:
            for j in range(np.uintp(start), np.uintp(end)):
                x = load(leaf, np.intp(j) * LANES)
                sa, sb = add_gap(sa, x, splat(qa[j])), add_gap(sb, x, splat(qb[j]))
                sc, sd = add_gap(sc, x, splat(qc[j])), add_gap(sd, x, splat(qd[j]))
        else:
            for j in range(np.uintp(start), np.uintp(end)):
                x = load(leaf, np.intp(j) * LANES)
                sa, sb = add_square(sa, x, splat(qa[j])), add_square(sb, x, splat(qb[j]))
                sc, sd = add_square(sc, x, splat(qc[j])), add_square(sd, x, splat(qd[j]))
        ha, hb = at_most(sa, splat(limits[a])), at_most(sb, splat(limits[b]))
        hc, hd = at_most(sc, splat(limits[c])), at_most(sd, splat(limits[d]))
        if end == len(leaf):
            break
        if not ha | hb | hc | hd:  # and sums only grow
            return 0
        start = end
    store(tile, a * LANES, sa)
    store(tile, b * LANES, sb)
    store(tile, c * LANES, sc)
    store(tile, d * LANES, sd)
    hits[a], hits[b], hits[c], hits[d] = ha, hb, hc, hd
    return (ha != 0) << a | (hb != 0) << b | (hc != 0) << c | (hd != 0) << d


@inlined
def _next(lanes: int) -> int:
    """The mask without its lowest bit, unless that is the last."""
    return lanes & (lanes - 1) or lanes


@inlined
def _collect(
    hits: int,
    leaf_scores: np.ndarray,
    leaf_rows: np.ndarray,
    scores: np.ndarray,
    rows: np.ndarray,
    count: int,
) -> int:
    """Append the points that `hits` marks to a query's candidates. Returns their new count."""
    while hits:
        hit, end = lowest_bit(hits), np.uintp(count)
        scores[end], rows[end] = leaf_scores[hit], leaf_rows[hit]
        count, hits = count + 1, hits & (hits - 1)
    return count
