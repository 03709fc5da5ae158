"""Each shortcut that the lecture takes, against the slow way in scikit-learn."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import pdist
from sklearn.datasets import load_iris, make_blobs
from sklearn.model_selection import train_test_split
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

from knnlab.studies.lecture.experiments import pieces
from knnlab.studies.lecture.experiments.curves import (
    Curve,
    draw_splits,
    knn_test_and_training,
    tree_accuracy,
    tree_test_and_training,
)
from knnlab.studies.lecture.experiments.geometry import _concentration


def drawn_in_turn(X, y, make_model, values, share, splits, seed):
    """Test and training accuracy, each (splits, values), as the lecture's own loop finds them."""
    random, scores = np.random.RandomState(seed), []
    for value in np.repeat(values, splits).tolist():
        train, test = train_test_split(np.arange(len(y)), test_size=share, random_state=random)
        model = make_model(value, random).fit(X[train], y[train])
        scores.append([model.score(X[rows], y[rows]) for rows in (test, train)])
    return np.reshape(scores, (len(values), splits, 2)).T


def tree(leaves, random):
    return DecisionTreeClassifier(max_leaf_nodes=leaves, random_state=random)


@given(st.integers(4, 2000), st.sampled_from([0.1, 0.33, 0.5]), st.integers(0, 2**32 - 1))
def test_splits_are_those_of_train_test_split(rows, share, seed):
    random = np.random.RandomState(seed)
    for split in draw_splits(np.random.RandomState(seed), rows, share, 3):
        expected = train_test_split(np.arange(rows), test_size=share, random_state=random)
        np.testing.assert_equal(list(split), expected)


def test_knn_drawn_in_turn():
    (X, y), ks = make_blobs(90, cluster_std=4, random_state=3), [1, 2, 6]
    curves = knn_test_and_training(X, y, ks, draw_splits(np.random.RandomState(7), 90, 0.33, 12))
    expected = drawn_in_turn(X, y, lambda k, _: KNeighborsClassifier(k), ks, 0.33, 4, seed=7)
    np.testing.assert_equal([curve.accuracy for curve in curves], list(expected))


def test_predictions_made_a_few_queries_at_a_time(monkeypatch):
    monkeypatch.setattr(pieces, "_NEIGHBORS_AT_ONCE", 100)
    (X, y), ks = make_blobs(90, cluster_std=4, random_state=3), [6, 1, 50]
    expected = [KNeighborsClassifier(k).fit(X[:50], y[:50]).predict(X[50:]) for k in ks]
    np.testing.assert_equal(pieces.predict(X[:50], y[:50], X[50:], *ks), expected)


def test_trees_drawn_in_turn():
    (X, y), leaves = load_iris(return_X_y=True), [3, 6, 12]
    curves = tree_test_and_training(X, y, leaves, 0.1, splits=6, seed=7)
    expected = drawn_in_turn(X, y, tree, leaves, 0.1, 6, seed=7)
    np.testing.assert_equal([curve.accuracy for curve in curves], list(expected))


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize(
    "data", [load_iris(return_X_y=True), make_blobs(200, 4, cluster_std=7, random_state=0)]
)
def test_one_tree_serves_every_size(data, seed):
    (X, y), leaves = data, range(2, 20)
    ((train, test),) = splits = draw_splits(np.random.RandomState(seed), len(y), 0.4, 1)
    expected = [tree(n, seed).fit(X[train], y[train]).score(X[test], y[test]) for n in leaves]
    assert tree_accuracy(X, y, leaves, splits, np.random.RandomState(seed)).tolist() == [expected]


def test_distances_summed_a_few_dimensions_at_a_time():
    points = np.random.RandomState(5).uniform(size=(1000, 7))
    for row in _concentration(1000, [1, 2, 7], seed=5).itertuples():
        pairs = pdist(points[:, : row.dimensions])
        assert (row.minimum, row.average) == pytest.approx((pairs.min(), pairs.mean()))


def test_the_order_of_a_sum_does_not_pick_the_best():
    accuracy = np.array([[0.3, 0.1, 0.0], [0.2, 0.2, 0.0], [0.1, 0.3, 0.0]])
    assert accuracy[:, 1].mean() > accuracy[:, 0].mean()
    curve = Curve("k", [1, 2, 3], accuracy)
    assert (curve.best, curve.overlapping) == (1, [1, 2])
