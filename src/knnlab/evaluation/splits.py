"""Whatever a user passes as `cv`, as (train, test) row numbers."""

import warnings
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from knnlab.errors import InputError
from knnlab.neighbors.leave_one_out import LeaveOneOut
from knnlab.neighbors.search import Split

_CHOICES = 'a number of folds, "loo", a scikit-learn splitter or (train, test) index pairs'


def make_splits(cv: Any, y: np.ndarray, groups: Any = None, X: Any = None) -> Sequence[Split]:
    """The splits of `cv`: a number of stratified folds, "loo", a splitter, or index pairs.

    With `groups`, folds and "loo" keep each group on one side. A splitter is also shown `X`.

    >>> make_splits(2, np.array([0, 0, 1, 1]))
    [(array([1, 3]), array([0, 2])), (array([0, 2]), array([1, 3]))]
    """
    rows = np.arange(len(y))
    if groups is not None and len(groups) != len(y):
        raise InputError(f"{len(y)} rows but {len(groups)} groups; give each row one group")
    is_loo = isinstance(cv, str) and cv == "loo"
    if (is_loo and groups is None) or type(cv).__name__ == "LeaveOneOut":
        return LeaveOneOut(len(y))
    if is_loo or isinstance(cv, int | np.integer):
        cv = _splitter(cv, y, groups)
    if isinstance(cv, str) or not (hasattr(cv, "split") or isinstance(cv, Iterable)):
        raise InputError(f"cv is {cv!r}; give {_CHOICES}")
    try:
        pairs = cv.split(rows if X is None else X, y, groups) if hasattr(cv, "split") else cv
        splits = [(rows[np.asarray(train)], rows[np.asarray(test)]) for train, test in pairs]
    except (IndexError, TypeError, ValueError) as error:
        raise InputError(f"cv cannot split {len(y)} rows ({error}); give {_CHOICES}") from error
    if not splits or not all(side.ndim == 1 and len(side) for split in splits for side in split):
        raise InputError(f"cv gives no splits, or one with an empty side; give {_CHOICES}")
    return splits


def _splitter(cv: Any, y: np.ndarray, groups: Any) -> Any:
    from sklearn.model_selection import LeaveOneGroupOut, StratifiedGroupKFold, StratifiedKFold

    if cv == "loo":
        return LeaveOneGroupOut()
    classes, codes, counts = np.unique(y, return_inverse=True, return_counts=True)
    if not 2 <= cv <= counts.max():
        raise InputError(
            f"cv = {cv} folds, and the largest class has {counts.max()} rows; "
            'use from 2 to that many folds, or "loo"'
        )
    if counts.min() < cv:
        warnings.warn(
            f"class {classes.tolist()[counts.argmin()]!r} has {counts.min()} rows, so some of the "
            f"{cv} folds test none of it; use fewer folds",
            stacklevel=4,
        )
    folds = (StratifiedKFold if groups is None else StratifiedGroupKFold)(int(cv))
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The least populated class")  # said above, by name
        try:
            return list(folds.split(codes, codes, groups))
        except ValueError as error:
            raise InputError(f"cv = {cv} folds cannot be made ({error}); use fewer") from error
