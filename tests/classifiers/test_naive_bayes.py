import subprocess
import sys
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.datasets import load_wine
from sklearn.naive_bayes import BernoulliNB, CategoricalNB, GaussianNB
from sklearn.preprocessing import scale
from studies_on_disk import ENVIRONMENT

from knnlab import NaiveBayesClassifier
from knnlab.errors import InputError

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

# Tan, Steinbach and Kumar's tax table.
TAX = pd.DataFrame(
    {
        "Refund": ["Yes", "No", "No", "Yes", "No", "No", "Yes", "No", "No", "No"],
        "Status": [{"S": "Single", "M": "Married", "D": "Divorced"}[s] for s in "SMSMDMDSMS"],
        "Income": [125, 100, 70, 120, 95, 60, 220, 85, 75, 90],
    }
)
EVADE = ["No", "No", "No", "No", "Yes", "No", "No", "Yes", "No", "Yes"]
QUERY = {"Refund": "No", "Status": "Married"}


def posteriors(X, y, queries=None, **settings):
    return (
        NaiveBayesClassifier(**settings).fit(X, y).predict_proba(X if queries is None else queries)
    )


def test_the_tax_table_comes_out_in_exact_fractions():
    plain = NaiveBayesClassifier(alpha=0).fit(TAX, EVADE).explain(QUERY)
    assert plain.products == {"No": Fraction(8, 35), "Yes": 0}
    assert plain.skipped == {"Income": "missing"}
    assert plain.table()["working"].tolist()[:5] == ["7/10", "4/7", "4/7", "8/35", "1"]
    smoothed = NaiveBayesClassifier().fit(TAX, EVADE).explain(QUERY)
    assert smoothed.products == {"No": Fraction(7, 36), "Yes": Fraction(1, 25)}
    assert smoothed.factors[1].working["Yes"] == "(0 + 1)/(3 + 3)"


def test_the_working_shows_a_normal_curve():
    working = NaiveBayesClassifier().fit(TAX, EVADE).explain(QUERY | {"Income": 90})
    assert working.factors[2].working["Yes"] == "0.09772 (mean 90, sd 4.082)"
    assert working.products["Yes"] == pytest.approx(0.04 / np.sqrt(2 * np.pi * 50 / 3), rel=1e-6)


def test_it_agrees_with_gaussian_nb():
    X, y = load_wine(return_X_y=True)
    expected = GaussianNB().fit(scale(X), y).predict_log_proba(scale(X))
    assert_allclose(NaiveBayesClassifier().fit(X, y).predict_log_proba(X), expected, atol=1e-9)


def test_priors_are_gaussian_nbs_and_show_in_the_working():
    X, y = load_wine(return_X_y=True)
    expected = GaussianNB(priors=[0.1, 0.2, 0.7]).fit(scale(X), y).predict_proba(scale(X))
    assert_allclose(posteriors(X, y, priors=[0.1, 0.2, 0.7]), expected, atol=1e-9)
    working = NaiveBayesClassifier(priors="uniform").fit(TAX, EVADE).explain(QUERY)
    assert working.products == {"No": Fraction(5, 36), "Yes": Fraction(1, 15)}


@pytest.mark.parametrize(
    ("priors", "message"), [([1], "give 2 priors"), ([1, 1], "sum to 2"), ("equal", "'uniform'")]
)
def test_bad_priors_are_named(priors, message):
    with pytest.raises(InputError, match=message):
        NaiveBayesClassifier(priors=priors).fit(TAX, EVADE)


def test_a_third_value_in_the_last_row_makes_a_column_normal():
    X, y = scale(np.r_[np.arange(99) % 2, 0.5])[:, None], np.arange(100) % 4 == 0
    assert_allclose(posteriors(X, y), GaussianNB().fit(X, y).predict_proba(X), atol=1e-9)


@pytest.mark.parametrize("dtype", [bool, int, float])
def test_it_agrees_with_bernoulli_nb_on_a_thousand_words(dtype):
    random = np.random.default_rng(0)
    y = (random.random(300) < 0.3).astype(int)
    X = (random.random((300, 1000)) < random.random((2, 1000))[y] ** 3).astype(dtype)
    X[:200, 0], X[:200, 1] = 0, 1
    ours, theirs = (
        kind(alpha=0.5).fit(X[:200], y[:200]) for kind in (NaiveBayesClassifier, BernoulliNB)
    )
    assert_allclose(ours.predict_log_proba(X), theirs.predict_log_proba(X), atol=1e-8)


