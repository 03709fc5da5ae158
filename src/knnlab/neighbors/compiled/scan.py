"""Score blocks of nearby queries against the leaves, passing over what is certainly too far."""

import numpy as np

from knnlab.neighbors.compiled.jit import inlined, kernel
from knnlab.neighbors.compiled.judge import Judge, make_judge, sketch_slack
from knnlab.neighbors.compiled.lanes import (
    LANES,
    add_gap,
    add_square,
    aligned,
    at_most,
    clamp,
    load,
    lowest_bit,
    splat,
    store,
)
from knnlab.neighbors.compiled.leaves import Leaves, find_homes, make_leaves, top_step
from knnlab.neighbors.compiled.rows import sketch
from knnlab.neighbors.compiled.shortlists import (
    Shortlists,
    begin,
    finish,
    make_shortlists,
    offer,
    room_for,
)
from knnlab.neighbors.rule import MANHATTAN
from knnlab.neighbors.space import Space
from knnlab.neighbors.threads import Progress, blocks, run_all, threads_for

_STRETCH = 24  # columns between looks at whether a tile's sums are already too large
_TERMS_PER_TASK = 2**32  # a twentieth of a second, if nothing can be passed over


class LeafIndex:
    """The training `rows` of a space, in increasing order, ready for about `queries` queries."""

    def __init__(self, space: Space, rows: np.ndarray, queries: int) -> None:
        self.space, self.rows = space, rows
        widths = abs(space.sketch(space.table.sample)[:, : space.table.columns]).sum(axis=0)
        self.columns = np.argsort(-widths)  # widest first, so that sums grow too large early
        points = sketch(space, space.table.X, rows, self.columns)[0]
        self.leaves = make_leaves(points, rows, cut=queries > 200)

    def near_order(self, queries: np.ndarray) -> np.ndarray:
        """An order of the queries in which each tends to follow one that is near it."""
        points = sketch(self.space, queries, np.arange(len(queries)), self.columns)[0]
        return np.argsort(find_homes(points, self.leaves))

    def search(
        self, queries: np.ndarray, asking: np.ndarray, k: int, progress: Progress | None = None
    ) -> np.ndarray:
        """The table rows nearest to each of `queries[asking]`: (len(asking), k)."""
        space, leaves, step = self.space, self.leaves, self.space.step(queries)
        points = sketch(space, queries, asking, self.columns)[0]
        homes, zero = find_homes(points, leaves), space.is_zero(points)
        order = np.argsort(homes.astype(np.min_scalar_type(len(leaves.points))), kind="stable")
        order = order[~zero[order]]
        found = np.empty((len(asking), k), dtype=np.int32)
        found[zero] = self.rows[:k]

        def search_blocks(part: slice) -> None:
            these = order[part.start * LANES : part.stop * LANES]
            mine, nearest = points.take(these, axis=0), np.empty((len(these), k), dtype=np.int32)
            slack, lists = sketch_slack(mine, space.metric), make_shortlists(LANES, room_for(k))
            judge = make_judge(
                space, queries, asking[these], k, step, slack, mine.shape[1], room_for(k)
            )
            across, tile = aligned(leaves.boxes.shape[1], LANES), aligned(LANES, LANES)
            hits = np.empty(LANES, dtype=np.int64)
            _scan(leaves, mine, homes[these], judge, lists, across, tile, hits, nearest)
            found[these] = nearest

        size = min(_TERMS_PER_TASK / (leaves.points.size * LANES), 2**16 / LANES / (k + 50))
        threads = threads_for(len(order) * (80 * k + 0.02 * leaves.points.size))  # rank, score
        tasks = blocks(-(-len(order) // LANES), size, threads)
        run_all(search_blocks, tasks, progress, threaded=threads > 1)
        return found


@kernel
def _scan(
    leaves: Leaves,
    points: np.ndarray,
    homes: np.ndarray,
    judge: Judge,
    lists: Shortlists,
    across: np.ndarray,  # (box columns, LANES) a block's sketches
    tile: np.ndarray,  # (LANES, LANES) their scores for one leaf
    hits: np.ndarray,  # (LANES,) masks of those scores that are within the limits
    found: np.ndarray,
) -> None:
    manhattan, limits = judge.metric == MANHATTAN, lists.limits
    for first in range(0, len(points), LANES):
        block = points[first : first + LANES]
        for lane in range(LANES):
            begin(lists, lane, judge.k)
            if lane >= len(block):
                limits[lane] = -1
            for j in range(len(across)):
                across[j, lane] = block[min(lane, len(block) - 1), j]
        # The exclusive or visits the tree's branches from the nearest to the farthest.
        for step in range(top_step(len(leaves.points))):
            leaf = homes[first + len(block) // 2] ^ step
            if leaf >= len(leaves.points):
                continue
            waiting, near = _near_box(leaves.boxes[leaf], across, limits, manhattan), 0
            while waiting:
                near |= _score_four(
                    leaves.points[leaf], block, waiting, limits, tile, hits, manhattan
                )
                for _ in range(4):
                    waiting &= waiting - 1
            while near:
                lane, near = lowest_bit(near), near & (near - 1)
                offer(lists, lane, judge, first + lane, hits[lane], tile[lane], leaves.rows[leaf])
        for lane in range(len(block)):
            finish(lists, lane, judge, first + lane, found)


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
