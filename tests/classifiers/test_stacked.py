"""Stacked k-NN: what it learns, what must not sway it, and its explanations."""

import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.spatial.distance import cdist
from scipy.special import softmax
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics import log_loss, mutual_info_score, recall_score

from knnlab import KNNClassifier, StackedKNNClassifier
from knnlab.classifiers.stacked import distances
from knnlab.classifiers.stacked.evidence import BaseLearner
from knnlab.classifiers.stacked.rows import DistinctRows
from knnlab.classifiers.stacking import stack
from knnlab.errors import InputError


def fit(*arguments, **options):
    return StackedKNNClassifier(**options).fit(*arguments)


def coarse_table(rows, classes=3, seed=0):
    """Few values, so many copies and ties, with categories and missing values."""
    random = np.random.default_rng(seed)
    labels = random.integers(classes, size=rows)
    table = pd.DataFrame(
        {
            "visits": random.poisson(1 + labels).astype(float),
            "ward": pd.Categorical((labels + random.integers(3, size=rows)) % 4),
            "dose": random.integers(2, size=rows) / 10,
        }
    )
    return table.mask(random.random(table.shape) < 0.1), labels


PROBLEMS = {
    "an interaction": lambda X: X[:, 0] * X[:, 1] > 0,
    "thresholds": lambda X: (X[:, 0] > 0.8) | ((X[:, 1] < -0.3) & (X[:, 2] > 0)),
    "an oblique boundary": lambda X: X.sum(axis=1) > 0,
}


@pytest.mark.parametrize("problem", PROBLEMS)
def test_it_learns_what_a_plain_distance_misses(problem):
    X = np.random.default_rng(0).normal(size=(1200, 12))
    y = PROBLEMS[problem](X)
    plain = KNNClassifier(15).fit(X[:600], y[:600]).score(X[600:], y[600:])
    assert fit(X[:600], y[:600]).score(X[600:], y[600:]) > max(0.93, plain + 0.05)


def test_importances_name_the_features_that_matter():
    X = np.random.default_rng(0).normal(size=(600, 8))
    importances = fit(X, X[:, 2] * X[:, 5] > 0).feature_importances_
    assert set(importances.argsort()[-2:]) == {2, 5}
    assert importances.sum() == pytest.approx(1)


@settings(max_examples=25, deadline=None)
@given(rows=st.integers(2, 300), seed=st.integers(0, 99), grouped=st.booleans())
def test_the_order_of_rows_and_the_names_of_classes_and_groups_change_nothing(rows, seed, grouped):
    table, labels = coarse_table(rows, seed=seed)
    queries, groups = coarse_table(40, seed=100)[0], np.arange(rows) % 7
    order = np.random.default_rng(seed).permutation(rows)
    first = fit(table, labels, groups if grouped else None)
    second = fit(table.iloc[order], -labels[order], -groups[order] if grouped else None)
    assert_allclose(first.predict_proba(queries), second.predict_proba(queries)[:, ::-1], 1e-12)


@settings(max_examples=25, deadline=None)
@given(
    rows=st.integers(1, 400), seed=st.integers(0, 99), weight=st.sampled_from([None, "balanced"])
)
def test_the_shares_and_the_offset_add_up_to_each_score(rows, seed, weight):
    table, labels = coarse_table(rows, seed=seed)
    model = fit(table, labels, class_weight=weight)
    for query in table[:1], table[:1].assign(visits=2.5):  # with a copy, and with none
        found = model.explain(query)
        assert_array_equal(found.rows["class"], labels[found.rows.index])
        shares = found.rows.groupby("class")["share"].sum().reindex(model.classes_, fill_value=0)
        assert_allclose(shares + model.offsets_, found.scores["score"], atol=1e-9)
        assert_allclose(softmax(shares + model.offsets_), model.predict_proba(query)[0], atol=1e-9)
        assert found.prediction == model.predict(query)[0]


def test_repeating_every_row_changes_no_answer_for_new_rows():
    random = np.random.default_rng(0)
    X, y = random.normal(size=(400, 5)), random.integers(2, size=400)
    model = fit(np.tile(X[:200], (4, 1)), np.tile(y[:200], 4))
    assert_allclose(model.predict_proba(X[200:]), fit(X[:200], y[:200]).predict_proba(X[200:]))
    assert model.score(X[:200], y[:200]) == 1


