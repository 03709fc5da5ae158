"""Accuracy for many k over many splits."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from knnlab.classifiers.inputs import (
    are_counts,
    check_whole_number,
    default_metric,
    dense,
    read_labels,
    read_table,
)
from knnlab.errors import InputError
from knnlab.evaluation.splits import make_splits
from knnlab.neighbors.choice import DEFAULT_LARGEST_K
from knnlab.neighbors.choice import Sweep as Sweep
from knnlab.neighbors.leave_one_out import LeaveOneOut
from knnlab.neighbors.neighborhoods import Neighborhoods, check_ties
from knnlab.neighbors.rule import check_k
from knnlab.neighbors.sharing import Split, SplitSearch
from knnlab.neighbors.space import Table
from knnlab.neighbors.threads import Progress, stage
from knnlab.neighbors.tiers import repeated
from knnlab.neighbors.voters import Voters


def sweep_k(
    X: Any,
    y: Any,
    k: int | Iterable[int] | None = None,
    cv: Any = 5,
    metric: str | None = None,
    scale: str | None = "auto",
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
    X : array-like, DataFrame or sparse matrix of shape (rows, features)
        Two categories are 0 or 1 apart. A missing value takes each training set's mean or mode.
    y : array-like of shape (rows,)
        The classes.
    k : int or iterable of int, optional
        In any order. By default 1 to 25, or as many as the smallest training set allows.
    cv : int, "loo", splitter or iterable of (train, test), default=5
        A number of stratified folds (unshuffled, as in scikit-learn), leave-one-out, a
        scikit-learn splitter, or pairs of row numbers or masks, which may overlap or repeat rows.
    metric : {"euclidean", "manhattan", "cosine"}, optional
        By default Euclidean, but cosine for TF-IDF.
    scale : {"auto", "standard", "minmax", "pooled"} or None, default="auto"
        How numeric features are scaled, fitted on each training set. "auto" is "standard", unless
        the table looks like word counts or TF-IDF, which stay as they are.
    ties : {"first_label", "nearest"}, default="first_label"
        A tied vote goes to the first class in sorted order, or to the one with the nearest row.
    distance_ties : {"share", "row_order"}, default="share"
        Rows tied at the k-th distance share the remaining votes, or the first of them get those.
    groups : array-like of shape (rows,), optional
        Each row's group. Folds and leave-one-out keep a group on one side, and any other `cv`
        that does not is refused.
    weights : array-like of shape (features,), optional
        What each feature's term in the distance is multiplied by.
    train_accuracy : bool, default=False
        Also score the training rows, each of which is its own nearest neighbour.
    progress : callable, optional
        Called with the fraction of the work that is done.

    Returns
    -------
    Sweep
        `k` and, with a row per split and a column per k, `accuracy`, `correct`, `tied`
        (predictions that the tie rule decided) and on request `train_accuracy`.

    See Also
    --------
    knnlab.evaluation.choice.choose_k : The best k of a sweep.

    Examples
    --------
    >>> X, y = [[0], [1], [2], [10], [11], [12]], list("aaabbb")
    >>> sweep_k(X, y, k=[1, 5], cv="loo").accuracy.mean(axis=0)
    array([1., 0.])
    """
    check_ties(ties, distance_ties)
    table = read_table(X)
    rows, encoder = table.shape[0], _read_features(table, weights, scale == "auto")
    classes, codes = read_labels(y, rows)
    splits = make_splits(cv, np.array(classes.tolist())[codes], groups, X)
    if isinstance(splits, LeaveOneOut):
        tests, fewest = list(np.arange(rows)[:, None]), rows - 1
    else:
        splits = [(train, np.sort(test)) for train, test in splits]  # memory is read in order
        tests, fewest = [test for _, test in splits], min(len(train) for train, _ in splits)
    ks, scored = _read_ks(k, fewest), [tests]
    if train_accuracy:
        scored.append([train for train, _ in splits])
        splits = [(train, np.concatenate([test, train])) for train, test in splits]
    voters = Voters.all(rows, codes, len(classes), distance_ties == "share")

    def count(first: int, numbers: slice, found: Neighborhoods) -> np.ndarray:
        """The right and the tied predictions: (2, splits, test and perhaps train, k)."""
        span = slice(first + numbers.start, first + numbers.stop)
        sides = [
            side for each in zip(*(part[span] for part in scored), strict=True) for side in each
        ]
        votes, starts = found.winners(ties), np.cumsum([0, *map(len, sides[:-1])])
        right = votes.winners == voters.labels[np.concatenate(sides), None]
        sums = [np.add.reduceat(flags, starts, dtype=np.int32) for flags in (right, votes.tied)]
        return np.reshape(sums, (2, -1, len(scored), found.k))

    def search(some: Sequence[Split], first: int, progress: Progress | None) -> list[np.ndarray]:
        matrix, column_weights, exempt = encoder.encode(some[0][0])
        how = "standard" if scale == "auto" else scale
        measured = Table(matrix, metric or default_metric(matrix, exempt), column_weights)
        job = SplitSearch(measured, voters, some, ks.max(), how, exempt)
        return list(job.map(partial(count, first), progress))

    if encoder.is_fixed:
        counts = search(splits, 0, progress)
    else:
        counts = []
        for done, split in enumerate(splits):
            with repeated(len(splits)):
                span = stage(progress, done / len(splits), (done + 1) / len(splits))
                counts += search([split], done, span)
    correct, tied = np.concatenate(counts, axis=1)[..., ks - 1].astype(np.intp)
    tested, *trained = (np.array([len(side) for side in part]) for part in scored)
    on_train = correct[:, 1] / trained[0][:, None] if train_accuracy else None
    rows_tested = int(np.count_nonzero(np.bincount(np.concatenate(tests))))
    return Sweep(ks, correct[:, 0], tied[:, 0], tested, rows_tested, on_train)


