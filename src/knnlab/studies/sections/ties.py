"""Every answer that a right solution can give.

Libraries order equally distant neighbours in different ways, and rounding can part or merge two
distances, so a few predictions may rightly go either way. Each answer therefore has a range.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from knnlab.evaluation.scores import accuracy, confusion_counts, precision, recall
from knnlab.neighbors.scaling import fit_scaling
from knnlab.neighbors.search import Split, nearest
from knnlab.studies.activity import FIRST_K, METRICS
from knnlab.studies.sections.split import Problem
from knnlab.studies.sections.steps import fit_rivals

_RELATIVE_ROUNDING = 1e-9
_ROUNDING_OF_A_LENGTH = 1e-13  # distances found through dot products err by a share of the length
_TREE_ROUNDING = 1e-6  # a tree compares float32 values


class Accepted(NamedTuple):
    """The range of one answer. The last three say which choice it rests on, if it does."""

    answer: str
    low: float
    high: float
    k: int | None = None
    metric: str | None = None
    scaled: str | None = None  # "once" or "in each fold"


class Extremes(NamedTuple):
    """The predictions when every tie goes to class 0, and when every tie goes to class 1."""

    low: np.ndarray
    high: np.ndarray

    def confusions(self, truth: np.ndarray) -> np.ndarray:
        """The worst and the best confusion counts: (2, ..., 2, 2)."""
        worst, best = np.where(truth, self.low, self.high), np.where(truth, self.high, self.low)
        return confusion_counts(truth, np.stack([worst, best]), 2)


def knn_extremes(
    X: np.ndarray, y: np.ndarray, split: Split, max_k: int, metric: str, scale: str | None = None
) -> Extremes:
    """The predictions for k = 1..max_k; both arrays are (max_k, test rows).

    Class 1 wins a vote of k exactly when its (k // 2 + 1)-th nearest row comes before class 0's
    ((k + 1) // 2)-th, so only those two distances matter, however many rows are tied.

    >>> X, y = np.array([[0.0], [2.0], [3.0], [1.0]]), np.array([0, 1, 1, 1])
    >>> low, high = knn_extremes(X, y, (np.arange(3), np.array([3])), 3, "euclidean")
    >>> low.ravel().tolist(), high.ravel().tolist()
    ([False, False, True], [True, False, True])
    """
    train, test = split
    X = fit_scaling(X[train], scale).apply(X)
    power = 2 if metric == "euclidean" else 1
    ks = np.arange(1, max_k + 1)
    deciding = []
    for code, places in enumerate([(ks + 1) // 2, ks // 2 + 1]):
        members = X[train[y[train] == code]]
        distances = np.full((places[-1], len(test)), np.inf)
        if found := min(places[-1], len(members)):
            distances[:found] = nearest(members, X[test], found, metric).distances.T ** power
        deciding.append(distances[places - 1])
    negative, positive = deciding
    slack = _RELATIVE_ROUNDING * np.minimum(negative, positive)
    slack += _ROUNDING_OF_A_LENGTH * (np.abs(X[test]) ** power).sum(axis=1)
    return Extremes(positive + slack < negative, positive - slack <= negative)


def accepted_ranges(
    problem: Problem, scaled: np.ndarray, later: dict[str, Problem]
) -> pd.DataFrame:
    """A table of `Accepted`. `later` has the problem behind each k-NN answer of steps 6 and 7."""
    split, truth = (problem.train, problem.test), problem.y[problem.test]
    ranges = [
        _range("accuracy_raw", _first_accuracies(problem, problem.X)),
        _range("accuracy_scaled", _first_accuracies(problem, scaled)),
    ]
    on_test = {
        metric: knn_extremes(scaled, problem.y, split, problem.max_k, metric).confusions(truth)
        for metric in METRICS
    }
    # Scaling inside each fold is not what the activity asks for, but it is no mistake.
    for method, X, scale in [("once", scaled, None), ("in each fold", problem.X, "standard")]:
        for k, metric, accuracies in _possible_choices(problem, X, scale):
            of_choice = [
                _range("cv_accuracy", accuracies),
                *_model_ranges("knn", on_test[metric][:, k - 1]),
            ]
            ranges += [row._replace(k=k, metric=metric, scaled=method) for row in of_choice]
    for name, model in fit_rivals(problem, scaled).items():
        test = scaled[problem.test]
        nudge = _TREE_ROUNDING * np.abs(test) if name == "tree" else 0
        predicted = np.array([model.predict(test + sign * nudge) for sign in (-1, 0, 1)])
        extremes = Extremes(predicted.min(axis=0), predicted.max(axis=0))
        ranges += _model_ranges(name, extremes.confusions(truth))
    ranges += [_range(answer, _first_accuracies(each, each.X)) for answer, each in later.items()]
    return pd.DataFrame(ranges).astype({"k": "Int64"})


def _first_accuracies(problem: Problem, X: np.ndarray) -> np.ndarray:
    extremes = knn_extremes(X, problem.y, (problem.train, problem.test), FIRST_K, "euclidean")
    return accuracy(extremes.confusions(problem.y[problem.test]))[:, -1]


def _possible_choices(
    problem: Problem, X: np.ndarray, scale: str | None
) -> Iterator[tuple[int, str, np.ndarray]]:
    """Each k and metric that can win, with its worst and best mean accuracy over the folds."""

    def fold_accuracies(fold: Split, metric: str) -> np.ndarray:
        extremes = knn_extremes(X, problem.y, fold, problem.max_k, metric, scale)
        return accuracy(extremes.confusions(problem.y[fold[1]]))

    means = [
        np.mean([fold_accuracies(fold, metric) for fold in problem.folds], axis=0)
        for metric in METRICS
    ]
    # In the order that settles equal means: by k, then by metric.
    ends = np.stack(means, axis=-1).reshape(2, -1)
    # Equal means can differ in their last bit, and a student need not round that away.
    for index in np.flatnonzero(_can_win(*ends) | _can_win(*ends.round(12))):
        k, metric = divmod(int(index), len(METRICS))
        yield k + 1, METRICS[metric], ends[:, index]


def _can_win(worst: np.ndarray, best: np.ndarray) -> np.ndarray:
    to_beat = np.maximum.accumulate(np.concatenate([[-1], worst[:-1]]))
    return (best >= worst.max()) & (best > to_beat)


def _model_ranges(model: str, counts: np.ndarray) -> list[Accepted]:
    ends = dict(zip(["tn", "fp", "fn", "tp"], counts.reshape(2, 4).T, strict=True))
    # Where the best case predicts no positive, no case has a true one.
    ends |= {
        "accuracy": accuracy(counts),
        "precision": np.nan_to_num(precision(counts)[:, 1]),
        "recall": recall(counts)[:, 1],
    }
    return [_range(f"models.{model}.{name}", values) for name, values in ends.items()]


def _range(answer: str, ends: np.ndarray) -> Accepted:
    return Accepted(answer, float(ends.min()), float(ends.max()))
