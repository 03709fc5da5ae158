"""The neighbour rule.

A distance is the float64 sum of `term` over the columns, in column order; for Euclidean it is
compared as that sum, without the root. Neighbours are ordered by distance, then by row number.
The rest of this package only narrows down the rows that the rule has to be applied to.

`term` and `cosine_distance` work on arrays and on numbers, so that NumPy and compiled code both
use them.
"""

from typing import Any, Literal, get_args

import numpy as np

from knnlab.errors import InputError, suggest

Metric = Literal["euclidean", "manhattan", "cosine"]
METRICS: tuple[Metric, ...] = get_args(Metric)
EUCLIDEAN, MANHATTAN, COSINE = range(len(METRICS))


def term(a: Any, b: Any, weight: Any, metric: int) -> Any:
    """What one column adds to the sum."""
    if metric == EUCLIDEAN:
        gap = a - b
        return weight * (gap * gap)
    if metric == MANHATTAN:
        return weight * abs(a - b)
    return weight * (a * b)


def cosine_distance(ab: Any, aa: Any, bb: Any) -> Any:
    """The distance from the three sums of products. It is 1 if either vector is zero."""
    lengths = np.sqrt(aa) * np.sqrt(bb)
    return 1 - ab / (lengths + (lengths == 0))


def distance(a: np.ndarray, b: np.ndarray, weights: np.ndarray, metric: int) -> np.ndarray:
    """The rule's distance between points that broadcast together: (..., columns) -> (...).

    >>> float(distance(np.array([0.0, 0.0]), np.array([3.0, 4.0]), np.ones(2), EUCLIDEAN))
    25.0
    """

    def total(x: np.ndarray, y: np.ndarray) -> np.ndarray:
        return np.cumsum(term(x, y, weights, metric), axis=-1)[..., -1]  # sum() would reorder

    if metric == COSINE:
        return cosine_distance(total(a, b), total(a, a), total(b, b))
    return total(a, b)


def check_metric(metric: str) -> None:
    if metric not in METRICS:
        raise InputError(f"unknown metric {metric!r}; {suggest(str(metric), METRICS)}")


def check_k(k: int, rows: int) -> None:
    if k < 1:
        raise InputError(f"k = {k} asks for no neighbours; use k of 1 or more")
    if k > rows:
        raise InputError(f"k = {k} is more than the {rows} training rows; use k of at most {rows}")
