"""How sure a vote is: the probability that each class is the likeliest one near the query.

With votes t, the class probabilities are Dirichlet(t + 1), which is a set of independent
Gamma(t + 1) variables divided by their sum. So class j is the likeliest with probability

    the integral over x of pdf(x; t_j + 1) times the product over i != j of cdf(x; t_i + 1).

The square root of a gamma variable has a spread of about 1/2 whatever its shape. In √x the
integrand is therefore one smooth bump near the root of the largest count, on which the trapezoid
rule converges geometrically, and all votes with a similar largest count can share its nodes.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import betainc, gammainc, gammaln, xlogy

from knnlab.errors import InputError
from knnlab.neighbors.threads import blocks

_LARGEST_COUNT = 10**8  # beyond it, rounding in the log-density would show in the sixth decimal
_REACH = 3.5  # seven spreads either side, in √x
_COUNTS_PER_TABLE = 2**18  # bounds the tables when all counts differ, as fractions do
_VALUES_AT_ONCE = 2**15  # votes × nodes; small enough to stay in the processor's cache


def bayesian_strength(counts: ArrayLike) -> NDArray[np.float64]:
    """The probability that each class is the likeliest, given its votes and a uniform prior.

    Parameters
    ----------
    counts : array-like of shape (..., n_classes)
        Each class's votes, from 0 to 1e8. They need not be whole numbers.

    Returns
    -------
    ndarray of shape (..., n_classes)
        The strengths, right to 1e-6. They sum to 1 along the last axis.

    Examples
    --------
    >>> bayesian_strength([3, 1])
    array([0.8125, 0.1875])
    >>> bayesian_strength([[2, 1, 0], [20, 10, 0]]).round(4)
    array([[0.6366, 0.2847, 0.0787],
           [0.9646, 0.0354, 0.    ]])
    """
    votes = _checked(counts)
    classes = votes.shape[-1]
    if classes == 1 or votes.size == 0:
        return np.ones_like(votes)
    rows = votes.reshape(-1, classes)
    order = np.argsort(rows, axis=1)
    patterns, pattern_of_row = _distinct_rows(np.take_along_axis(rows, order, axis=1))
    solved = _two_classes(patterns) if classes == 2 else _many_classes(patterns)
    strength = np.empty_like(rows)
    np.put_along_axis(strength, order, solved[pattern_of_row], axis=1)
    return strength.reshape(votes.shape)


def _checked(counts: ArrayLike) -> NDArray[np.float64]:
    shape = "give one number for each class, along the last axis"
    try:
        given = np.asarray(counts)
        votes = given.astype(np.float64, casting="unsafe" if given.dtype == object else "same_kind")
    except (TypeError, ValueError):
        raise InputError(f"counts is not a regular array of numbers; {shape}") from None
    if votes.ndim == 0 or votes.shape[-1] == 0:
        raise InputError(f"counts of shape {votes.shape} has no classes; {shape}")
    if not (allowed := (votes >= 0) & (votes <= _LARGEST_COUNT)).all():
        raise InputError(
            f"{votes[~allowed][0]:g} cannot be a count; give numbers from 0 to {_LARGEST_COUNT:,}"
        )
    return votes


def _distinct_rows(rows: NDArray[np.float64]) -> tuple[NDArray[np.float64], NDArray[np.intp]]:
    """As `np.unique(rows, axis=0, return_inverse=True)`, in another order and many times faster."""
    whole_rows = np.ascontiguousarray(rows).view(f"S{rows[0].nbytes}").ravel()
    _, first, inverse = np.unique(whole_rows, return_index=True, return_inverse=True)
    return rows[first], inverse


def _two_classes(patterns: NDArray[np.float64]) -> NDArray[np.float64]:
    fewer, more = patterns.T
    behind = np.where(fewer == more, 0.5, betainc(more + 1, fewer + 1, 0.5))
    return np.column_stack([behind, 1 - behind])


def _many_classes(patterns: NDArray[np.float64]) -> NDArray[np.float64]:
    """Each row of `patterns` is ascending."""
    # The largest of many variables has a narrower spread than one, and needs closer nodes.
    step = 0.25 / np.sqrt(1 + np.log(patterns.shape[1]))
    bands = np.floor(np.sqrt(patterns[:, -1] + 1))
    strength = np.empty_like(patterns)
    for band in np.unique(bands):
        roots = np.arange(max(band - _REACH, 0) + step, band + 1 + _REACH, step)
        inside = np.flatnonzero(bands == band)
        for part in blocks(len(inside), _COUNTS_PER_TABLE / patterns.shape[1]):
            strength[inside[part]] = _integrate(patterns[inside[part]], roots)
    return strength


def _integrate(patterns: NDArray[np.float64], roots: NDArray[np.float64]) -> NDArray[np.float64]:
    """The trapezoid rule on the evenly spaced `roots`, with one table row per distinct count."""
    counts = np.unique(patterns)
    table_rows = np.searchsorted(counts, patterns.T)
    t, x = counts[:, None], roots**2
    cdf = gammainc(t + 1, x)
    pdf_over_cdf = roots * np.exp(xlogy(t, x) - x - gammaln(t + 1)) / cdf
    areas = np.empty(patterns.shape)
    for block in blocks(len(patterns), _VALUES_AT_ONCE / len(roots)):
        all_below = np.ones((len(patterns[block]), len(roots)))
        for of_class in table_rows[:, block]:
            all_below *= cdf[of_class]
        for area, of_class in zip(areas[block].T, table_rows[:, block], strict=True):
            np.einsum("ij,ij->i", all_below, pdf_over_cdf[of_class], out=area)
    # Dividing by the total supplies the constant factors, and cancels error that classes share.
    return areas / areas.sum(axis=1, keepdims=True)
