import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from slow_neighbors import make_table, slow_scaled, tables

from knnlab.errors import InputError
from knnlab.neighbors import plain
from knnlab.neighbors.compiled import backend as compiled
from knnlab.neighbors.scaling import fit_scaling
from knnlab.neighbors.space import as_rows

pytestmark = pytest.mark.filterwarnings("error")


@given(tables(), st.sampled_from(["standard", "minmax", None]), st.sampled_from("CF"))
def test_scaling_is_numpys_to_the_last_bit(X, scale, layout):
    train = np.random.default_rng(0).permutation(len(X))[:-2]
    scaled = fit_scaling(np.asarray(X[train], order=layout), scale).apply(X)
    np.testing.assert_array_equal(scaled, slow_scaled(X, train, scale))


@given(tables())
def test_moments_are_numpys_to_the_last_bit(X):
    X, rows = as_rows(X), np.random.default_rng(0).permutation(len(X))[:35]
    for tier in (plain, compiled):
        np.testing.assert_array_equal(tier.moments(X, rows), (X[rows].mean(0), X[rows].std(0)))
    np.testing.assert_array_equal(compiled.moments_without(X, rows), plain.moments_without(X, rows))


@pytest.mark.parametrize("scale", ["standard", "minmax", "pooled"])
def test_a_constant_column_is_left_unscaled_despite_rounding(scale):
    X = np.column_stack([np.full(30, 0.1), np.arange(30)])
    assert X.std(axis=0)[0] > 0
    assert fit_scaling(X, scale, np.arange(30) % 2).apply([[2.1, 0]])[0, 0] == 2


@pytest.mark.parametrize("unit", [2.0**-700, 2.0**700])
def test_units_whose_squares_leave_float64_change_nothing(unit):
    X = make_table("normal", 30, 2)
    extreme = X * [unit, 1]
    scaled = fit_scaling(extreme, "standard").apply(extreme)
    np.testing.assert_array_equal(scaled, fit_scaling(X, "standard").apply(X))


def test_pooled_scaling_gives_the_mahalanobis_distance():
    X, y = make_table("normal", 90, 3) @ [[1, 2, 0], [0, 1, 5], [0, 0, 100]], np.arange(90) % 3
    X += y[:, None]
    pooled = np.mean([np.cov(X[y == label].T) for label in range(3)], axis=0)
    scaled, gap = fit_scaling(X, "pooled", y).apply(X), X[0] - X[1]
    assert np.sum((scaled[0] - scaled[1]) ** 2) == pytest.approx(gap @ np.linalg.solve(pooled, gap))


def test_a_redundant_column_changes_no_pooled_distance():
    X, y = make_table("normal", 40, 3), np.arange(40) % 2
    redundant = np.column_stack([X, X[:, 0] - 2 * X[:, 1]])
    a, b = (fit_scaling(table, "pooled", y).apply(table) for table in (X, redundant))
    np.testing.assert_allclose(np.linalg.norm(a - a[0], axis=1), np.linalg.norm(b - b[0], axis=1))


def test_pooled_scaling_keeps_a_column_that_only_the_class_changes():
    y = np.arange(40) % 2
    X = np.column_stack([y, make_table("normal", 40, 1)])
    scaled = fit_scaling(X, "pooled", y).apply(X)
    assert scaled[1, 0] - scaled[0, 0] == pytest.approx(2)


@pytest.mark.parametrize(
    ("scale", "words"), [("standart", "did you mean 'standard'"), ("pooled", "pass y")]
)
def test_bad_input_names_the_cause(scale, words):
    with pytest.raises(InputError, match=words):
        fit_scaling(np.eye(3), scale)
