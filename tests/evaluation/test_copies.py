import numpy as np
import pandas as pd
import pytest

from knnlab.evaluation.copies import find_copies, join_groups, number_patterns


def copies_in(values, labels=None):
    patterns = number_patterns(values)
    return find_copies(values, patterns, patterns % 2 if labels is None else labels)


def passengers(rng):
    """Few distinct rows, of very different frequency, in one-hot columns."""
    deck = rng.choice(4, 2000, p=[0.15, 0.13, 0.32, 0.4])
    is_child, is_woman = (rng.random((2, 2000)) < [[0.07], [0.35]]) & (deck < 3)
    table = pd.DataFrame({"deck": deck, "child": is_child, "woman": is_woman}).astype(str)
    return pd.get_dummies(table).to_numpy(float)


def votes(rng):
    """Two parties, whose members mostly vote alike, but for two free votes."""
    dissent = rng.random((400, 16)) < [0.5, 0.5, *[0.1] * 14]
    return 1.0 * (dissent ^ (rng.random((400, 1)) < 0.5))


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(
    "make",
    [
        passengers,
        votes,
        lambda rng: rng.normal(size=(1000, 2)).round(2),
        lambda rng: rng.normal(size=(5000, 1)).round(3),
        lambda rng: rng.integers(5, size=(500, 6)).astype(float),
        lambda rng: rng.exponential(size=(500, 3)) * (rng.random((500, 3)) < 0.3),
    ],
)
def test_equal_rows_that_chance_explains_are_no_copies(make, seed):
    assert not copies_in(make(np.random.default_rng(seed))).any()


@pytest.mark.parametrize(
    ("make", "times"),
    [
        (lambda rng: rng.normal(size=(200, 2)), 2),
        (lambda rng: rng.normal(size=(30, 4)), 10),
        (lambda rng: rng.integers(2, size=(200, 12)).astype(float), 2),
    ],
)
def test_repeated_records_are_copies(make, times):
    assert copies_in(make(np.random.default_rng(0)).repeat(times, axis=0)).all()


def test_copies_are_found_beside_a_row_that_is_common_by_chance():
    rng = np.random.default_rng(0)
    values = rng.exponential(size=(500, 3)) * (rng.random((500, 3)) < 0.3)
    full = np.flatnonzero(values.all(axis=1))
    found = copies_in(np.vstack([values, values[full]]))
    assert np.flatnonzero(found[:500]).tolist() == full.tolist()


def test_equal_rows_of_different_classes_are_different_records():
    rng = np.random.default_rng(0)
    towns = rng.normal(size=(40, 5)).repeat(20, axis=0)
    assert not copies_in(towns, rng.integers(2, size=800)).any()


def test_groups_that_share_a_copy_become_one():
    groups, patterns = np.array([0, 0, 1, 1, 2, 2]), np.array([0, 1, 1, 2, 3, 4])
    assert join_groups(groups, patterns, patterns == 1).tolist() == [0, 0, 0, 0, 1, 1]
