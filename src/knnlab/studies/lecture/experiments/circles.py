"""One ring inside another: a confusion matrix, a mistake close up, and the choice of k."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from sklearn.datasets import make_circles

from knnlab.neighbors.search import nearest
from knnlab.results.planes import Plane
from knnlab.results.store import Metrics, Tables
from knnlab.studies.lecture.experiments.splits import draw_splits, knn_test_and_training
from knnlab.studies.lecture.experiments.trees import predict_by_tree
from knnlab.studies.lecture.experiments.voting import point_table, predict, region_table
from knnlab.studies.lecture.settings import Circles, CircleTrials
from knnlab.studies.outcomes import outcome

CLAIMED_K = 5  # the claims on accuracy, precision and recall are about this k, drawn or not
_CLASSES = ["outer", "inner"]
_POSITIVE = 0


def make_rings(settings: CircleTrials, seed: int) -> tuple[np.ndarray, np.ndarray]:
    return make_circles(
        settings.points, noise=settings.noise, factor=settings.factor, random_state=seed
    )


def outcome_on_second_half(X: np.ndarray, y: np.ndarray, k: int) -> Metrics:
    half = len(X) // 2
    predicted = _predict_from_first_half(X, y, X[half:], k)
    return outcome(y[half:] == _POSITIVE, predicted == _POSITIVE)


def run(settings: Circles, splits: int) -> tuple[Tables, Metrics]:
    X, y = make_rings(settings, settings.seed)
    ks, is_test = settings.k_range, np.arange(len(X)) >= len(X) // 2
    outcomes = {f"k{k}": outcome_on_second_half(X, y, k) for k in [*settings.ks, CLAIMED_K]}
    points = point_table(X, y, _CLASSES).assign(is_test=is_test)
    for k in settings.ks:
        answers = pd.Series(np.take(_CLASSES, _predict_from_first_half(X, y, X, k)))
        points[f"predicted_k{k}"] = answers.where(is_test)

    random = np.random.RandomState(settings.split_seed)
    drawn = draw_splits(random, len(X), settings.test_share, splits * len(ks))
    test, training = knn_test_and_training(X, y, ks, drawn)
    plane, leaves, knn = Plane.around(X), settings.tree_leaves, f"k-NN, k = {test.best}"
    from_all = {
        knn: predict(X, y, plane.centres, test.best)[0],
        f"Tree, {leaves} leaves": predict_by_tree(X, y, plane.centres, leaves),
    }
    from_half = {knn: _predict_from_first_half(X, y, plane.centres, test.best)}
    by_best = np.take(_CLASSES, _predict_from_first_half(X, y, X, test.best))
    tables = {
        "circles": points,
        "circles_outcomes": pd.DataFrame([{"k": k} | outcomes[f"k{k}"] for k in settings.ks]),
        "circles_missed": _missed_point(points, X, settings.ks),
        "circles_accuracy": test.table().assign(training_accuracy=training.mean),
        "circles_regions": region_table(plane, from_all, _CLASSES),
        "circles_halves": points[["x", "y", "class", "is_test"]].assign(
            k=test.best, predicted=by_best
        ),
        "circles_halves_regions": region_table(plane, from_half, _CLASSES),
    }
    return tables, {"circles": outcomes | test.metrics()}


def _predict_from_first_half(
    X: np.ndarray, y: np.ndarray, queries: np.ndarray, k: int
) -> np.ndarray:
    half = len(X) // 2
    return predict(X[:half], y[:half], queries, k)[0]


def _missed_point(points: pd.DataFrame, X: np.ndarray, ks: Sequence[int]) -> pd.DataFrame:
    """A telling test point, at rank 0, and its neighbours.

    It is the first that the first k misses and the last k gets; failing that, one on which they
    differ; failing that, one that they miss.
    """
    test = points[points["is_test"]]
    first, last = (test[f"predicted_k{k}"] for k in (ks[0], ks[-1]))
    row = (2 * (first != last) + (first != test["class"])).idxmax()
    found = nearest(X[: len(X) // 2], X[[row]], max(ks))
    table = points.drop(columns="is_test").loc[[row, *found.indices[0]]]
    return table.assign(rank=np.arange(len(table)), distance=[0, *found.distances[0]])
