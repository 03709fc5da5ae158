import numpy as np
import pytest

from knnlab.evaluation.choice import choose_among, choose_k
from knnlab.neighbors.choice import Sweep


def sweep_of(correct_by_k, tested=10, rows=None):
    correct = np.transpose(list(correct_by_k.values()))
    tested = np.broadcast_to(tested, len(correct))
    return Sweep(np.array(list(correct_by_k)), correct, correct % 2, tested, rows or tested.sum())


def test_rounding_does_not_decide_between_equal_means():
    sweep = sweep_of({7: [1, 2, 3], 3: [3, 2, 1]})
    assert sweep.accuracy.mean(axis=0)[0] > sweep.accuracy.mean(axis=0)[1]
    assert choose_k(sweep).k == 3


def test_each_split_counts_alike_whatever_its_size():
    assert choose_k(sweep_of({1: [0, 100], 2: [2, 10]}, tested=[2, 100])).k == 2


def test_the_range_holds_every_k_within_one_standard_error():
    choice = choose_k(
        sweep_of({1: [5] * 4, 2: [8, 8, 8, 7], 3: [7, 9, 7, 9], 4: [7] * 4, 5: [8] * 4})
    )
    assert (choice.k, choice.close, choice.k_range) == (3, (2, 3, 5), (2, 5))
    assert (choice.accuracy, choice.standard_error) == pytest.approx(
        (0.8, np.std([0.7, 0.9] * 2, ddof=1) / 2)
    )
    assert (choice.tie_decided, choice.predictions) == (4, 40)


def test_testing_the_same_rows_again_does_not_narrow_the_range():
    few, many = (choose_k(sweep_of({1: [7, 9] * repeats}, rows=40)) for repeats in (50, 500))
    assert few.standard_error == pytest.approx(many.standard_error, rel=0.01)


def test_one_split_has_the_binomial_error():
    assert choose_k(sweep_of({1: [80]}, tested=100)).standard_error == pytest.approx(0.04)


def test_among_equal_sweeps_the_smaller_k_wins_and_then_the_first():
    late, early = sweep_of({1: [5], 2: [9]}), sweep_of({1: [9], 2: [5]})
    assert choose_among({"a": late, "b": early, "c": early})[0] == "b"
