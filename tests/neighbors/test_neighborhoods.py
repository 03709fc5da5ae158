"""Votes against the slow definition, under both rules for tied distances."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from slow_neighbors import METRICS, examples, slow_distances, slow_votes, slow_winner, tables

from knnlab.errors import InputError
from knnlab.neighbors.neighborhoods import DISTANCE_TIES, TIE_RULES
from knnlab.neighbors.search import Searcher

pytestmark = [pytest.mark.usefixtures("tier"), pytest.mark.filterwarnings("error")]

metrics, rules = st.sampled_from(METRICS), st.sampled_from(DISTANCE_TIES)
small_tables = tables(rows=(12, 40, 400), columns=(1, 2, 5, 40))


def labels_for(X, classes=3):
    return np.random.default_rng(len(X)).integers(classes, size=len(X))


def assert_votes_follow_the_rule(found, distances, y, ties, share):
    ks = sorted({1, min(2, found.k), -(-found.k // 2), found.k})
    winners, by_k = found.winners(ties), found.votes_by_k(ks)
    for query in range(0, len(found), 1 + len(found) // 5):
        for column, k in enumerate(ks):
            votes = np.array(slow_votes(distances[query], y, 3, k, share), dtype=float)
            winner = slow_winner(distances[query], y, 3, k, ties, share)
            np.testing.assert_array_equal(by_k[query, column], votes)
            assert (winners.winners[query, k - 1], winners.tied[query, k - 1]) == winner
            first = found[query : query + 1].first(k)
            np.testing.assert_allclose(first.votes()[0], votes, rtol=1e-13)
            assert first.winner(first.votes(), ties) == winner[0]


@examples(60)
@given(small_tables, metrics, rules, st.sampled_from(TIE_RULES), st.sampled_from([1, 4, 25]))
def test_votes_follow_the_rule(X, metric, rule, ties, k):
    train, queries = np.split(X, [2 * len(X) // 3])
    y = labels_for(train)
    found = Searcher(train, metric, None, y, 3, rule).nearest(queries, min(k, len(train)))
    distances = slow_distances(train, queries, metric)
    assert_votes_follow_the_rule(found, distances, y, ties, rule == "share")


@examples(60)
@given(small_tables, metrics, rules, st.sampled_from([None, 2, 7, 150]), st.sampled_from([1, 5]))
def test_a_row_is_left_out_with_its_whole_group(X, metric, rule, groups, k):
    y, codes = labels_for(X), np.arange(len(X)) % (groups or len(X))
    found = Searcher(X, metric, None, y, 3, rule).left_out(k, groups=codes if groups else None)
    distances = np.where(codes[:, None] == codes, np.inf, slow_distances(X, X, metric))
    np.testing.assert_array_equal(found.indices, distances.argsort(kind="stable")[:, :k])
    assert_votes_follow_the_rule(found, distances, y, "nearest", rule == "share")


@examples(40)
@given(small_tables, metrics, st.sampled_from(TIE_RULES), st.booleans())
def test_shuffling_rows_changes_no_prediction(X, metric, ties, by_distance):
    y, order, answers = labels_for(X), np.random.default_rng(0).permutation(len(X)), []
    for rows in (np.arange(len(X)), order):
        found = Searcher(X[rows], metric, labels=y[rows], classes=3).left_out(9)[rows.argsort()]
        votes = found.votes(found.inverse_distances() if by_distance else 1)
        answers.append((votes, *found.winners(ties, by_distance=by_distance)))
        np.testing.assert_array_equal(found.winner(votes, ties), answers[-1][1][:, -1])
    np.testing.assert_equal(*answers)


def test_weights_of_distances_and_classes_multiply_the_shared_votes():
    rng = np.random.default_rng(0)
    X, y = rng.integers(4, size=(60, 2)).astype(float), rng.integers(3, size=60)
    queries, worth = rng.integers(4, size=(9, 2)) + 0.5, np.array([1, 2, 0.5])
    found = Searcher(X, "manhattan", labels=y).nearest(queries, 20)
    distances = slow_distances(X, queries, "manhattan")
    slow = np.array([slow_votes(row, y, 3, 20, weights=row.min() / row) for row in distances])
    np.testing.assert_allclose(
        found.votes(found.inverse_distances(), worth), (slow * worth).astype(float)
    )
    np.testing.assert_allclose(found.votes_by_k([20], by_distance=True)[:, 0], slow.astype(float))
    plain = np.array([slow_votes(row, y, 3, 7) for row in distances])
    winners = found.winners(class_weights=worth).winners
    np.testing.assert_array_equal(winners[:, 6], (plain * [2, 4, 1]).argmax(axis=1))


def test_rows_at_distance_0_take_the_whole_vote():
    found = Searcher(np.array([[0.0], [1], [1]]), labels=np.array([0, 1, 1])).nearest([[0.0]], 3)
    assert found.votes(found.inverse_distances()).tolist() == [[1, 0]]


def test_unknown_rules_are_named():
    with pytest.raises(InputError, match="did you mean 'row_order'"):
        Searcher(np.eye(2), distance_ties="roworder")
    with pytest.raises(InputError, match="did you mean 'nearest'"):
        Searcher(np.eye(2)).nearest(np.eye(2), 1).winners("neerest")
