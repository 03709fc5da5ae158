import numpy as np
import pytest
from scipy import stats

from knnlab.evaluation.comparison import PooledMean
from knnlab.evaluation.scores import accuracy, confusion_counts, recall
from knnlab.evaluation.significance import corrected_standard_error, corrected_t_test


def balanced_accuracy(counts):
    return recall(counts).mean(axis=-1)


@pytest.mark.parametrize("score", [accuracy, balanced_accuracy])
def test_equal_splits_give_the_corrected_t_test_of_their_own_scores(score):
    truth = np.array([0] * 15 + [1] * 5)
    answers = np.random.default_rng(0).integers(2, size=(10, 2, 20))  # splits, models, rows
    by_split = score(confusion_counts(truth, answers, 2))
    right = 1.0 * np.concatenate((answers == truth).transpose(0, 2, 1))
    strata = np.tile(truth, 10) * (score is balanced_accuracy)
    mean = PooledMean(strata, np.arange(10).repeat(20), 0.25)
    np.testing.assert_allclose(mean.scores(right), by_split.mean(axis=0))
    np.testing.assert_allclose(
        mean.standard_errors(right), corrected_standard_error(by_split, 0.25)
    )
    np.testing.assert_allclose(
        mean.p_values(right[:, :1] - right[:, 1:]),
        corrected_t_test(by_split[:, 0] - by_split[:, 1], 0.25),
    )


@pytest.mark.parametrize(("wins", "losses"), [(20, 8), (9, 0), (5, 0), (3, 3), (1, 7), (400, 350)])
def test_one_split_gives_the_exact_mcnemar_test(wins, losses):
    leads = np.repeat([1.0, -1, 0], [wins, losses, 50])[:, None]
    mean = PooledMean(np.zeros(len(leads)), np.arange(len(leads)))
    assert mean.p_values(leads) == pytest.approx(stats.binomtest(wins, wins + losses).pvalue)
    assert mean.p_values(0 * leads) == 1


def test_one_split_gives_the_binomial_error():
    right = np.repeat([[1.0], [0]], [80, 20], axis=0)
    error = PooledMean(np.zeros(100), np.arange(100)).standard_errors(right)
    assert error == pytest.approx(np.sqrt(0.8 * 0.2 / 100))


def test_copies_within_a_group_add_no_evidence():
    leads = np.random.default_rng(0).choice([1.0, 1, 0, -1], (30, 1))
    truth, copies = np.arange(30) % 2, leads.repeat(10, axis=0)
    once, tenfold = (PooledMean(truth.repeat(n), np.arange(30).repeat(n)) for n in (1, 10))
    np.testing.assert_allclose(once.standard_errors(leads), tenfold.standard_errors(copies))
    np.testing.assert_allclose(once.p_values(leads), tenfold.p_values(copies))


def test_two_rows_of_a_rare_class_cannot_prove_a_lead():
    truth = np.array([0] * 98 + [1] * 2)
    assert PooledMean(truth, np.arange(100)).p_values(1.0 * truth[:, None]) > 0.1


def test_a_lead_of_one_row_in_each_split_is_no_certainty():
    mean = PooledMean(np.zeros(100), np.arange(2).repeat(50), 0.25)
    assert mean.p_values(1.0 * (np.arange(100)[:, None] % 50 == 0)) > 0.2
