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
_NUMBERS = {"floating", "integer", "mixed-integer-float", "decimal", "empty"}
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
        if kinds <= set("fiub") and not self.is_symbolic.any():
            cells = _as_floats(table)
        elif kinds == {"b"} and self.is_truth.all():
            return _as_floats(table)
        else:
            cells = np.empty(table.shape, order="F")
            for index, column in enumerate(_each_column(table)):
                cells[:, index] = _cells(column, self.names[index], self.symbols[index])
        if kinds - set("iub") and (infinite := np.isinf(cells)).any():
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
    names = Columns.numeric(table.shape[1]).names
    if isinstance(table, pd.DataFrame):
        names = tuple(str(name) for name in table.columns.tolist())
    declared = _positions(categorical, names)
    kinds = _dtype_kinds(table)
    symbols: tuple[tuple[Any, ...] | None, ...]
    if kinds <= set("fiu") and not declared:
        symbols = (None,) * len(names)
    elif kinds == {"b"}:
        symbols = (TRUTH,) * len(names)
    else:
        symbols = tuple(
            _symbols(column, names[index], index in declared)
            for index, column in enumerate(_each_column(table))
        )
    columns = Columns(names, symbols)
    return columns, columns.read(table)


def as_table(table: Any) -> Any:
    """Lists become arrays in which each cell keeps its own type."""
    return np.array(table, dtype=object) if isinstance(table, list | tuple) else table


def _dtype_kinds(table: Any) -> set[str]:
    dtypes = table.dtypes if isinstance(table, pd.DataFrame) else [table.dtype]
    return {dtype.kind for dtype in dtypes}


def _each_column(table: Any) -> Any:
    return (column for _, column in table.items()) if isinstance(table, pd.DataFrame) else table.T


def _as_floats(table: Any) -> np.ndarray:
    if isinstance(table, np.ndarray):
        return np.asarray(table, dtype=float)
    return table.to_numpy(dtype=float, na_value=np.nan)


def _positions(categorical: Categorical, names: tuple[str, ...]) -> set[int]:
    if categorical is None:
        return set()
    if isinstance(categorical, str):
        return set(range(len(names))) if categorical == "all" else _positions([categorical], names)
    if infer_dtype(categorical) == "boolean":
        categorical = np.flatnonzero(categorical).tolist()
    known: dict[str | int, int] = {name: index for index, name in enumerate(names)}
    known |= {index: index for index in range(len(names))}
    for column in categorical:
        if column not in known:
            raise InputError(f"categorical: no column {column!r}; {suggest(str(column), names)}")
    return {known[column] for column in categorical}


def _symbols(column: Any, name: str, declared: bool) -> tuple[Any, ...] | None:
    declared = declared or isinstance(column.dtype, pd.CategoricalDtype)
    if column.dtype.kind in "fiu" and not declared:
        return None
    try:
        distinct = np.asarray(pd.factorize(column)[1], dtype=object)
    except TypeError as error:  # in scikit-learn's words, which its checks look for
        raise TypeError(f"column {name!r}: argument must be a string or a number") from error
    kind = infer_dtype(distinct) if column.dtype.kind != "c" else "complex"
    if kind == "boolean":
        return TRUTH
    if not declared:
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
    if symbols is None and column.dtype.kind in "fiub":
        return _as_floats(column)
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
