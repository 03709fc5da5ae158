import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_iris, make_blobs
from sklearn.decomposition import PCA
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

from knnlab import KNNClassifier, MultiscaleKNNClassifier, bayesian_strength
from knnlab.classifiers import multiscale
from knnlab.errors import InputError


def by_definition(X, y, queries, largest, evidence):
    """The weights and the weighted evidence, one row and one k at a time."""
    classes, rows = np.unique(y), range(len(y))

    def counts(point, k, without=None):
        order = sorted((((X[i] - point) ** 2).sum(), i) for i in rows if i != without)
        return np.array([sum(y[i] == label for _, i in order[:k]) for label in classes])

    ks = range(1, largest + 1)
    wrong = np.array([sum(classes[counts(X[i], k, i).argmax()] != y[i] for i in rows) for k in ks])
    error, weights = wrong / len(y), np.zeros(largest)
    if (least := error.min()) not in (0, 1):
        z = (error - least) / np.sqrt(least * (1 - least) / len(y))
        beats_guessing = wrong < min((y != label).sum() for label in classes)
        weights = np.exp(-(z**2) / 2) * (z <= 3 + 1e-12) * beats_guessing
    if not weights.any():
        weights = error == least
    weights = weights / weights.sum()
    measure = bayesian_strength if evidence == "strength" else lambda votes: votes / votes.sum()
    return weights, [sum(weights[k - 1] * measure(counts(q, k)) for k in ks) for q in queries]


@given(
    seed=st.integers(0, 10**6),
    rows=st.integers(2, 20),
    classes=st.integers(1, 4),
    evidence=st.sampled_from(["posterior", "strength"]),
    max_k=st.sampled_from(["sqrt", "all"]),
)
def test_it_follows_the_definition_on_tied_and_repeated_rows(seed, rows, classes, evidence, max_k):
    random = np.random.default_rng(seed)
    y = random.integers(classes, size=rows)
    X, queries = random.integers(3, size=(rows, 2)) + y[:, None], random.integers(5, size=(3, 2))
    largest = rows - 1 if max_k == "all" else int(rows**0.5)
    weights, proba = by_definition(X, y, queries, largest, evidence)
    model = MultiscaleKNNClassifier(evidence, max_k, None, distance_ties="row_order").fit(X, y)
    assert_allclose(model.weights_, weights, atol=1e-12)
    assert_allclose(model.predict_proba(queries), proba, atol=1e-9)
    assert_array_equal(model.predict(queries), np.unique(y)[np.round(proba, 9).argmax(axis=1)])


def published_split(table, bands=None):
    is_train, y = (table.pop("split") == "train").to_numpy(), table.pop("class").to_numpy()
    X = table.to_numpy()
    X = X.reshape(len(X), bands, -1).mean(axis=2) if bands else X
    return (X[is_train], y[is_train]), (X[~is_train], y[~is_train])


def percent_wrong(model, train, test):
    return round(100 * (1 - model.fit(*train).score(*test)), 2)


@pytest.mark.parametrize(
    ("name", "bands", "best_k", "expected"),
    [
        ("synth", None, 3, [11.70, 9.70, 10.00, 9.40, 9.10]),
        ("sonar", 20, 7, [17.31, 14.42, 15.38, 11.54, 14.42]),
        ("vowel", None, 1, [46.75] * 5),
    ],
)
def test_errors_on_the_published_splits(public_table, name, bands, best_k, expected):
    train, test = published_split(public_table(name), bands)
    models = [KNNClassifier(best_k, scale="pooled")] + [
        MultiscaleKNNClassifier(evidence, max_k, scale="pooled")
        for max_k in ("all", "sqrt")
        for evidence in ("posterior", "strength")
    ]
    assert [percent_wrong(model, train, test) for model in models] == expected
    assert {model.best_k_ for model in models[1:]} == {best_k}


def test_all_k_on_raw_sonar_is_far_behind_one_k(public_table):
    train, test = published_split(public_table("sonar"))
    model = MultiscaleKNNClassifier(max_k="all", scale=None)
    assert percent_wrong(model, train, test) == 25.96
    assert percent_wrong(KNNClassifier(model.best_k_, scale=None), train, test) == 8.65


