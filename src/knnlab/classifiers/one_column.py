"""One column that is not plainly numeric: whether it holds symbols, and its cells as floats."""

from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from knnlab.errors import InputError

UNSEEN = -1  # the cell of a symbol that the columns do not list
TRUTH = (False, True)
_NUMBERS = {"floating", "integer", "mixed-integer-float", "decimal"}
_MOST_NUMERIC_CODES = 10  # text with more distinct numbers than this is taken for a mistake


def find_symbols(column: Any, name: str, declared: bool) -> tuple[Any, ...] | None:
    """The column's sorted symbols, or None if it holds numbers and is not `declared` symbolic."""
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
        if column.dtype.kind == "U" and (is_number | (distinct == "nan")).all():
            return None  # NumPy turned a mixed table's numbers into text
        if kind != "string" or is_number.sum() > max(_MOST_NUMERIC_CODES, (~is_number).sum()):
            problem = _not_a_number(name, distinct[is_number.argmin()])
            if is_number.all():
                problem = f"column {name!r} holds numbers as text; convert them"
            raise InputError(f"{problem}, or list the column in `categorical`")
    return tuple(sorted(distinct, key=lambda symbol: (isinstance(symbol, str), symbol)))


def column_cells(column: Any, name: str, symbols: tuple[Any, ...] | None) -> np.ndarray:
    """Each value's position among `symbols`, or with None its number: shape (rows,)."""
    codes, distinct = pd.factorize(column)
    if symbols is None:
        meanings = [_number(value, name) for value in distinct.tolist()]
    else:
        # One file's "2" is another's 2 or 2.0, if the second happens to have no "3+".
        spelt = {_spelling(symbol): index for index, symbol in enumerate(symbols)}
        position = {symbol: index for index, symbol in enumerate(symbols)}
        meanings = [
            position.get(value, spelt.get(_spelling(value), UNSEEN)) for value in distinct.tolist()
        ]
    return np.array([*meanings, np.nan])[codes]  # pandas codes a missing cell as -1


def _spelling(value: Any) -> str:
    return str(value).removesuffix(".0")


def _number(value: Any, name: str) -> float:
    try:
        return float(value)
    except (TypeError, ValueError):
        raise InputError(_not_a_number(name, value)) from None


def _not_a_number(name: str, value: Any) -> str:
    return f"column {name!r} holds {value!r} where a number is expected; make it a number or NaN"
