"""Passes over a table's rows that NumPy would make several times, through copies."""

from functools import partial

import numpy as np

from knnlab.neighbors.compiled.jit import helper, kernel
from knnlab.neighbors.plain import index as plain
from knnlab.neighbors.rule import COSINE
from knnlab.neighbors.space import LEAST_SIZE, SKETCH_EDGE, Space, too_uneven
from knnlab.neighbors.threads import blocks, run_all


def moments(X: np.ndarray, rows: np.ndarray | slice) -> tuple[np.ndarray, np.ndarray]:
    """The same bits as `plain.moments`: given several columns, NumPy too adds row after row."""
    if X.shape[1] == 1:
        return plain.moments(X, rows)
    mean, squares = np.zeros((2, X.shape[1]))
    numbers = np.arange(len(X))[rows]
    _sum_rows(X, numbers, mean, squares)
    return mean, np.sqrt(squares / len(numbers))


@kernel
def _sum_rows(X: np.ndarray, rows: np.ndarray, mean: np.ndarray, squares: np.ndarray) -> None:
    for i in range(len(rows)):
        row = X[rows[i]]
        for j in range(len(mean)):
            mean[j] += row[j]
    for j in range(len(mean)):
        mean[j] /= len(rows)
    for i in range(len(rows)):
        row = X[rows[i]]
        for j in range(len(mean)):
            squares[j] += (row[j] - mean[j]) * (row[j] - mean[j])


def moments_without(X: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The same bits as `plain.moments_without`, in one pass over the table for all the rows."""
    if X.shape[1] == 1:
        return plain.moments_without(X, rows)
    means, squares = np.zeros((2, X.shape[1], -(-len(rows) // 32) * 32))
    _sum_other_rows(X, np.resize(rows, means.shape[1]), means, squares)
    return means.T[: len(rows)].copy(), np.sqrt(squares.T[: len(rows)].copy() / (len(X) - 1))


@kernel
def _sum_other_rows(
    X: np.ndarray, rows: np.ndarray, means: np.ndarray, squares: np.ndarray
) -> None:
    for first in range(0, len(means), 8):  # a few columns at a time, so the sums stay in the cache
        last = min(first + 8, len(means))
        for i in range(len(X)):
            for j in range(first, last):
                cell, sums = X[i, j], means[j]
                for at in range(len(rows)):
                    sums[at] += cell if rows[at] != i else 0.0
        for j in range(first, last):
            for at in range(len(rows)):
                means[j, at] /= len(X) - 1
        for i in range(len(X)):
            for j in range(first, last):
                cell, mean, sums = X[i, j], means[j], squares[j]
                for at in range(len(rows)):
                    gap = cell - mean[at]
                    sums[at] += gap * gap if rows[at] != i else 0.0


def sketch(
    space: Space, X: np.ndarray, rows: np.ndarray, columns: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """`Space.sketch` of `X[rows]` in float32, with `columns` in that order, and cosine's sizes."""
    directions = space.metric == COSINE
    recipe = np.array([space.shift, space.scaling.spread, space.stretch, space.origin[:-1]])
    points = np.empty((len(rows), X.shape[1] + directions), dtype=np.float32)
    sizes = np.zeros(len(rows))
    order = np.array([] if columns is None else columns, dtype=np.uint32)

    def fill(part: slice) -> None:
        line = np.empty(X.shape[1])
        if not _sketch(X, rows[part], recipe, directions, order, line, points[part], sizes[part]):
            raise too_uneven()

    run_all(fill, blocks(len(rows), 2**21 / X.shape[1]))
    return points, sizes / space.gain


@kernel
def _sketch(
    X: np.ndarray,
    rows: np.ndarray,
    recipe: np.ndarray,
    directions: bool,
    order: np.ndarray,
    line: np.ndarray,
    points: np.ndarray,
    sizes: np.ndarray,
) -> bool:
    shift, spread, stretch, origin = recipe[0], recipe[1], recipe[2], recipe[3]
    for i in range(len(rows)):
        row, point = X[rows[i]], points[i]
        for j in range(len(line)):
            line[j] = (row[j] - shift[j]) / spread[j] * stretch[j]
        if directions:
            sizes[i] = size = _size(line)
            point[len(line)] = zero = size < LEAST_SIZE
            for j in range(len(line) * zero):
                if line[j]:
                    return False
            shrink = 1 / (size + zero)
            for j in range(len(line)):
                line[j] = line[j] * shrink - origin[j]
        for j in range(len(order)):
            point[j] = _clipped(line[order[j]])
        for j in range(0 if len(order) else len(line)):
            point[j] = _clipped(line[j])
    return True


@partial(helper, fastmath={"reassoc"})
def _size(values: np.ndarray) -> float:
    squares = 0.0
    for j in range(len(values)):
        squares += values[j] * values[j]
    return np.sqrt(squares)


@helper
def _clipped(value: float) -> float:
    return -SKETCH_EDGE if value < -SKETCH_EDGE else SKETCH_EDGE if value > SKETCH_EDGE else value
