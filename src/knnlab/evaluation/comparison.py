"""Several models' answers on the same rows, scored and tested against each other."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import ndtr

from knnlab.evaluation.significance import corrected_standard_error, corrected_t_test


@dataclass(frozen=True)
class Judge:
    """Scores `right`, (answers, models) truth values, by accuracy or by balanced accuracy.

    With many splits, `blocks` numbers each answer's split from 0, and `test_to_train` is set.
    With one, `blocks` numbers what is independent: the rows, or their groups.

    Scores pool all the answers, so a class may be too small to reach every split.

    >>> truth, right = np.array([0, 0, 0, 1]), np.array([[1], [1], [1], [0]])
    >>> [Judge(truth, np.arange(4), balanced).scores(right).item() for balanced in (False, True)]
    [0.75, 0.5]
    """

    truth: np.ndarray
    blocks: np.ndarray
    balanced: bool
    test_to_train: float | None = None

    def scores(self, right: np.ndarray) -> np.ndarray:
        """(models,), rounded so that the order of a sum cannot decide between equals."""
        return self._stratum_means(right).mean(axis=0).round(9)

    def standard_errors(self, right: np.ndarray) -> np.ndarray:
        """(models,)"""
        if self.test_to_train is None:
            return np.sqrt((self._block_deviations(right) ** 2).sum(axis=0))
        return corrected_standard_error(self._split_scores(right), self.test_to_train)

    def p_values(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """For each pair of columns, the two-sided p-value that the two models score alike.

        Many splits get the corrected resampled t-test. One split gets McNemar's test, with the
        rows weighted as in the score and summed within each group.
        """
        lead = first.astype(float) - second
        if self.test_to_train is not None:
            leads = self._split_scores(lead)
            return corrected_t_test(leads, self.test_to_train, len(leads) * self._weights.min())
        by_block = _sums(self._weights * lead, self.blocks)
        spread = np.sqrt((by_block**2).sum(axis=0))
        return 2 * ndtr(-np.abs(by_block.sum(axis=0)) / np.where(spread > 0, spread, 1))

    @cached_property
    def _strata(self) -> np.ndarray:
        """Every stratum counts alike: each class is one, or else all the rows are."""
        return np.unique(self.truth * self.balanced, return_inverse=True)[1]

    @cached_property
    def _weights(self) -> np.ndarray:
        sizes = np.bincount(self._strata)
        return 1 / (len(sizes) * sizes[self._strata, None])

    def _stratum_means(self, values: np.ndarray) -> np.ndarray:
        return _sums(values, self._strata) / np.bincount(self._strata)[:, None]

    def _block_deviations(self, values: np.ndarray) -> np.ndarray:
        """How far each block pulls the score from where it is: (blocks, models)."""
        excess = values - self._stratum_means(values)[self._strata]
        return _sums(self._weights * excess, self.blocks)

    def _split_scores(self, values: np.ndarray) -> np.ndarray:
        """Each split's own score where the splits have equal classes, and its like where not."""
        deviations = self._block_deviations(values)
        return self.scores(values) + len(deviations) * deviations


def _sums(values: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """The rows of `values` added up by key: (keys.max() + 1, columns)."""
    columns = values.shape[1]
    cells = keys[:, None] * columns + np.arange(columns)
    return np.bincount(cells.ravel(), values.ravel()).reshape(-1, columns)
