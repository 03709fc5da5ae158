"""Which k the held-out predictions favour, and how firmly. Every choice of k is made here."""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from knnlab.neighbors.neighborhoods import Votes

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
    best = _best(sweep.k, means)
    error = _standard_error(sweep, best)
    return _choice(sweep.k, means, best, error, sweep.tied, int(sweep.tested.sum()))


def choose_left_out(votes: Votes, truth: np.ndarray, weights: np.ndarray | None = None) -> Choice:
    """The best k from the `votes` on left-out rows, whose class codes are `truth`.

    `weights`, of shape (classes,), is what a row of each class counts for. With the inverse of
    the classes' sizes, the accuracy is the balanced one. Without, the result is `choose_k`'s for
    a leave-one-out sweep.
    """
    right, ks = votes.winners == truth[:, None], np.arange(1, votes.winners.shape[1] + 1)
    worth = np.ones(len(truth)) if weights is None else np.asarray(weights, dtype=float)[truth]
    sums, total = np.zeros(len(ks), dtype=object), Fraction(0)
    for value in np.unique(worth).tolist():
        sums += right[worth == value].sum(axis=0).astype(object) * Fraction(value)
        total += int((worth == value).sum()) * Fraction(value)
    means = [round(each / total, 14) for each in sums]  # the weights themselves are rounded
    best = _best(ks, means)
    residuals = worth / worth.sum() * (right[:, best] - float(means[best]))
    error = float(np.sqrt(residuals @ residuals * len(truth) / max(len(truth) - 1, 1)))
    return _choice(ks, list(sums / total), best, error, votes.tied, len(truth))


def exact_means(sweep: Sweep) -> list[Fraction]:
    """Each k's mean accuracy as a fraction, so that rounding cannot decide between equals."""
    means = [Fraction(0)] * len(sweep.k)
    for size in np.unique(sweep.tested).tolist():
        correct = sweep.correct[sweep.tested == size].sum(axis=0).tolist()
        share = Fraction(1, size * len(sweep.tested))
        means = [mean + count * share for mean, count in zip(means, correct, strict=True)]
    return means


def _best(ks: np.ndarray, means: list[Fraction]) -> int:
    return max(range(len(means)), key=lambda column: (means[column], -ks[column]))


def _choice(
    ks: np.ndarray, means: list[Fraction], best: int, error: float, tied: np.ndarray, tested: int
) -> Choice:
    # One mistake more can be exactly one standard error, and rounding must not decide that.
    within = error * (1 + 1e-9)
    close = {int(k) for k, mean in zip(ks, means, strict=True) if means[best] - mean <= within}
    return Choice(
        k=int(ks[best]),
        accuracy=float(means[best]),
        standard_error=error,
        close=tuple(sorted(close)),
        tie_decided=int(tied[:, best].sum()),
        predictions=tested,
    )


def _standard_error(sweep: Sweep, column: int) -> float:
    accuracy = sweep.accuracy[:, column]
    if len(accuracy) == 1:
        return float(np.sqrt(accuracy[0] * (1 - accuracy[0]) / sweep.tested[0]))
    independent = sweep.rows_tested / sweep.tested.mean()
    return float(accuracy.std(ddof=1) / np.sqrt(independent))
