"""Word counts and TF-IDF."""

import tracemalloc
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import coo_array, csc_matrix, csr_array, hstack
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.naive_bayes import BernoulliNB, GaussianNB, MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import scale

from knnlab import KNNClassifier, MultiscaleKNNClassifier, NaiveBayesClassifier, sweep_k
from knnlab.classifiers.inputs import are_counts
from knnlab.errors import InputError

Y = (np.arange(400) % 4 == 0).astype(int)


@pytest.fixture(scope="module")
def counts():
    """Messages of 20 words, from two vocabularies with Zipf's frequencies."""
    random = np.random.default_rng(0)
    rates = random.gamma(1, size=(2, 300)) / np.arange(1, 301)
    return random.multinomial(20, (rates / rates.sum(axis=1, keepdims=True))[Y])


@pytest.mark.parametrize(
    "form", [np.asarray, csr_array, csc_matrix, coo_array, TfidfTransformer().fit_transform]
)
def test_by_default_naive_bayes_is_multinomial(counts, form):
    train, test = form(counts[:300]), form(counts[300:])
    ours, theirs = NaiveBayesClassifier().fit(train, Y[:300]), MultinomialNB().fit(train, Y[:300])
    assert_allclose(ours.predict_log_proba(test), theirs.predict_log_proba(test), atol=1e-9)


def test_a_dense_table_of_presences_stays_bernoulli(counts):
    X = np.minimum(counts, 1)
    expected = BernoulliNB().fit(X, Y).predict_proba(X)
    assert_allclose(NaiveBayesClassifier().fit(X, Y).predict_proba(X), expected)


def test_by_default_neighbours_leave_counts_unscaled(counts):
    X = TfidfTransformer().fit_transform(counts)
    expected = KNeighborsClassifier().fit(X[:300], Y[:300]).predict_proba(X[300:])
    assert_allclose(KNNClassifier().fit(X[:300], Y[:300]).predict_proba(X[300:]), expected)
    assert_array_equal(MultiscaleKNNClassifier().fit(counts, Y).points_, counts)


def test_empty_messages_are_not_the_neighbours_of_all_tf_idf(counts):
    X = TfidfTransformer().fit_transform(counts * (np.arange(400) % 8 != 1)[:, None])
    train, test = np.arange(300), np.flatnonzero(X[300:].sum(axis=1)) + 300
    theirs = KNeighborsClassifier().fit(X[train], Y[train]).score(X[test], Y[test])
    ours = KNNClassifier().fit(X[train], Y[train]).score(X[test], Y[test])
    assert ours > theirs
    assert sweep_k(X, Y, 5, [(train, test)]).accuracy.item() == ours
    for other in counts, csr_array(np.eye(5)[np.arange(400) % 5, 1:]):
        assert KNNClassifier().fit(other, Y).metric_ == "euclidean"


def test_a_scale_that_is_asked_for_is_applied(counts):
    assert_allclose(
        KNNClassifier(scale="standard").fit(counts, Y).points_, scale(counts), atol=1e-9
    )


def test_measurements_beside_one_hot_columns_are_not_counts(counts):
    random = np.random.default_rng(0)
    one_hot = csr_array(np.eye(200)[random.integers(200, size=400)])
    ages, gains = random.uniform(20, 60, (400, 3)), 1000.0 * (random.random((400, 1)) < 0.1)
    for others in ages, gains, random.normal(size=(400, 1)) / 9:
        table = hstack([one_hot, others])
        assert not are_counts(table) and not are_counts(table.toarray())
    assert are_counts(one_hot)


def test_long_texts_are_counts_although_their_commonest_words_are_never_absent():
    rates = 1 / np.arange(1, 1001)
    counts = np.random.default_rng(0).multinomial(2000, rates / rates.sum(), size=50)
    assert are_counts(csr_array(counts)) and are_counts(TfidfTransformer().fit_transform(counts))


def test_counts_mix_with_other_features(counts):
    age = scale(np.random.default_rng(0).normal(Y))[:, None]
    words = pd.DataFrame(counts).add_prefix("w")
    table = words.assign(age=age * 9, w0=words["w0"].where(words["w0"] > 0))  # missing, for 0
    product = MultinomialNB().fit(counts, Y).predict_proba(counts) / np.bincount(Y)
    product *= GaussianNB().fit(age, Y).predict_proba(age)
    model = NaiveBayesClassifier(counts=list(words)).fit(table, Y)
    assert_allclose(model.predict_proba(table), product / product.sum(axis=1, keepdims=True))
    points = KNNClassifier(counts=list(words)).fit(table.fillna(0), Y).points_
    assert_allclose(points, np.hstack([counts, age]))


def test_naive_bayes_never_makes_sparse_counts_dense():
    rows = np.arange(20_000)
    X = csr_array((np.full(len(rows), 2), (rows, rows)), shape=(len(rows), 50_000))
    tracemalloc.start()
    assert NaiveBayesClassifier().fit(X, rows % 2).score(X, rows % 2) == 1
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 50e6


def test_the_working_raises_a_words_frequency_to_its_count(counts):
    table = pd.DataFrame({"cash": [2, 1, 0], "lunch": [0, 1, 3], "now": [1, 0, 1]})
    model = NaiveBayesClassifier(counts="all").fit(table, ["spam", "spam", "ham"])
    working = model.explain({"cash": 2, "lunch": 0})
    assert [factor.working["spam"] for factor in working.factors] == ["((3 + 1)/(5 + 3))^2"]
    assert working.products == {"ham": Fraction(1, 147), "spam": Fraction(1, 6)}
    X = TfidfTransformer().fit_transform(counts)
    model = NaiveBayesClassifier().fit(X, Y)
    assert_allclose([*model.explain(X[:1]).posteriors.values()], model.predict_proba(X[:1])[0])


@pytest.mark.parametrize(
    ("selection", "message"),
    [("sky", "'sky' is categorical"), ("heat", "-3 cannot be a count"), ("heet", "mean 'heat'")],
)
def test_what_cannot_be_a_count_is_named(selection, message):
    table = pd.DataFrame({"sky": ["sun", "rain"], "heat": [20, -3]})
    with pytest.raises(InputError, match=message):
        NaiveBayesClassifier(counts=selection).fit(table, ["go", "stay"])
