"""One row to explain: reading it, and writing its cells for people."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from knnlab.classifiers.columns import Columns
from knnlab.errors import InputError, suggest


def query_cells(columns: Columns, query: Any) -> np.ndarray:
    """The cells (columns,) of a list, a one-row table, or a mapping from column to value."""
    if isinstance(query, pd.DataFrame) and len(query) == 1:
        query = query.astype(object).iloc[0]
    if isinstance(query, Mapping | pd.Series):
        given = {str(name): value for name, value in query.items()}
        if unknown := given.keys() - set(columns.names):
            name = min(unknown)
            raise InputError(
                f"the query names an unknown column {name!r}; {suggest(name, columns.names)}"
            )
        query = [given.get(name) for name in columns.names]
    rows = np.atleast_2d(np.array(query, dtype=object))
    if len(rows) != 1:
        raise InputError(f"the query has {len(rows)} rows; explain one row at a time")
    return columns.read(rows)[0]


def show_cell(value: Any) -> str:
    """A cell as people write it.

    >>> [show_cell(value) for value in (True, 3.0, 0.25, "red", None)]
    ['true', '3', '0.25', 'red', '?']
    """
    if value is None:
        return "?"
    if isinstance(value, bool):
        return str(value).lower()
    return f"{value:.10g}" if isinstance(value, float) else str(value)
