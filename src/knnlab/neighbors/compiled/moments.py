"""Means and deviations of some rows, which NumPy would find through copies of them."""

import numpy as np

from knnlab.neighbors import plain
from knnlab.neighbors.compiled.jit import kernel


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
                value, sums = X[i, j], means[j]
                for at in range(len(rows)):
                    sums[at] += value if rows[at] != i else 0.0
        for j in range(first, last):
            for at in range(len(rows)):
                means[j, at] /= len(X) - 1
        for i in range(len(X)):
            for j in range(first, last):
                value, mean, sums = X[i, j], means[j], squares[j]
                for at in range(len(rows)):
                    gap = value - mean[at]
                    sums[at] += gap * gap if rows[at] != i else 0.0
