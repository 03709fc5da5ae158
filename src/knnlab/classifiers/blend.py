"""Multiscale k-NN on neighbours that are already found: each k's evidence, and its weight."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from math import isqrt
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import softmax

from knnlab.classifiers.choice import Voting
from knnlab.classifiers.criteria import Scorer
from knnlab.classifiers.inputs import check_whole_number
from knnlab.classifiers.stacking import stack, stacked_k, stacked_rows
from knnlab.classifiers.strength import bayesian_strength
from knnlab.errors import InputError
from knnlab.neighbors.neighborhoods import Neighborhoods
from knnlab.neighbors.threads import blocks

EVIDENCE = ("posterior", "strength")
K_WEIGHTS = ("error", "stacked")

_MOST_STANDARD_ERRORS = 3
_ROUNDING = 1e-12  # scores this close differ only by the order of their sums
_VALUES_AT_ONCE = 2**21


@dataclass(frozen=True)
class Blend:
    """How much each k counts. `error` and `weights` have one entry for each k from 1."""

    evidence: str
    error: np.ndarray  # leave-one-out, on the training rows
    weights: np.ndarray
    offsets: np.ndarray | None = None  # (classes,), if stacked
    class_weights: np.ndarray | None = None  # if stacked, they are in the offsets

    @property
    def best_k(self) -> int:
        """The smallest k with the least error."""
        return int(self.error.round(12).argmin()) + 1

    @property
    def largest_weighted_k(self) -> int:
        """How many neighbours a prediction needs."""
        return int(np.flatnonzero(self.weights).max(initial=0)) + 1

    def proba(self, found: Neighborhoods) -> np.ndarray:
        """From `largest_weighted_k` neighbours or more: (queries, classes), summing to 1."""
        found, ks = found.first(self.largest_weighted_k), np.flatnonzero(self.weights) + 1
        scores = np.zeros((len(found), found.classes))
        if self.evidence == "posterior" and self.class_weights is None:
            # A neighbour has a share of 1/k in every k that reaches it, so no k need be counted.
            per_vote = self.weights[: found.k] / np.arange(1, found.k + 1)
            scores = found.votes(np.cumsum(per_vote[::-1])[::-1])
        elif len(ks):
            for rows in blocks(len(found), _VALUES_AT_ONCE / (found.k + len(ks) * found.classes)):
                by_k = evidence_at(found[rows], ks, self.evidence, self.class_weights)
                scores[rows] = (by_k * self.weights[ks - 1, None]).sum(axis=1)
        if self.offsets is not None:
            scores = softmax(scores + self.offsets, axis=1)
        top = scores.max(axis=1, keepdims=True)
        return np.minimum(np.where(scores >= top - _ROUNDING, top, scores), 1.0)

    def predict(self, found: Neighborhoods) -> np.ndarray:
        """Each query's class code; the first, in a tie."""
        return self.proba(found).argmax(axis=1)

    def strips(self, found: Neighborhoods, names: Sequence[Any] | np.ndarray) -> pd.DataFrame:
        """One query's evidence, with a row for each k and class."""
        ks = np.arange(1, len(self.error) + 1)
        return pd.DataFrame(
            {
                "k": ks.repeat(found.classes),
                "class": np.tile(names, len(ks)),
                **{
                    kind: evidence_at(found, ks, kind, self.class_weights).ravel()
                    for kind in EVIDENCE
                },
                "accuracy": 1 - self.error.repeat(found.classes),
                "weight": self.weights.repeat(found.classes),
            }
        )


def evidence_at(
    found: Neighborhoods, ks: np.ndarray, evidence: str, class_weights: np.ndarray | None = None
) -> np.ndarray:
    """The posterior estimates or the strengths at each of the rising `ks`: (queries, k, classes).

    `class_weights` share out the k votes afresh, in proportion to the weighted votes.

    >>> found = Neighborhoods.of_labels(np.array([[0, 1, 0, 0]]), classes=2)
    >>> evidence_at(found, np.array([1, 4]), "strength").tolist()
    [[[0.75, 0.25], [0.8125, 0.1875]]]
    """
    if class_weights is None:
        votes = found.first(ks[-1]).votes_by_k(ks)
    else:
        votes = Voting(class_weights=class_weights).proba_by_k(found, ks) * ks[:, None]
    return votes / ks[:, None] if evidence == "posterior" else bayesian_strength(votes)


