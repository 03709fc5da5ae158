import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from knnlab.evaluation.plan import repeated_folds, thinned

class_sizes = st.lists(st.integers(1, 30), min_size=2, max_size=5)


@given(class_sizes, st.integers(0, 9))
def test_a_round_tests_each_row_once_and_shares_out_each_class(sizes, seed):
    labels = np.repeat(np.arange(len(sizes)), sizes)
    plan = repeated_folds(labels, None, 10, seed)
    first_round = [test for _, test in plan.splits[: plan.folds]]
    assert sorted(np.concatenate(first_round)) == list(range(len(labels)))
    by_class = np.array([np.bincount(labels[test], minlength=len(sizes)) for test in first_round])
    assert np.ptp(by_class, axis=0).max() <= 1
    for train, test in plan.splits:
        assert sorted([*train, *test]) == list(range(len(labels)))


@given(class_sizes, st.integers(2, 20), st.integers(0, 9))
def test_no_group_is_on_both_sides(sizes, group_count, seed):
    labels = np.repeat(np.arange(len(sizes)), sizes)
    groups = np.random.default_rng(seed).permutation(len(labels)) % group_count
    for train, test in repeated_folds(labels, groups, 7, seed).splits:
        assert len(train) and len(test) and not set(groups[train]) & set(groups[test])


def test_the_groups_that_hold_a_rare_class_go_to_different_folds():
    groups = np.arange(100) // 5
    labels = np.isin(np.arange(100), [0, 30, 60]).astype(int)
    assert all(labels[test].sum() <= 1 for _, test in repeated_folds(labels, groups, 30, 0).splits)


def test_more_splits_extend_fewer_and_rounds_differ():
    labels = np.arange(40) % 2
    few, many = ([list(t) for _, t in repeated_folds(labels, None, n, 3).splits] for n in (3, 10))
    assert few == many[:3] and many[0] not in many[5:]


def test_a_few_groups_are_each_tested_once():
    assert len(repeated_folds(np.arange(30) % 2, np.arange(30) % 3, 15, 0).splits) == 3


def test_a_large_table_tests_a_bounded_number_of_rows():
    plan = repeated_folds(np.arange(200_000) % 2, None, 5, 0)
    assert [len(test) for _, test in plan.splits] == [5_000] * 5
    assert plan.test_to_train == pytest.approx(1 / 39)


def test_thinning_keeps_rare_classes():
    labels = np.repeat([0, 1, 2], [10_000, 30, 3])
    counts = np.bincount(labels[thinned(labels, 500, np.random.default_rng(0))])
    assert 490 <= counts[0] <= 500 and counts[1:].tolist() == [20, 3]
