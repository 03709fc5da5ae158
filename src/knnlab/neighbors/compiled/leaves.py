"""Training points in leaves of near neighbours, cut as in a k-d tree."""

from typing import NamedTuple

import numpy as np

from knnlab.neighbors.compiled.jit import helper, kernel
from knnlab.neighbors.compiled.lanes import LANES, aligned

_BOX_COLUMNS = 32  # the sketch's widest columns come first; more would rule out few more leaves


class Leaves(NamedTuple):
    points: np.ndarray  # (leaves, columns, LANES); spare lanes are infinitely far away
    rows: np.ndarray  # (leaves, LANES)
    boxes: np.ndarray  # (leaves, box columns, 2) the least and greatest value
    cut_columns: np.ndarray  # (leaves,) the cut between each leaf and the one before
    cut_values: np.ndarray


def make_leaves(points: np.ndarray, rows: np.ndarray, cut: bool) -> Leaves:
    """Arrange the sketches (rows, columns) of the table's `rows`; uncut, in the order given."""
    count, columns = -(-len(points) // LANES), points.shape[1]
    leaves = Leaves(
        aligned(count, columns, LANES),
        np.zeros((count, LANES), dtype=np.int32),
        np.empty((count, min(columns, _BOX_COLUMNS), 2), dtype=np.float32),
        np.zeros(count, dtype=np.intp),
        np.zeros(count, dtype=np.float32),
    )
    order = np.arange(len(points), dtype=np.int32)
    if cut:
        values, sums = (np.empty(size, dtype=np.float32) for size in points.shape)
        _cut(points, order, values, sums, leaves)
    _fill(points, order, leaves)
    leaves.rows.ravel()[: len(rows)] = rows[order]
    return leaves


@helper
def top_step(leaves: int) -> int:
    """The least power of two that is at least `leaves`."""
    step = 1
    while step < leaves:
        step *= 2
    return step


def find_homes(points: np.ndarray, leaves: Leaves) -> np.ndarray:
    """The leaf in whose cell each point lies."""
    homes = np.zeros(len(points), dtype=np.intp)
    _descend(points, leaves, homes)
    return homes


@kernel
def _descend(points: np.ndarray, leaves: Leaves, homes: np.ndarray) -> None:
    count = len(leaves.points)
    step = top_step(count) // 2
    while step:
        for i in range(len(points)):
            right = min(homes[i] + step, count - 1)
            beyond = points[i, leaves.cut_columns[right]] >= leaves.cut_values[right]
            homes[i] += step * (beyond & (homes[i] + step < count))
        step //= 2


@kernel
def _cut(
    points: np.ndarray, order: np.ndarray, values: np.ndarray, sums: np.ndarray, leaves: Leaves
) -> None:
    count = len(leaves.points)
    step = top_step(count) // 2
    while step:
        for right in range(step, count, 2 * step):
            start, end = (right - step) * LANES, min((right + step) * LANES, len(order))
            column = _widest_column(points, order, start, end, sums)
            for i in range(start, end):
                values[i] = points[order[i], column]
            leaves.cut_columns[right] = column
            leaves.cut_values[right] = _partition(values, order, start, end, right * LANES)
        step //= 2


@helper
def _widest_column(
    points: np.ndarray, order: np.ndarray, start: int, end: int, sums: np.ndarray
) -> int:
    """The column in which a sample of the points lies farthest apart."""
    columns, half = points.shape[1], (end - start + 1) // 2
    for j in range(columns):
        sums[j] = 0
    for i in range(start, start + half, half // 24 + 1):
        a, b = order[i], order[start + end - 1 - i]
        for j in range(columns):
            sums[j] += abs(points[a, j] - points[b, j])
    widest = 0
    for j in range(columns):
        if sums[j] > sums[widest]:
            widest = j
    return widest


@helper
def _partition(values: np.ndarray, order: np.ndarray, start: int, end: int, at: int) -> float:
    """Move the smaller values before `at`, and return one near the cut.

    This is quickselect without unpredictable branches. A pass that moves nothing is repeated
    to take in the values that equal the pivot.
    """
    pivot, strictly = values[at], True
    while start < at < end:
        front = start
        for i in range(start, end):
            value, point = values[i], order[i]
            values[i], order[i] = values[front], order[front]
            values[front], order[front] = value, point
            front += (value < pivot) | ((value == pivot) & (not strictly))
        if front > at:
            if not strictly:
                break  # all of these equal the pivot
            end = front
        elif front == start:
            strictly = False
            continue
        else:
            start = front
        if start < at:
            pivot, strictly = values[(start + end) // 2], True
    return pivot


@kernel
def _fill(points: np.ndarray, order: np.ndarray, leaves: Leaves) -> None:
    for leaf in range(len(leaves.points)):
        first = leaf * LANES
        size = min(LANES, len(order) - first)
        for j in range(points.shape[1]):
            low, high = np.float32(np.inf), np.float32(-np.inf)
            for lane in range(size):
                leaves.points[leaf, j, lane] = value = points[order[first + lane], j]
                low, high = min(low, value), max(high, value)
            for lane in range(size, LANES):
                leaves.points[leaf, j, lane] = np.inf
            if j < leaves.boxes.shape[1]:
                leaves.boxes[leaf, j, 0], leaves.boxes[leaf, j, 1] = low, high
