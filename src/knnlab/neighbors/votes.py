"""Votes for every k at once, from the class codes of each query's neighbours, nearest first."""

from itertools import pairwise

import numpy as np

from knnlab.neighbors.neighborhoods import TIE_RULES as TIE_RULES
from knnlab.neighbors.neighborhoods import Votes as Votes
from knnlab.neighbors.neighborhoods import check_ties as check_ties

_FEW_NEIGHBORS = 255  # their counts fit in a byte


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
    ranks = k if ties == "nearest" else classes
    bits = int(ranks - 1).bit_length()
    lowest = 2**bits - 1
    ballots = np.ascontiguousarray(labels.astype(np.min_scalar_type(classes), copy=False).T)
    count = _count_by_comparing if k <= _FEW_NEIGHBORS and queries > 100 else _count_by_sorting
    counts, firsts = count(ballots, ties == "nearest")
    # A key holds a class's votes so far above its rank, so a running maximum follows the leader.
    # Keys with the ranks reversed have another leader exactly when the vote is tied.
    keys = counts.astype(np.min_scalar_type(k << bits | lowest)) * (lowest + 1)
    keys |= (firsts if ties == "nearest" else ballots).astype(keys.dtype)
    leader = lowest - (_running_maximum(keys ^ lowest) & lowest)
    tied = leader != _running_maximum(keys) & lowest
    winners = np.take_along_axis(ballots, leader, axis=0) if ties == "nearest" else leader
    return Votes(winners.astype(labels.dtype, copy=False).T, tied.T)


def _count_by_comparing(ballots: np.ndarray, with_firsts: bool) -> tuple[np.ndarray, np.ndarray]:
    """For each ballot in (k, queries): its class's votes so far, and where that class began."""
    counts = np.ones(ballots.shape, dtype=np.uint8)
    since_first = np.zeros_like(counts)
    for lag in range(1, len(ballots)):
        same = (ballots[lag:] == ballots[:-lag]).view(np.uint8)
        counts[lag:] += same
        if with_firsts:
            np.maximum(since_first[lag:], same * lag, out=since_first[lag:])
    return counts, np.arange(len(ballots), dtype=np.uint8)[:, None] - since_first


def _count_by_sorting(ballots: np.ndarray, with_firsts: bool) -> tuple[np.ndarray, np.ndarray]:
    """The same in time that grows with k, not with its square."""
    rows = np.ascontiguousarray(ballots.T)
    order = np.argsort(rows, axis=1, kind="stable")
    grouped = np.take_along_axis(rows, order, axis=1)
    places = np.arange(len(ballots))
    starts = np.zeros_like(order)
    starts[:, 1:] = np.maximum.accumulate(places[1:] * (grouped[:, 1:] != grouped[:, :-1]), axis=1)
    counts, firsts = np.empty_like(order), np.empty_like(order)
    np.put_along_axis(counts, order, places + 1 - starts, axis=1)
    if with_firsts:
        np.put_along_axis(firsts, order, np.take_along_axis(order, starts, axis=1), axis=1)
    return counts.T, firsts.T


def _running_maximum(keys: np.ndarray) -> np.ndarray:
    if len(keys) > _FEW_NEIGHBORS:
        return np.maximum.accumulate(keys, out=keys)
    for before, line in pairwise(keys):  # many times faster than accumulate on long lines
        np.maximum(before, line, out=line)
    return keys
