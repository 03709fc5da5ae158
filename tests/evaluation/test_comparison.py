import numpy as np
import pytest
from scipy import stats

from knnlab.evaluation.comparison import Judge
from knnlab.evaluation.scores import accuracy, balanced_accuracy, confusion_counts
from knnlab.evaluation.significance import corrected_standard_error, corrected_t_test


@pytest.mark.parametrize("score", [accuracy, balanced_accuracy])
def test_equal_splits_give_the_corrected_t_test_of_their_own_scores(score):
    truth = np.array([0] * 15 + [1] * 5)
    answers = np.random.default_rng(0).integers(2, size=(10, 2, 20))  # splits, models, rows
    by_split = score(confusion_counts(truth, answers, 2))
    right = np.concatenate((answers == truth).transpose(0, 2, 1))
    judge = Judge(np.tile(truth, 10), np.arange(10).repeat(20), score is balanced_accuracy, 0.25)
    np.testing.assert_allclose(judge.scores(right), by_split.mean(axis=0))
    np.testing.assert_allclose(
        judge.standard_errors(right), corrected_standard_error(by_split, 0.25)
    )
    np.testing.assert_allclose(
        judge.p_values(right[:, :1], right[:, 1:]),
        corrected_t_test(by_split[:, 0] - by_split[:, 1], 0.25),
    )


def test_one_split_gives_mcnemars_test_and_the_binomial_error():
    pairs = np.repeat([[1, 1], [1, 0], [0, 1], [0, 0]], [60, 20, 8, 12], axis=0).astype(bool)
    judge = Judge(np.arange(100) % 2, np.arange(100), balanced=False)
    chi_squared = (20 - 8) ** 2 / (20 + 8)
    assert judge.p_values(pairs[:, :1], pairs[:, 1:]) == pytest.approx(
        stats.chi2.sf(chi_squared, 1)
    )
    assert judge.standard_errors(pairs)[0] == pytest.approx(np.sqrt(0.8 * 0.2 / 100))


def test_copies_within_a_group_add_no_evidence():
    right = np.random.default_rng(0).random((30, 2)) < [0.9, 0.6]
    truth, copies = np.arange(30) % 2, right.repeat(10, axis=0)
    once = Judge(truth, np.arange(30), balanced=True)
    tenfold = Judge(truth.repeat(10), np.arange(30).repeat(10), balanced=True)
    np.testing.assert_allclose(once.standard_errors(right), tenfold.standard_errors(copies))
    np.testing.assert_allclose(
        once.p_values(right[:, :1], right[:, 1:]), tenfold.p_values(copies[:, :1], copies[:, 1:])
    )


def test_two_rows_of_a_rare_class_cannot_prove_a_lead():
    truth = np.array([0] * 98 + [1] * 2)
    judge = Judge(truth, np.arange(100), balanced=True)
    assert judge.p_values(np.ones((100, 1), dtype=bool), truth[:, None] == 0) > 0.1


def test_a_lead_of_one_row_in_each_split_is_no_certainty():
    judge = Judge(np.arange(100) % 2, np.arange(2).repeat(50), False, 0.25)
    all_right = np.ones((100, 1), dtype=bool)
    assert judge.p_values(all_right, np.arange(100)[:, None] % 50 > 0) > 0.2
