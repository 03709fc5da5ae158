from fractions import Fraction
from itertools import product
from math import comb, factorial, prod

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.integrate import quad_vec
from scipy.stats import gamma

from knnlab import bayesian_strength
from knnlab.errors import InputError

votes = st.lists(st.integers(0, 40) | st.integers(2990, 3100), min_size=2, max_size=12)


def by_adaptive_quadrature(counts):
    shapes = np.asarray(counts) + 1.0
    others = ~np.eye(len(shapes), dtype=bool)

    def integrand(x):
        return gamma.pdf(x, shapes) * np.where(others, gamma.cdf(x, shapes), 1).prod(axis=1)

    leader = gamma(shapes.max())
    return quad_vec(integrand, leader.ppf(1e-13), leader.isf(1e-13), epsabs=1e-9, norm="max")[0]


def exactly(own, others):
    """Expand each cdf as 1 - exp(-x) (1 + x + ... + x^t / t!), and integrate term by term."""
    total = Fraction(0)
    for terms in product(*([None, *range(count + 1)] for count in others)):
        powers = [power for power in terms if power is not None]
        degree = own + sum(powers)
        total += Fraction(
            (-1) ** len(powers) * factorial(degree),
            factorial(own) * prod(map(factorial, powers)) * (len(powers) + 1) ** (degree + 1),
        )
    return float(total)


def test_reference_values():
    assert_array_equal(bayesian_strength([3, 1]), [0.8125, 0.1875])
    assert_allclose(bayesian_strength([2, 1, 0]), [0.63657407, 0.28472222, 0.07870370], atol=1e-8)


@pytest.mark.parametrize(("first", "second"), [(0, 0), (1, 0), (7, 12), (500, 480), (2000, 2050)])
def test_two_classes_give_a_binomial_tail(first, second):
    tosses = first + second + 1
    tail = sum(comb(tosses, heads) for heads in range(first + 1)) / 2**tosses
    assert_allclose(bayesian_strength([first, second]), [tail, 1 - tail], atol=1e-12)


@given(st.lists(st.integers(0, 5), min_size=3, max_size=4))
def test_small_votes_equal_the_exact_fractions(counts):
    expected = [exactly(own, counts[:j] + counts[j + 1 :]) for j, own in enumerate(counts)]
    assert_allclose(bayesian_strength(counts), expected, rtol=0, atol=1e-7)


@pytest.mark.parametrize("classes", [3, 26, 100])
@pytest.mark.parametrize("mean", [0.05, 2, 60, 5000])
def test_close_votes_equal_adaptive_quadrature(classes, mean):
    counts = np.random.default_rng(classes).poisson(mean, classes)
    assert_allclose(bayesian_strength(counts), by_adaptive_quadrature(counts), rtol=0, atol=1e-7)


@pytest.mark.parametrize(
    "counts",
    [[1] + [0] * 99, [9] + [0] * 99, [4150] + [4000] * 99, [3000, 2950] + [0] * 98, [0.5, 0.1, 0]],
)
def test_lopsided_and_fractional_votes_equal_adaptive_quadrature(counts):
    assert_allclose(bayesian_strength(counts), by_adaptive_quadrature(counts), rtol=0, atol=1e-7)


@pytest.mark.parametrize("count", [10**4, 10**6, 10**8])
def test_a_hopeless_third_class_changes_nothing(count):
    pair = [count, count - int(count**0.5)]
    assert_allclose(bayesian_strength([*pair, 0]), [*bayesian_strength(pair), 0], atol=1e-6)


@given(votes)
def test_strengths_sum_to_one_and_rank_as_the_counts(counts):
    counts = np.sort(counts)
    strength = bayesian_strength(counts)
    assert strength.sum() == pytest.approx(1, abs=1e-12) and strength.min() >= 0
    steps, visible = np.diff(strength), strength[1:] > 1e-300
    assert_array_equal(np.sign(steps[visible]), np.sign(np.diff(counts)[visible]))


@given(votes, st.randoms())
def test_the_order_of_the_classes_does_not_matter(counts, random):
    order = random.sample(range(len(counts)), len(counts))
    assert_array_equal(bayesian_strength(np.take(counts, order)), bayesian_strength(counts)[order])


def test_a_vote_gets_the_same_bits_alone_as_in_a_batch():
    counts = np.random.default_rng(0).poisson(9, size=(40, 50, 12))
    together = bayesian_strength(counts)
    assert together.shape == counts.shape
    assert_array_equal(together[:, -1], [bayesian_strength(vote) for vote in counts[:, -1]])


def test_one_class_no_rows_narrow_integers_and_frames():
    assert_array_equal(bayesian_strength([[4], [0]]), [[1], [1]])
    assert bayesian_strength(np.empty((0, 3))).shape == (0, 3)
    expected = bayesian_strength([[255, 250, 0], [1, 2, 3]])
    assert_array_equal(bayesian_strength(np.uint8([[255, 250, 0], [1, 2, 3]])), expected)
    frame = pd.DataFrame({"a": [255, 1], "b": [250, 2], "c": [0, 3]}, dtype="Int64")
    assert_array_equal(bayesian_strength(frame), expected)


@pytest.mark.parametrize(
    ("counts", "cause"),
    [
        ([2, -1], "-1 cannot be a count"),
        ([2, np.nan], "nan cannot be a count"),
        ([2, np.inf], "inf cannot be a count"),
        ([2, 1e30], "from 0 to 100,000,000"),
        (3, "no classes"),
        ([], "no classes"),
        ([[1, 2], [3]], "not a regular array"),
        (["a", "b"], "not a regular array"),
        ([1j, 2], "not a regular array"),
    ],
)
def test_bad_counts_are_refused(counts, cause):
    with pytest.raises(InputError, match=cause):
        bayesian_strength(counts)
