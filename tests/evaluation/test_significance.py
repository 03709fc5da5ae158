import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from knnlab.evaluation.significance import corrected_t_test, hochberg, holm, seed_deviation


def test_without_the_correction_it_is_the_paired_t_test():
    differences = np.random.default_rng(0).normal(0.01, 0.02, size=(15, 3))
    np.testing.assert_allclose(
        corrected_t_test(differences, test_to_train=0), stats.ttest_1samp(differences, 0).pvalue
    )


def test_the_correction_shrinks_t_by_the_published_factor():
    differences = np.random.default_rng(0).normal(0.01, 0.02, size=20)
    t = stats.ttest_1samp(differences, 0).statistic / np.sqrt(1 + 20 * 0.25)
    np.testing.assert_allclose(corrected_t_test(differences, 0.25), 2 * stats.t.sf(abs(t), 19))


def test_identical_models_do_not_differ():
    assert corrected_t_test(np.zeros(10), 0.25) == 1


@given(st.lists(st.floats(0, 1), min_size=1, max_size=8), st.floats(0.001, 0.999))
def test_holm_rejects_what_the_step_down_procedure_does(p_values, level):
    rejected = 0
    for rank, p in enumerate(sorted(p_values)):
        if p * (len(p_values) - rank) > level:
            break
        rejected += 1
    assert (holm(p_values) <= level).sum() == rejected


def test_a_model_that_is_clearly_behind_costs_the_others_no_power():
    assert hochberg([0.04, 0.03, *[1e-6] * 20])[:2].tolist() == [0.04, 0.04]


@pytest.mark.parametrize("rounds", [2, 5])
def test_one_seed_in_twenty_passes_the_mark_however_few_the_rounds(rounds):
    old, new = np.random.default_rng(0).normal(size=(2, rounds, 20_000))
    mark = 2 * np.hypot(seed_deviation(old, rounds), seed_deviation(new, rounds))
    assert (abs(old.mean(axis=0) - new.mean(axis=0)) > mark).mean() == pytest.approx(
        0.05, abs=0.005
    )
