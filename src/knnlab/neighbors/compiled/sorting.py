"""Sorts for one query's candidates. `spare` is (3, room) int32 to work in."""

import numpy as np

from knnlab.neighbors.compiled.jit import helper
from knnlab.neighbors.compiled.lanes import LANES, at_most, count_bits, load, splat, store


@helper
def sort_by_score(scores: np.ndarray, rows: np.ndarray, count: int, spare: np.ndarray) -> None:
    """Sort the first `count` by score, with no branch that is hard to predict."""
    old_scores, old_rows, taken = spare[0].view(np.float32), spare[1], spare[2]
    if count <= 6 * LANES:  # each goes to the place given by how many it beats
        for i in range(count):
            old_scores[i], old_rows[i], taken[i] = scores[i], rows[i], 0
        store(old_scores, count, splat(-1.0))
        for i in range(count):
            rank = count
            for start in range(0, count, LANES):
                rank -= count_bits(at_most(splat(old_scores[i]), load(old_scores, start)))
            at = np.uintp(rank + taken[np.uintp(rank)])
            scores[at], rows[at] = old_scores[i], old_rows[i]
            taken[np.uintp(rank)] += 1
        return
    for shift in range(0, 32, 6):  # a radix sort, since these floats sort as their bits do
        for digit in range(65):
            taken[digit] = 0
        for i in range(count):
            old_scores[i], old_rows[i] = scores[i], rows[i]
            taken[(spare[0, i] >> shift & 63) + 1] += 1
        for digit in range(64):
            taken[digit + 1] += taken[digit]
        for i in range(count):
            digit = spare[0, i] >> shift & 63
            at = np.uintp(taken[digit])
            scores[at], rows[at] = old_scores[i], old_rows[i]
            taken[digit] += 1


@helper
def sort_by_rule(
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
