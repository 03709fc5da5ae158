"""Votes in row order, from the class codes (queries, k) of the neighbours, nearest first."""

import numpy as np

from knnlab.neighbors.neighborhoods import Neighborhoods, Votes


def vote(labels: np.ndarray, classes: int, ties: str = "first_label") -> Votes:
    """The winner for every k, and whether the tie rule decided it.

    >>> [each.tolist() for each in vote(np.array([[1, 0, 0]]), classes=2)]
    [[[1, 0, 0]], [[False, True, False]]]
    >>> vote(np.array([[1, 0, 0]]), classes=2, ties="nearest").winners.tolist()
    [[1, 1, 0]]
    """
    return Neighborhoods.of_labels(labels, classes).winners(ties)


def vote_counts(labels: np.ndarray, classes: int) -> np.ndarray:
    """Each class's votes among all the given neighbours: (queries, k) -> (queries, classes).

    >>> vote_counts(np.array([[1, 0, 1]]), classes=2)
    array([[1, 2]])
    """
    bins = labels + classes * np.arange(len(labels))[:, None]
    return np.bincount(bins.ravel(), minlength=len(labels) * classes).reshape(-1, classes)


def running_counts(labels: np.ndarray, classes: int) -> np.ndarray:
    """Each class's votes for every k: (queries, k) -> (queries, k, classes).

    >>> running_counts(np.array([[1, 0, 1]]), classes=2).tolist()
    [[[0, 1], [1, 1], [1, 2]]]
    """
    return np.cumsum(labels[:, :, None] == np.arange(classes), axis=1, dtype=np.int32)
