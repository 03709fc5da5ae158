"""Accuracy for many k over many splits."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from knnlab.errors import InputError
from knnlab.evaluation.splits import make_splits
from knnlab.evaluation.sweep_inputs import read_labels, table_search
from knnlab.neighbors.choice import DEFAULT_LARGEST_K
from knnlab.neighbors.choice import Sweep as Sweep
from knnlab.neighbors.leave_one_out import LeaveOneOut
from knnlab.neighbors.rule import check_k
from knnlab.neighbors.threads import Progress
from knnlab.neighbors.votes import check_ties, vote


def sweep_k(
    X: Any,
    y: Any,
    k: int | Iterable[int] | None = None,
    cv: Any = 5,
    metric: str = "euclidean",
    scale: str | None = "standard",
    *,
    ties: str = "first_label",
    distance_ties: str = "share",
    groups: Any = None,
    weights: np.ndarray | None = None,
    train_accuracy: bool = False,
    progress: Progress | None = None,
) -> Sweep:
    """The accuracy of k-NN for each k on each split, from one search for the largest k.

    Parameters
    ----------
    X : an array or DataFrame (rows, columns). Symbols are 0 or 1 apart, and a missing cell takes
        the mean or mode of each training set.
    y : the labels (rows,).
    k : one k or several, in any order. By default 1 to 25, or as many as the training sets allow.
    cv : a number of stratified folds, "loo", a scikit-learn splitter, or (train, test) indices.
    metric : "euclidean", "manhattan" or "cosine".
    scale : "standard", "minmax", "pooled" or None; fitted on each training set.
    ties : a tied vote goes to the "first_label", or to the class with the "nearest" neighbour.
    groups : each row's group, to keep on one side of every split.
    weights : what each column's term in the distance is multiplied by.
    train_accuracy : also score the training rows, each of which is its own nearest neighbour.
    progress : called with the fraction that is done.

    Examples
    --------
    >>> X, y = [[0], [1], [2], [10], [11], [12]], list("aaabbb")
    >>> sweep_k(X, y, k=[1, 5], cv="loo").accuracy.mean(axis=0)
    array([1., 0.])
    """
    check_ties(ties, distance_ties)
    search, rows = table_search(X, weights)
    classes, codes = read_labels(y, rows)
    splits = make_splits(cv, np.array(classes.tolist())[codes], groups, X)
    if isinstance(splits, LeaveOneOut):
        tests, fewest = list(np.arange(rows)[:, None]), rows - 1
    else:
        tests, fewest = [test for _, test in splits], min(len(train) for train, _ in splits)
    ks = _read_ks(k, fewest)
    scored = tests
    if train_accuracy:
        scored = [side for train, test in splits for side in (test, train)]
        splits = [(train, np.concatenate([test, train])) for train, test in splits]
    found = search(splits, ks.max(), metric, scale, y=codes, progress=progress)
    correct, tied = _count(found, scored, codes, ties)[:, :, ks - 1]
    sizes = np.array([len(side) for side in scored])
    rows_tested = np.count_nonzero(np.bincount(np.concatenate(tests)))
    if not train_accuracy:
        return Sweep(ks, correct, tied, sizes, int(rows_tested))
    on_train = correct[1::2] / sizes[1::2, None]
    return Sweep(ks, correct[::2], tied[::2], sizes[::2], int(rows_tested), on_train)


def _read_ks(k: int | Iterable[int] | None, training_rows: int) -> np.ndarray:
    if k is None:
        k = range(1, max(min(DEFAULT_LARGEST_K, training_rows), 1) + 1)
    ks = np.array(list(k) if isinstance(k, Iterable) else [k])
    if ks.ndim != 1 or ks.dtype.kind not in "iu" or not len(ks):
        raise InputError(f"k is {k!r}; give one or more whole numbers")
    check_k(ks.min() if ks.min() < 1 else ks.max(), training_rows)
    return ks.astype(np.intp)


def _count(
    found: Iterator[np.ndarray], scored: list[np.ndarray], codes: np.ndarray, ties: str
) -> np.ndarray:
    """The right and the tied predictions for each set of rows and each k: (2, sets, k)."""
    classes = int(codes.max()) + 1
    codes = codes.astype(np.min_scalar_type(classes))
    ends = np.cumsum([len(side) for side in scored])
    truth, done, counts = codes[np.concatenate(scored)], 0, None
    for neighbors in _batches(found):
        votes = vote(codes.take(neighbors), classes, ties)
        right = truth[done : done + len(neighbors)] == votes.winners.T
        if counts is None:
            counts = np.zeros((2, len(scored), len(right)), dtype=np.intp)
        first, last = np.searchsorted(ends, [done, done + len(neighbors) - 1], side="right")
        starts = np.append(0, ends[first:last] - done)
        for total, flags in zip(counts, (right, votes.tied.T), strict=True):
            total[first : last + 1] += np.add.reduceat(flags, starts, axis=1, dtype=np.uint16).T
        done += len(neighbors)
    assert counts is not None
    return counts


def _batches(found: Iterator[np.ndarray]) -> Iterator[np.ndarray]:
    """The same lines in batches that fit the cache, so that tiny splits vote together."""
    waiting, count = [], 0
    for lines in found:
        most = min(2**13, 2**18 // lines.shape[1] + 1)  # twice this still counts in 16 bits
        for start in range(0, len(lines), most):
            waiting.append(lines[start : start + most])
            if (count := count + len(waiting[-1])) >= most:
                yield np.concatenate(waiting)
                waiting, count = [], 0
    if waiting:
        yield np.concatenate(waiting)
