"""Cells as the matrix that the neighbour search measures: gaps filled, symbols spread out."""

from dataclasses import dataclass

import numpy as np

from knnlab.classifiers.columns import Columns
from knnlab.classifiers.one_column import UNSEEN
from knnlab.errors import InputError

MOST_CELLS = 500_000_000  # 4 GB of float64


@dataclass(frozen=True)
class Encoding:
    """A number or truth value takes one matrix column, and any other symbol one of its own.

    Two different symbols differ in two matrix columns, so each has weight 1/2 and the
    column's term is 0 or 1. An unseen symbol is equally far from every training row.
    """

    fill: np.ndarray  # (columns,) what a missing cell becomes
    source: np.ndarray  # (matrix columns,) the table column behind each
    symbol: np.ndarray  # (matrix columns,) the symbol that each marks, or NaN for a copied cell
    is_symbolic: np.ndarray  # (matrix columns,) those to leave unscaled

    @property
    def weights(self) -> np.ndarray:
        return np.where(np.isnan(self.symbol), 1.0, 0.5)

    @property
    def starts(self) -> np.ndarray:
        """Each table column's first matrix column."""
        return np.searchsorted(self.source, np.arange(len(self.fill)))

    def filled(self, cells: np.ndarray) -> np.ndarray:
        missing = np.isnan(cells)
        return np.where(missing, self.fill, cells) if missing.any() else cells

    def apply(self, cells: np.ndarray) -> np.ndarray:
        """(rows, columns) -> (rows, matrix columns)"""
        cells = self.filled(cells)
        if not self.is_symbolic.any():
            return cells
        matrix = cells.take(self.source, axis=1)
        np.equal(matrix, self.symbol, out=matrix, where=~np.isnan(self.symbol))
        matrix[(matrix == UNSEEN) & self.is_symbolic] = 0.5  # neither true nor false
        return matrix


def fit_encoding(columns: Columns, cells: np.ndarray) -> Encoding:
    """Learn the encoding from the training rows' cells (rows, columns).

    >>> from knnlab.classifiers.columns import read_columns
    >>> columns, cells = read_columns([["red", 1], ["blue", None], ["red", 2]])
    >>> fit_encoding(columns, cells).apply(cells).tolist()
    [[0.0, 1.0, 1.0], [1.0, 0.0, 1.5], [0.0, 1.0, 2.0]]
    """
    widths = np.ones(len(columns.names), dtype=int)
    spread = {}
    for index in np.flatnonzero(columns.is_symbolic & ~columns.is_truth):
        seen = np.flatnonzero(_symbol_counts(cells[:, index]))
        spread[index] = seen if len(seen) else np.zeros(1, dtype=np.intp)
        widths[index] = len(spread[index])
    if spread and len(cells) * widths.sum() > MOST_CELLS:
        raise InputError(
            f"column {columns.names[widths.argmax()]!r} has {widths.max():,} symbols, too many "
            f"for {len(cells):,} rows; drop it, or merge its rare symbols"
        )
    source = np.repeat(np.arange(len(widths)), widths)
    symbol = np.full(len(source), np.nan)
    for index, seen in spread.items():
        symbol[source == index] = seen
    return Encoding(typical_row(columns, cells), source, symbol, columns.is_symbolic[source])


def typical_row(columns: Columns, cells: np.ndarray) -> np.ndarray:
    """Each column's mean, or its commonest symbol (the first, in a tie); 0 if it is empty."""
    typical = mean_of_present(cells)
    typical[np.isnan(typical)] = 0
    typical[columns.is_truth] = typical[columns.is_truth] > 0.5
    for index in np.flatnonzero(columns.is_symbolic & ~columns.is_truth):
        typical[index] = _symbol_counts(cells[:, index]).argmax()
    return typical


def mean_of_present(cells: np.ndarray) -> np.ndarray:
    """As `np.nanmean(cells, axis=0)`, but quick where nothing is missing, and with no warning."""
    mean = cells.mean(axis=0)
    if (has_gaps := np.isnan(mean)).any():
        gappy = cells[:, has_gaps]
        with np.errstate(invalid="ignore"):
            mean[has_gaps] = np.nansum(gappy, axis=0) / (~np.isnan(gappy)).sum(axis=0)
    return mean


def _symbol_counts(column: np.ndarray) -> np.ndarray:
    return np.bincount(column[column >= 0].astype(np.intp), minlength=1)
