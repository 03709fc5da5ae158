"""CSV files that are safe to open in a spreadsheet, and read back exactly."""

import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

# A spreadsheet runs a cell that starts like this, unless it is a lone sign or a plain number.
_FORMULA = re.compile(r"'*(?![+-](\d+\.?\d*)?\Z)[=+\-@\t\r]")


def _defuse(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def _restore(cell: Any) -> Any:
    return cell[1:] if isinstance(cell, str) and cell[:1] == "'" and _FORMULA.match(cell) else cell


def _map_text(table: pd.DataFrame, change: Callable[[Any], Any]) -> pd.DataFrame:
    changed = table.copy(deep=False)
    for name, kind in column_kinds(table).items():
        if kind == "str" and any(change(cell) != cell for cell in table[name].dropna().unique()):
            changed[name] = table[name].map(change, na_action="ignore")
    return changed


def column_kinds(table: pd.DataFrame) -> dict[str, str]:
    """What `read_csv` needs to give each column back as it was."""
    plain = {"b": "bool", "i": "int64", "u": "int64", "f": "float64"}
    return {
        name: str(dtype) if str(dtype) in {"Int64", "boolean"} else plain.get(dtype.kind, "str")
        for name, dtype in table.dtypes.items()
    }


def to_csv(table: pd.DataFrame, float_format: str | None = None) -> str:
    """The table as CSV, with an apostrophe before any text that would run as a formula.

    >>> print(to_csv(pd.DataFrame({"label": ["=1+1", "-", "-2"]})), end="")
    label
    '=1+1
    -
    -2
    """
    return _map_text(table, _defuse).to_csv(
        index=False,
        header=[_defuse(name) for name in table.columns],
        float_format=float_format,
        lineterminator="\n",
    )


def read_csv(path: Path, kinds: Mapping[str, str]) -> pd.DataFrame:
    """Read what `to_csv` wrote. Only an empty cell is missing, so a label `None` survives."""
    table = pd.read_csv(
        path,
        header=0,
        names=list(kinds),
        dtype=dict(kinds),
        keep_default_na=False,
        na_values=[""],
        skip_blank_lines=False,
    )
    return _map_text(table, _restore)
