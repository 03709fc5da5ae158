"""Score blocks of nearby queries against the leaves, passing over what is certainly too far.

Wide rows are scored in 16 bits first, which takes half the instructions. A query for which that
leaves too many candidates, as beside a far outlier, is scored again in float32.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from knnlab.neighbors.bounds import Lists
from knnlab.neighbors.compiled import vectors
from knnlab.neighbors.compiled.candidates import (
    NO_LIMIT,
    Candidates,
    Tolerance,
    count_at_most,
    keep_at_most,
    offer,
    reach,
    shorten,
    within,
)
from knnlab.neighbors.compiled.jit import inlined, kernel
from knnlab.neighbors.compiled.leaves import BOX_COLUMNS, Tree, find_leaves, lay_out, make_tree
from knnlab.neighbors.compiled.mirror import TERM_SECONDS, scan_mirrored
from knnlab.neighbors.compiled.ranking import Rule, rank
from knnlab.neighbors.compiled.sketch import LONGEST, Sketcher
from knnlab.neighbors.compiled.vectors import LANES, ROW_STEP, aligned, lowest_bit
from knnlab.neighbors.neighborhoods import Neighborhoods
from knnlab.neighbors.threads import Progress, blocks, lazy, run_all, stage, threads_for
from knnlab.neighbors.voters import Queries, Voters

# benchmarks/search_constants.py measures these.
ROUNDED_FROM_COLUMNS = 12
TREE_FROM_QUERIES = 200

_TERMS_PER_TASK = 2**32  # a twentieth of a second, if nothing can be passed over
_CANDIDATES_PER_TASK = 2**18
_MOST_MIRRORED = 2**25  # candidates of all the rows at once: about 300 MB


def search_in_rounds(
    search: Callable[[int, np.ndarray], np.ndarray],
    lines: np.ndarray,
    k: int,
    terms: int,
    progress: Progress | None,
) -> None:
    """Run `search(room, lines)`, with more room for the lines that it returns, until none are.

    `terms` is the most that one query can cost.
    """
    room = first_room(k)
    while len(lines):
        threads = threads_for(len(lines) * (6e-8 * k + TERM_SECONDS * terms))
        size = min(_TERMS_PER_TASK / terms, _CANDIDATES_PER_TASK / room) // LANES + 1
        parts = blocks(-(-len(lines) // LANES), size, threads)
        tasks = [lines[part.start * LANES : part.stop * LANES] for part in parts]
        left = run_all(partial(search, room), tasks, progress, threads > 1)
        lines, room, progress = np.concatenate(left), 8 * room, None


def first_room(k: int) -> int:
    """How many candidates a query may keep, unless it turns out to need more."""
    return 3 * k + 150


class DensePoints(Sketcher):
    """All of `tiers.Points` but the choice of an index."""

    def search_lists(
        self, voters: Voters, queries: Queries, lists: Lists, k: int
    ) -> tuple[Neighborhoods, np.ndarray]:
        count, table, length = len(queries.rows), self.table, int(lists.stops[-1])
        found, stopped = Neighborhoods.empty(count, k, voters.classes), np.empty(count, np.intp)
        tolerance, lines = self.pair_tolerance(k), np.arange(count)

        def search(part: slice) -> None:
            asking, theirs = queries.take(part), lists._replace(bounds=lists.bounds[part])
            mine = Candidates.empty(length, k, table.slack[asking.rows], asking.groups)
            who = asking.rows, voters.counts, voters.groups
            _read_lists(table.points, self.gain, theirs, *who, mine, tolerance, stopped[part])
            self.rank(asking, mine, tolerance, voters, found, lines[part])

        run_all(search, blocks(count, _CANDIDATES_PER_TASK / length), threaded=count > 5000)
        return found, stopped

    def sizes(self) -> np.ndarray:
        return self.table.sizes / self.space.gain

    def pair_tolerance(self, k: int) -> Tolerance:
        """For the scores of `vectors.score_rows`."""
        return Tolerance.of(self.width // ROW_STEP + 3, self.manhattan, k)

    def rank(
        self,
        queries: Queries,
        lists: Candidates,
        tolerance: Tolerance,
        voters: Voters,
        found: Neighborhoods,
        lines: np.ndarray,
    ) -> None:
        rule = Rule.of(self.space, queries.X)
        rank(rule, queries.rows, lists, tolerance, self.step(queries), voters, found, lines)

    def step(self, queries: Queries) -> float:
        """The least by which two unequal scores can differ, if they are all whole; else 0."""
        X = queries.X
        is_whole = self.space.is_whole(X if X is self.space.table.X else X[queries.rows])
        return is_whole * 0.5 * self.gain * (1 if self.manhattan else self.gain)


class LeafIndex:
    def __init__(self, points: DensePoints, voters: Voters, queries: int) -> None:
        self.points, self.voters = points, voters
        rows, cut = voters.rows, queries >= TREE_FROM_QUERIES
        if cut and points.is_diffuse:
            rows, cut = rows[np.argsort(voters.groups[rows], kind="stable")], False
        self.tree = make_tree(points.table.points, points.width, rows, cut)
        self.is_wide = points.width >= ROUNDED_FROM_COLUMNS

    @lazy
    def leaves(self) -> np.ndarray:
        return lay_out(self.points.table.points, self.points.width, self.tree)

    @lazy
    def rounded_leaves(self) -> np.ndarray:
        words = self.points.rounded_table
        return lay_out(words, words.shape[1], self.tree)

    def search(self, queries: Queries, k: int, progress: Progress | None) -> Neighborhoods:
        points, tree, manhattan = self.points, self.tree, self.points.manhattan
        is_table, groups = queries.X is points.space.table.X, self.voters.groups
        sketches = points.table if is_table else points.sketch(queries.X, queries.rows)
        places = queries.rows if is_table else np.arange(len(queries.rows))
        homes = find_leaves(sketches.points, places, tree)
        order = np.argsort(homes.astype(np.min_scalar_type(tree.top)), kind="stable")
        found = Neighborhoods.empty(len(homes), k, self.voters.classes)
        tolerance, mirrored = Tolerance.of(points.width, manhattan, k), None
        unit = points.unit ** (1 if manhattan else 2)
        first_leaves = self.rounded_leaves if self.is_wide else self.leaves

        def begin(lines: np.ndarray, room: int, rounded: bool) -> tuple[Candidates, np.ndarray]:
            """Empty lists for these queries, and their rows in the form of the leaves."""
            at = places[lines]
            lists = Candidates.empty(room, k, sketches.slack[at], queries.groups[lines])
            if not rounded:
                return lists, sketches.points.take(at, axis=0)[:, : points.width].copy()
            # Rounding moves each of two rows by up to half a unit in every column.
            lists.slack[:] += 2.02 * points.unit * points.width ** (1 if manhattan else 0.5)
            lists.limits[: len(lines)][sketches.lengths[at] > LONGEST * points.unit] = -1
            words = (
                points.rounded_table.take(at, 0)
                if is_table
                else points.rounded(sketches.points[at])
            )
            return lists, words

        if is_table and self._can_mirror(queries.rows, k):
            order = queries.rows.searchsorted(tree.rows)
            (mirrored, words), turns = begin(order, first_room(k), True), np.argsort(order)
            scanning, progress = stage(progress, 0, 0.9), stage(progress, 0.9, 1)
            rounded = first_leaves, words, unit
            scan_mirrored(tree.rows, *rounded, groups, mirrored, tolerance, scanning)

        def search(room: int, lines: np.ndarray) -> np.ndarray:
            at, rounded = places[lines], self.is_wide and room == first_room(k)
            if rounded and mirrored:
                lists = Candidates(*(each[turns[lines[0]] :][: len(lines)] for each in mirrored))
            else:
                lists, words = begin(lines, room, rounded)
                leaves = (first_leaves, unit) if rounded else (self.leaves, 0.0)
                work = aligned(BOX_COLUMNS + LANES, LANES)
                asked = sketches.points, at, words, homes[lines]
                _scan(tree, *leaves, groups, *asked, lists, tolerance, work)
            final = points.pair_tolerance(k) if rounded else tolerance
            if rounded:
                _rescore(points.table.points, sketches.points, at, lists, final)
            lists.slack[:] = sketches.slack[at]
            points.rank(queries.take(lines), lists, final, self.voters, found, lines)
            return lines[lists.counts == 0]

        search_in_rounds(search, order, k, len(tree.rows) * points.width, progress)
        return found

    def _can_mirror(self, queries: np.ndarray, k: int) -> bool:
        voters = self.voters
        return (
            self.is_wide
            and len(queries) * first_room(k) <= _MOST_MIRRORED
            and np.array_equal(queries, voters.rows)
            and not voters.has_repeats
            and self.points.is_diffuse
            and bool((np.diff(voters.groups[self.tree.rows]) >= 0).all())
        )


@kernel
def _scan(
    tree: Tree,
    leaves: np.ndarray,
    unit: float,  # of a rounded score; 0 if rows are not rounded
    groups: np.ndarray,
    points: np.ndarray,
    at: np.ndarray,  # the queries are `points[at]`
    words: np.ndarray,  # the same in the form of the leaves
    homes: np.ndarray,
    lists: Candidates,
    tolerance: Tolerance,
    work: np.ndarray,  # room for a block's scores in one leaf, and for its sketches by column
) -> None:
    scores, across = work[:LANES], work[LANES : LANES + len(tree.columns)]
    manhattan, width, rows = tolerance.manhattan, leaves.shape[1], tree.rows
    for first in range(0, len(at), LANES):
        last, limits = min(LANES, len(at) - first) - 1, lists.limits[first:]
        for lane in range(LANES):
            for j in range(len(across)):
                across[j, lane] = points[at[first + min(lane, last)], tree.columns[j]]
        home, step = homes[first + last // 2], 0
        while step < tree.top:
            # The exclusive or visits the tree's branches from the nearest to the farthest.
            leaf, waiting = home ^ step, 0
            level = min(lowest_bit(step | tree.top) // 3, len(tree.boxes) - 1)
            while leaf >> 3 * level << 3 * level < len(leaves):
                box = tree.boxes[level, leaf >> 3 * level]
                waiting = vectors.near_box(box, len(across), across, limits, manhattan)
                if not (waiting and level):
                    break
                level, waiting = level - 1, 0
            step += 1 << 3 * level
            left, near = waiting, 0
            while left:
                b = left & (left - 1)
                c = b & (b - 1)
                d, spare = c & (c - 1), 1 << last  # which stands in if fewer than four wait
                four = (
                    lowest_bit(left),
                    lowest_bit(b | spare),
                    lowest_bit(c | spare),
                    lowest_bit(d | spare),
                )
                arrays, left = (leaves[leaf], words[first:], limits, scores), d & (d - 1)
                if unit and manhattan:
                    near |= vectors.score_minima(arrays, width, unit, four)
                elif unit:
                    near |= vectors.score_products(arrays, width, unit, four)
                elif manhattan:
                    near |= vectors.score_absolutes(arrays, width, unit, four)
                else:
                    near |= vectors.score_squares(arrays, width, unit, four)
            near &= waiting
            while near:
                lane, near, filled = lowest_bit(near), near & (near - 1), len(rows) - leaf * LANES
                hits = vectors.at_most(scores, lane, limits[lane])
                hits &= (1 << filled) - 1 if filled < LANES else -1
                offered = rows[leaf * LANES :]
                offer(lists, first + lane, tolerance, hits, scores[lane], offered, groups)


@kernel
def _read_lists(
    table: np.ndarray,
    gain: float,
    listed: Lists,
    asking: np.ndarray,
    counts: np.ndarray,
    groups: np.ndarray,
    lists: Candidates,
    tolerance: Tolerance,
    stopped: np.ndarray,
) -> None:
    """Score each query's listed voters, until k of them are certainly within a stop's bound."""
    stops = listed.stops
    for query in range(len(asking)):
        line, point, own = listed.rows[asking[query]], table[asking[query]], lists.groups[query]
        scores, rows, count = lists.scores[query], lists.rows[query], 0
        stopped[query] = len(stops)
        for stop in range(len(stops)):
            scored = count
            for i in range(np.uintp(stops[stop - 1] if stop else 0), np.uintp(stops[stop])):
                rows[np.uintp(count)] = row = line[i]
                count += (counts[np.uintp(row)] > 0) & (own < 0 or groups[np.uintp(row)] != own)
            _score(point, table, rows, scored, count, tolerance.manhattan, scores)
            enough = within(listed.bounds[query, stop] * gain, lists.slack[query], tolerance)
            vectors.pad(scores, count)
            if count_at_most(scores, count, enough) >= tolerance.k:
                limit = np.float32(reach(enough, lists.slack[query], tolerance))
                stopped[query], lists.limits[query] = stop, limit
                lists.counts[query] = keep_at_most(scores, rows, count, limit)
                break


@kernel
def _rescore(
    table: np.ndarray, points: np.ndarray, at: np.ndarray, lists: Candidates, tolerance: Tolerance
) -> None:
    """Give the candidates of the queries `points[at]` float32 scores in place of rounded ones."""
    for query in range(len(at)):
        scores, rows, count = lists.scores[query], lists.rows[query], lists.counts[query]
        if count:  # the rough scores can still rule some out
            limit, slack = lists.limits[query], lists.slack[query]
            count = shorten(scores, rows, count, limit, slack, tolerance)[0]
        lists.counts[query], lists.limits[query] = count, NO_LIMIT
        _score(points[at[query]], table, rows, 0, count, tolerance.manhattan, scores)


@inlined
def _score(
    point: np.ndarray,
    table: np.ndarray,
    rows: np.ndarray,
    start: int,
    end: int,
    manhattan: bool,
    scores: np.ndarray,
) -> None:
    """Fill `scores[start:end]` for those `rows`, and spoil up to three more."""
    for i in range(start, end, 4):
        b, c, d = min(i + 1, end - 1), min(i + 2, end - 1), min(i + 3, end - 1)
        four = rows[np.uintp(i)], rows[np.uintp(b)], rows[np.uintp(c)], rows[np.uintp(d)]
        sums = vectors.score_rows(point, table, len(point), four, manhattan)
        for lane in range(4):
            scores[np.uintp(i + lane)] = sums[lane]