class _Encoder(NamedTuple):
    encode: Callable[[np.ndarray], tuple[np.ndarray, np.ndarray | None, np.ndarray]]
    """From training rows: the whole table as a matrix, its weights and its unscaled columns."""
    is_fixed: bool  # whether the training rows make no difference, as when no value is missing


def _read_features(table: Any, weights: Any, find_counts: bool) -> _Encoder:
    if not hasattr(table, "iloc") and table.dtype.kind in "fiu":
        matrix = dense(table)
        if not np.isnan(np.einsum("ij->", matrix)):
            exempt = np.full(matrix.shape[1], find_counts and are_counts(table))
            return _Encoder(lambda _: (matrix, weights, exempt), True)
    # These load pandas, which a table of plain numbers can do without.
    from knnlab.classifiers.encoding import fit_encoding
    from knnlab.classifiers.features import read_features

    features, values = read_features(table, counts="auto" if find_counts else None)
    values, is_complete = np.ascontiguousarray(values), not np.isnan(values).any()
    weights = np.ones(values.shape[1]) if weights is None else np.asarray(weights, dtype=float)
    if weights.shape != values.shape[1:]:
        raise InputError(f"give {values.shape[1]} column weights, each finite and not negative")

    def encode(train: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        encoding = fit_encoding(features, values if is_complete else values[train])
        matrix = encoding.apply(values)
        return matrix, weights[encoding.source] * encoding.weights, encoding.unscaled

    return _Encoder(encode, is_complete)


def _read_ks(k: int | Iterable[int] | None, training_rows: int) -> np.ndarray:
    if k is None:
        k = range(1, max(min(DEFAULT_LARGEST_K, training_rows), 1) + 1)
    ks = list(k) if isinstance(k, Iterable) and not isinstance(k, str) else [k]
    if not ks:
        raise InputError("k is empty; give one or more whole numbers")
    for each in ks:
        check_whole_number("k", each)
    check_k(max(ks), training_rows)
    return np.array(ks, dtype=np.intp)
