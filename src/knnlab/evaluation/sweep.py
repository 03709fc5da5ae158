"""Accuracy for many k over many splits."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from knnlab.evaluation.splits import make_splits
from knnlab.neighbors.search import Progress, split_neighbors
from knnlab.neighbors.votes import vote

DEFAULT_LARGEST_K = 25


@dataclass(frozen=True)
class Sweep:
    """The outcome of `sweep_k`. Its tables have a row per split and a column per k."""

    k: np.ndarray
    correct: np.ndarray
    """Right predictions: (splits, len(k))."""
    tied: np.ndarray
    """Predictions that the tie rule decided: (splits, len(k))."""
    tested: np.ndarray
    """Test rows: (splits,)."""
    rows_tested: int
    """Distinct rows that any split tests."""
    train_accuracy: np.ndarray | None = None

    @property
    def accuracy(self) -> np.ndarray:
        return self.correct / self.tested[:, None]


def sweep_k(
    X: Any,
    y: Any,
    k: int | Iterable[int] | None = None,
    cv: Any = 5,
    metric: str = "euclidean",
    scale: str | None = "standard",
    *,
    ties: str = "first_label",
    groups: Any = None,
    weights: np.ndarray | None = None,
    train_accuracy: bool = False,
    progress: Progress | None = None,
) -> Sweep:
    """The accuracy of k-NN for each k on each split."""
    classes, codes = np.unique(np.asarray(y), return_inverse=True)
    splits = make_splits(cv, codes, groups)
    if k is None:
        k = range(1, min(DEFAULT_LARGEST_K, *(len(train) for train, _ in splits)) + 1)
    ks = np.array(list(k) if isinstance(k, Iterable) else [k])

    def score(pairs: list) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        correct, tied = [], []
        found = split_neighbors(X, pairs, ks.max(), metric, scale, y=codes, weights=weights)
        for (_, test), rows in zip(pairs, found, strict=True):
            votes = vote(codes[rows], len(classes), ties)
            correct.append((votes.winners == codes[test, None]).sum(axis=0)[ks - 1])
            tied.append(votes.tied.sum(axis=0)[ks - 1])
        return np.array(correct), np.array(tied), np.array([len(test) for _, test in pairs])

    on_train = None
    if train_accuracy:
        correct, _, tested = score([(train, train) for train, _ in splits])
        on_train = correct / tested[:, None]
    rows_tested = len(np.unique(np.concatenate([test for _, test in splits])))
    return Sweep(ks, *score(splits), rows_tested, on_train)
