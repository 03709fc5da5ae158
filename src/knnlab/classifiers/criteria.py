"""The criteria by which a choice is made, scored for many candidates at once.

Each gives a score, and each row's influence on it. The influences' squares add up to the score's
variance, so one rule gives every criterion a standard error, with or without groups.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

CRITERIA = ("accuracy", "balanced_accuracy", "f1", "roc_auc", "log_loss")

_LEAST_PROBABILITY = np.finfo(float).eps  # as in scikit-learn's log_loss
_DIGITS = 12  # so that the order of a sum cannot decide between equal scores

_Estimate = tuple[np.ndarray, np.ndarray]  # scores (candidates,), influences (rows, candidates)


class Scores(NamedTuple):
    """Both are (candidates,). Higher is better, so log loss comes negated."""

    score: np.ndarray
    standard_error: np.ndarray


@dataclass(frozen=True)
class Scorer:
    """Scores the candidates' answers for rows whose class codes are `labels`.

    F1 is that of the `positive` class, or with None the mean over the classes. ROC area is the
    mean over the classes of each against the rest.

    >>> predicted = np.array([[0, 0], [0, 0], [0, 1], [0, 1]])
    >>> Scorer("balanced_accuracy", np.array([0, 0, 0, 1])).of_predictions(predicted).score.round(2)
    array([0.5 , 0.83])
    """

    criterion: str
    labels: np.ndarray
    groups: np.ndarray | None = None  # codes from 0; rows in a group are not independent
    class_weights: np.ndarray | None = None  # what a row of each class counts for
    positive: int | None = None

    @property
    def needs_probabilities(self) -> bool:
        return self.criterion in ("roc_auc", "log_loss")

    @cached_property
    def row_weights(self) -> np.ndarray:
        if self.criterion == "balanced_accuracy":
            return 1 / np.bincount(self.labels)[self.labels]
        if self.class_weights is None:
            return np.ones(len(self.labels))
        return self.class_weights[self.labels]

    def subset(self, rows: np.ndarray) -> "Scorer":
        """The scorer of a sample of the rows, in which each class counts as it does in all."""
        sizes = np.bincount(self.labels)
        stands_for = sizes / np.maximum(np.bincount(self.labels[rows], minlength=len(sizes)), 1)
        return replace(
            self,
            labels=self.labels[rows],
            groups=None if self.groups is None else self.groups[rows],
            class_weights=stands_for * (1 if self.class_weights is None else self.class_weights),
        )

    def __call__(self, proba: np.ndarray) -> Scores:
        """Score probabilities (rows, candidates, classes). The first highest is the prediction."""
        return self._with_errors(*self.estimate(proba))

    def of_predictions(self, predicted: np.ndarray) -> Scores:
        """Score class codes (rows, candidates), by a criterion that needs no probabilities."""
        return self._with_errors(*self.estimate_predictions(predicted))

    def estimate(self, proba: np.ndarray) -> _Estimate:
        """The scores of probabilities, and each row's influence on them."""
        if not self.needs_probabilities:
            return self.estimate_predictions(proba.argmax(axis=2))
        if self.criterion == "log_loss":
            of_truth = proba[np.arange(len(proba)), :, self.labels]
            return self._ratio(np.log(np.maximum(of_truth, _LEAST_PROBABILITY)))
        present = np.unique(self.labels)
        labels = present[1:] if proba.shape[2] == len(present) == 2 else present
        return _mean(self._roc_area(proba[:, :, label], label) for label in labels)

    def estimate_predictions(self, predicted: np.ndarray) -> _Estimate:
        """The scores of class codes, and each row's influence on them."""
        if self.criterion != "f1":
            return self._ratio(predicted == self.labels[:, None])
        labels = np.unique(self.labels) if self.positive is None else [self.positive]
        return _mean(self._f1(predicted, label) for label in labels)

    def _f1(self, predicted: np.ndarray, label: int) -> _Estimate:
        is_called, is_true = predicted == label, self.labels[:, None] == label
        return self._ratio(2.0 * (is_called & is_true), 1.0 * is_called + is_true)

    def _ratio(self, above: np.ndarray, below: np.ndarray | float = 1.0) -> _Estimate:
        """The ratio of two weighted sums over the rows."""
        weights = self.row_weights[:, None]
        above, below = weights * above, weights * below
        total = np.maximum(below.sum(axis=0), np.finfo(float).tiny)
        score = above.sum(axis=0) / total
        return score, (above - score * below) / total

    def _roc_area(self, proba: np.ndarray, label: int) -> _Estimate:
        """DeLong's method: the mean share of the other side that a row is rightly ranked past."""
        is_true = self.labels == label
        if is_true.all():
            return np.full(proba.shape[1], 0.5), np.zeros(proba.shape)
        sides = np.array([~is_true, is_true]) * self.row_weights
        sides /= sides.sum(axis=1, keepdims=True)
        beaten = np.empty(proba.shape)
        for candidate, column in enumerate(proba.T):
            level = np.unique(column, return_inverse=True)[1]
            at_level = np.array([np.bincount(level, side) for side in sides])
            false_below, true_below = (at_level.cumsum(axis=1) - at_level / 2)[:, level]
            beaten[:, candidate] = np.where(is_true, false_below, 1 - true_below)
        area = (sides[1, :, None] * beaten).sum(axis=0)
        return area, sides.sum(axis=0)[:, None] * (beaten - area)

    def _with_errors(self, scores: np.ndarray, influence: np.ndarray) -> Scores:
        if self.groups is not None:
            codes = np.unique(self.groups, return_inverse=True)[1]
            influence = np.array([np.bincount(codes, column) for column in influence.T]).T
        units = len(influence)
        error = np.sqrt((influence**2).sum(axis=0) * units / max(units - 1, 1))
        return Scores(scores.round(_DIGITS), error.round(_DIGITS))


def _mean(parts: Iterable[_Estimate]) -> _Estimate:
    """The mean of estimates, which may come one at a time to save memory."""
    scores = []
    influence: np.ndarray = np.zeros(1)
    for score, own in parts:
        scores.append(score)
        influence = influence + own
    return np.mean(scores, axis=0), influence / len(scores)
