"""Choosing k, and the size of a tree, on Fisher's irises."""

import numpy as np
from sklearn.datasets import load_iris

from knnlab.results.planes import Plane
from knnlab.results.store import Metrics, Tables
from knnlab.studies.lecture.experiments.splits import draw_splits, knn_test_and_training
from knnlab.studies.lecture.experiments.trees import predict_by_tree, tree_test_and_training
from knnlab.studies.lecture.experiments.voting import point_table, predict, region_table

KS, TEST_SHARE = range(2, 20), 0.33
LEAVES, TREE_TEST_SHARE = range(3, 20), 0.1
_DRAWN_FEATURES = [0, 2]


def run(splits: int) -> tuple[Tables, Metrics]:
    iris = load_iris()
    X, y, classes = iris.data, iris.target, list(iris.target_names)
    drawn = draw_splits(np.random.RandomState(0), len(X), TEST_SHARE, splits * len(KS))
    knn, knn_training = knn_test_and_training(X, y, KS, drawn)
    tree, tree_training = tree_test_and_training(X, y, LEAVES, TREE_TEST_SHARE, splits, seed=0)

    flat = X[:, _DRAWN_FEATURES]
    plane = Plane.around(flat, cells=200)
    by_knn = {f"k = {knn.best}": predict(flat, y, plane.centres, knn.best)[:, -1]}
    by_tree = {f"{tree.best} leaves": predict_by_tree(flat, y, plane.centres, tree.best)}
    names = [iris.feature_names[column] for column in _DRAWN_FEATURES]
    tables = {
        "iris": point_table(flat, y, classes).set_axis([*names, "class"], axis="columns"),
        "iris_accuracy": knn.table().assign(training_accuracy=knn_training.mean),
        "iris_regions": region_table(plane, by_knn, classes),
        "iris_tree_accuracy": tree.table().assign(training_accuracy=tree_training.mean),
        "iris_tree_regions": region_table(plane, by_tree, classes),
    }
    return tables, {"iris": knn.metrics(), "iris_tree": tree.metrics()}
