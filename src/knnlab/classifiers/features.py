"""A table of numbers, categories and missing values, as one float matrix of `values`.

A value is a number, a category's position, or NaN. Reading learns only each feature's kind and
categories, so a table can be read once and its values indexed for every split.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from knnlab.classifiers.inputs import are_counts, dense, is_sparse, read_table
from knnlab.errors import InputError, suggest

Selection = Sequence[str | int] | str | int | None
"""Some features: names, positions, a mask, or "all"."""

UNSEEN = -1  # the value of a category that the training rows lack
_BOOLEAN = (False, True)
_NUMBERS = {"floating", "integer", "mixed-integer-float", "decimal"}
_MOST_NUMERIC_CODES = 10  # text with more distinct numbers than this is taken for a mistake


@dataclass(frozen=True, eq=False)
class Features:
    """The features' names and kinds."""

    names: tuple[str, ...]
    categories: tuple[tuple[Any, ...] | None, ...]
    """Each categorical feature's sorted categories, and None for each numeric one."""
    counts: Sequence[int] | np.ndarray = ()
    """The positions of the numeric features that hold counts, such as of words."""

    @classmethod
    def numeric(cls, count: int) -> "Features":
        return cls(_numbered(count), (None,) * count)

    @cached_property
    def is_categorical(self) -> np.ndarray:
        if self.categories.count(None) == len(self.names):  # far quicker on a wide table
            return np.zeros(len(self.names), dtype=bool)
        return np.array([categories is not None for categories in self.categories])

    @cached_property
    def is_boolean(self) -> np.ndarray:
        is_boolean = self.is_categorical.copy()
        is_boolean[is_boolean] = [
            known == _BOOLEAN and known[0] is False  # for (0, 1) is equal too
            for known in map(self.categories.__getitem__, np.flatnonzero(is_boolean))
        ]
        return is_boolean

    @cached_property
    def is_count(self) -> np.ndarray:
        return np.bincount(np.array(self.counts, dtype=np.intp), minlength=len(self.names)) > 0

    def read(self, X: Any, keep_sparse: bool = False, check_finite: bool = True) -> Any:
        """The values (rows, features) of further rows. A new category is `UNSEEN`.

        With `keep_sparse`, a sparse matrix of nothing but counts stays sparse. A caller who
        turns `check_finite` off must pass the values to `fit_encoding`, which checks for free.
        """
        table = read_table(X)
        if table.shape[1] != len(self.names):
            raise InputError(
                f"the rows have {table.shape[1]} features, not {len(self.names)}; "
                "give one value for each training feature"
            )
        headers = _headers(table)
        if headers and headers != self.names and set(headers) == set(self.names):
            raise InputError("the columns are in another order than in training; reorder them")
        if keep_sparse and is_sparse(table) and self.is_count.all():
            table = table.tocsr().astype(float, copy=False)
            if np.isfinite(table.data).all():
                return table
        table = dense(table)
        is_ready = _has_dtype(table, "fiub") & ~self.is_categorical
        is_ready |= _has_dtype(table, "b") & self.is_boolean
        if is_ready.all():
            values = _as_floats(table)
        else:
            values = np.empty(table.shape, order="F")
            values[:, is_ready] = _as_floats(_take(table, is_ready))
            for index in np.flatnonzero(~is_ready).tolist():
                values[:, index] = self._convert(index, _take(table, index))
        if check_finite and not np.isfinite(np.einsum("ij->", values)):  # a sum is quickest
            self.refuse_infinity(values)
        return values

    def refuse_infinity(self, values: np.ndarray) -> None:
        if (infinite := np.isinf(values)).any():
            name = self.names[infinite.any(axis=0).argmax()]
            raise InputError(f"column {name!r} holds infinity; make it a number or leave it empty")

    def read_query(self, query: Any) -> np.ndarray:
        """The values (features,) of a list, a one-row table, or a mapping from name to value."""
        if isinstance(query, pd.DataFrame) and len(query) == 1:
            query = query.astype(object).iloc[0]
        if isinstance(query, Mapping | pd.Series):
            given = {str(name): value for name, value in query.items()}
            if unknown := given.keys() - set(self.names):
                name = min(unknown)
                raise InputError(
                    f"the query names an unknown column {name!r}; {suggest(name, self.names)}"
                )
            query = [given.get(name) for name in self.names]
        rows = np.atleast_2d(np.array(dense(query), dtype=object))
        if len(rows) != 1:
            raise InputError(f"the query has {len(rows)} rows; explain one row at a time")
        return self.read(rows)[0]

    def value(self, feature: int, value: float) -> Any:
        """What a value stands for: a number, a category, or None if it is missing or unseen."""
        if np.isnan(value):
            return None
        if (categories := self.categories[feature]) is None:
            return float(value)
        return None if value == UNSEEN or not categories else categories[int(value)]

    def values(self, row: np.ndarray) -> list[Any]:
        return [self.value(feature, value) for feature, value in enumerate(row)]

    def _convert(self, feature: int, column: Any) -> np.ndarray:
        codes, distinct = pd.factorize(column)
        if (categories := self.categories[feature]) is None:
            meanings = [_number(value, self.names[feature]) for value in distinct.tolist()]
        else:
            # One file's "2" is another's 2 or 2.0, if the second happens to have no "3+".
            spelt = {_spelling(category): index for index, category in enumerate(categories)}
            exact = {category: index for index, category in enumerate(categories)}
            meanings = [
                exact.get(value, spelt.get(_spelling(value), UNSEEN)) for value in distinct.tolist()
            ]
        return np.array([*meanings, np.nan])[codes]  # pandas codes a missing value as -1


