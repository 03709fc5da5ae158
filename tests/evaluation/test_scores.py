import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from knnlab.evaluation import scores


@pytest.mark.filterwarnings("ignore::UserWarning")
@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), min_size=1, max_size=30))
def test_scores_equal_scikit_learns(pairs):
    truth, predicted = np.array(pairs).T
    counts = scores.confusion_counts(truth, predicted, 4)
    precision, recall, *_ = metrics.precision_recall_fscore_support(
        truth, predicted, labels=range(4), zero_division=np.nan
    )
    assert (counts == metrics.confusion_matrix(truth, predicted, labels=range(4))).all()
    np.testing.assert_allclose(scores.precision(counts), precision)
    np.testing.assert_allclose(scores.recall(counts), recall)
    assert scores.accuracy(counts) == pytest.approx(metrics.accuracy_score(truth, predicted))


def test_leading_axes_carry_through():
    rng = np.random.default_rng(0)
    truth, predicted = rng.integers(3, size=20), rng.integers(3, size=(2, 4, 20))
    counts = scores.confusion_counts(truth, predicted, 3)
    assert (counts[1, 2] == scores.confusion_counts(truth, predicted[1, 2], 3)).all()
    np.testing.assert_allclose(scores.accuracy(counts), (predicted == truth).mean(axis=-1))


def test_no_rows_give_no_score():
    counts = scores.confusion_counts([], [], 2)
    assert np.isnan(scores.accuracy(counts))
