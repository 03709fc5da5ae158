"""Ties, distance weights and class weights, in every neighbour classifier."""

from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.datasets import load_wine
from sklearn.metrics import recall_score
from sklearn.neighbors import KNeighborsClassifier

from knnlab import (
    KNNClassifier,
    MultiscaleKNNClassifier,
    NaiveBayesClassifier,
    PrototypeClassifier,
    bayesian_strength,
)

ROW = st.tuples(
    st.sampled_from(["a", "b", None]), st.booleans(), st.sampled_from([0.1, 0.2, 0.3, 0.7])
)
TABLE = st.lists(st.tuples(ROW, st.sampled_from("xyz")), min_size=4, max_size=25)


@pytest.mark.parametrize(
    "model",
    [
        KNNClassifier(3),
        KNNClassifier(2, "manhattan", ties="nearest"),
        KNNClassifier(4, "cosine", weights="distance", class_weight="balanced"),
        KNNClassifier("auto", "auto", criterion="f1"),
        KNNClassifier(3, column_weights="cv"),
        MultiscaleKNNClassifier(),
        MultiscaleKNNClassifier("strength", "all", class_weight="balanced"),
    ],
    ids=str,
)
@given(TABLE, st.lists(ROW, min_size=1, max_size=4), st.randoms())
def test_shuffling_the_rows_changes_no_unscaled_prediction(model, rows, queries, random):
    first, second = (
        clone(model).set_params(scale=None).fit(*zip(*order, strict=True))
        for order in (rows, random.sample(rows, len(rows)))
    )
    assert_array_equal(first.predict(queries), second.predict(queries))
    assert_allclose(first.predict_proba(queries), second.predict_proba(queries), atol=1e-9)


def test_a_filled_value_does_not_depend_on_row_order():
    fills = {
        KNNClassifier(1).fit(np.c_[[*order, np.nan]], list("abab")).space_.encoding.fill.item()
        for order in permutations([0.1, 0.2, 0.3])
    }
    assert len(fills) == 1


def test_a_shared_vote_is_the_mean_over_all_orders():
    X, y = np.array([[0], [1], [-1], [1], [2]]), np.array(list("abbab"))
    in_order = KNNClassifier(3, scale=None, distance_ties="row_order")
    orders = map(list, permutations(range(5)))
    mean = np.mean([in_order.fit(X[rows], y[rows]).predict_proba([[0]]) for rows in orders], axis=0)
    assert_allclose(KNNClassifier(3, scale=None).fit(X, y).predict_proba([[0]]), mean)


@pytest.mark.parametrize(
    "model", [KNNClassifier(), KNNClassifier("auto"), MultiscaleKNNClassifier()]
)
def test_a_table_sorted_by_class_is_classified_as_well_as_any(model):
    random = np.random.default_rng(0)
    X = random.integers(2, size=(600, 3))
    y = X[:, 0] ^ (random.random(600) < 0.15)
    order = y.argsort(kind="stable")
    assert_array_equal(clone(model).fit(X[order], y[order]).predict(X), X[:, 0])


@given(st.integers(0, 999), st.sampled_from(["posterior", "strength"]))
def test_multiscale_counts_shared_votes(seed, evidence):
    random = np.random.default_rng(seed)
    X, y, ks = random.integers(3, size=(16, 2)), np.arange(16) % 3, np.arange(1, 5)

    def votes(point, k, rows):
        distances = ((X[rows] - point) ** 2).sum(axis=1)
        edge = np.sort(distances)[k - 1]
        share = (k - (distances < edge).sum()) / (distances == edge).sum()
        return np.bincount(y[rows], (distances < edge) + share * (distances == edge), 3).round(12)

    model, rows = MultiscaleKNNClassifier(evidence, scale=None).fit(X, y), np.arange(16)
    wrong = [[votes(X[i], k, rows != i).argmax() != y[i] for i in rows] for k in ks]
    assert_allclose(model.loo_error_, np.mean(wrong, axis=1))
    counts = np.array([votes([1, 1], k, rows) for k in ks])
    by_k = counts / ks[:, None] if evidence == "posterior" else bayesian_strength(counts)
    assert_allclose(model.predict_proba([[1, 1]])[0], model.weights_ @ by_k, atol=1e-9)


@given(TABLE, st.integers(1, 4), st.sampled_from(["share", "row_order"]))
def test_the_prediction_has_the_largest_probability(rows, k, distance_ties):
    X, y = zip(*rows, strict=True)
    model = KNNClassifier(k, ties="nearest", distance_ties=distance_ties).fit(X, y)
    found = model.neighborhoods(X)
    assert_array_equal(
        model.predict_proba(X).argmax(axis=1), found.winners("nearest").winners[:, -1]
    )


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "cosine"])
def test_distance_weights_agree_with_scikit_learn(metric):
    X, y = load_wine(return_X_y=True)  # half the queries are training rows, at distance 0
    ours = KNNClassifier(7, metric, None, weights="distance").fit(X[::2], y[::2])
    theirs = KNeighborsClassifier(7, weights="distance", metric=metric).fit(X[::2], y[::2])
    assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), atol=1e-5)
    assert_array_equal(ours.predict(X), theirs.predict(X))


def test_class_weights_multiply_the_votes():
    X, y = [[0], [1], [2], [3], [9]], list("aaaba")

    def proba(class_weight, k=4):
        return KNNClassifier(k, class_weight=class_weight).fit(X, y).predict_proba([[0]])[0]

    assert_allclose(proba({"b": 6}), [1 / 3, 2 / 3])
    assert_allclose(proba("balanced"), [3 / 7, 4 / 7])
    assert_allclose(proba({"a": 0}, k=2), [0, 1], atol=1e-12)  # although b has no vote


@pytest.mark.parametrize(
    ("model", "equal_priors"),
    [
        (KNNClassifier("auto"), {"class_weight": "balanced"}),
        (MultiscaleKNNClassifier(), {"class_weight": "balanced"}),
        (MultiscaleKNNClassifier("strength"), {"class_weight": "balanced"}),
        (MultiscaleKNNClassifier(k_weights="stacked"), {"class_weight": "balanced"}),
        (NaiveBayesClassifier(), {"priors": "uniform"}),
    ],
    ids=str,
)
def test_equal_priors_find_a_rare_class_as_prototypes_do(model, equal_priors):
    y = (np.arange(6000) % 10 == 0).astype(int)
    X = np.random.default_rng(0).normal(0.8 * y[:, None], size=(6000, 3))

    def balanced_accuracy(model):
        return recall_score(
            y[2000:], model.fit(X[:2000], y[:2000]).predict(X[2000:]), average="macro"
        )

    prototypes = balanced_accuracy(PrototypeClassifier())
    assert balanced_accuracy(clone(model)) < prototypes - 0.1
    assert balanced_accuracy(clone(model).set_params(**equal_priors)) > prototypes - 0.04


@pytest.mark.parametrize(("metric", "power"), [("euclidean", 2), ("manhattan", 1)])
def test_an_unseen_category_is_at_distance_1(metric, power):
    X, y = [["a", True, 0], ["b", True, 2]], list("xy")
    model = KNNClassifier(2, metric, None, column_weights=[1, 5, 1]).fit(X, y)
    distances, _ = model.kneighbors([["z", True, 0], ["a", "maybe", 0], ["z", "maybe", 0]])
    assert_allclose(distances**power, np.add([[1, 1], [5, 6], [6, 6]], [0, 2**power]))
    plain = PrototypeClassifier(normalize=False, weighted=False).fit(X, y)
    assert_allclose(plain.distances([["z", True, 0]]) ** 2, [[1, 5]])
