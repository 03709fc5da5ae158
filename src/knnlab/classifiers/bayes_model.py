"""Naive Bayes on a matrix of cells: counts for symbols and flags, normal curves for numbers."""

from dataclasses import dataclass

import numpy as np

from knnlab.classifiers.bayes_columns import (
    LOG_ZERO,
    Flags,
    Normals,
    Symbols,
    count_symbols,
    safe_log,
)
from knnlab.classifiers.columns import Columns
from knnlab.errors import InputError
from knnlab.neighbors.threads import blocks

_ROUNDING = 1e-14  # log products this close, for their size, are the same product
_BLOCK_CELLS = 2**16
_FIRST_ROWS = 16  # enough for most numeric columns to show a third value


@dataclass(frozen=True)
class BayesModel:
    """A column in none of the three groups never varied in training, and is ignored."""

    class_sizes: np.ndarray
    symbols: list[Symbols]
    flags: Flags
    normals: Normals

    def log_products(self, cells: np.ndarray) -> np.ndarray:
        """log(prior × factors), shape (rows, classes)."""
        total = np.tile(safe_log(self.class_sizes / self.class_sizes.sum()), (len(cells), 1))
        for column in self.symbols:
            total += column.log_factors(cells)
        groups = [group for group in (self.flags, self.normals) if len(group.columns)]
        cells_per_row = max(len(self.flags.columns) + self.normals.mean.size, 1)
        for rows in blocks(len(cells), _BLOCK_CELLS / cells_per_row):
            for group in groups:
                total[rows] += group.log_factors(cells[rows])
        return np.where(total > LOG_ZERO / 2, total, -np.inf)

    def log_posteriors(self, cells: np.ndarray) -> np.ndarray:
        """Shape (rows, classes). A row that rules out every class gets the prior."""
        logs = np.asfortranarray(self.log_products(cells))  # quicker to reduce over few classes
        logs[np.isneginf(logs).all(axis=1)] = safe_log(self.class_sizes)
        best = logs.max(axis=1, keepdims=True)
        logs -= best
        logs[logs > _ROUNDING * -np.abs(best)] = 0
        return logs - np.log(np.exp(logs).sum(axis=1, keepdims=True))

    def predict(self, cells: np.ndarray) -> np.ndarray:
        """Each row's class number; the first, in a tie."""
        return self.log_posteriors(cells).argmax(axis=1)


def fit_bayes(
    columns: Columns,
    cells: np.ndarray,
    labels: np.ndarray,
    n_classes: int,
    alpha: float = 1.0,
) -> BayesModel:
    """Fit on training cells (rows, columns) and class numbers (rows,), skipping missing cells.

    >>> cells = np.array([[1.0], [2.0], [8.0], [9.0]])
    >>> model = fit_bayes(Columns.numeric(1), cells, np.array([0, 0, 1, 1]), n_classes=2)
    >>> model.predict(np.array([[3.0], [7.0]])).tolist()
    [0, 1]
    """
    if not (isinstance(alpha, int | float | np.number) and 0 <= alpha < np.inf):
        raise InputError(f"alpha is {alpha!r}; give a number from 0 up (1 is Laplace smoothing)")
    low, high = np.fmin.reduce(cells, axis=0), np.fmax.reduce(cells, axis=0)
    is_text = columns.is_symbolic & ~columns.is_truth
    is_normal = ~is_text & _has_third_value(cells[:_FIRST_ROWS], low, high)
    if not (is_text | is_normal).all():
        is_normal = ~is_text & _has_third_value(cells, low, high)
    is_flag = ~is_text & ~is_normal & (low < high)
    threshold = low / 2 + high / 2
    if is_flag.any() and not is_normal.any():
        # Among flags alone, a constant is a flag too: a word that no training message has.
        is_flag |= ~is_text & (low == high)
        threshold = np.where(low < high, threshold, np.where(low == 0, 0.5, low / 2))
    numbers = cells[:, :0] if is_text.all() else cells  # symbols need no copy by class
    by_class = [numbers.compress(labels == label, axis=0) for label in range(n_classes)]
    return BayesModel(
        np.bincount(labels, minlength=n_classes),
        [
            Symbols(index, count_symbols(cells[:, index], len(symbols), labels, n_classes), alpha)
            for index, symbols in enumerate(columns.symbols)
            if symbols and is_text[index]
        ],
        Flags.fit(by_class, np.flatnonzero(is_flag), threshold[is_flag], alpha),
        Normals.fit(by_class, np.flatnonzero(is_normal), low[is_normal], high[is_normal]),
    )


def _has_third_value(cells: np.ndarray, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    return np.any((cells > low) & (cells < high), axis=0)