def test_copies_that_are_coincidences_give_their_class_shares():
    random = np.random.default_rng(0)
    X = random.integers(2, size=(4000, 2))
    chances = np.array([[0.1, 0.8], [0.7, 0.3]])
    model = fit(X, random.random(4000) < chances[*X.T])
    proba = model.predict_proba([[0, 0], [0, 1], [1, 0], [1, 1]])[:, 1]
    assert_allclose(proba, chances.ravel(), atol=0.04)


def test_groups_keep_near_copies_from_making_it_sure_of_noise():
    random = np.random.default_rng(0)
    people, labels = random.normal(size=(400, 5)), random.integers(2, size=400)
    groups = np.arange(100).repeat(6)
    X = people[groups] + random.normal(0, 0.01, (600, 5))
    careful, careless = (
        log_loss(labels[100:], fit(X, labels[groups], given).predict_proba(people[100:]))
        for given in (groups, None)
    )
    assert careful < 0.75 < 1 < careless


def test_a_class_that_lies_in_one_group_is_still_predicted():
    groups = np.arange(400) % 4
    labels = np.maximum(groups - 1, 0)
    X = np.random.default_rng(0).normal(size=(400, 2)) + 4 * labels[:, None]
    assert fit(X[:200], labels[:200], groups[:200]).score(X[200:], labels[200:]) > 0.95


def test_no_fold_splits_a_group():
    groups = np.arange(90) % 11
    rows = DistinctRows(np.arange(90.0)[:, None], np.arange(90) % 2)
    held = np.array([counts.sum(axis=1)[rows.of_row] for counts in rows.folds(groups)])
    assert_array_equal(held.sum(axis=0), 1)
    assert_array_equal(held, held[:, groups])


def test_balanced_class_weights_find_a_rare_class():
    random = np.random.default_rng(0)
    y = random.random(2000) < 0.06
    X = random.normal(size=(2000, 3)) + 0.8 * y[:, None]
    plain, balanced = (
        recall_score(y[1000:], fit(X[:1000], y[:1000], class_weight=weight).predict(X[1000:]))
        for weight in (None, "balanced")
    )
    assert plain < 0.3 < 0.6 < balanced
    assert not fit(X, y, class_weight={True: 0}).predict(X).any()


@pytest.mark.parametrize("unit", [1e-300, 1e6, 1e300])
def test_units_do_not_matter(unit):
    X = np.random.default_rng(0).normal(size=(200, 3))
    y, scaled = X[:, 0] > X[:, 1] ** 2, X * [unit, 1, 1]
    expected = fit(X[:150], y[:150]).predict_proba(X[150:])
    model = fit(scaled[:150], y[:150])
    assert_allclose(model.predict_proba(scaled[150:]), expected, atol=1e-4)
    assert np.isfinite(model.predict_proba([[1e308, -1e308, np.nan]])).all()


def test_one_row_of_each_class_is_enough():
    assert fit([[0], [5], [9]], list("abc")).predict([[1], [5.5], [20]]).tolist() == list("abc")


@pytest.mark.filterwarnings("error")
def test_many_classes_of_two_rows_are_learnt():
    random = np.random.default_rng(0)
    centres, labels = random.normal(size=(40, 6)), np.arange(120) % 40
    X = centres[labels] + random.normal(0, 0.1, (120, 6))
    assert (fit(X[:80], labels[:80]).predict(X[80:]) == labels[80:]).mean() > 0.95


def test_a_rare_flag_that_decides_the_class_is_found():
    X = np.random.default_rng(0).normal(size=(3000, 4))
    X[:, 0] = y = np.arange(3000) % 97 == 0
    assert fit(X[:2000], y[:2000]).score(X[2000:], y[2000:]) == 1


def test_constant_features_give_the_class_shares():
    proba = fit(np.ones((200, 2)), np.arange(200) < 50).predict_proba([[1, 1], [3, np.nan]])
    assert_allclose(proba, [[0.75, 0.25]] * 2)


def test_an_identifier_is_ignored():
    table, labels = coarse_table(300)
    named = table.assign(name=[f"case {row}" for row in range(300)])
    assert_array_equal(fit(named, labels).predict(named), fit(table, labels).predict(table))


def test_a_sparse_table_too_wide_to_be_dense_is_cut_to_its_common_words():
    random = np.random.default_rng(0)
    y = np.arange(300) % 2
    words = np.c_[random.integers(10**6, 2 * 10**6, (300, 3)), random.integers(9, size=(300, 3))]
    words[:, 3:] += 9 * y[:, None]
    X = sparse.csr_array((np.ones(1800), (np.arange(300).repeat(6), words.ravel())))
    assert fit(X[:260], y[:260]).score(X[260:], y[260:]) > 0.9


