"""Training rows in leaves of near neighbours, cut as in a k-d tree, with boxes round them."""

from typing import NamedTuple

import numpy as np

from knnlab.neighbors.compiled.jit import helper, kernel
from knnlab.neighbors.compiled.vectors import LANES, aligned

BOX_COLUMNS = 16  # the widest; more would rule out few more leaves


class Tree(NamedTuple):
    """Leaf i holds `rows[i * LANES : (i + 1) * LANES]`."""

    rows: np.ndarray  # int32
    columns: np.ndarray  # those that cuts and boxes use
    cut_columns: np.ndarray  # (leaves,) the cut between each leaf and the one before
    cut_values: np.ndarray
    boxes: np.ndarray  # (levels, leaves, columns, 2) the extremes of each 8 ** level leaves
    top: int  # the least power of two that is at least the number of leaves


def make_tree(points: np.ndarray, width: int, rows: np.ndarray, cut: bool) -> Tree:
    """Arrange the `rows` of the table's sketches. Uncut, they stay in order and have no boxes."""
    leaves, sample = -(-len(rows) // LANES), points[:: len(points) // 64 + 1, :width]
    columns = np.argsort(-abs(sample).sum(axis=0))[: BOX_COLUMNS * cut]
    depth = (leaves - 1).bit_length()
    boxes = np.empty((max(depth // 3, 1), leaves, len(columns), 2), dtype=np.float32)
    cuts = np.zeros(leaves, dtype=np.intp), np.zeros(leaves, dtype=np.float32)
    tree = Tree(rows.astype(np.int32), columns, *cuts, boxes, 2**depth)
    if cut:
        _cut(points, points.view(np.int32), tree, np.empty((2, len(rows)), dtype=np.int64))
    return tree


def find_leaves(points: np.ndarray, rows: np.ndarray, tree: Tree) -> np.ndarray:
    """The leaf in whose cell each of `points[rows]` lies."""
    homes = np.zeros(len(rows), dtype=np.intp)
    _descend(points, rows, tree.cut_columns, tree.cut_values, tree.top, homes)
    return homes


def lay_out(words: np.ndarray, width: int, tree: Tree) -> np.ndarray:
    """The first `width` of the tree's rows of `words`: (leaves, width, LANES)."""
    leaves = aligned(len(tree.cut_values), width, LANES)
    _transpose(words, np.resize(tree.rows, len(leaves) * LANES), leaves)
    return leaves


@kernel
def _transpose(words: np.ndarray, rows: np.ndarray, leaves: np.ndarray) -> None:
    for i in range(len(rows)):
        row, leaf = words[rows[i]], leaves[i // LANES]
        for j in range(len(leaf)):
            leaf[j, np.uintp(i % LANES)] = row[j]


@kernel
def _descend(
    points: np.ndarray,
    rows: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
    top: int,
    homes: np.ndarray,
) -> None:
    step = top // 2
    while step:
        for i in range(len(rows)):
            right = homes[i] + step
            if right < len(values):
                homes[i] += step * (points[rows[i], np.uintp(columns[right])] >= values[right])
        step //= 2


@kernel
def _cut(points: np.ndarray, bits: np.ndarray, tree: Tree, work: np.ndarray) -> None:
    rows, columns, boxes, keys = tree.rows, tree.columns, tree.boxes, work[0]
    leaves, step = len(tree.cut_values), tree.top // 2
    while step:
        for right in range(step, leaves, 2 * step):
            start, end = (right - step) * LANES, min((right + step) * LANES, len(rows))
            tree.cut_columns[right] = column = _widest(points, rows[start:end], columns)
            for i in range(np.uintp(start), np.uintp(end)):
                # A key sorts as the value does, and its low half is the row.
                value = np.int64(bits[np.uintp(rows[i]), np.uintp(column)])
                keys[i] = (value ^ value >> 32 & 0x7FFFFFFF) << 32 | rows[i]
            _partition(keys, work[1], start, end, right * LANES)
            for i in range(np.uintp(start), np.uintp(end)):
                rows[i] = np.int32(keys[i])
            tree.cut_values[right] = points[rows[right * LANES], column]
        step //= 2
    for leaf in range(leaves):
        mine = rows[leaf * LANES : (leaf + 1) * LANES]
        for j in range(len(columns)):
            low, high = np.float32(np.inf), np.float32(-np.inf)
            for i in range(len(mine)):
                value = points[np.uintp(mine[i]), np.uintp(columns[j])]
                low, high = value if value < low else low, value if value > high else high
            for level in range(len(boxes)):
                box, opens = boxes[level, leaf >> 3 * level, j], not leaf & (1 << 3 * level) - 1
                box[0] = low if opens or low < box[0] else box[0]
                box[1] = high if opens or high > box[1] else box[1]


@helper
def _widest(points: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> int:
    """The column in which a sample of the rows lies farthest apart."""
    widest, most, stride = columns[0], np.float32(0), len(rows) // 32 + 1
    for j in range(len(columns)):
        column, total = np.uintp(columns[j]), np.float32(0)
        for i in range(len(rows) // 2 // stride):
            a, b = rows[np.uintp(i * stride)], rows[np.uintp(len(rows) - 1 - i * stride)]
            total += abs(points[np.uintp(a), column] - points[np.uintp(b), column])
        widest, most = (columns[j], total) if total > most else (widest, most)
    return widest


@helper
def _partition(keys: np.ndarray, larger: np.ndarray, start: int, end: int, at: int) -> None:
    """As `keys[start:end].partition(at - start)`: quickselect without unpredictable branches."""
    while end - start > 1:
        a, b, c = keys[start], keys[(start + end) // 2], keys[end - 1]
        pivot, front, back = max(min(a, b), min(max(a, b), c)), start, 0
        for i in range(np.uintp(start), np.uintp(end)):
            keys[np.uintp(front)] = larger[np.uintp(back)] = key = keys[i]
            front, back = front + (key < pivot), back + (key > pivot)
        for i in range(np.uintp(front), np.uintp(end - back)):
            keys[i] = pivot
        for i in range(back):
            keys[np.uintp(end - back + i)] = larger[i]
        if front <= at < end - back:
            return
        start, end = (start, front) if at < front else (end - back, end)
