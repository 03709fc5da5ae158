import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn import metrics

from knnlab.classifiers.criteria import CRITERIA, Scorer

each_criterion = pytest.mark.parametrize("criterion", CRITERIA)


def answers(random, rows, classes, candidates=1):
    """Labels, and vote fractions (rows, candidates, classes) with many ties and zeros."""
    labels = np.r_[np.arange(classes), random.integers(classes, size=rows - classes)]
    chances = (np.eye(classes)[labels] + 0.5) / (1 + classes / 2)
    return labels, random.multinomial(4, chances[:, None], (rows, candidates)) / 4


def by_scikit_learn(criterion, labels, proba, weights):
    predicted, weighted = proba.argmax(axis=1), {"sample_weight": weights}
    if criterion == "roc_auc":
        return metrics.roc_auc_score(np.eye(proba.shape[1])[labels], proba, **weighted)
    if criterion == "log_loss":
        return -metrics.log_loss(labels, proba, **weighted)
    if criterion == "f1":
        return metrics.f1_score(labels, predicted, average="macro", **weighted)
    return getattr(metrics, f"{criterion}_score")(labels, predicted, **weighted)


@given(st.sampled_from(CRITERIA), st.integers(0, 999), st.integers(2, 4), st.booleans())
def test_scores_are_scikit_learns(criterion, seed, classes, weighted):
    random = np.random.default_rng(seed)
    labels, proba = answers(random, 30, classes, candidates=2)
    weights = random.uniform(0.1, 3, classes) if weighted else np.ones(classes)
    expected = [by_scikit_learn(criterion, labels, proba[:, c], weights[labels]) for c in (0, 1)]
    assert_allclose(Scorer(criterion, labels, None, weights)(proba).score, expected, atol=1e-11)


def test_f1_of_one_class():
    labels, proba = answers(np.random.default_rng(0), 50, 2)
    expected = metrics.f1_score(labels, proba[:, 0].argmax(axis=1), pos_label=0)
    assert_allclose(Scorer("f1", labels, positive=0)(proba).score, expected)


@each_criterion
def test_the_standard_error_is_the_spread_over_fresh_samples(criterion):
    random = np.random.default_rng(0)
    samples = (answers(random, 200, 3) for _ in range(200))
    scores, errors = np.hstack([Scorer(criterion, labels)(proba) for labels, proba in samples])
    assert errors.mean() == pytest.approx(scores.std(), rel=0.15)


@each_criterion
def test_copies_within_a_group_add_no_certainty(criterion):
    labels, proba = answers(np.random.default_rng(0), 40, 3)
    rows = np.arange(40).repeat(5)
    copied = Scorer(criterion, labels[rows], groups=rows)(proba[rows])
    assert_allclose(copied, Scorer(criterion, labels)(proba))


def test_a_sample_that_favours_a_rare_class_still_scores_the_whole_table():
    labels = np.arange(100) // 90
    sample = Scorer("accuracy", labels).subset(np.arange(80, 100))
    assert sample.of_predictions(np.zeros((20, 1))).score.tolist() == [0.9]
