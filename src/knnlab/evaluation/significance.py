"""Whether a difference between two models is more than the luck of the splits."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betainc, stdtr, stdtrit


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
    size = np.abs(differences.mean(axis=0))
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(size < 1e-12, 1.0, 2 * stdtr(len(differences) - 1, -size / error))


def sign_test(leads: np.ndarray) -> np.ndarray:
    """The two-sided p-value that independent leads (units, ...) are as often for as against.

    Leads of one size give the exact McNemar test. Unequal ones count as the number of equal ones
    that would have the same z-score.

    >>> round(float(sign_test(np.array([1.0] * 5 + [0.0] * 20))), 4)
    0.0625
    """
    sizes = np.abs(leads)
    total, margin = sizes.sum(axis=0), np.abs(leads.sum(axis=0))
    unit = np.where(total > 0, (sizes**2).sum(axis=0) / np.maximum(total, 1e-300), 1)
    wins, losses = (total + margin) / (2 * unit), np.maximum(total - margin, 0) / (2 * unit)
    return np.where(wins > 0, np.minimum(2 * betainc(wins, losses + 1, 0.5), 1), 1.0)


def seed_deviation(estimates: np.ndarray, averaged: float) -> np.ndarray:
    """How far a new seed moves the mean of `averaged` estimates like these (estimates, ...).

    It is a standard deviation, widened by Student's t so that two seeds' results differ by more
    than 2 * hypot(theirs) once in 20, however few the estimates are.

    >>> round(float(seed_deviation(np.array([0.80, 0.81, 0.82, 0.83, 0.84]), averaged=5)), 4)
    0.0082
    """
    known = np.ma.masked_invalid(estimates)
    degrees = known.count(axis=0) - 1
    spread = np.ma.filled(np.ma.asarray(known.std(axis=0, ddof=1)), np.nan)
    return spread / np.sqrt(averaged) * stdtrit(2 * degrees, 0.975) / 2


def hochberg(p_values: ArrayLike) -> np.ndarray:
    """P-values adjusted by Hochberg's method: if all are below a level, they all stay below it.

    >>> hochberg([0.04, 0.01, 0.03]).round(2).tolist()
    [0.04, 0.03, 0.04]
    """
    p_values = np.asarray(p_values, dtype=float)
    order = np.argsort(-p_values, kind="stable")
    adjusted = np.empty_like(p_values)
    adjusted[order] = np.minimum.accumulate(p_values[order] * np.arange(1, len(order) + 1))
    return adjusted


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
