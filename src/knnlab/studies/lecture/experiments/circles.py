"""One ring inside another: a confusion matrix, a mistake close up, and the choice of k."""

import numpy as np
import pandas as pd
from sklearn.datasets import make_circles

from knnlab.neighbors.search import nearest
from knnlab.results.planes import Plane
from knnlab.results.store import Metrics, Tables
from knnlab.studies.lecture.experiments.splits import draw_splits, knn_test_and_training
from knnlab.studies.lecture.experiments.trees import predict_by_tree
from knnlab.studies.lecture.experiments.voting import point_table, predict, region_table
from knnlab.studies.outcomes import outcome

KS = range(1, 10)
TEST_SHARE = 0.5
_CLASSES = np.array(["outer", "inner"])
_POSITIVE = 0
_TRAINING_ROWS = 50
_SHOWN_KS = (5, 3)
_TREE_LEAVES = 5


def make_rings(seed: int) -> tuple[np.ndarray, np.ndarray]:
    return make_circles(noise=0.1, factor=0.5, random_state=seed)


def first_half_outcomes(X: np.ndarray, y: np.ndarray) -> dict[str, Metrics]:
    """How 5 and 3 neighbours from the first half of the rows do on the second half."""
    predicted = _predict_from_first_half(X, y)[_TRAINING_ROWS:]
    truth = y[_TRAINING_ROWS:] == _POSITIVE
    return {f"k{k}": outcome(truth, predicted[:, k - 1] == _POSITIVE) for k in _SHOWN_KS}


def run(splits: int) -> tuple[Tables, Metrics]:
    X, y = make_rings(seed=1)
    outcomes, predicted = first_half_outcomes(X, y), _predict_from_first_half(X, y)
    points = point_table(X, y, list(_CLASSES)).assign(is_test=np.arange(len(X)) >= _TRAINING_ROWS)
    for k in _SHOWN_KS:
        answers = pd.Series(_CLASSES[predicted[:, k - 1]])
        points[f"predicted_k{k}"] = answers.where(points["is_test"])

    drawn = draw_splits(np.random.RandomState(4), len(X), TEST_SHARE, splits * len(KS))
    test, training = knn_test_and_training(X, y, KS, drawn)
    plane = Plane.around(X)
    winners = {
        f"k-NN, k = {test.best}": predict(X, y, plane.centres, test.best)[:, -1],
        f"Tree, {_TREE_LEAVES} leaves": predict_by_tree(X, y, plane.centres, _TREE_LEAVES),
    }
    tables = {
        "circles": points,
        "circles_outcomes": pd.DataFrame([{"k": k} | outcomes[f"k{k}"] for k in _SHOWN_KS]),
        "circles_missed": _missed_point(points, X),
        "circles_accuracy": test.table().assign(training_accuracy=training.mean),
        "circles_regions": region_table(plane, winners, list(_CLASSES)),
    }
    return tables, {"circles": outcomes | test.metrics()}


def _predict_from_first_half(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return predict(X[:_TRAINING_ROWS], y[:_TRAINING_ROWS], X, max(_SHOWN_KS))


def _missed_point(points: pd.DataFrame, X: np.ndarray) -> pd.DataFrame:
    """The first test point that 5 neighbours miss and 3 get, at rank 0, and its neighbours."""
    by_five, by_three = (points[f"predicted_k{k}"] == points["class"] for k in _SHOWN_KS)
    row = (by_three & ~by_five).idxmax()
    found = nearest(X[:_TRAINING_ROWS], X[[row]], max(_SHOWN_KS))
    table = points.drop(columns="is_test").loc[[row, *found.indices[0]]]
    return table.assign(rank=np.arange(len(table)), distance=[0, *found.distances[0]])
