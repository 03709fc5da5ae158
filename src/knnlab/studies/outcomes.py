"""The four outcomes of a yes-or-no prediction, and the scores made of them."""

import numpy as np

from knnlab.evaluation.scores import accuracy, confusion_counts, precision, recall
from knnlab.results.store import Metrics


def outcome(is_positive: np.ndarray, called_positive: np.ndarray) -> Metrics:
    """
    >>> outcome(np.array([True, True]), np.array([True, False]))
    {'tp': 1, 'fn': 1, 'fp': 0, 'tn': 0, 'accuracy': 0.5, 'precision': 1.0, 'recall': 0.5}
    """
    return outcome_of_counts(confusion_counts(is_positive, called_positive, 2))


def outcome_of_counts(counts: np.ndarray) -> Metrics:
    """The same from [[TN, FP], [FN, TP]]."""
    tn, fp, fn, tp = counts.ravel().tolist()
    return {
        "tp": tp,
        "fn": fn,
        "fp": fp,
        "tn": tn,
        "accuracy": float(accuracy(counts)),
        "precision": float(precision(counts)[1]),
        "recall": float(recall(counts)[1]),
    }
