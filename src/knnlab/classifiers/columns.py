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

from knnlab.errors import InputError, suggest

Categorical = Sequence[str | int] | str | None

UNSEEN = -1  # the cell of a symbol that the columns do not list
TRUTH = (False, True)
_NUMBERS = {"floating", "integer", "mixed-integer-float", "decimal"}
_MOST_NUMERIC_CODES = 10  # text with more distinct numbers than this is taken for a mistake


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
        kinds = _dtype_kinds(table)
        is_ready = np.where(self.is_symbolic, self.is_truth & (kinds == "b"), _among(kinds, "fiub"))
        if is_ready.all():
            cells = _as_floats(table)
        else:
            cells = np.empty(table.shape, order="F")
            cells[:, is_ready] = _as_floats(_take(table, is_ready))
            for index in np.flatnonzero(~is_ready):
                cells[:, index] = _cells(
                    _take(table, index), self.names[index], self.symbols[index]
                )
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
    headers = table.columns.tolist() if isinstance(table, pd.DataFrame) else None
    names = tuple(map(str, headers)) if headers else Columns.numeric(table.shape[1]).names
    kinds, is_declared = _dtype_kinds(table), np.zeros(len(names), dtype=bool)
    is_declared[_positions(categorical, names)] = True
    symbols: list[tuple[Any, ...] | None] = [
        TRUTH if kind == "b" else None for kind in kinds.tolist()
    ]
    for index in np.flatnonzero(is_declared | ~_among(kinds, "fiub")):
        symbols[index] = _symbols(_take(table, index), names[index], is_declared[index])
    columns = Columns(names, tuple(symbols))
    return columns, columns.read(table)


def as_table(table: Any) -> Any:
    """Lists become arrays in which each cell keeps its own type."""
    return np.array(table, dtype=object) if isinstance(table, list | tuple) else table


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
    if isinstance(categorical, str):
        return [*range(len(names))] if categorical == "all" else _positions([categorical], names)
    if infer_dtype(categorical) == "boolean":
        categorical = np.flatnonzero(categorical).tolist()
    known: dict[str | int, int] = {name: index for index, name in enumerate(names)}
    known |= {index: index for index in range(len(names))}
    for column in categorical:
        if column not in known:
            raise InputError(f"categorical: no column {column!r}; {suggest(str(column), names)}")
    return [known[column] for column in categorical]


def _symbols(column: Any, name: str, declared: bool) -> tuple[Any, ...] | None:
    declared = declared or isinstance(column.dtype, pd.CategoricalDtype)
    try:
        distinct = np.asarray(pd.factorize(column)[1], dtype=object)
    except TypeError as error:  # in scikit-learn's words, which its checks look for
        raise TypeError(f"column {name!r}: argument must be a string or a number") from error
    kind = infer_dtype(distinct)
    if kind == "boolean":
        return TRUTH
    if not declared and kind != "empty":
        if kind in _NUMBERS:
            return None
        is_number = pd.notna(pd.to_numeric(distinct.astype(str), errors="coerce"))
        if column.dtype.kind == "U" and is_number.all():
            return None  # NumPy turned a mixed table's numbers into text
        if kind != "string" or is_number.sum() > max(_MOST_NUMERIC_CODES, (~is_number).sum()):
            problem = _not_a_number(name, distinct[is_number.argmin()])
            if is_number.all():
                problem = f"column {name!r} holds numbers as text; convert them"
            raise InputError(f"{problem}, or list the column in `categorical`")
    return tuple(sorted(distinct, key=lambda symbol: (isinstance(symbol, str), symbol)))


def _cells(column: Any, name: str, symbols: tuple[Any, ...] | None) -> np.ndarray:
    codes, distinct = pd.factorize(column)
    if symbols is None:
        meanings = [_number(value, name) for value in distinct.tolist()]
    else:
        position = {symbol: index for index, symbol in enumerate(symbols)}
        meanings = [position.get(value, UNSEEN) for value in distinct.tolist()]
    return np.array([*meanings, np.nan])[codes]  # pandas codes a missing cell as -1


def _number(value: Any, name: str) -> float:
    try:
        return float(value)
    except (TypeError, ValueError):
        raise InputError(_not_a_number(name, value)) from None


def _not_a_number(name: str, value: Any) -> str:
    return f"column {name!r} holds {value!r} where a number is expected; make it a number or NaN"
