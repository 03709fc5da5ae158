"""The neighbour rule: what the distance is, and how neighbours are ordered.

Everything else in this package only narrows down the rows that the rule is applied to.
"""

from typing import Literal, NamedTuple, get_args

import numpy as np

from knnlab.errors import InputError, suggest

Metric = Literal["euclidean", "manhattan", "cosine"]
METRICS: tuple[Metric, ...] = get_args(Metric)


class Neighbors(NamedTuple):
    """Each query's neighbours, nearest first. Both arrays have the shape (queries, k)."""

    indices: np.ndarray
    distances: np.ndarray


def check_metric(metric: str) -> None:
    if metric not in METRICS:
        raise InputError(f"unknown metric {metric!r}; {suggest(str(metric), METRICS)}")


def check_k(k: int, rows: int) -> None:
    if k < 1:
        raise InputError(f"k = {k} asks for no neighbours; use k of 1 or more")
    if k > rows:
        raise InputError(f"k = {k} is more than the {rows} training rows; use k of at most {rows}")


def distance(a: np.ndarray, b: np.ndarray, metric: str, weights: np.ndarray) -> np.ndarray:
    """The rule's distance (its square for Euclidean), with columns along the first axis."""
    total = aa = bb = 0.0
    for x, y, w in zip(a, b, weights, strict=True):
        if metric == "euclidean":
            total = total + w * ((x - y) * (x - y))
        elif metric == "manhattan":
            total = total + w * abs(x - y)
        else:
            total, aa, bb = total + w * (x * y), aa + w * (x * x), bb + w * (y * y)
    if metric != "cosine":
        return np.asarray(total)
    lengths = np.sqrt(aa) * np.sqrt(bb)
    return 1 - total / (lengths + (lengths == 0))
