import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.datasets import load_iris, load_wine
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from knnlab import KNNClassifier
from knnlab.errors import InputError


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "cosine"])
@pytest.mark.parametrize(
    ("scale", "scaler"), [("standard", StandardScaler()), ("minmax", MinMaxScaler()), (None, None)]
)
def test_it_agrees_with_scikit_learn(metric, scale, scaler):
    X, y = load_wine(return_X_y=True)
    ours = KNNClassifier(4, metric, scale).fit(X[::2], y[::2])
    theirs = make_pipeline(scaler, KNeighborsClassifier(4, metric=metric)).fit(X[::2], y[::2])
    assert_allclose(ours.predict_proba(X[1::2]), theirs.predict_proba(X[1::2]))
    assert (ours.predict(X[1::2]) == theirs.predict(X[1::2])).all()


def test_fewer_neighbours_are_a_prefix_of_more():
    X, y = load_iris(return_X_y=True)
    model = KNNClassifier(scale=None).fit(X, y)
    assert (model.kneighbors(X, 3)[1] == model.kneighbors(X, 19)[1][:, :3]).all()


def test_large_offsets_copies_and_zero_vectors():
    large = KNNClassifier(1, scale=None).fit([[1.7e9], [1.7e9 + 5]], ["first", "second"])
    assert large.predict([[1.7e9 + 4]]).tolist() == ["second"]
    copies = KNNClassifier(1).fit([[7], [7], [9]], list("abb"))
    assert copies.kneighbors(return_distance=False).ravel().tolist() == [1, 0, 0]
    cosine = KNNClassifier(2, "cosine", None).fit([[0, 0], [1, 1]], list("ab"))
    assert cosine.kneighbors([[0, 0]])[0].tolist() == [[1, 1]]


@pytest.mark.parametrize(("ties", "winner"), [("first_label", "a"), ("nearest", "b")])
def test_a_tied_vote_follows_the_rule(ties, winner):
    model = KNNClassifier(2, ties=ties).fit([[0], [3], [9]], list("baa"))
    assert model.predict([[1]]).tolist() == [winner]
    proba = model.predict_proba([[1]])
    assert_allclose(proba, [[0.5, 0.5]], rtol=1e-15)
    assert model.classes_[proba.argmax()] == winner


def test_auto_takes_the_best_leave_one_out_k():
    X, y = load_wine(return_X_y=True)
    model = KNNClassifier("auto").fit(X, y)
    labels = y[model.kneighbors(n_neighbors=25, return_distance=False)]
    counts = np.cumsum(labels[:, :, None] == np.arange(3), axis=1)
    right = (counts.argmax(axis=2) == y[:, None]).sum(axis=0)
    choice, at_best = model.choice_, np.sort(counts[:, right.argmax()])
    assert model.n_neighbors_ == choice.k == right.argmax() + 1
    assert choice.k_range[0] <= choice.k <= choice.k_range[1]
    assert choice.tie_decided == (at_best[:, -1] == at_best[:, -2]).sum()


def test_auto_shrinks_to_fit():
    assert KNNClassifier("auto").fit([[0], [1]], list("ab")).n_neighbors_ == 1


ROW = st.tuples(st.sampled_from("abc"), st.booleans(), st.integers(-9, 9))


@given(st.lists(ROW, min_size=2, max_size=10), st.sampled_from(["euclidean", "manhattan"]))
def test_the_mixed_distance_is_the_definition(rows, metric):
    weights, power = [3, 0.5, 0.25], {"euclidean": 2, "manhattan": 1}[metric]
    model = KNNClassifier(len(rows), metric, None, column_weights=weights)
    distances, order = model.fit(rows, np.arange(len(rows)) % 2).kneighbors(rows[-1:])
    word, truth, number = rows[-1]
    sums = [np.dot(weights, [w != word, t != truth, abs(n - number) ** power]) for w, t, n in rows]
    assert order[0].tolist() == np.argsort(sums, kind="stable").tolist()
    assert_allclose(distances[0] ** power, np.sort(sums))


def test_a_missing_value_is_filled_from_the_training_rows():
    model = KNNClassifier(3).fit([["a", 0], ["b", 1], ["b", 8]], list("xyy"))
    assert_allclose(model.kneighbors([[None, None]]), model.kneighbors([["b", 3]]))


def test_a_new_category_favours_no_row():
    model = KNNClassifier(3).fit([["a", 0], ["b", 1], ["b", 8]], list("xyy"))
    assert model.kneighbors([["z", 0.6]], return_distance=False).tolist() == [[1, 0, 2]]


def test_changing_the_table_after_fitting_changes_nothing():
    X = np.array([[0.0], [10.0]])
    model = KNNClassifier(1, scale=None).fit(X, list("ab"))
    X[0] = 100
    assert model.predict([[1]]).tolist() == ["a"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"n_neighbors": 9}, "k = 9 .* 8 training rows"),
        ({"n_neighbors": 0, "column_weights": "cv"}, "n_neighbors cannot be 0"),
        ({"n_neighbors": 2.5}, "whole number or 'auto'"),
        ({"metric": "euclidian"}, "did you mean 'euclidean'"),
        ({"scale": "standardise"}, "did you mean 'standard'"),
        ({"ties": "closest"}, "tie rule"),
        ({"distance_ties": "shared"}, "did you mean 'share'"),
        ({"weights": "distances"}, "did you mean 'distance'"),
        ({"metric": "auto"}, "along with k"),
        ({"class_weight": "balance"}, "did you mean 'balanced'"),
        ({"class_weight": {2: 5}}, "names no class 2"),
        ({"class_weight": {0: -1}}, "none negative"),
        ({"column_weights": "spred"}, "did you mean 'spread'"),
        ({"column_weights": [1, 2]}, "give 1 column weights"),
    ],
)
def test_bad_settings_are_named(settings, message):
    with pytest.raises(InputError, match=message):
        KNNClassifier(**settings).fit(np.arange(8.0)[:, None], np.arange(8) % 2)