def read_features(
    X: Any, categorical: Selection = None, counts: Selection = None, **reading: bool
) -> tuple[Features, Any]:
    """A table's features, and its values (rows, features).

    Text, booleans and pandas categories are categorical, and `categorical` names further such
    features. `counts` names the features that hold counts, or is "auto". `reading` has the
    options of `Features.read`.

    >>> features, values = read_features([["red", 1.5], ["blue", None]])
    >>> features.categories, values.tolist()
    ((('blue', 'red'), None), [[1.0, 1.5], [0.0, nan]])
    """
    table = read_table(X)
    names = _headers(table) or _numbered(table.shape[1])
    is_auto = isinstance(counts, str) and counts == "auto"
    counted = [] if is_auto else positions("counts", counts, names)
    declared = set(positions("categorical", categorical, names))
    if is_sparse(table) and not declared:
        words = np.arange(len(names)) if is_auto and are_counts(table) else counted
        features = Features(names, (None,) * len(names), words)
        return features, features.read(table, **reading)

    table = dense(table)
    categories: list[tuple[Any, ...] | None] = [None] * len(names)
    for index in np.flatnonzero(_has_dtype(table, "b")).tolist():
        categories[index] = _BOOLEAN
    for index in sorted(declared.union(np.flatnonzero(~_has_dtype(table, "fiub")).tolist())):
        categories[index] = _find_categories(_take(table, index), names[index], index in declared)
    for index in counted:
        if index in declared or categories[index] not in (None, _BOOLEAN):
            raise InputError(f"counts: column {names[index]!r} is categorical; name only numbers")
        categories[index] = None
    features = Features(names, tuple(categories), counted)
    values = features.read(table, **reading)
    if is_auto and len(numeric := np.flatnonzero(~features.is_categorical)):
        numbers = values if len(numeric) == len(names) else values[:, numeric]
        if are_counts(numbers):
            features = replace(features, counts=numeric)
    return features, values


def show_value(value: Any) -> str:
    """A value as people write it.

    >>> [show_value(value) for value in (True, 3.0, 0.25, "red", None)]
    ['true', '3', '0.25', 'red', '?']
    """
    if value is None:
        return "?"
    if isinstance(value, bool):
        return str(value).lower()
    return f"{value:.10g}" if isinstance(value, float) else str(value)


def _find_categories(column: Any, name: str, declared: bool) -> tuple[Any, ...] | None:
    """The sorted categories, or None if the column holds numbers and is not `declared`."""
    declared = declared or isinstance(column.dtype, pd.CategoricalDtype)
    try:
        distinct = np.asarray(pd.factorize(column)[1], dtype=object)
    except TypeError as error:  # in scikit-learn's words, which its checks look for
        raise TypeError(f"column {name!r}: argument must be a string or a number") from error
    kind = infer_dtype(distinct)
    if kind == "boolean":
        return _BOOLEAN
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
    return tuple(sorted(distinct, key=lambda category: (isinstance(category, str), category)))


def positions(parameter: str, selection: Selection, names: tuple[str, ...]) -> list[int]:
    if selection is None:
        return []
    if isinstance(selection, str | int):
        selection = range(len(names)) if selection == "all" else [selection]
    if infer_dtype(selection) == "boolean":
        selection = np.flatnonzero(selection).tolist()
    known: dict[str | int, int] = {name: index for index, name in enumerate(names)}
    known |= {index: index for index in range(len(names))}
    for column in selection:
        if column not in known:
            raise InputError(f"{parameter}: no column {column!r}; {suggest(str(column), names)}")
    return [known[column] for column in selection]


def _headers(table: Any) -> tuple[str, ...]:
    return tuple(map(str, table.columns.tolist())) if isinstance(table, pd.DataFrame) else ()


@lru_cache(maxsize=4)
def _numbered(count: int) -> tuple[str, ...]:
    return tuple(f"x{index}" for index in range(count))


def _has_dtype(table: Any, kinds: str) -> np.ndarray:
    """Which columns have one of these kinds of NumPy dtype."""
    if isinstance(table, pd.DataFrame):
        return np.array([dtype.kind in kinds for dtype in table.dtypes.tolist()])
    return np.full(table.shape[1], table.dtype.kind in kinds)


def _take(table: Any, columns: Any) -> Any:
    return (table.iloc if isinstance(table, pd.DataFrame) else table)[:, columns]


def _as_floats(table: Any) -> np.ndarray:
    if isinstance(table, np.ndarray):
        return np.asarray(table, dtype=float)
    return table.to_numpy(dtype=float, na_value=np.nan)


def _spelling(value: Any) -> str:
    return str(value).removesuffix(".0")


def _number(value: Any, name: str) -> float:
    try:
        return float(value)
    except (TypeError, ValueError):
        raise InputError(_not_a_number(name, value)) from None


def _not_a_number(name: str, value: Any) -> str:
    return f"column {name!r} holds {value!r} where a number is expected; make it a number or NaN"
