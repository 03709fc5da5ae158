"""Handwritten digits as points in 64 dimensions."""

import numpy as np
import pandas as pd
from sklearn.datasets import load_digits
from sklearn.utils import shuffle

from knnlab.neighbors.search import Split, nearest
from knnlab.neighbors.votes import vote_counts
from knnlab.results.store import Metrics, Tables
from knnlab.studies.lecture.experiments.splits import draw_splits, knn_curves
from knnlab.studies.lecture.settings import Digits

_SAMPLES_OF_EACH = 5
_SHOWN_RIGHT, _SHOWN_WRONG = 6, 2


def load_shuffled() -> tuple[np.ndarray, np.ndarray]:
    return shuffle(*load_digits(return_X_y=True), random_state=1)


def run(settings: Digits, splits: int) -> tuple[Tables, Metrics]:
    (X, y), ks, shares = load_shuffled(), settings.k_range, settings.test_shares
    draws = [
        draw_splits(np.random.RandomState(settings.seed), len(X), share, splits * len(ks))
        for share in shares
    ]
    curves = dict(zip(shares, knn_curves(X, y, ks, draws), strict=True))
    samples = np.concatenate([np.flatnonzero(y == digit)[:_SAMPLES_OF_EACH] for digit in range(10)])
    tables = {
        "digits_samples": _images(X, y, samples),
        "digits_accuracy": pd.concat(
            [curve.table().assign(test_share=share) for share, curve in curves.items()]
        ),
        "digits_neighbours": _queries(X, y, draws[0][0], settings.k),
    }
    metrics = {f"test_{round(100 * share)}": curve.metrics() for share, curve in curves.items()}
    return tables, {"digits": metrics}


def _queries(X: np.ndarray, y: np.ndarray, split: Split, k: int) -> pd.DataFrame:
    """The first test images read rightly and wrongly, each at rank 0 and then its neighbours."""
    train, test = np.sort(split[0]), split[1]
    found = train[nearest(X[train], X[test], k).indices]
    answers = vote_counts(y[found], 10).argmax(axis=1)
    right = answers == y[test]
    shown = np.r_[np.flatnonzero(right)[:_SHOWN_RIGHT], np.flatnonzero(~right)[:_SHOWN_WRONG]]
    rows = np.column_stack([test, found])[shown]
    query, rank = np.indices(rows.shape).reshape(2, -1)
    about = pd.DataFrame({"query": query, "rank": rank, "answer": answers[shown][query]})
    return about.join(_images(X, y, rows.ravel()))


def _images(X: np.ndarray, y: np.ndarray, rows: np.ndarray) -> pd.DataFrame:
    pixels = [f"pixel_{row}_{column}" for row, column in np.ndindex(8, 8)]
    return pd.DataFrame(np.column_stack([y, X])[rows].astype(int), columns=["digit", *pixels])
