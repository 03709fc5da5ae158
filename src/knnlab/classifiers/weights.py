"""Class prototypes, and feature weights from within-class spread or from cross-validation."""

from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd

from knnlab.classifiers.criteria import Scorer
from knnlab.classifiers.encoding import mean_of_present, typical_row
from knnlab.classifiers.features import Features

FitFold = Callable[[np.ndarray, np.ndarray], Callable[[np.ndarray], np.ndarray]]
"""(training rows, test rows) -> a function from feature weights to the test probabilities."""

_FOLDS = 5
_MOST_ROWS = 2000  # cross-validation uses no more, which bounds its cost
_POWERS = (0, 0.5, 1, 2, 4)


def class_prototypes(features: Features, values: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Each class's means and modes, shape (classes present, features), in the order of `labels`.

    A class with no value for a feature takes the mean or mode of all rows.

    >>> class_prototypes(Features.numeric(1), np.array([[1.0], [3.0], [9.0]]), np.array([0, 0, 1]))
    array([[2.],
           [9.]])
    """
    prototypes = np.array([typical_row(features, rows) for rows in _by_class(values, labels)])
    if np.isnan(values).any():
        is_empty = [np.isnan(rows).all(axis=0) for rows in _by_class(values, labels)]
        return np.where(is_empty, typical_row(features, values), prototypes)
    return prototypes


def class_spreads(features: Features, values: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The mean difference between each class's rows and its prototype: (classes, features).

    For a number it is a share of the feature's range, and for a category 0 or 1. NaN marks a
    class with no value for the feature.
    """
    span = np.fmax.reduce(values, axis=0) - np.fmin.reduce(values, axis=0)
    unit = np.where(features.is_categorical | (span == 0), 1, span)
    spreads = []
    for rows in _by_class(values, labels):
        apart = np.abs(rows - typical_row(features, rows))
        apart[:, features.is_categorical] = np.sign(apart[:, features.is_categorical])
        spreads.append(mean_of_present(apart) / unit)
    return np.array(spreads)


def spread_weights(features: Features, values: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """1 minus each feature's mean spread over the classes, shape (features,).

    >>> values = np.array([[0.0, 0.0], [0.0, 4.0], [4.0, 0.0], [4.0, 4.0]])
    >>> spread_weights(Features.numeric(2), values, np.array([0, 0, 1, 1])).tolist()
    [1.0, 0.5]
    """
    return 1 - np.nan_to_num(mean_of_present(class_spreads(features, values, labels)))


def relevance(points: np.ndarray, source: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The share of each feature's variance that the class explains, beyond chance.

    `source` gives the feature behind each column of `points`.
    """
    centred = points - points[0]  # a constant column becomes exactly 0
    centred -= centred.mean(axis=0)
    parts = [rows.sum(axis=0) ** 2 / len(rows) for rows in _by_class(centred, labels)]
    total = np.bincount(source, np.einsum("rc,rc->c", centred, centred))
    chance = (len(parts) - 1) / max(len(labels) - 1, 1)
    return np.bincount(source, sum(parts)) / np.where(total > 0, total, np.inf) - chance


def _graded_weights(relevances: np.ndarray) -> list[np.ndarray]:
    """Weights that follow relevance ever more steeply, starting from equal ones."""
    positive = np.maximum(relevances, 0)
    share = positive / positive.max() if positive.any() else np.ones(len(positive))
    return [share**power for power in _POWERS]


def _best_features(relevances: np.ndarray) -> list[np.ndarray]:
    """0/1 weights that keep the 1, 2, 3, 4, 6, 8, 12, 16, 32, ... most relevant, or all."""
    rank = np.argsort(np.argsort(-relevances, kind="stable"))
    counts = {3, 6, 12, len(rank)} | {2**power for power in range(len(rank).bit_length())}
    return [(rank < count).astype(float) for count in sorted(counts) if count <= len(rank)]


CANDIDATES = {"cv": _graded_weights, "select": _best_features}


def cross_validated_weights(
    points: np.ndarray, source: np.ndarray, kind: str, fit_fold: FitFold, scorer: Scorer
) -> np.ndarray:
    """The candidate of this `kind` that scores best on held-out rows; the first, among equals.

    Relevance is measured afresh in each fold. Otherwise noise that happens to fit the held-out
    rows would look useful.
    """
    labels, candidates = scorer.labels, CANDIDATES[kind]
    rows = np.argsort(labels, kind="stable")  # dealt out in this order, the folds are stratified
    rows = rows[np.linspace(0, len(rows) - 1, min(len(rows), _MOST_ROWS)).round().astype(int)]
    fold = pd.factorize(rows if scorer.groups is None else scorer.groups[rows])[0] % _FOLDS
    if not fold.any():  # nothing can be held out
        return np.ones(source[-1] + 1)
    tested, proba = [], []
    for held_out in range(fold.max() + 1):
        train, test = np.sort(rows[fold != held_out]), rows[fold == held_out]
        tried = candidates(relevance(points[train], source, labels[train]))
        proba.append(np.stack(list(map(fit_fold(train, test), tried)), axis=1))
        tested.append(test)
    scores = scorer.subset(np.concatenate(tested))(np.concatenate(proba)).score
    return candidates(relevance(points, source, labels))[scores.argmax()]


def _by_class(values: np.ndarray, labels: np.ndarray) -> Iterator[np.ndarray]:
    return (values.compress(labels == label, axis=0) for label in np.unique(labels))
