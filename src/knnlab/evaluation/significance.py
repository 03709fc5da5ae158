"""Whether a difference between two models is more than the luck of the splits."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtr


def corrected_standard_error(
    scores: ArrayLike, test_to_train: float, step: float = 0
) -> np.ndarray:
    """The standard error of the mean over splits of one table: (splits, ...) -> (...).

    Splits of one table share rows, so the usual std / sqrt(splits) is far too small. Nadeau and
    Bengio's correction adds `test_to_train`, a split's test rows divided by its training rows.
    `step` is what one test row adds to a score. Scores in such steps can agree by luck, so their
    standard deviation is taken to be at least half of one.

    >>> round(float(corrected_standard_error([0.8, 0.9, 1.0], test_to_train=0.5)), 4)
    0.0913
    """
    scores = np.asarray(scores, dtype=float)
    variance = np.maximum(scores.var(axis=0, ddof=1), (step / 2) ** 2)
    return np.sqrt((1 / len(scores) + test_to_train) * variance)


def corrected_t_test(differences: ArrayLike, test_to_train: float, step: float = 0) -> np.ndarray:
    """The two-sided p-value that paired differences (splits, ...) have mean 0; shape (...).

    >>> round(float(corrected_t_test([0.02, 0.03, 0.01, 0.04], test_to_train=0.25)), 3)
    0.071
    """
    differences = np.asarray(differences, dtype=float)
    error = corrected_standard_error(differences, test_to_train, step)
    return t_test(differences.mean(axis=0), error, len(differences) - 1)


def t_test(difference: ArrayLike, standard_error: ArrayLike, degrees: ArrayLike) -> np.ndarray:
    """The two-sided p-value of a difference with that standard error; 1 where it is 0.

    >>> t_test([0.0, 0.1], [0.0, 0.0], degrees=9).tolist()
    [1.0, 0.0]
    """
    size = np.abs(difference)
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(size < 1e-12, 1.0, 2 * stdtr(degrees, -size / standard_error))


def holm(p_values: ArrayLike) -> np.ndarray:
    """P-values (comparisons,) adjusted for their number by Holm's method, in the same order.

    >>> holm([0.04, 0.01, 0.03]).round(2).tolist()
    [0.06, 0.03, 0.06]
    """
    p_values = np.asarray(p_values, dtype=float)
    order = np.argsort(p_values, kind="stable")
    adjusted = np.empty_like(p_values)
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1.0)
