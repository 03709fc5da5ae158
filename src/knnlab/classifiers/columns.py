"""A table of numbers, symbols, truth values and gaps, as one float matrix of cells.

Reading learns nothing but each column's kind and spelling, so a table can be read once and its
cells indexed for every split.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from knnlab.classifiers.one_column import TRUTH, UNSEEN, column_cells, find_symbols
from knnlab.errors import InputError, suggest

Categorical = Sequence[str | int] | str | int | None


@dataclass(frozen=True)
class Columns:
    """The columns' names, and each symbolic column's sorted symbols (None for numbers)."""

    names: tuple[str, ...]
    symbols: tuple[tuple[Any, ...] | None, ...]

    @classmethod
    def numeric(cls, count: int) -> "Columns":
        return cls(tuple(f"x{index}" for index in range(count)), (None,) * count)

    @cached_property
    def is_symbolic(self) -> np.ndarray:
        return np.array([symbols is not None for symbols in self.symbols], dtype=bool)

    @cached_property
    def is_truth(self) -> np.ndarray:
        firsts = (symbols[0] if symbols else None for symbols in self.symbols)
        return np.array([first is False for first in firsts], dtype=bool)

    def read(self, table: Any) -> np.ndarray:
        """The cells (rows, columns) of further rows. A new symbol is `UNSEEN`."""
        table = as_table(table)
        if table.shape[1] != len(self.names):
            raise InputError(
                f"the rows have {table.shape[1]} columns, not {len(self.names)}; "
                "give one cell for each training column"
            )
        if (headers := _headers(table)) != self.names and set(headers) == set(self.names):
            raise InputError("the columns are in another order than in training; reorder them")
        kinds = _dtype_kinds(table)
        is_ready = np.where(self.is_symbolic, self.is_truth & (kinds == "b"), _among(kinds, "fiub"))
        if is_ready.all():
            cells = _as_floats(table)
        else:
            cells = np.empty(table.shape, order="F")
            cells[:, is_ready] = _as_floats(_take(table, is_ready))
            for index in np.flatnonzero(~is_ready):
                column = _take(table, index)
                cells[:, index] = column_cells(column, self.names[index], self.symbols[index])
        if not _among(kinds, "iub").all() and (infinite := np.isinf(cells)).any():
            name = self.names[infinite.any(axis=0).argmax()]
            raise InputError(f"column {name!r} holds infinity; make it a number or leave it empty")
        return cells

    def value(self, column: int, cell: float) -> Any:
        """What a cell stands for: a number, a symbol, or None if it is missing or unseen."""
        if np.isnan(cell):
            return None
        if (symbols := self.symbols[column]) is None:
            return float(cell)
        return None if cell == UNSEEN or not symbols else symbols[int(cell)]

    def values(self, row: np.ndarray) -> list[Any]:
        return [self.value(column, cell) for column, cell in enumerate(row)]


def read_columns(table: Any, categorical: Categorical = None) -> tuple[Columns, np.ndarray]:
    """A table's columns, and its cells (rows, columns): numbers, symbols' positions, or NaN.

    Text, truth values and pandas categories are symbolic. `categorical` names further symbolic
    columns, by name or position, or is "all".

    >>> columns, cells = read_columns([["red", 1.5], ["blue", None]])
    >>> columns.symbols, cells.tolist()
    ((('blue', 'red'), None), [[1.0, 1.5], [0.0, nan]])
    """
    table = as_table(table)
    names = _headers(table) or Columns.numeric(table.shape[1]).names
    kinds, is_declared = _dtype_kinds(table), np.zeros(len(names), dtype=bool)
    is_declared[_positions(categorical, names)] = True
    symbols: list[tuple[Any, ...] | None] = [
        TRUTH if kind == "b" else None for kind in kinds.tolist()
    ]
    for index in np.flatnonzero(is_declared | ~_among(kinds, "fiub")):
        symbols[index] = find_symbols(_take(table, index), names[index], is_declared[index])
    columns = Columns(names, tuple(symbols))
    return columns, columns.read(table)


def as_table(table: Any) -> Any:
    """Lists become arrays in which each cell keeps its own type, and masked cells become NaN."""
    if isinstance(table, np.ma.MaskedArray):
        return np.ma.filled(table.astype(float if table.dtype.kind in "fiu" else object), np.nan)
    return np.array(table, dtype=object) if isinstance(table, list | tuple) else table


def _headers(table: Any) -> tuple[str, ...]:
    return tuple(map(str, table.columns.tolist())) if isinstance(table, pd.DataFrame) else ()


def _dtype_kinds(table: Any) -> np.ndarray:
    if isinstance(table, pd.DataFrame):
        return np.array([dtype.kind for dtype in table.dtypes.tolist()])
    return np.full(table.shape[1], table.dtype.kind)


def _among(kinds: np.ndarray, letters: str) -> np.ndarray:
    return np.strings.find(letters, kinds) >= 0


def _take(table: Any, columns: Any) -> Any:
    return (table.iloc if isinstance(table, pd.DataFrame) else table)[:, columns]


def _as_floats(table: Any) -> np.ndarray:
    if isinstance(table, np.ndarray):
        return np.asarray(table, dtype=float)
    return table.to_numpy(dtype=float, na_value=np.nan)


def _positions(categorical: Categorical, names: tuple[str, ...]) -> list[int]:
    if categorical is None:
        return []
    if isinstance(categorical, str | int):
        categorical = range(len(names)) if categorical == "all" else [categorical]
    if infer_dtype(categorical) == "boolean":
        categorical = np.flatnonzero(categorical).tolist()
    known: dict[str | int, int] = {name: index for index, name in enumerate(names)}
    known |= {index: index for index in range(len(names))}
    for column in categorical:
        if column not in known:
            raise InputError(f"categorical: no column {column!r}; {suggest(str(column), names)}")
    return [known[column] for column in categorical]
