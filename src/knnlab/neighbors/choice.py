"""Which k a sweep favours, and how firmly."""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np

DEFAULT_LARGEST_K = 25


@dataclass(frozen=True)
class Sweep:
    """The outcome of `sweep_k`. Its tables have a row per split and a column per k.

    Attributes
    ----------
    k : ndarray of shape (ks,)
    correct : ndarray of shape (splits, ks)
        Right predictions.
    tied : ndarray of shape (splits, ks)
        Predictions that the tie rule decided.
    tested : ndarray of shape (splits,)
        Test rows.
    rows_tested : int
        Distinct rows that any split tests.
    train_accuracy : ndarray of shape (splits, ks) or None
    """

    k: np.ndarray
    correct: np.ndarray
    tied: np.ndarray
    tested: np.ndarray
    rows_tested: int
    train_accuracy: np.ndarray | None = None

    @property
    def accuracy(self) -> np.ndarray:
        """The share of right predictions, of shape (splits, ks)."""
        return self.correct / self.tested[:, None]


@dataclass(frozen=True)
class Choice:
    """The best k of a sweep.

    Attributes
    ----------
    k : int
    accuracy : float
        Its mean accuracy over the splits.
    standard_error : float
        The uncertainty of that mean, which testing the same rows again does not reduce.
    close : tuple of int
        Every k whose mean is within one standard error of the best, in increasing order.
    tie_decided, predictions : int
        How many predictions at this k the tie rule decided, and out of how many.
    """

    k: int
    accuracy: float
    standard_error: float
    close: tuple[int, ...]
    tie_decided: int
    predictions: int

    @property
    def k_range(self) -> tuple[int, int]:
        """The smallest and largest k that the data cannot tell from the best."""
        return self.close[0], self.close[-1]


def choose_k(sweep: Sweep) -> Choice:
    """The k with the best mean accuracy; among equals, the smallest.

    Parameters
    ----------
    sweep : Sweep
        What `sweep_k` returned.

    Returns
    -------
    Choice
        The best `k`, its `accuracy` and `standard_error`, and the `k_range` that the data cannot
        tell from it.

    Notes
    -----
    The standard error is the splits' sample standard deviation over √m, where m is the number of
    rows ever tested over the mean test size. For K folds m is K. Random splits that each test a
    third of the rows have m = 3 however many there are. One split has the binomial error.

    Examples
    --------
    >>> from knnlab import sweep_k
    >>> X, y = [[0], [1], [2], [10], [11], [12]], list("aaabbb")
    >>> choice = choose_k(sweep_k(X, y, cv="loo"))
    >>> choice.k, choice.accuracy, choice.k_range
    (1, 1.0, (1, 3))
    """
    means = exact_means(sweep)
    best = max(range(len(means)), key=lambda column: (means[column], -sweep.k[column]))
    error = _standard_error(sweep, best)
    # One mistake more can be exactly one standard error, and rounding must not decide that.
    close = sweep.k[[means[best] - mean <= error * (1 + 1e-9) for mean in means]]
    return Choice(
        k=int(sweep.k[best]),
        accuracy=float(means[best]),
        standard_error=error,
        close=tuple(np.unique(close).tolist()),
        tie_decided=int(sweep.tied[:, best].sum()),
        predictions=int(sweep.tested.sum()),
    )


def exact_means(sweep: Sweep) -> list[Fraction]:
    """Each k's mean accuracy as a fraction, so that rounding cannot decide between equals."""
    means = [Fraction(0)] * len(sweep.k)
    for size in np.unique(sweep.tested).tolist():
        correct = sweep.correct[sweep.tested == size].sum(axis=0).tolist()
        share = Fraction(1, size * len(sweep.tested))
        means = [mean + count * share for mean, count in zip(means, correct, strict=True)]
    return means


def _standard_error(sweep: Sweep, column: int) -> float:
    accuracy = sweep.accuracy[:, column]
    if len(accuracy) == 1:
        return float(np.sqrt(accuracy[0] * (1 - accuracy[0]) / sweep.tested[0]))
    independent = sweep.rows_tested / sweep.tested.mean()
    return float(accuracy.std(ddof=1) / np.sqrt(independent))
