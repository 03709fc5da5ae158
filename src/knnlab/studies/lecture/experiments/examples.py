"""The examples on generated points: blobs, circles and a rare class."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from sklearn.datasets import make_blobs, make_circles

from knnlab.neighbors.search import nearest
from knnlab.results.planes import Plane
from knnlab.results.store import Metrics, Tables
from knnlab.studies.lecture import settings as lecture
from knnlab.studies.lecture.experiments.curves import (
    draw_splits,
    knn_test_and_training,
    predict_by_tree,
)
from knnlab.studies.lecture.experiments.pieces import (
    gathered,
    point_table,
    predict,
    region_table,
)
from knnlab.studies.outcomes import outcome

_BLOBS = ["A", "B", "C"]
_CENTERS, _SPREADS = [[-2, 0], [1, 5], [2.5, 1.5]], np.array([1, 1, 1.5])
_CLAIMED_K = 5  # the claims on accuracy, precision and recall are about this k, drawn or not
_RINGS = ["outer", "inner"]
_POSITIVE = 0  # the outer ring


def run(settings: lecture.ExampleSettings) -> tuple[Tables, Metrics]:
    return gathered(
        varying_k(settings.varying_k),
        circles(settings.circles, settings.splits),
        imbalance(settings.imbalance),
    )


def varying_k(settings: lecture.VaryingK) -> tuple[Tables, Metrics]:
    """Three classes, and the regions that a small and a large k give them."""
    n, spreads = settings.points, settings.noise * _SPREADS
    X, y = make_blobs(n, centers=_CENTERS, cluster_std=spreads, random_state=settings.seed)
    drawn = sorted({*settings.ks, n})
    scored = sorted({1, *drawn})  # a claim is about k = 1
    on_rows = predict(X, y, X, *scored)
    accuracy = dict(zip(scored, (on_rows == y).mean(axis=1), strict=True))
    plane = Plane.around(X)
    # With k = n every query has the same voters, so one query answers for the plane.
    on_plane = [
        *(predict(X, y, plane.centres, *drawn[:-1]) if drawn[:-1] else []),
        np.full(len(plane.centres), on_rows[-1, 0]),
    ]
    winners = {f"k = {k}": cells for k, cells in zip(drawn, on_plane, strict=True)}
    scores = {"model": list(winners), "training_accuracy": [accuracy[k] for k in drawn], "k": drawn}
    tables = {
        "blobs": point_table(X, y, _BLOBS),
        "varying_k": pd.DataFrame(scores),
        "varying_k_regions": region_table(plane, winners, _BLOBS),
    }
    return tables, {
        "varying_k": {
            "training_accuracy": {f"k{k}": share for k, share in accuracy.items()},
            "all_neighbours_give_majority": _all_neighbors_give_majority(X, y),
        }
    }


def make_rings(settings: lecture.Circles, seed: int) -> tuple[np.ndarray, np.ndarray]:
    return make_circles(
        settings.points, noise=settings.noise, factor=settings.factor, random_state=seed
    )


def outcome_on_second_half(X: np.ndarray, y: np.ndarray, k: int = _CLAIMED_K) -> Metrics:
    half = len(X) // 2
    predicted = _predict_from_first_half(X, y, X[half:], k)
    return outcome(y[half:] == _POSITIVE, predicted == _POSITIVE)


def circles(settings: lecture.Circles, splits: int) -> tuple[Tables, Metrics]:
    """One ring inside another: a confusion matrix, a mistake close up, and the choice of k."""
    X, y = make_rings(settings, settings.seed)
    ks, is_test = settings.k_range, np.arange(len(X)) >= len(X) // 2
    outcomes = {f"k{k}": outcome_on_second_half(X, y, k) for k in [*settings.ks, _CLAIMED_K]}
    points = point_table(X, y, _RINGS).assign(is_test=is_test)
    for k in settings.ks:
        answers = pd.Series(np.take(_RINGS, _predict_from_first_half(X, y, X, k)))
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
    by_best = np.take(_RINGS, _predict_from_first_half(X, y, X, test.best))
    tables = {
        "circles": points,
        "circles_outcomes": pd.DataFrame([{"k": k} | outcomes[f"k{k}"] for k in settings.ks]),
        "circles_missed": _missed_point(points, X, settings.ks),
        "circles_accuracy": test.table().assign(training_accuracy=training.mean),
        "circles_regions": region_table(plane, from_all, _RINGS),
        "circles_halves": points[["x", "y", "class", "is_test"]].assign(
            k=test.best, predicted=by_best
        ),
        "circles_halves_regions": region_table(plane, from_half, _RINGS),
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


def imbalance(settings: lecture.Imbalance) -> tuple[Tables, Metrics]:
    """Many common rows to each rare one: accuracy flatters a model that finds nothing."""
    y = np.repeat([0, 1], [settings.common, settings.rare])
    centers = settings.separation * y[:, None]
    train, test = np.random.RandomState(settings.seed).normal(centers, size=(2, len(y), 2))
    majority = outcome(y, np.full(len(y), np.bincount(y).argmax()))
    knn = outcome(y, predict(train, y, test, settings.k)[0])
    rows = [{"model": "Always the majority"} | majority, {"model": f"k-NN, k = {settings.k}"} | knn]
    return {"imbalance": pd.DataFrame(rows)}, {
        "imbalance": {
            "majority": majority,
            "knn": knn,
            "all_neighbours_give_majority": _all_neighbors_give_majority(train, y),
        }
    }


def _all_neighbors_give_majority(X: np.ndarray, y: np.ndarray) -> bool:
    """Whether k = n gives every row one and the same class, than which none is larger."""
    answers, sizes = np.unique(predict(X, y, X, len(X))), np.bincount(y)
    return bool(len(answers) == 1 and sizes[answers[0]] == sizes.max())