def test_pooled_scaling_ignores_units_and_redundant_columns():
    X, y = make_blobs(120, 3, centers=3, cluster_std=5, random_state=0)

    def proba(table):
        model = MultiscaleKNNClassifier(scale="pooled").fit(table[:80], y[:80])
        return model.predict_proba(table[80:])

    singular = np.column_stack([X * [1e6, 1, 1e-6], X[:, 0] - 2 * X[:, 1], np.full(len(X), 0.1)])
    assert_allclose(proba(singular), proba(X))


def test_pooled_scaling_copes_with_more_columns_than_rows():
    X, y = make_blobs(60, 100, centers=2, random_state=0)
    assert MultiscaleKNNClassifier(scale="pooled").fit(X[:20], y[:20]).score(X[20:], y[20:]) == 1


@pytest.mark.parametrize("k_weights", ["error", "stacked"])
@pytest.mark.parametrize("max_k", [2, "all"])
def test_blocks_change_nothing_even_among_many_copies(monkeypatch, max_k, k_weights):
    random = np.random.default_rng(0)
    X = random.integers(3, size=(90, 2))
    y = (X.sum(axis=1) + random.integers(2, size=90)) // 2
    model = MultiscaleKNNClassifier("strength", max_k, k_weights=k_weights)
    error, proba = model.fit(X, y).loo_error_, model.predict_proba(X)
    monkeypatch.setattr(multiscale, "_NEIGHBORS_AT_ONCE", 100)
    assert_array_equal(model.fit(X, y).loo_error_, error)
    assert_array_equal(model.predict_proba(X), proba)


def test_all_k_of_many_classes_never_holds_rows_by_k_by_classes():
    X, y = make_blobs(1000, 2, centers=100, random_state=0)
    tracemalloc.start()
    MultiscaleKNNClassifier("strength", "all").fit(X, y).predict(X[:200])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1000 * 999 * 100  # not even a byte for each


@pytest.mark.parametrize("evidence", ["posterior", "strength"])
def test_the_strips_add_up_to_the_prediction(evidence):
    iris = load_iris(as_frame=True)
    X = iris.data.assign(bed=["north", "south", None] * 50)
    X.iloc[70, 0] = np.nan
    model = MultiscaleKNNClassifier(evidence).fit(X, iris.target_names[iris.target])
    strips = model.strips(X.iloc[[70]])
    total = (strips[evidence] * strips["weight"]).groupby(strips["class"]).sum()
    assert total.index.tolist() == ["setosa", "versicolor", "virginica"]
    assert_allclose(total, model.predict_proba(X.iloc[[70]])[0])
    assert_allclose(strips.groupby("k")["accuracy"].first(), 1 - model.loo_error_)
    for query in (X.iloc[70], X.iloc[70].to_dict(), X.iloc[70].tolist()):
        pd.testing.assert_frame_equal(model.strips(query), strips)


def test_it_can_be_tuned_in_a_pipeline():
    grid = {"multiscaleknnclassifier__max_k": np.array([1, 15])}
    search = GridSearchCV(make_pipeline(PCA(2), MultiscaleKNNClassifier()), grid, cv=3)
    search.fit(*make_blobs(300, 3, centers=2, cluster_std=6, random_state=1))
    assert len(search.best_estimator_[-1].weights_) == 15


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"evidence": "strenght"}, "did you mean 'strength'"),
        ({"k_weights": "stack"}, "did you mean 'stacked'"),
        ({"max_k": 8}, "max_k = 8 is too large for 8 training rows"),
        *(({"max_k": bad}, "max_k cannot be") for bad in (0, 2.5, True, None, "half")),
    ],
)
def test_bad_settings_are_refused(settings, cause):
    with pytest.raises(InputError, match=cause):
        MultiscaleKNNClassifier(**settings).fit(np.arange(8)[:, None], np.arange(8) % 2)
