"""Votes for every k at once, from the class codes of each query's neighbours, nearest first."""

from typing import NamedTuple

import numpy as np

from knnlab.errors import InputError, suggest

TIE_RULES = ("first_label", "nearest")


class Votes(NamedTuple):
    """Column j is the vote of the first j + 1 neighbours. Both arrays are (queries, k)."""

    winners: np.ndarray
    tied: np.ndarray


def check_ties(ties: str) -> None:
    if ties not in TIE_RULES:
        raise InputError(f"unknown tie rule {ties!r}; {suggest(str(ties), TIE_RULES)}")


def vote_counts(labels: np.ndarray, classes: int) -> np.ndarray:
    """Each class's votes among all the given neighbours: (queries, k) -> (queries, classes).

    >>> vote_counts(np.array([[1, 0, 1]]), classes=2)
    array([[1, 2]])
    """
    cells = labels + classes * np.arange(len(labels))[:, None]
    return np.bincount(cells.ravel(), minlength=len(labels) * classes).reshape(-1, classes)


def running_counts(labels: np.ndarray, classes: int) -> np.ndarray:
    """Each class's votes for every k: (queries, k) -> (queries, k, classes).

    >>> running_counts(np.array([[1, 0, 1]]), classes=2).tolist()
    [[[0, 1], [1, 1], [1, 2]]]
    """
    return np.cumsum(labels[:, :, None] == np.arange(classes), axis=1, dtype=np.int32)


def vote(labels: np.ndarray, classes: int, ties: str = "first_label") -> Votes:
    """The winner for every k, and whether the tie rule decided it.

    >>> vote(np.array([[1, 0, 0]]), classes=2)
    Votes(winners=array([[1, 0, 0]]), tied=array([[False,  True, False]]))
    >>> vote(np.array([[1, 0, 0]]), classes=2, ties="nearest").winners
    array([[1, 1, 0]])
    """
    check_ties(ties)
    queries, k = labels.shape
    cells = labels.T + classes * np.arange(queries)
    tally = np.zeros(queries * classes, dtype=np.intp)
    counts = np.empty((k, queries), dtype=np.intp)
    for j in range(k):
        counts[j] = tally[cells[j]] = tally[cells[j]] + 1
    rank = labels.T
    if ties == "nearest":
        for j in reversed(range(k)):
            tally[cells[j]] = j
        rank = tally[cells]
    ranks = max(classes, k)
    first = -np.maximum.accumulate(counts * ranks - rank) % ranks
    last = np.maximum.accumulate(counts * ranks + rank) % ranks
    winners = np.take_along_axis(labels.T, first, axis=0) if ties == "nearest" else first
    return Votes(winners.T, (first != last).T)
