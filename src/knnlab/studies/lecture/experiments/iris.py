"""Choosing k, and the size of a tree, on Fisher's irises."""

import numpy as np
from sklearn.datasets import load_iris

from knnlab.results.planes import Plane
from knnlab.results.store import Metrics, Tables
from knnlab.studies.lecture.experiments.splits import draw_splits, knn_test_and_training
from knnlab.studies.lecture.experiments.trees import predict_by_tree, tree_test_and_training
from knnlab.studies.lecture.experiments.voting import point_table, predict, region_table
from knnlab.studies.lecture.settings import Iris, IrisTree


def run(settings: Iris, trees: IrisTree, splits: int) -> tuple[Tables, Metrics]:
    iris = load_iris()
    X, y, classes = iris.data, iris.target, list(iris.target_names)
    random, ks = np.random.RandomState(settings.seed), settings.k_range
    drawn = draw_splits(random, len(X), settings.test_share, splits * len(ks))
    knn, knn_training = knn_test_and_training(X, y, ks, drawn)
    tree, tree_training = tree_test_and_training(
        X, y, trees.leaves, trees.test_share, splits, trees.seed
    )

    names = [f"{feature} (cm)" for feature in settings.features]
    flat = X[:, [iris.feature_names.index(name) for name in names]]
    plane = Plane.around(flat, cells=200)
    by_knn = {f"k = {knn.best}": predict(flat, y, plane.centres, knn.best)[0]}
    by_tree = {f"{tree.best} leaves": predict_by_tree(flat, y, plane.centres, tree.best)}
    tables = {
        "iris": point_table(flat, y, classes).set_axis([*names, "class"], axis="columns"),
        "iris_accuracy": knn.table().assign(training_accuracy=knn_training.mean),
        "iris_regions": region_table(plane, by_knn, classes),
        "iris_tree_accuracy": tree.table().assign(training_accuracy=tree_training.mean),
        "iris_tree_regions": region_table(plane, by_tree, classes),
    }
    return tables, {"iris": knn.metrics(), "iris_tree": tree.metrics()}
