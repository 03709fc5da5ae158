"""Say what was read, for the command line and the report."""

import numpy as np
import pandas as pd

from knnlab.evaluation.copies import number_patterns
from knnlab.io.labelled import LabelledTable, NewRows
from knnlab.io.names import quoted
from knnlab.results.wording import counted, joined


def column_summary(table: LabelledTable) -> pd.DataFrame:
    """One row for each of the file's columns: column, type, missing (cells) and detail."""
    features = table.features
    missing = features.isna().sum()
    numbers = features[table.numeric]
    rows: list[tuple[str, str, int | None, str]]
    rows = [(table.labels.name, "class", 0, counted(len(table.class_counts), "label"))]
    if table.groups is not None:
        rows.append((table.groups.name, "group", 0, counted(table.groups.nunique(), "group")))
    if table.is_test is not None:
        rows.append((table.is_test.name, "split", 0, _split_sizes(table.is_test)))
    rows += [
        (name, "numeric", missing[name], f"{low:.6g} to {high:.6g}")
        for name, low, high in zip(numbers, numbers.min(), numbers.max(), strict=True)
    ]
    rows += [
        (name, "categorical", missing[name], joined(sorted(features[name].dropna().unique())))
        for name in table.categorical
    ]
    if table.texts is not None:
        empty = (table.texts == "").sum()
        rows += [
            (name, "text", empty[name], "free text, used as word counts") for name in table.text
        ]
    rows += [(name, "dropped", None, reason) for name, reason in table.dropped.items()]
    summary = pd.DataFrame(rows, columns=["column", "type", "missing", "detail"])
    return summary.astype({"missing": "Int64"})


def summary_lines(table: LabelledTable) -> list[str]:
    """A few plain-text lines, however wide the table is. They hold the user's own text.

    >>> sizes = pd.DataFrame({"size": [1.0, 2.0, None]})
    >>> print(*summary_lines(LabelledTable(sizes, pd.Series(list("aab"), name="kind"))), sep="\\n")
    3 rows, 2 classes in 'kind': a (2) and b (1)
    1 numeric column: size
    1 missing cell in 1 row
    """
    classes = [f"{label} ({count:,})" for label, count in table.class_counts.items()]
    lines = [
        f"{len(table.labels):,} rows, {len(classes)} classes in {table.labels.name!r}: "
        + joined(classes)
    ]
    kinds = {"numeric": table.numeric, "categorical": table.categorical, "text": table.text}
    for kind, names in kinds.items():
        if names:
            lines.append(f"{counted(len(names), f'{kind} column')}: {joined(names)}")
    if table.is_test is not None:
        lines.append(f"Fixed split from {table.is_test.name!r}: {_split_sizes(table.is_test)}")
    if table.groups is not None:
        lines.append(f"{table.groups.nunique():,} groups in {table.groups.name!r}")
    missing = table.features.isna().to_numpy()
    if missing.any():
        cells, rows = missing.sum(), missing.any(axis=1).sum()
        lines.append(f"{counted(cells, 'missing cell')} in {counted(rows, 'row')}")
    if repeats := _count_repeats(table):
        lines.append(f"{counted(repeats, 'row')} with the same features as an earlier row")
    return lines + finding_lines(table)


def finding_lines(read: LabelledTable | NewRows) -> list[str]:
    """The changes, then the notes, then the cautions."""
    return change_lines(read) + read.notes + [caution.message for caution in read.cautions]


def change_lines(read: LabelledTable | NewRows) -> list[str]:
    """What was dropped, left out or taken as missing; no lines if nothing was."""
    by_reason: dict[str, list[str]] = {}
    for name, reason in read.dropped.items() if isinstance(read, LabelledTable) else ():
        by_reason.setdefault(reason, []).append(name)
    lines = [f"Dropped {joined(names)}: {reason}" for reason, names in by_reason.items()]
    for each in read.left_out:
        more = [f"{each.count - len(each.rows):,} more"] if each.count > len(each.rows) else []
        rows = "row" if each.count == 1 else "rows"
        lines.append(f"Left out {rows} {joined([*each.rows, *more])}: {each.reason}")
    if codes := [
        f"{quoted(each.code)} in {each.column!r} ({counted(each.count, 'row')})"
        for each in read.missing_codes
    ]:
        lines.append(f"Read as missing: {joined(codes, most=5)}")
    return lines


def _count_repeats(table: LabelledTable) -> int:
    words = pd.concat([table.features[table.categorical], table.texts], axis="columns")
    codes = [pd.factorize(column)[0] for _, column in words.items()]
    patterns = number_patterns(np.column_stack([table.features[table.numeric], *codes]))
    return len(patterns) - int(patterns.max()) - 1


def _split_sizes(is_test: pd.Series) -> str:
    return f"{(~is_test).sum():,} training and {is_test.sum():,} test rows"
