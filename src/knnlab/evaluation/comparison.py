"""Several models' answers on the same rows, scored and tested against each other."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from knnlab.evaluation.significance import corrected_standard_error, corrected_t_test, sign_test


@dataclass(frozen=True)
class PooledMean:
    """The mean of `values` (answers, models), in which each of the `strata` counts alike.

    With a value of 1 for a right answer, one stratum gives accuracy, and one for each class gives
    balanced accuracy. All answers are pooled, so a class may be too small to reach every split.

    With many splits, `blocks` holds each answer's split, and `test_to_train` is set. With one,
    it holds what is independent: the rows, or their groups.

    >>> truth, right = np.array([0, 0, 0, 1]), np.array([[1], [1], [1], [0]])
    >>> [PooledMean(strata, np.arange(4)).scores(right).item() for strata in (0 * truth, truth)]
    [0.75, 0.5]
    """

    strata: np.ndarray
    blocks: np.ndarray
    test_to_train: float | None = None

    def scores(self, values: np.ndarray) -> np.ndarray:
        """(models,), rounded so that the order of a sum cannot decide between equals."""
        if not len(values):
            return np.full(values.shape[1], np.nan)
        return self._stratum_means(values).mean(axis=0).round(9)

    def standard_errors(self, values: np.ndarray) -> np.ndarray:
        """(models,); NaN with fewer than two blocks."""
        if self._blocks.max(initial=0) == 0:
            return np.full(values.shape[1], np.nan)
        if self.test_to_train is None:
            return np.sqrt((self._block_deviations(values) ** 2).sum(axis=0))
        return corrected_standard_error(self._split_scores(values), self.test_to_train)

    def p_values(self, leads: np.ndarray) -> np.ndarray:
        """For each column of differences between two models' values, the two-sided p-value.

        Many splits get the corrected resampled t-test. One split gets the exact McNemar test,
        with the rows weighted as in the score and summed within each group.
        """
        if self._blocks.max(initial=0) == 0:
            return np.ones(leads.shape[1])
        if self.test_to_train is None:
            return sign_test(_sums(self._weights * leads, self._blocks))
        by_split = self._split_scores(leads)
        return corrected_t_test(by_split, self.test_to_train, len(by_split) * self._weights.min())

    @cached_property
    def _strata(self) -> np.ndarray:
        return np.unique(self.strata, return_inverse=True)[1]

    @cached_property
    def _blocks(self) -> np.ndarray:
        return np.unique(self.blocks, return_inverse=True)[1]

    @cached_property
    def _weights(self) -> np.ndarray:
        sizes = np.bincount(self._strata)
        return 1 / (len(sizes) * sizes[self._strata, None])

    def _stratum_means(self, values: np.ndarray) -> np.ndarray:
        return _sums(values, self._strata) / np.bincount(self._strata)[:, None]

    def _block_deviations(self, values: np.ndarray) -> np.ndarray:
        """How far each block pulls the score from where it is: (blocks, models)."""
        excess = values - self._stratum_means(values)[self._strata]
        return _sums(self._weights * excess, self._blocks)

    def _split_scores(self, values: np.ndarray) -> np.ndarray:
        """Each split's own score where the splits have equal classes, and its like where not."""
        deviations = self._block_deviations(values)
        return self.scores(values) + len(deviations) * deviations


def per_answer(scores: np.ndarray, influences: np.ndarray) -> np.ndarray:
    """A `Scorer`'s estimate as values whose mean and spread are the score's: (answers, models)."""
    return scores + len(influences) * influences


def _sums(values: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """The rows of `values` added up by key: (keys.max() + 1, columns)."""
    columns = values.shape[1]
    cells = keys[:, None] * columns + np.arange(columns)
    return np.bincount(cells.ravel(), values.ravel()).reshape(-1, columns)