def test_it_agrees_with_categorical_nb_and_multiplies_the_kinds():
    random = np.random.default_rng(0)
    codes, y = random.integers([2, 3, 7], size=(200, 3)), random.integers(3, size=200)
    numbers = scale(random.normal(y[:, None], size=(200, 2)))
    counted = CategoricalNB().fit(codes, y).predict_proba(codes)
    assert_allclose(posteriors(codes, y, categorical="all"), counted)
    product = counted * GaussianNB().fit(numbers, y).predict_proba(numbers) / np.bincount(y)
    both = posteriors(np.hstack([codes, numbers]), y, categorical=[0, 1, 2])
    assert_allclose(both, product / product.sum(axis=1, keepdims=True))


@pytest.mark.parametrize("factor", [1e6, 1e-9, -3, 1e200])
@pytest.mark.parametrize("column", [0, 13])
def test_units_never_matter(column, factor):
    X, y = load_wine(return_X_y=True)
    X = np.column_stack([X, X[:, 1] > 2])
    changed = X.copy()
    changed[:, column] = (changed[:, column] + 32) * factor
    assert_allclose(posteriors(changed, y), posteriors(X, y), atol=1e-9)


@pytest.mark.parametrize("constant", [0, 1, 0.1])
def test_constant_columns_give_the_prior(constant):
    found = posteriors(np.full((4, 3), constant), list("aaab"), [[constant] * 3, [5, 1, 0]])
    assert_allclose(found, [[0.75, 0.25]] * 2)


def test_a_new_category_is_ignored_like_a_missing_cell():
    queries = pd.DataFrame({"Refund": "No", "Status": ["Widowed", None], "Income": 80})
    without = posteriors(TAX.drop(columns="Status"), EVADE, queries.drop(columns="Status"))
    assert_allclose(posteriors(TAX, EVADE, queries), without)
    working = NaiveBayesClassifier().fit(TAX, EVADE).explain(queries[:1])
    assert working.skipped == {"Status": "not seen in training"}


def test_a_missing_training_cell_is_left_out_of_its_count():
    model = NaiveBayesClassifier(alpha=0).fit([["a"], [None], ["b"], ["b"]], list("xxxy"))
    assert model.explain(["a"]).factors[0].working == {"x": "1/2", "y": "0/1"}


def test_a_row_that_rules_out_every_class_gets_the_prior():
    X, y = [["a", "c"], ["a", "c"], ["b", "d"]], list("xxy")
    assert_allclose(posteriors(X, y, [["a", "d"]], alpha=0), [[2 / 3, 1 / 3]])


def test_a_product_too_small_for_a_float_is_still_shown():
    X = np.random.default_rng(0).random((20, 5000)) < 0.5
    working = NaiveBayesClassifier().fit(X, np.arange(20) % 2).explain(X[0])
    assert 0 < working.products[0] < Fraction(1, 10**400)
    assert "e-1" in repr(working).splitlines()[-2]


def row_of(*kinds):
    return st.tuples(*(st.none() | kind for kind in kinds))


ROW = row_of(st.sampled_from("abc"), st.booleans(), st.integers(0, 1), st.integers(0, 5))


@given(
    st.lists(st.tuples(ROW, st.sampled_from("xyz")), min_size=1, max_size=12),
    st.integers(0, 11),
    st.sampled_from([0, 0.1, 1]),
)
def test_the_working_gives_the_prediction(rows, asked, alpha):
    X, y = zip(*rows, strict=True)
    query = [X[(asked + column) % len(X)][column] for column in range(4)]
    model = NaiveBayesClassifier(alpha).fit(X, y)
    working = model.explain(query)
    assert_allclose([*map(float, working.posteriors.values())], model.predict_proba([query])[0])
    assert working.prediction == model.predict([query])[0]


def test_bad_settings_and_queries_are_named():
    with pytest.raises(InputError, match="alpha is -1"):
        NaiveBayesClassifier(alpha=-1).fit(TAX, EVADE)
    model = NaiveBayesClassifier().fit(TAX, EVADE)
    with pytest.raises(InputError, match="did you mean 'Refund'"):
        model.explain({"refund": "No"})
    with pytest.raises(InputError, match="one row at a time"):
        model.explain(TAX)


def test_worked_problems_need_no_scikit_learn():
    code = (
        "import sys, knnlab.studies.worksheets.pages;"
        "assert not {'sklearn', 'numba'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True, env=ENVIRONMENT)
