"""Whatever a user passes as `cv`, as (train, test) row numbers."""

from typing import Any

import numpy as np

from knnlab.neighbors.search import Split


def make_splits(cv: Any, y: np.ndarray, groups: np.ndarray | None = None) -> list[Split]:
    """The splits of `cv`: a number of stratified folds, "loo", a splitter, or index pairs.

    >>> make_splits(2, np.array([0, 0, 1, 1]))
    [(array([1, 3]), array([0, 2])), (array([0, 2]), array([1, 3]))]
    """
    rows = np.arange(len(y))
    if isinstance(cv, str):
        return [(np.delete(rows, row), rows[row : row + 1]) for row in rows]
    if isinstance(cv, int | np.integer):
        from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold

        cv = StratifiedKFold(cv) if groups is None else StratifiedGroupKFold(cv)
    pairs = cv.split(rows, y, groups) if hasattr(cv, "split") else cv
    return [(rows[train], rows[test]) for train, test in pairs]