def largest_k(max_k: int | str, rows: int, available: int | None = None) -> int:
    """What `max_k` means for this many training rows, of which a left-out row has `available`.

    >>> largest_k("sqrt", 250), largest_k("all", 250), largest_k(7, 250)
    (15, 249, 7)
    """
    check_whole_number("max_k", max_k, ["sqrt", "all"])
    available = rows - 1 if available is None else available
    if isinstance(max_k, str):
        return min(isqrt(rows), available) if max_k == "sqrt" else available
    if max_k > available:
        raise InputError(
            f"max_k = {max_k} is too large for {rows} training rows, of which "
            f"{rows - available} must be left out; use at most {available}, or 'all'"
        )
    return int(max_k)


def fit_blend(
    left_out: Iterable[Neighborhoods],
    scorer: Scorer,
    evidence: str = "posterior",
    k_weights: str = "error",
    class_weights: np.ndarray | None = None,
) -> Blend:
    """Weigh every k, from the neighbours of the scorer's rows, in successive blocks of rows.

    Under accuracy and balanced accuracy, no more than one block is held at a time.

    >>> found = Neighborhoods.of_labels(np.array([[0, 1], [0, 1], [1, 0], [1, 0]]), classes=2)
    >>> blend = fit_blend([found], Scorer("accuracy", np.array([0, 0, 1, 1])))
    >>> blend.error, blend.weights
    (array([0. , 0.5]), array([1., 0.]))
    """
    labels, row_weights = scorer.labels, scorer.row_weights
    by_error = scorer.criterion in ("accuracy", "balanced_accuracy")
    mistakes, held, to_stack, rows = np.zeros(1), [], [], slice(0, 0)
    for found in left_out:
        rows = slice(rows.stop, rows.stop + len(found))
        is_wrong = found.winners(class_weights=class_weights).winners != labels[rows, None]
        mistakes = mistakes + np.einsum("r,rk->k", row_weights[rows], is_wrong)
        if k_weights == "stacked":
            chosen = stacked_rows(labels, found.classes)
            to_stack.append(evidence_at(found[chosen[rows]], stacked_k(found.k), evidence))
        elif not by_error:
            held.append(found)
    error = mistakes / row_weights.sum()
    blend = Blend(evidence, error, np.zeros(len(error)), class_weights=class_weights)

    if k_weights == "stacked":
        fitted, offsets = stack(np.concatenate(to_stack), labels[chosen])
        blend.weights[stacked_k(len(error)) - 1] = fitted
        if class_weights is not None:  # Bayes' rule, for classes whose sizes are so multiplied
            offsets = offsets + np.log(class_weights)
        return replace(blend, offsets=offsets, class_weights=None)

    class_shares = np.bincount(labels, row_weights, found.classes) / row_weights.sum()
    if by_error:
        scores, least = 1 - error, error.min()
        effective_rows = row_weights.sum() ** 2 / (row_weights**2).sum()
        spread = np.sqrt(max(least * (1 - least), 0) / effective_rows)
        guessing = class_shares.max()
    else:
        voting = Voting(class_weights=class_weights)
        scores, spreads = voting.score_each_k(Neighborhoods.concatenate(held), scorer)
        spread = spreads[scores.argmax()]
        guessing = scorer(np.tile(class_shares, (len(labels), 1, 1))).score[0]
    return replace(blend, weights=weigh_scores(scores, spread, guessing))


def weigh_scores(scores: np.ndarray, standard_error: float, guessing: float) -> np.ndarray:
    """Weights that sum to 1 and fall as a bell curve with each k's shortfall from the best score.

    A k gets none if it is over three of the best's standard errors behind, or no better than
    `guessing`, the score of always answering with the classes' sizes.

    >>> weigh_scores(np.array([0.87, 0.9, 0.8]), standard_error=0.03, guessing=0.5).round(3)
    array([0.378, 0.622, 0.   ])
    """
    shortfall, beats_guessing = scores.max() - scores, scores > guessing + _ROUNDING
    if standard_error == 0 or not beats_guessing.any():
        weights = (shortfall <= _ROUNDING).astype(float)
    else:
        is_near = shortfall <= _MOST_STANDARD_ERRORS * standard_error + _ROUNDING
        weights = np.exp(-((shortfall / standard_error) ** 2) / 2) * (is_near & beats_guessing)
    return weights / weights.sum()
