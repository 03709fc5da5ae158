import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.datasets import load_breast_cancer, load_wine
from sklearn.neighbors import NearestCentroid

from knnlab import KNNClassifier, PrototypeClassifier

X, y, QUERY = [[True, 1], [False, 3], [True, 5], [False, 2]], list("+++-"), [[False, 4]]


def test_the_exercise():
    plain = PrototypeClassifier(normalize=False, weighted=False).fit(X, y)
    assert plain.prototypes_.to_numpy().tolist() == [[True, 3], [False, 2]]
    assert_allclose(plain.distances(QUERY), [[2**0.5, 2]])
    assert plain.predict(QUERY).tolist() == ["+"]
    full = PrototypeClassifier().fit(X, y)
    assert_allclose(full.column_weights_, [5 / 6, 5 / 6])
    assert_allclose(full.distances(QUERY), [[0.941, 0.456]], atol=5e-4)
    assert full.predict(QUERY).tolist() == ["-"]


def test_plain_prototypes_are_nearest_centroids():
    X, y = load_wine(return_X_y=True)
    ours = PrototypeClassifier(normalize=False, weighted=False).fit(X, y).predict(X)
    assert (ours == NearestCentroid().fit(X, y).predict(X)).all()


def test_spread_weights_are_the_same_for_any_units_and_for_knn():
    X, y = load_wine(return_X_y=True)
    expected = PrototypeClassifier().fit(X, y).column_weights_
    assert_allclose(PrototypeClassifier(normalize=False).fit(X * 1e6, y).column_weights_, expected)
    assert_allclose(KNNClassifier(column_weights="spread").fit(X, y).column_weights_, expected)


def test_missing_cells_are_left_out_of_prototypes_and_spreads():
    rows = [["a", 0], [None, 4], ["a", None], ["b", None], ["c", None], ["c", None]]
    model = PrototypeClassifier().fit(rows, list("xxxyyy"))
    assert model.prototypes_.to_numpy().tolist() == [["a", 2], ["c", 2]]
    assert_allclose(model.column_weights_, [1 - (0 + 1 / 3) / 2, 1 - 1 / 2])


def test_symbols_are_one_apart_whatever_their_order():
    model = PrototypeClassifier().fit([["a"], ["a"], ["z"], ["m"]], list("xxxy"))
    assert_allclose(model.column_weights_, [5 / 6])


@pytest.mark.parametrize("weighting", ["cv", "select"])
def test_cross_validated_weights_rescue_both_classifiers_from_noise(weighting):
    X, y = load_breast_cancer(return_X_y=True)
    X = np.hstack([X[:, :10], np.random.default_rng(0).normal(size=(len(X), 500))])

    def accuracy(model):
        return model.fit(X[::2], y[::2]).score(X[1::2], y[1::2])

    assert accuracy(KNNClassifier()) < 0.8
    for model in KNNClassifier(column_weights=weighting), PrototypeClassifier(weighted=weighting):
        assert accuracy(model) > 0.88
        assert model.column_weights_[:10].mean() > 10 * model.column_weights_[10:].mean()


def test_selection_keeps_a_symbolic_column_whole():
    random = np.random.default_rng(0)
    y = np.arange(60) % 3
    rows = [["abc"[label], random.choice(["u", "v", "w"]), random.normal()] for label in y]
    assert PrototypeClassifier(weighted="select").fit(rows, y).column_weights_.tolist() == [1, 0, 0]
