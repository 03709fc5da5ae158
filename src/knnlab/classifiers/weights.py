"""Class prototypes, and column weights from within-class spread or from cross-validation."""

from collections.abc import Callable, Iterator

import numpy as np

from knnlab.classifiers.columns import Columns
from knnlab.classifiers.encoding import mean_of_present, typical_row

# (training rows, test rows) -> a function from column weights to the number of right answers
Trial = Callable[[np.ndarray, np.ndarray], Callable[[np.ndarray], int]]

_FOLDS = 5
_MOST_ROWS = 2000  # cross-validation uses no more, which bounds its cost
_POWERS = (0, 0.5, 1, 2, 4)


def class_prototypes(columns: Columns, cells: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Each class's means and modes, shape (classes present, columns), in the order of `labels`.

    A class with no cell in a column takes the mean or mode of all rows.

    >>> class_prototypes(Columns.numeric(1), np.array([[1.0], [3.0], [9.0]]), np.array([0, 0, 1]))
    array([[2.],
           [9.]])
    """
    prototypes = np.array([typical_row(columns, rows) for rows in _by_class(cells, labels)])
    if np.isnan(cells).any():
        is_empty = [np.isnan(rows).all(axis=0) for rows in _by_class(cells, labels)]
        return np.where(is_empty, typical_row(columns, cells), prototypes)
    return prototypes


def class_spreads(columns: Columns, cells: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The mean gap between each class's rows and its prototype, shape (classes, columns).

    A number's gap is a share of the column's range, and a symbol's is 0 or 1. NaN marks a class
    with no cell in the column.
    """
    span = np.fmax.reduce(cells, axis=0) - np.fmin.reduce(cells, axis=0)
    unit = np.where(columns.is_symbolic | (span == 0), 1, span)
    spreads = []
    for rows in _by_class(cells, labels):
        gaps = np.abs(rows - typical_row(columns, rows))
        gaps[:, columns.is_symbolic] = np.sign(gaps[:, columns.is_symbolic])
        spreads.append(mean_of_present(gaps) / unit)
    return np.array(spreads)


def spread_weights(columns: Columns, cells: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """1 minus each column's mean spread over the classes, shape (columns,).

    >>> cells = np.array([[0.0, 0.0], [0.0, 4.0], [4.0, 0.0], [4.0, 4.0]])
    >>> spread_weights(Columns.numeric(2), cells, np.array([0, 0, 1, 1])).tolist()
    [1.0, 0.5]
    """
    return 1 - np.nan_to_num(mean_of_present(class_spreads(columns, cells, labels)))


def relevance(points: np.ndarray, source: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The share of each table column's variance that the class explains, beyond chance.

    `source` gives the table column behind each column of `points`.
    """
    centred = points - points[0]  # a constant column becomes exactly 0
    centred -= centred.mean(axis=0)
    classes, sizes = np.unique(labels, return_counts=True)
    between = sum(
        centred[labels == label].sum(axis=0) ** 2 / size
        for label, size in zip(classes, sizes, strict=True)
    )
    total = np.bincount(source, np.einsum("rc,rc->c", centred, centred))
    chance = (len(classes) - 1) / max(len(labels) - 1, 1)
    return np.bincount(source, between) / np.where(total > 0, total, np.inf) - chance


def graded_weights(relevances: np.ndarray) -> Iterator[np.ndarray]:
    """Weights that follow relevance ever more steeply, starting from equal ones."""
    positive = np.maximum(relevances, 0)
    share = positive / positive.max() if positive.any() else np.ones(len(positive))
    return (share**power for power in _POWERS)


def best_columns(relevances: np.ndarray) -> Iterator[np.ndarray]:
    """0/1 weights that keep the 1, 2, 3, 4, 6, 8, 12, 16, 32, ... most relevant columns, or all."""
    rank = np.argsort(np.argsort(-relevances, kind="stable"))
    counts = {3, 6, 12, len(rank)} | {2**power for power in range(len(rank).bit_length())}
    return ((rank < count).astype(float) for count in sorted(counts) if count <= len(rank))


def cross_validated_weights(
    points: np.ndarray,
    source: np.ndarray,
    labels: np.ndarray,
    candidates: Callable[[np.ndarray], Iterator[np.ndarray]],
    trial: Trial,
) -> np.ndarray:
    """The candidate that gets most held-out rows right; the first, among equals.

    Relevance is measured afresh in each fold. Otherwise noise that happens to fit the held-out
    rows would look useful.
    """
    rows = np.argsort(labels, kind="stable")  # dealt out in this order, the folds are stratified
    rows = rows[np.linspace(0, len(rows) - 1, min(len(rows), _MOST_ROWS)).round().astype(int)]
    fold = np.arange(len(rows)) % _FOLDS
    right = []
    for held_out in range(min(_FOLDS, len(rows))):
        train, test = np.sort(rows[fold != held_out]), rows[fold == held_out]
        score = trial(train, test)
        right.append(
            [score(w) for w in candidates(relevance(points[train], source, labels[train]))]
        )
    best = np.sum(right, axis=0).argmax()
    return list(candidates(relevance(points, source, labels)))[best]


def _by_class(cells: np.ndarray, labels: np.ndarray) -> Iterator[np.ndarray]:
    return (cells.compress(labels == label, axis=0) for label in np.unique(labels))
