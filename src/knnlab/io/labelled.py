"""A table with a class for each row, and its place in data/datasets/ and data/slices/."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from knnlab.results.spreadsheet import column_kinds, read_csv, to_csv
from knnlab.results.store import Store


@dataclass(frozen=True)
class LabelledTable:
    """`features` has float64 and str columns, with NaN for a missing cell; `labels` is str.

    All share one RangeIndex, and each Series is named after its column.
    """

    features: pd.DataFrame
    labels: pd.Series
    groups: pd.Series | None = None  # rows of one group are never on both sides of a split
    is_test: pd.Series | None = None  # a fixed train/test split
    positive: str | None = None
    dropped: dict[str, str] = field(default_factory=dict)  # column -> reason
    notes: list[str] = field(default_factory=list)  # whatever else reading had to decide
    # What only `read_table` knows; it is not stored.
    file_rows: np.ndarray | None = None  # each row's number, as a spreadsheet shows it
    units: dict[str, str] = field(default_factory=dict)  # column -> the unit typed in its cells

    @property
    def categorical(self) -> list[str]:
        return [name for name, dtype in self.features.dtypes.items() if dtype.kind != "f"]

    @property
    def numeric(self) -> list[str]:
        return [name for name, dtype in self.features.dtypes.items() if dtype.kind == "f"]

    @property
    def class_counts(self) -> dict[str, int]:
        return self.labels.value_counts().sort_index().to_dict()

    @cached_property
    def patterns(self) -> np.ndarray:
        """A number for each row, shared by the rows that have the same features."""
        codes = [pd.factorize(self.features[name])[0] for name in self.categorical]
        cells = np.column_stack([self.features[self.numeric].to_numpy(), *codes]).astype(float)
        # Equal rows must have equal bytes, which -0.0 and the many NaNs would spoil.
        cells[np.isnan(cells)] = np.nan
        cells += 0.0
        numbers: dict[bytes, int] = {}
        return np.array([numbers.setdefault(row.tobytes(), len(numbers)) for row in cells], int)

    @property
    def is_repeat(self) -> np.ndarray:
        """For each row, whether an earlier row has the same features."""
        return pd.Index(self.patterns).duplicated()


def write_labelled(store: Store, stem: str, table: LabelledTable) -> None:
    """Write the rows to `<stem>.csv`, and what the columns are to `<stem>.json`."""
    roles = {
        role: column
        for role in ("labels", "groups", "is_test")
        if (column := getattr(table, role)) is not None
    }
    rows = pd.concat([table.features, *roles.values()], axis="columns")
    store.write(f"{stem}.csv", to_csv(rows))
    store.write_json(
        f"{stem}.json",
        {
            "columns": column_kinds(rows),
            "roles": {role: column.name for role, column in roles.items()},
            "about": {"positive": table.positive, "dropped": table.dropped, "notes": table.notes},
        },
    )


def read_labelled(store: Store, stem: str) -> LabelledTable:
    layout = store.read_json(f"{stem}.json")
    rows = read_csv(store.source(f"{stem}.csv"), layout["columns"])
    roles = {role: rows.pop(name) for role, name in layout["roles"].items()}
    return LabelledTable(rows, **roles, **layout["about"])
