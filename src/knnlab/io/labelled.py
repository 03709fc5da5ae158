"""What reading gives, and how a table is stored in data/datasets/ and data/slices/."""

from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from knnlab.io.rules import ReadingRules
from knnlab.results.spreadsheet import column_kinds, read_csv, to_csv
from knnlab.results.store import Store


@dataclass(frozen=True)
class LeftOut:
    """Rows of the file that are not in the table."""

    reason: str
    count: int
    rows: list[int]  # the first few, numbered as a spreadsheet shows them


@dataclass(frozen=True)
class MissingCode:
    """A word or number, such as `n/a` or -999, that was taken as a missing value."""

    column: str
    code: str
    count: int


@dataclass(frozen=True)
class Caution:
    """A doubt about some columns, which changed nothing. The message names them."""

    columns: list[str]
    message: str


@dataclass(frozen=True, kw_only=True)
class Findings:
    """What reading did to a file's contents, and what it doubted."""

    left_out: list[LeftOut] = field(default_factory=list)
    missing_codes: list[MissingCode] = field(default_factory=list)
    cautions: list[Caution] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # whatever else it decided


@dataclass(frozen=True)
class LabelledTable(Findings):
    """`features` has float64 and str columns, with NaN for a missing value; `labels` is str.

    All share one RangeIndex, and each Series is named after its column. Free text is in `texts`
    alone, so a table of messages has no columns in `features`.
    """

    features: pd.DataFrame
    labels: pd.Series
    groups: pd.Series | None = None  # rows of one group are never on both sides of a split
    is_test: pd.Series | None = None  # a fixed train/test split
    positive: str | None = None
    dropped: dict[str, str] = field(default_factory=dict)  # column -> reason
    texts: pd.DataFrame | None = None  # str columns, with "" for no text
    rules: ReadingRules | None = None  # None unless it was read from a user's file
    file_rows: np.ndarray | None = None  # each row's number in that file; not stored

    @property
    def categorical(self) -> list[str]:
        return [name for name, dtype in self.features.dtypes.items() if dtype.kind != "f"]

    @property
    def numeric(self) -> list[str]:
        return [name for name, dtype in self.features.dtypes.items() if dtype.kind == "f"]

    @property
    def text(self) -> list[str]:
        return [] if self.texts is None else list(self.texts)

    @property
    def class_counts(self) -> dict[str, int]:
        return self.labels.value_counts().sort_index().to_dict()


@dataclass(frozen=True)
class NewRows(Findings):
    """Rows read by a training table's rules. Each is indexed by its number in the file."""

    features: pd.DataFrame  # the training table's columns, in its order
    texts: pd.DataFrame | None
    labels: pd.Series | None  # None without the target's column; NaN for a row with no label
    identifiers: pd.DataFrame  # as written; it may have no columns


_RECORDS = {"left_out": LeftOut, "missing_codes": MissingCode, "cautions": Caution}


def write_labelled(store: Store, stem: str, table: LabelledTable) -> None:
    """Write the rows to `<stem>.csv`, and all else to `<stem>.json`."""
    roles = {
        role: column
        for role in ("labels", "groups", "is_test")
        if (column := getattr(table, role)) is not None
    }
    rows = pd.concat([table.features, table.texts, *roles.values()], axis="columns")
    optional: dict[str, Any] = {key: list(map(asdict, getattr(table, key))) for key in _RECORDS}
    optional |= {"text": table.text, "rules": table.rules and table.rules.to_json()}
    store.write(f"{stem}.csv", to_csv(rows))
    store.write_json(
        f"{stem}.json",
        {
            "columns": column_kinds(rows),
            "roles": {role: column.name for role, column in roles.items()},
            "about": {"positive": table.positive, "dropped": table.dropped, "notes": table.notes},
            **{key: value for key, value in optional.items() if value},
        },
    )


def read_labelled(store: Store, stem: str) -> LabelledTable:
    """The table that `write_labelled` stored."""
    stored = store.read_json(f"{stem}.json")
    rows = read_csv(store.source(f"{stem}.csv"), stored["columns"])
    parts = {role: rows.pop(name) for role, name in stored["roles"].items()}
    parts |= {key: [kind(**each) for each in stored.get(key, [])] for key, kind in _RECORDS.items()}
    if text := stored.get("text"):
        parts["texts"], rows = rows[text].fillna(""), rows.drop(columns=text)
    if "rules" in stored:
        parts["rules"] = ReadingRules.from_json(stored["rules"])
    return LabelledTable(rows, **parts, **stored["about"])
