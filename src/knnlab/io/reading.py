"""Read a user's table: rightly, or not at all. docs/reading.md has the rules."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pandas as pd

from knnlab.errors import InputError
from knnlab.io.formats.opening import open_grid
from knnlab.io.labelled import LabelledTable
from knnlab.io.names import Names, natural_order
from knnlab.io.parsing import roles
from knnlab.io.parsing.amounts import decimal_marks, read_numbers, unit_of
from knnlab.io.parsing.categories import Categories, as_known
from knnlab.io.parsing.cells import EMPTY, MEASURE
from knnlab.io.parsing.column import Column
from knnlab.io.parsing.features import Features, as_frame
from knnlab.io.parsing.header import distinct_names
from knnlab.io.parsing.layout import Layout, lay_out
from knnlab.io.parsing.phrases import quoted
from knnlab.io.settings import TableSettings
from knnlab.results.wording import joined


def read_table(path: Path, settings: TableSettings) -> LabelledTable:
    """The table at `path`, with its feature columns in order of name.

    Raises InputError, with the row and column, for anything that could be read in two ways.
    """
    with _errors_naming(path):
        wanted = [settings.target]
        grid = open_grid(path, wanted, settings.sheet, settings.encoding)
        layout = lay_out(grid, wanted, settings.target)
        del grid
        return _labelled(layout, settings)


def read_new_rows(path: Path, table: LabelledTable, settings: TableSettings) -> pd.DataFrame:
    """Rows to predict, with the columns of `table.features`, indexed by their row in the file."""
    with _errors_naming(path):
        wanted = list(table.features.columns)
        sheet = settings.sheet if path == Path(settings.path) else None
        layout = lay_out(open_grid(path, wanted, sheet, settings.encoding), wanted)
        names, columns = Names(distinct_names(layout.header)), layout.columns()
        numeric = {name: columns[names.find(name)] for name in table.numeric}
        for name, column in numeric.items():
            if unit_of(column) not in {"", table.units.get(name)}:
                problem = "has a unit that the table's numbers do not have; convert it"
                raise column.refusal(column.kinds == MEASURE, problem)
        is_decimal = decimal_marks(layout.body, list(numeric.values()), settings.decimal)
        numbers = {
            name: read_numbers(column, is_decimal, settings.decimal is not None)
            for name, column in numeric.items()
        }
        words = {
            name: as_known(columns[names.find(name)], list(table.features[name].dropna().unique()))
            for name in table.categorical
        }
        rows = layout.body.rows
        return as_frame(numbers, words, len(rows))[wanted].set_axis(rows)


@contextmanager
def _errors_naming(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _labelled(layout: Layout, settings: TableSettings) -> LabelledTable:
    names = Names(distinct_names(layout.header))
    ignore, keep, categorical = map(
        names.select, (settings.ignore, settings.keep, settings.categorical)
    )
    target = Names(layout.header).find(settings.target)
    group, split = (
        None if name is None else names.find(name) for name in (settings.group, settings.split)
    )
    taken = [place for place in (target, group, split) if place is not None]
    if len(set(taken)) < len(taken):
        raise InputError("the target, the group and the split need a column each; name others")

    labels = _labels(layout, target, target in keep, target in categorical)
    columns = layout.columns()
    features = Features(labels, keep, categorical)
    features.note_spellings(columns[target].name, labels)
    free = [column for column in columns if column.position not in taken]
    others, features.dropped = _set_aside(free, layout.header, ignore - keep)

    splits = [
        column for column in others if column.position not in keep and roles.marks_a_split(column)
    ]
    if split is None and splits:
        split = _only_split(splits).position
    features.dropped |= {c.name: "another train/test split" for c in splits if c.position != split}
    features.read([column for column in others if column not in splits], settings.decimal)
    if not features.numbers and not features.words:
        raise _no_features(features.dropped)

    notes = layout.notes + features.notes()
    groups = None if group is None else roles.read_groups(columns[group])
    is_test = None if split is None else roles.read_split(columns[split], notes)
    if groups is not None and is_test is not None:
        _refuse_divided_groups(groups, is_test)
    return LabelledTable(
        as_frame(features.numbers, features.words, len(labels.codes)),
        pd.Series(labels.as_text(), name=columns[target].name),
        groups,
        is_test,
        roles.find_label(settings.positive, labels.names) if settings.positive else None,
        dict(sorted(features.dropped.items(), key=lambda entry: natural_order(entry[0]))),
        notes=notes,
        file_rows=layout.body.rows,
        units=features.units,
    )


def _labels(layout: Layout, target: int, as_written: bool, are_codes: bool) -> Categories:
    """The classes. The rows that have none are taken out of the layout."""
    column = Column(layout.header[target], layout.body, target)
    labels = roles.read_labels(column, as_written)
    roles.check_classes(column, labels, are_codes or target in layout.body.declared_categorical)
    unlabelled = labels.codes < 0
    words = "".join(f" or {quoted(word)}" for word in labels.missing_words)
    layout.leave_out(unlabelled, f"no label ({column.name!r} is empty{words})")
    return labels._replace(codes=labels.codes[~unlabelled])


def _set_aside(
    columns: list[Column], header: list[str], ignored: set[int]
) -> tuple[list[Column], dict[str, str]]:
    """The columns to read, in order of name, and why others are not. A blank one just goes."""
    kept, reasons = [], {}
    for column in sorted(columns, key=lambda column: natural_order(column.name)):
        if column.position in ignored:
            reasons[column.name] = "ignored on request"
        elif header[column.position] or (column.kinds != EMPTY).mean() > 0.5:
            kept.append(column)
        elif column.kinds.max() != EMPTY:
            reasons[column.name] = "no name and mostly empty, like notes beside the table"
    return kept, reasons


def _only_split(splits: list[Column]) -> Column:
    if len(splits) > 1:
        names = joined([repr(column.name) for column in splits], most=5)
        raise InputError(f"the columns {names} each mark train and test; choose one with --split")
    return splits[0]


def _refuse_divided_groups(groups: pd.Series, is_test: pd.Series) -> None:
    if divided := sorted(set(groups[is_test]) & set(groups[~is_test])):
        raise InputError(
            f"{is_test.name!r} puts group {quoted(divided[0])} of {groups.name!r} in both train "
            f"and test; correct it, or pass --ignore {is_test.name!r} in place of the split"
        )


def _no_features(dropped: dict[str, str]) -> InputError:
    if not dropped:
        return InputError("there is no column beside the target; add some to predict it from")
    reasons = joined([f"{name!r} ({reason})" for name, reason in dropped.items()], most=3)
    return InputError(f"every feature was dropped: {reasons}; add some, or use one with --keep")
