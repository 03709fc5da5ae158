"""Whatever a user passes as `cv`, as (train, test) row numbers."""

import warnings
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from knnlab.classifiers.inputs import read_groups
from knnlab.errors import InputError
from knnlab.neighbors.leave_one_out import LeaveOneOut
from knnlab.neighbors.sharing import Split

_CHOICES = 'a number of folds, "loo", a scikit-learn splitter or (train, test) index pairs'


def make_splits(cv: Any, y: np.ndarray, groups: Any = None, X: Any = None) -> Sequence[Split]:
    """The splits of `cv`: a number of stratified folds, "loo", a splitter, or index pairs.

    With `groups`, no group is on both sides of a split. A splitter is also shown `X`.

    >>> make_splits(2, np.array([0, 0, 1, 1]))
    [(array([1, 3]), array([0, 2])), (array([0, 2]), array([1, 3]))]
    """
    rows, codes = np.arange(len(y)), read_groups(groups, len(y))
    if (isinstance(cv, str) and cv == "loo") or type(cv).__name__ == "LeaveOneOut":
        if groups is None:
            return LeaveOneOut(len(y))
        from sklearn.model_selection import LeaveOneGroupOut

        cv = LeaveOneGroupOut()
    if isinstance(cv, int | np.integer):
        return _folds(cv, y, groups)
    if isinstance(cv, str) or not (hasattr(cv, "split") or isinstance(cv, Iterable)):
        raise InputError(f"cv is {cv!r}; give {_CHOICES}")
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "The groups parameter is ignored")  # checked below
            pairs = cv.split(rows if X is None else X, y, groups) if hasattr(cv, "split") else cv
            splits = [(rows[np.asarray(train)], rows[np.asarray(test)]) for train, test in pairs]
    except (IndexError, TypeError, ValueError) as error:
        raise InputError(f"cv cannot split {len(y)} rows ({error}); give {_CHOICES}") from error
    if not splits or not all(side.ndim == 1 and len(side) for split in splits for side in split):
        raise InputError(f"cv gives no splits, or one with an empty side; give {_CHOICES}")
    if codes is not None and any(
        np.isin(codes[test], codes[train]).any() for train, test in splits
    ):
        raise InputError(
            "cv puts rows of one group on both sides of a split, which would inflate the accuracy; "
            'give a number of folds, "loo" or a splitter such as GroupKFold, or omit `groups`'
        )
    return splits


def random_splits(
    labels: np.ndarray, count: int, test_share: float, seed: int, groups: np.ndarray | None = None
) -> list[Split]:
    """Splits that test a share of every class or, with `groups`, that share of the groups."""
    from sklearn.model_selection import GroupShuffleSplit, StratifiedShuffleSplit

    kind = StratifiedShuffleSplit if groups is None else GroupShuffleSplit
    return list(kind(count, test_size=test_share, random_state=seed).split(labels, labels, groups))


def _folds(count: Any, y: np.ndarray, groups: Any) -> list[Split]:
    classes, first, codes, sizes = np.unique(y, True, True, True)
    if not 2 <= count <= sizes.max():
        raise InputError(
            f"cv = {count} folds, and the largest class has {sizes.max()} rows; "
            'use from 2 to that many folds, or "loo"'
        )
    if sizes.min() < count:
        warnings.warn(
            f"class {classes.tolist()[sizes.argmin()]!r} has {sizes.min()} rows, so some of the "
            f"{count} folds test none of it; use fewer folds",
            stacklevel=4,
        )
    if groups is None:
        # StratifiedKFold's folds, without the seconds that importing it takes: the classes, in
        # order of appearance, are dealt round the folds, and each fills its places in row order.
        order, fold = np.argsort(first[codes], kind="stable"), np.empty(len(y), dtype=np.intp)
        fold[order] = np.sort(first[codes][order] * count + np.arange(len(y)) % count) % count
        return [(np.flatnonzero(fold != i), np.flatnonzero(fold == i)) for i in range(count)]
    from sklearn.model_selection import StratifiedGroupKFold

    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The least populated class")  # said above, by name
        try:
            splits = list(StratifiedGroupKFold(int(count)).split(codes, codes, groups))
        except ValueError as error:
            raise InputError(f"cv = {count} folds cannot be made ({error}); use fewer") from error
    if not all(len(test) for _, test in splits):
        raise InputError(f"cv = {count} folds are too many for these groups; use fewer")
    return splits
