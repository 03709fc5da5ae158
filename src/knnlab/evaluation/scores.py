"""Scores from confusion counts. A score that is undefined is NaN, never 0.

Counts have the true class along the second-last axis and the predicted class along the last.
Any axes before those, such as splits or models, carry through.
"""

import numpy as np
from numpy.typing import ArrayLike


def confusion_counts(truth: ArrayLike, predicted: ArrayLike, n_classes: int) -> np.ndarray:
    """Class numbers (rows,) and (..., rows) -> counts (..., classes, classes).

    With the positive class coded 1, `counts.ravel()` is TN, FP, FN, TP.

    >>> confusion_counts([0, 0, 1], [0, 1, 1], n_classes=2).tolist()
    [[1, 1], [0, 1]]
    """
    cells = np.asarray(truth, dtype=np.intp) * n_classes + np.asarray(predicted, dtype=np.intp)
    leading = cells.shape[:-1]
    starts = np.arange(np.prod(leading, dtype=np.intp)).reshape(*leading, 1) * n_classes**2
    counts = np.bincount((cells + starts).ravel(), minlength=starts.size * n_classes**2)
    return counts.reshape(*leading, n_classes, n_classes)


def accuracy(counts: np.ndarray) -> np.ndarray:
    """The share of rows predicted rightly: (..., classes, classes) -> (...).

    >>> float(accuracy(np.array([[9, 0], [1, 0]])))
    0.9
    """
    return _share(_hits(counts).sum(axis=-1), counts.sum(axis=(-2, -1)))


def recall(counts: np.ndarray) -> np.ndarray:
    """The share of each class that was found: (..., classes, classes) -> (..., classes).

    >>> recall(np.array([[9, 0], [1, 0]])).tolist()
    [1.0, 0.0]
    """
    return _share(_hits(counts), counts.sum(axis=-1))


def precision(counts: np.ndarray) -> np.ndarray:
    """The share of each class's predictions that were right, in the shape of `recall`.

    >>> precision(np.array([[9, 0], [1, 0]])).tolist()
    [0.9, nan]
    """
    return _share(_hits(counts), counts.sum(axis=-2))


def _hits(counts: np.ndarray) -> np.ndarray:
    return np.diagonal(counts, axis1=-2, axis2=-1)


def _share(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    with np.errstate(invalid="ignore"):
        return part / whole
