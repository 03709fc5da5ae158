import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from knnlab.classifiers import stacking
from knnlab.classifiers.blend import Blend, evidence_at, fit_blend, weigh_scores
from knnlab.classifiers.criteria import Scorer
from knnlab.neighbors.neighborhoods import Neighborhoods

EVEN, SKEWED = np.arange(100) % 2, (np.arange(100) < 12).astype(int)


@pytest.mark.parametrize(
    ("mistakes", "labels", "relative"),
    [
        ([10, 19, 20], EVEN, [1, np.exp(-4.5), 0]),  # z = 3 is in, and beyond it is out
        ([10, 11, 12], SKEWED, [1, np.exp(-1 / 18), 0]),  # 12 is no better than guessing
        ([0, 1, 0], EVEN, [1, 0, 1]),
        ([13, 12, 12], SKEWED, [0, 1, 1]),
        ([100, 100], EVEN, [1, 1]),
    ],
)
def test_weights_by_error(mistakes, labels, relative):
    scores, guessing = 1 - np.array(mistakes) / 100, np.bincount(labels).max() / 100
    error = np.sqrt(scores.max() * (1 - scores.max()) / 100)
    assert_allclose(weigh_scores(scores, error, guessing), np.divide(relative, sum(relative)))


def test_a_tie_that_rounding_would_break_goes_to_the_first_class():
    # With these weights the three neighbours have shares of 1/2, 1/3 and 1/6.
    blend = Blend("posterior", error=np.zeros(3), weights=np.array([1 / 6, 1 / 3, 1 / 2]))
    neighbors = Neighborhoods.of_labels(np.array([[0, 1, 1], [1, 0, 0]]), 2)
    assert_array_equal(*blend.proba(neighbors).T)
    assert_array_equal(blend.predict(neighbors), [0, 0])


def stacked(neighbors, labels, classes=3, evidence="posterior"):
    found = Neighborhoods.of_labels(neighbors, classes)
    return fit_blend([found], Scorer("accuracy", labels), evidence, "stacked"), found


def noisy_neighbors(rows, agreement):
    """Labels, and neighbours whose j-th has the row's own class with chance `agreement[j]`."""
    random = np.random.default_rng(0)
    labels = random.choice(3, rows, p=[0.7, 0.2, 0.1])
    agrees = random.random((rows, len(agreement))) < agreement
    return np.where(agrees, labels[:, None], random.integers(3, size=agrees.shape)), labels


@given(
    rows=st.integers(5, 300),
    agreement=st.lists(st.floats(0, 1), min_size=1, max_size=8),
    misleading=st.booleans(),
    evidence=st.sampled_from(["posterior", "strength"]),
)
def test_stacking_reaches_the_least_penalised_log_loss(rows, agreement, misleading, evidence):
    neighbors, labels = noisy_neighbors(rows, agreement)
    neighbors, k = (neighbors + misleading) % 3, np.arange(len(agreement)) + 1
    blend, found = stacked(neighbors, labels, 3, evidence)
    shortfall = np.eye(3)[labels] - blend.proba(found)
    pull = np.einsum("rkc,rc->k", evidence_at(found, k, evidence), shortfall)
    # At the optimum each parameter equals the data's pull on it, unless it is held at 0.
    assert_allclose(blend.weights, np.maximum(pull, 0), atol=0.01)
    assert_allclose(blend.offsets, shortfall.sum(axis=0), atol=0.01)


def test_stacking_favours_the_k_where_the_useful_neighbours_end():
    neighbors, labels = noisy_neighbors(2000, [0.5, 0.5, 0.5, 0, 0, 0])
    assert stacked(neighbors, labels)[0].weights.argmax() + 1 == 3


def test_stacking_does_not_depend_on_how_the_classes_are_spelt():
    neighbors, labels = noisy_neighbors(200, [0.5, 0.5, 0.2, 0.2])
    forwards = Blend.proba(*stacked(neighbors, labels))
    backwards = Blend.proba(*stacked(2 - neighbors, 2 - labels))
    assert_allclose(forwards, backwards[:, ::-1], atol=1e-6)


def test_stacking_misleading_neighbours_leaves_the_class_sizes():
    neighbors = np.column_stack([1 - SKEWED] * 2)
    blend, found = stacked(neighbors, SKEWED, 2)
    assert not blend.weights.any()
    assert_allclose(blend.proba(found[:1]), [[0.88, 0.12]], atol=0.02)


def test_a_huge_table_is_stacked_on_an_even_share_of_each_class(monkeypatch):
    monkeypatch.setattr(stacking, "_MOST_VALUES", 25 * 2 * 24)
    assert_array_equal(np.bincount(SKEWED[stacking.stacked_rows(SKEWED, 2)]), [22, 3])
