"""Read a user's table."""

from pathlib import Path

import numpy as np
import pandas as pd

from knnlab.errors import InputError, suggest
from knnlab.params.tables import TableSettings
from knnlab.tables.labelled import LabelledTable


def read_table(path: Path, settings: TableSettings) -> LabelledTable:
    """The table at `path`, with its feature columns in order of name."""
    rows = pd.read_csv(path, keep_default_na=False, na_values=[""])
    if settings.target not in rows:
        raise InputError(f"no column {settings.target!r}; {suggest(settings.target, rows)}")
    labels = rows.pop(settings.target).astype(str)
    groups = rows.pop(settings.group).astype(str) if settings.group else None
    split = settings.split or "split"
    is_test = rows.pop(split) == "test" if split in rows else None
    dropped = dict.fromkeys(settings.ignore, "ignored on request")
    dropped |= {name: "constant" for name in rows if rows[name].nunique() < 2}
    kinds = {
        name: float if rows[name].dtype.kind in "if" and name not in settings.categorical else str
        for name in sorted(rows)
        if name not in dropped
    }
    features = rows[list(kinds)].astype(kinds)
    file_rows = np.arange(len(rows)) + 2
    return LabelledTable(
        features, labels, groups, is_test, settings.positive, dropped, file_rows=file_rows
    )


def read_new_rows(path: Path, table: LabelledTable, settings: TableSettings) -> pd.DataFrame:
    """Rows to predict, with the columns of `table.features`, indexed by their row in the file."""
    rows = pd.read_csv(path, keep_default_na=False, na_values=[""])
    return rows[table.features.columns].astype(table.features.dtypes).set_axis(rows.index + 2)
