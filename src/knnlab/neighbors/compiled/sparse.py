"""Search a table in which most values are their column's typical one, such as word counts.

Write a scaled row as the typical row t plus its sparse offsets y. Two rows' distance is then a
sum that depends on the first alone, one that depends on the second alone, and a correction for
each column in which both are unusual. Only those columns are visited.
"""

from typing import NamedTuple

import numpy as np

from knnlab.neighbors.compiled.candidates import Candidates, Tolerance, offer
from knnlab.neighbors.compiled.dense import DensePoints, search_in_rounds
from knnlab.neighbors.compiled.jit import kernel
from knnlab.neighbors.compiled.ranking import Rule, rank
from knnlab.neighbors.compiled.sketch import EDGE
from knnlab.neighbors.compiled.vectors import LANES, aligned, at_most
from knnlab.neighbors.neighborhoods import Neighborhoods
from knnlab.neighbors.threads import Progress
from knnlab.neighbors.voters import Queries, Voters


class Offsets(NamedTuple):
    """The unusual values of some rows, listed by row or by column.

    A score is `base[x] + factor[q] * factor[x] * (own[q] + own[x] + corrections)`.
    """

    starts: np.ndarray  # where each row, or each column, begins in the next two
    others: np.ndarray  # each value's column, or its row
    values: np.ndarray
    own: np.ndarray
    factor: np.ndarray
    error: np.ndarray  # what the row's part of the sum can add to a score's float64 rounding


class SparseIndex:
    """For voters without repeats."""

    def __init__(self, points: DensePoints, voters: Voters) -> None:
        self.points, self.voters, table = points, voters, points.space.table
        self.t = (table.typical - points.shift) * points.stretch
        (rows, columns), padded = table.unusual, -(-table.rows // LANES) * LANES
        self.by_column = self._offsets(table.X[rows, columns], rows, columns, padded, False)
        self.masks = _bit_masks(rows, columns, table.X.shape)
        self.base = np.full(padded, np.inf)
        self.base[voters.rows] = 2 if points.cosine else 0
        # Except for cosine, the query's own error and the tolerance cover any row's.
        self.worst = self.by_column.error[voters.rows].max() if points.cosine else 0.0

    def search(self, queries: Queries, k: int, progress: Progress | None) -> Neighborhoods:
        points, voters, space = self.points, self.voters, self.points.space
        found = Neighborhoods.empty(len(queries.rows), k, voters.classes)
        tolerance, count = Tolerance.of(1, points.manhattan, k), len(self.base)

        def search(room: int, lines: np.ndarray) -> np.ndarray:
            asking = queries.take(lines)
            X = asking.X.take(asking.rows, axis=0)
            rows, columns = np.divmod(np.flatnonzero(space.table.typical != X), X.shape[1])
            mine = self._offsets(X[rows, columns], rows, columns, len(X), True)
            error = mine.error + self.worst
            slack = 4 * ((error if points.manhattan else np.sqrt(error)) + points.blur)
            lists = Candidates.empty(room, k, slack, asking.groups)
            work = np.empty(count), aligned(count), np.arange(count, dtype=np.int32)
            _accumulate(mine, self.by_column, self.base, voters.groups, lists, tolerance, *work)
            rule = Rule.of(space, asking.X)
            if not self.t.any():  # columns in which both rows are typical add nothing
                rule = rule._replace(
                    masks=self.masks, query_masks=_bit_masks(rows, columns, X.shape)
                )
            rank(rule, asking.rows, lists, tolerance, points.step(asking), voters, found, lines)
            return lines[lists.counts == 0]

        search_in_rounds(search, np.arange(len(found)), k, 100 * count, progress)
        return found

    def _offsets(
        self, values: np.ndarray, rows: np.ndarray, columns: np.ndarray, count: int, by_row: bool
    ) -> Offsets:
        points, table = self.points, self.points.space.table
        with np.errstate(over="ignore"):
            y = (values - table.typical[columns]) * points.stretch[columns]
        y = y if points.cosine else y.clip(-EDGE, EDGE)
        major, minor, size = (rows, columns, count) if by_row else (columns, rows, table.columns)
        listing = major.searchsorted(np.arange(size + 1)), minor.astype(np.uint32), y
        rounding = 2.0**-49 * (table.columns + 8)
        sizes = np.bincount(rows, abs(y) if points.manhattan else y * y, count).astype(float)
        if not points.cosine:
            clipped = sizes >= (EDGE if points.manhattan else EDGE**2)
            return Offsets(
                *listing, sizes, np.ones(count), np.where(clipped, np.inf, rounding * sizes)
            )
        tt, ty = self.t @ self.t, np.bincount(rows, self.t[columns] * y, count)
        squares = tt + 2 * ty + sizes  # which cancel if the row is near the origin
        nonzero = (np.bincount(rows, y != 0, count) > 0) | self.t.any()
        sound = squares > 2.0**-900
        squares = np.where(sound, squares, 1)
        error = np.where(sound, 2 * rounding * (tt + sizes) / squares, np.where(nonzero, np.inf, 0))
        error = np.where(error < 0.1, error, np.inf)
        return Offsets(*listing, -tt - 2.0 * ty, sound / np.sqrt(squares), error)


def _bit_masks(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """(rows, words), with column j in bit j % 64 of word j // 64."""
    masks = np.zeros((shape[0], -(-shape[1] // 64)), dtype=np.int64)
    np.add.at(masks.ravel(), rows * masks.shape[1] + (columns >> 6), 1 << (columns & 63))
    return masks


@kernel
def _accumulate(
    mine: Offsets,
    theirs: Offsets,
    base: np.ndarray,
    groups: np.ndarray,
    lists: Candidates,
    tolerance: Tolerance,
    sums: np.ndarray,
    scores: np.ndarray,
    numbers: np.ndarray,
) -> None:
    for query in range(len(mine.own)):
        own, factor = mine.own[query], mine.factor[query]
        for row in range(len(sums)):
            sums[row] = theirs.own[row]
        for value in range(mine.starts[query], mine.starts[query + 1]):
            a, j = mine.values[value], mine.others[value]
            for at in range(np.uintp(theirs.starts[j]), np.uintp(theirs.starts[j + 1])):
                b = theirs.values[at]
                sums[theirs.others[at]] += (
                    abs(a - b) - abs(a) - abs(b) if tolerance.manhattan else -2 * a * b
                )
        for row in range(len(sums)):
            part = factor * theirs.factor[row] * (own + sums[row])
            scores[row] = abs(base[row] + (part if abs(part) < 1e37 else 1e37))
        for line in range(len(scores) // LANES):
            hits = at_most(scores, line, lists.limits[query])
            if hits:
                start = line * LANES
                offer(lists, query, tolerance, hits, scores[start:], numbers[start:], groups)
