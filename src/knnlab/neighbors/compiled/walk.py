"""Find a split's neighbours among the rows that a shared search has listed."""

import numpy as np

from knnlab.neighbors.compiled.jit import kernel
from knnlab.neighbors.compiled.judge import Judge, make_judge, reach, sketch_slack
from knnlab.neighbors.compiled.lanes import (
    LANES,
    add_gap,
    add_square,
    load,
    load_first,
    splat,
    total,
)
from knnlab.neighbors.compiled.rows import sketch
from knnlab.neighbors.compiled.shortlists import Shortlists, begin, finish, make_shortlists
from knnlab.neighbors.rule import MANHATTAN
from knnlab.neighbors.space import Space
from knnlab.neighbors.threads import blocks, run_all


def first_k(
    lists: np.ndarray, lines: np.ndarray, in_train: np.ndarray, offsets: np.ndarray, k: int
) -> tuple[np.ndarray, np.ndarray]:
    """The same as `plain.index.first_k`."""
    found, short = np.empty((len(lines), k), dtype=lists.dtype), np.empty(len(lines), dtype=bool)
    _keep_first(lists, lines, in_train, offsets, found, short)
    return found, short


@kernel
def _keep_first(
    lists: np.ndarray,
    lines: np.ndarray,
    in_train: np.ndarray,
    offsets: np.ndarray,
    found: np.ndarray,
    short: np.ndarray,
) -> None:
    for query in range(len(lines)):
        listed, trains, kept = lists[lines[query]], in_train[offsets[query] :], found[query]
        count = at = 0
        while count < len(kept) and at < len(listed):
            kept[count] = listed[at]
            count, at = count + trains[np.uintp(listed[at])], at + 1
        short[query] = count < len(kept)


class Listed:
    """A search of the training rows that looks only at those on each query's list."""

    def __init__(self, space: Space, in_train: np.ndarray, lists: np.ndarray) -> None:
        self.space, self.in_train, self.lists = space, in_train, lists
        self.points, self.sizes = sketch(space, space.table.X, np.arange(space.table.rows))

    def search(
        self, asking: np.ndarray, lines: np.ndarray, length: int, k: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """The k nearest in `lists[lines, :length]`, and a length beyond which no row is nearer."""
        found, reaches = np.empty((len(asking), k), dtype=np.int32), np.empty(len(asking))
        space, X, room = self.space, self.space.table.X, length + LANES
        depth = X.shape[1] // LANES + min(X.shape[1], LANES)

        def search_block(part: slice) -> None:
            mine = self.points.take(asking[part], axis=0)
            slack = sketch_slack(mine, space.metric)
            judge = make_judge(space, X, asking[part], k, space.step(X), slack, depth, room)
            listed = self.lists, lines[part], length, self.in_train
            _walk(self.points, *listed, judge, make_shortlists(1, room), found[part], reaches[part])
            reaches[part][space.is_zero(mine)] = np.inf

        run_all(search_block, blocks(len(asking), 2**26 / (length * (X.shape[1] + 64))))
        lengths = reaches if space.metric == MANHATTAN else np.sqrt(reaches)
        return found, lengths / space.sketch_gain


@kernel
def _walk(
    points: np.ndarray,
    lists: np.ndarray,
    lines: np.ndarray,
    length: int,
    in_train: np.ndarray,
    judge: Judge,
    shortlist: Shortlists,
    found: np.ndarray,
    reaches: np.ndarray,
) -> None:
    manhattan, k, columns = judge.metric == MANHATTAN, judge.k, points.shape[1]
    scores, rows, whole = shortlist.scores[0], shortlist.rows[0], (columns - 1) // LANES * LANES
    for query in range(len(lines)):
        listed, count = lists[lines[query]], np.intp(0)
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
        begin(shortlist, 0, k)
        shortlist.counts[0] = count
        finish(shortlist, 0, judge, query, found)
        reaches[query] = reach(scores[k - 1], judge.slack[query], judge.relative, judge.metric)