def test_memory_grows_far_slower_than_the_square_of_the_rows():
    X = np.random.default_rng(0).normal(size=(20_000, 3))
    fit(X[:3000], X[:3000, 0] > 0)  # loads the compiled code
    tracemalloc.start()
    fit(X, X[:, 0] > 0).predict(X[:5000] + 1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < len(X) ** 2 / 4


def test_a_pickled_model_gives_the_same_answers():
    table, labels = coarse_table(100)
    model = fit(table, labels)
    assert_array_equal(
        pickle.loads(pickle.dumps(model)).predict_proba(table), model.predict_proba(table)
    )


def test_bad_groups_and_class_weights_are_refused():
    table, labels = coarse_table(20)
    with pytest.raises(InputError, match="20 rows but 3 groups"):
        fit(table, labels, [1, 2, 3])
    with pytest.raises(InputError, match="unknown class_weight"):
        fit(table, labels, class_weight="even")


@pytest.mark.parametrize("metric", ["manhattan", "euclidean"])
def test_kriging_solves_the_textbook_system(metric):
    random = np.random.default_rng(0)
    points, query = random.normal(size=(200, 4)), random.normal(size=(1, 4))
    learner = BaseLearner(
        distances.Distance(metric, np.ones(4), np.zeros((4, 0))), points, np.full((200, 2), 0.5)
    )
    name = metric.replace("manhattan", "cityblock")
    far = cdist(query, points, name)[0]
    *near, edge = far.argsort()[:25]
    noise = 0.04 * far[edge] * (far[edge] - far.min()) / (far[edge] - far[near])
    system = np.ones((25, 25))
    system[:24, :24], system[24, 24] = cdist(points[near], points[near], name) - np.diag(noise), 0
    expected = np.linalg.solve(system, np.r_[far[near], 1])[:24]
    assert_allclose(learner.evidence(query, np.array([-1])).kriging_weights[0], expected, atol=1e-9)


def test_rows_that_tie_are_treated_alike_wherever_the_list_ends():
    grid = np.indices((15, 15)).reshape(2, -1).T - 7.0
    distance = distances.Distance("manhattan", np.ones(2), np.zeros((2, 0)))
    learner = BaseLearner(distance, grid, np.full((225, 2), 0.5))
    parts = learner.contributions(learner.evidence(np.zeros((1, 2)), np.array([-1])), np.ones(2))
    parts = parts[:, 0].reshape(15, 15)
    for mirrored in parts.T, parts[::-1], parts[:, ::-1]:
        assert_allclose(mirrored, parts, atol=1e-12)


def test_information_is_scikit_learns_less_its_bias():
    random = np.random.default_rng(0)
    labels = random.integers(3, size=500)
    column = random.random(500) < 0.2 + 0.3 * labels
    (found,) = distances._information(1.0 * column[:, None], labels)
    assert found == pytest.approx(mutual_info_score(labels, column) - 1 / 500)


def test_the_discriminants_span_scikit_learns():
    random = np.random.default_rng(0)
    labels = random.integers(3, size=5000)
    X = random.normal(size=(5000, 5)) + random.normal(size=(3, 5))[labels]
    found = distances._discriminant_distance(X, np.eye(3)[labels], np.ones(5)).directions
    expected = LinearDiscriminantAnalysis().fit(X, labels).transform(X)
    assert (abs(np.corrcoef((X @ found).T[::-1], expected.T).diagonal(2)) > 0.99).all()


@given(rows=st.integers(1, 200), seed=st.integers(0, 99), strength=st.floats(-5, 50))
def test_the_stack_reaches_the_least_loss_near_its_prior(rows, seed, strength):
    random = np.random.default_rng(seed)
    truth, prior = random.dirichlet([0.2] * 3, rows), random.random(2 + 3)
    evidence = random.normal(size=(rows, 2, 3)) + strength * truth[:, None]
    weights, offsets = stack(evidence, truth, prior, penalty=0.3)
    shortfall = truth - softmax(weights @ evidence + offsets, axis=1)
    pulled = prior[:2] + np.einsum("rkc,rc->k", evidence, shortfall) / 0.3
    assert_allclose(weights, np.maximum(pulled, 0), atol=0.01)
    assert_allclose(offsets, prior[2:] + shortfall.sum(axis=0) / 0.3, atol=0.01)
