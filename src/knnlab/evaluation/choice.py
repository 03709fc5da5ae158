"""Which k a sweep favours, and how firmly."""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from knnlab.evaluation.sweep import Sweep


@dataclass(frozen=True)
class Choice:
    """The best k of a sweep."""

    k: int
    accuracy: float
    """Its mean accuracy over the splits."""
    standard_error: float
    """The uncertainty of that mean, which testing the same rows again does not reduce."""
    close: tuple[int, ...]
    """Every k whose mean is within one standard error of the best, in increasing order."""
    tie_decided: int
    """How many of the `predictions` at this k the tie rule decided."""
    predictions: int

    @property
    def k_range(self) -> tuple[int, int]:
        """The smallest and largest k that the data cannot tell from the best."""
        return self.close[0], self.close[-1]


def choose_k(sweep: Sweep) -> Choice:
    """The k with the best mean accuracy; among equals, the smallest.

    >>> from knnlab import sweep_k
    >>> X, y = [[0], [1], [2], [10], [11], [12]], list("aaabbb")
    >>> choice = choose_k(sweep_k(X, y, cv="loo"))
    >>> choice.k, choice.accuracy, choice.k_range
    (1, 1.0, (1, 3))
    """
    means = exact_means(sweep)
    best = max(range(len(means)), key=lambda column: (means[column], -sweep.k[column]))
    error = _standard_error(sweep, best)
    close = {int(k) for k, mean in zip(sweep.k, means, strict=True) if means[best] - mean <= error}
    return Choice(
        k=int(sweep.k[best]),
        accuracy=float(means[best]),
        standard_error=error,
        close=tuple(sorted(close)),
        tie_decided=int(sweep.tied[:, best].sum()),
        predictions=int(sweep.tested.sum()),
    )


def choose_among(sweeps: dict[str, Sweep]) -> tuple[str, Choice]:
    """The best of several sweeps, such as one per metric. Ties go to the smaller k, then first."""
    choices = {name: choose_k(sweep) for name, sweep in sweeps.items()}
    name = max(choices, key=lambda name: (max(exact_means(sweeps[name])), -choices[name].k))
    return name, choices[name]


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
    # Splits count as independent only as far as their test rows differ: all the folds of a
    # K-fold do, but any number of splits that each test a third of the rows count as three.
    independent = sweep.rows_tested / sweep.tested.mean()
    return float(accuracy.std() / np.sqrt(independent))
