"""Multiscale k-NN on neighbours that are already found, so that one search can serve many models.

`neighbors` is always (rows, k): the neighbours' class codes, nearest first.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from math import isqrt
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import softmax

from knnlab.classifiers.evidence import CELLS_AT_ONCE, EVIDENCE, evidence_at, weighted_evidence
from knnlab.classifiers.stacking import stack, stacked_k, stacked_rows
from knnlab.errors import InputError, suggest
from knnlab.neighbors.threads import blocks
from knnlab.neighbors.votes import vote

K_WEIGHTS = ("error", "stacked")
_MOST_STANDARD_ERRORS = 3
_ROUNDING = 1e-12  # scores this close differ only by the order of their sums


@dataclass(frozen=True)
class Blend:
    """How much each k counts. `error` and `weights` have one entry for each k from 1."""

    classes: int
    evidence: str
    error: np.ndarray  # leave-one-out, on the training rows
    weights: np.ndarray
    offsets: np.ndarray | None = None  # (classes,), if stacked

    @property
    def best_k(self) -> int:
        """The single k that leave-one-out would choose: the smallest with the least error."""
        return int(self.error.argmin()) + 1

    @property
    def reach(self) -> int:
        """The neighbours that a prediction needs: the largest k with any weight."""
        return int(np.flatnonzero(self.weights).max(initial=0)) + 1

    def proba(self, neighbors: np.ndarray) -> np.ndarray:
        """(queries, `reach` or more) -> (queries, classes), each row summing to 1."""
        scores = weighted_evidence(neighbors, self.classes, self.weights, self.evidence)
        if self.offsets is not None:
            scores = softmax(scores + self.offsets, axis=1)
        top = scores.max(axis=1, keepdims=True)
        return np.minimum(np.where(scores >= top - _ROUNDING, top, scores), 1.0)

    def predict(self, neighbors: np.ndarray) -> np.ndarray:
        """Each query's class code; the first, in a tie."""
        return self.proba(neighbors).argmax(axis=1)

    def strips(self, neighbors: np.ndarray, names: Sequence[Any] | np.ndarray) -> pd.DataFrame:
        """One query's evidence, from its neighbours (k,), with a row for each k and class."""
        k = np.arange(1, len(self.error) + 1)
        evidence = {
            kind: evidence_at(neighbors[None], self.classes, k, kind).ravel() for kind in EVIDENCE
        }
        return pd.DataFrame(
            {
                "k": k.repeat(self.classes),
                "class": np.tile(names, len(k)),
                **evidence,
                "accuracy": 1 - self.error.repeat(self.classes),
                "weight": self.weights.repeat(self.classes),
            }
        )


def largest_k(max_k: int | str, rows: int) -> int:
    """What `max_k` means for this many training rows.

    >>> largest_k("sqrt", 250), largest_k("all", 250), largest_k(7, 250)
    (15, 249, 7)
    """
    if rows < 2:
        raise InputError(f"leave-one-out cannot weigh k on {rows} sample; give at least 2 rows")
    if max_k in ("sqrt", "all"):
        return isqrt(rows) if max_k == "sqrt" else rows - 1
    if isinstance(max_k, bool) or not isinstance(max_k, Integral) or int(max_k) < 1:
        raise InputError(f"max_k cannot be {max_k!r}; use 'sqrt', 'all' or a whole number from 1")
    if int(max_k) >= rows:
        raise InputError(
            f"max_k = {max_k} is too large for {rows} training rows, of which one is left out; "
            f"use at most {rows - 1}, or 'all'"
        )
    return int(max_k)


def check_choices(evidence: str, k_weights: str) -> None:
    for name, given, known in [
        ("evidence", evidence, EVIDENCE),
        ("k_weights", k_weights, K_WEIGHTS),
    ]:
        if given not in known:
            raise InputError(f"unknown {name} {given!r}; {suggest(str(given), known)}")


def fit_blend(
    neighbors: np.ndarray | Iterable[np.ndarray],
    labels: np.ndarray,
    classes: int,
    evidence: str = "posterior",
    k_weights: str = "error",
) -> Blend:
    """Weigh every k, from the training rows' leave-one-out `neighbors` and own `labels` (rows,).

    Neighbours too many to hold at once can come as successive blocks of rows.

    >>> neighbors, labels = np.array([[0, 1], [0, 1], [1, 0], [1, 0]]), np.array([0, 0, 1, 1])
    >>> blend = fit_blend(neighbors, labels, classes=2)
    >>> blend.error, blend.weights, blend.predict(np.array([[1, 0]]))
    (array([0. , 0.5]), array([1., 0.]), array([1]))
    """
    check_choices(evidence, k_weights)
    to_stack = stacked_rows(labels, classes) if k_weights == "stacked" else None
    mistakes, to_fit = np.zeros(1, dtype=np.intp), []
    for rows, block in _in_small_blocks(neighbors, classes):
        mistakes = mistakes + (vote(block, classes).winners != labels[rows, None]).sum(axis=0)
        if to_stack is not None:
            k = stacked_k(block.shape[1])
            to_fit.append(evidence_at(block[to_stack[rows]], classes, k, evidence))
    error = mistakes / len(labels)
    if to_stack is None:
        return Blend(classes, evidence, error, weigh_by_error(mistakes, labels))
    weights = np.zeros(len(error))
    weights[stacked_k(len(error)) - 1], offsets = stack(np.concatenate(to_fit), labels[to_stack])
    return Blend(classes, evidence, error, weights, offsets)


def weigh_by_error(mistakes: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Weights that sum to 1 and fall as a bell curve with each k's excess of mistakes.

    A k gets none if it is three standard errors behind the best, or no better than always
    guessing the largest class among `labels`.

    >>> weigh_by_error(np.array([13, 10, 20]), np.arange(100) % 2).round(3)
    array([0.378, 0.622, 0.   ])
    """
    rows, fewest = len(labels), int(mistakes.min())
    by_guessing = rows - np.bincount(labels).max()
    if fewest == 0 or fewest >= by_guessing:
        weights = (mistakes == fewest).astype(float)
    else:
        z_squared = (mistakes - fewest) ** 2.0 * rows / (fewest * (rows - fewest))
        qualifies = (z_squared <= _MOST_STANDARD_ERRORS**2) & (mistakes < by_guessing)
        weights = np.exp(-z_squared / 2) * qualifies
    return weights / weights.sum()


def _in_small_blocks(
    neighbors: np.ndarray | Iterable[np.ndarray], classes: int
) -> Iterator[tuple[slice, np.ndarray]]:
    """Each block's place among all the rows, and its neighbours."""
    start = 0
    for given in [neighbors] if isinstance(neighbors, np.ndarray) else neighbors:
        cells_per_row = given.shape[1] + classes * len(stacked_k(given.shape[1]))
        for rows in blocks(len(given), CELLS_AT_ONCE / cells_per_row):
            block = given[rows]
            yield slice(start, start + len(block)), block
            start += len(block)
