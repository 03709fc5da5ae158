import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import load_iris
from slow_neighbors import (
    KINDS,
    METRICS,
    examples,
    make_table,
    slow_distances,
    slow_nearest,
    tables,
)

from knnlab.errors import InputError
from knnlab.neighbors.search import Searcher, nearest

pytestmark = [pytest.mark.usefixtures("tier"), pytest.mark.filterwarnings("error")]


def assert_follows_the_rule(train, queries, k, metric, weights=None):
    found = nearest(train, queries, k, metric, weights).indices
    np.testing.assert_array_equal(found, slow_nearest(train, queries, k, metric, weights))


@examples(120)
@given(tables(), st.sampled_from(METRICS), st.sampled_from([1, 2, 25, 70, 999]), st.data())
def test_any_table_follows_the_rule(X, metric, k, data):
    weights = data.draw(st.sampled_from([None, np.resize([0.5, 1, 0, 3.3], X.shape[1])]))
    train, queries = np.split(X, [2 * len(X) // 3])
    assert_follows_the_rule(train, queries, min(k, len(train)), metric, weights)
    assert_follows_the_rule(X, None, min(k, len(X) - 1), metric, weights)


@pytest.mark.parametrize("kind", KINDS)
def test_many_rows_in_few_columns_follow_the_rule(kind):
    X = make_table(kind, 4300, 2)
    metric, weights = METRICS[len(kind) % 3], np.array([1, 0.3 + len(kind) % 2 * 0.7])
    assert_follows_the_rule(X[:3880], X[3880:], 7, metric, weights)
    rows, groups = np.arange(0, 4300, 50), np.arange(4300) % 5
    distances = np.where(groups[rows, None] == groups, np.inf, slow_distances(X, X[rows], metric))
    found = Searcher(X, metric).left_out(3, rows, groups)
    np.testing.assert_array_equal(found.indices, distances.argsort(kind="stable")[:, :3])


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("outlier", [1, 30, 1e5])
def test_wide_rows_follow_the_rule_whatever_an_outlier_does_to_their_rounding(metric, outlier):
    X = make_table("normal", 1500, 25)
    X[[7, 1400]] *= [[outlier], [2 * outlier]]
    assert_follows_the_rule(X[:1000], X[1000:], 9, metric)
    assert_follows_the_rule(X[:600], None, 9, metric)


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("kind", ["sparse", "sparse counts"])
def test_sparse_tables_follow_the_rule(kind, metric):
    X = make_table(kind, 400, 200)
    X[::9] = 0
    for typical in (0, 0.3):
        assert_follows_the_rule(X[:300] + typical, X[300:] + typical, 9, metric)
    assert_follows_the_rule(X, make_table("normal", 20, 200), 9, metric)


def test_more_ties_than_a_shortlist_holds():
    corners = (np.arange(4096)[:, None] >> np.arange(12) & 1) * 0.2 - 0.1
    assert_follows_the_rule(corners, np.zeros((2, 12)), 5, "euclidean")


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
def test_equally_long_rows_that_float32_cannot_order(metric):
    rng = np.random.default_rng(0)
    corners = rng.choice([-1.0, 1.0], size=(2200, 20)) + 1e-7 * rng.normal(size=(2200, 20))
    assert_follows_the_rule(corners[:2000], corners[2000:], 5, metric)


def test_very_wide_tables_follow_the_rule():
    assert_follows_the_rule(make_table("normal", 40, 6000), None, 12, "euclidean")


def test_whole_numbers_do_not_excuse_a_query_that_is_not():
    assert nearest(np.array([[0.0], [2.0]]), np.array([[1 + 1e-12]]), 1).indices.item() == 1


@pytest.mark.parametrize("metric", METRICS)
def test_distances_are_the_rules(metric):
    X = make_table("normal", 60, 5)
    found = nearest(X[:40], X[40:], 4, metric)
    sums = np.take_along_axis(slow_distances(X[:40], X[40:], metric), found.indices, axis=1)
    np.testing.assert_array_equal(found.distances, np.sqrt(sums) if metric == "euclidean" else sums)


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("unit", [2.0**-900, 2.0**900])
def test_units_whose_squares_leave_float64_change_nothing(metric, unit):
    X = make_table("tenths", 90, 3)
    extreme, usual = nearest(X * unit, None, 5, metric), nearest(X, None, 5, metric)
    np.testing.assert_array_equal(extreme.indices, usual.indices)
    factor = 1 if metric == "cosine" else unit
    np.testing.assert_array_equal(extreme.distances, usual.distances * factor)


@pytest.mark.parametrize("metric", METRICS)
def test_an_outlier_beyond_float32_hides_no_neighbour(metric):
    X = make_table("normal", 90, 3)
    X[7, 1] = 1e60
    assert_follows_the_rule(X, None, 5, metric)
    assert_follows_the_rule(X[10:], X[:10], 5, metric)


def test_the_3_nearest_in_iris_are_the_first_of_its_19():
    X = load_iris().data
    np.testing.assert_array_equal(nearest(X, None, 3).indices, nearest(X, None, 19).indices[:, :3])


def test_a_huge_offset_does_not_pick_the_farther_row():
    assert nearest(np.array([[1.7e9], [1.7e9 + 5]]), np.array([[1.7e9 + 4]]), 1).indices.item() == 1


def test_leaving_a_row_out_keeps_its_copy():
    assert nearest(np.array([[7.0], [7.0], [9.0]]), None, 1).indices.ravel().tolist() == [1, 0, 0]


def test_cosine_distance_to_a_zero_vector_is_1():
    found = nearest(
        np.array([[0.0, 0], [1, 2], [-1, -2]]), np.array([[0.0, 0], [2, 4]]), 3, "cosine"
    )
    assert found.indices.tolist() == [[0, 1, 2], [1, 0, 2]]
    np.testing.assert_allclose(found.distances, [[1, 1, 1], [0, 1, 2]], atol=1e-15)


def test_no_queries_have_no_neighbours():
    assert nearest(np.eye(3), np.empty((0, 3)), 2).distances.shape == (0, 2)


def test_a_searcher_serves_any_k_in_turn_and_survives_pickling():
    X = make_table("few distinct rows", 900, 2)
    searcher = Searcher(X)
    for k in (1, 200, 3):
        found = searcher.nearest(X[:40], k).indices
        np.testing.assert_array_equal(found, slow_nearest(X, X[:40], k))
    copy = pickle.loads(pickle.dumps(searcher))
    np.testing.assert_array_equal(copy.nearest(X[:40], 3).indices, found)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ((np.eye(3), None, 3), "k = 3 is more than the 2 training rows"),
        ((np.eye(3), None, 0), "k of 1 or more"),
        ((np.eye(3), None, 1, "cosin"), "did you mean 'cosine'"),
        ((np.eye(3), np.eye(2), 1), "2 columns; give them 3"),
        ((np.eye(3), np.array([[0, np.nan, 0]]), 1), "column 1 holds NaN"),
        ((np.diag([1, 1, np.inf]), None, 1), "column 2 holds NaN or infinity"),
        ((np.eye(3), None, 1, "cosine", np.array([1, -1, 1])), "3 column weights"),
        ((np.eye(3), np.eye(3) * 1e200, 1), "fix the outlier"),
        ((np.diag([1, 1, 1e-150]), None, 1, "cosine"), "fix the outliers"),
    ],
)
def test_bad_input_names_the_cause(arguments, words):
    with pytest.raises(InputError, match=words):
        nearest(*arguments)
