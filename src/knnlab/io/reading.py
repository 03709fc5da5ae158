"""Read a user's table: rightly, or not at all. docs/reading.md has the rules."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from knnlab.errors import InputError
from knnlab.io import roles
from knnlab.io.categories import Categories, log_spellings, read_categories
from knnlab.io.cells import EMPTY, WORD
from knnlab.io.features import FeatureReader, read_text
from knnlab.io.formats.opening import open_table
from knnlab.io.formats.typed import frame_columns
from knnlab.io.grid import Grid
from knnlab.io.held_out import with_test_rows
from knnlab.io.labelled import LabelledTable, NewRows
from knnlab.io.layout import lay_out
from knnlab.io.limits import MAX_CATEGORIES
from knnlab.io.names import Names, find_label, natural_order, quoted
from knnlab.io.numbers import read_numbers, settle_decimal_mark
from knnlab.io.rules import ColumnRule, ReadingRules
from knnlab.io.screening import has_identifier_name
from knnlab.io.sentinels import distinct_numbers, missing_codes
from knnlab.io.settings import TableSettings
from knnlab.io.source import Column, Log, Refusal, Source, Unfit, spelt
from knnlab.results.wording import joined

# Columns that are dropped for these reasons stand beside the predictions for new rows.
_NAMING_ROWS = {Unfit.IDENTIFIER, Unfit.DISTINCT, Unfit.ROW_NUMBER, Unfit.SUBJECT, Unfit.SHARED}


def read_table(path: Path, settings: TableSettings) -> LabelledTable:
    """The table at `path`, with its features in order of name.

    Raises InputError, with the row and column, for anything that could be read in two ways.
    """
    with _errors_naming(path, with_options=True):
        log, wanted = Log(), [] if settings.no_header else [settings.target]
        source = open_table(path, wanted, log, settings.sheet, settings.encoding)
        if isinstance(source, Grid):
            source = lay_out(source, wanted, settings.target, log)
        elif settings.no_header:
            raise InputError("this format names its columns; leave out --no-header")
        table = _labelled(source, settings, log)
    if settings.test is None:
        return table
    assert table.rules is not None
    test = Path(settings.test)
    return with_test_rows(table, read_new_table(test, table.rules), test.name)


def read_new_table(path: Path, rules: ReadingRules, sheet: str | None = None) -> NewRows:
    """Rows to predict or to test on, read as the training table was. Labels are optional."""
    with _errors_naming(path, with_options=False):
        log, wanted = Log(), [] if rules.headerless_width else [r.name for r in rules.features]
        source = open_table(path, wanted, log, sheet, rules.encoding)
        if isinstance(source, Grid):
            source = lay_out(source, wanted, None, log)
        if rules.headerless_width and not any(source.header):
            _name_by_position(source, rules.headerless_width, rules.target.name)
        return _new_rows(source, rules, log)


def read_frame(frame: pd.DataFrame, settings: TableSettings) -> LabelledTable:
    """As `read_table`, for a DataFrame. Errors call it `settings.path`."""
    with _errors_naming(Path(settings.path), with_options=True):
        return _labelled(frame_columns(frame), settings, Log())


def read_new_frame(frame: pd.DataFrame, rules: ReadingRules) -> NewRows:
    """As `read_new_table`, for a DataFrame."""
    with _errors_naming(Path("X"), with_options=False):
        return _new_rows(frame_columns(frame), rules, Log())


@contextmanager
def _errors_naming(path: Path, with_options: bool) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        # Options apply to the training table, so they cannot cure a file of new rows.
        plain = isinstance(error, Refusal) and not with_options and error.without_options
        raise InputError(f"{path}: {plain or error}") from None


def _labelled(source: Source, settings: TableSettings, log: Log) -> LabelledTable:
    names = Names([column.name for column in source.columns])
    _apply_options(source.columns, names, settings)
    place = Names(source.header).find(settings.target)
    target_rule, labels = _take_labels(source, place, log)
    target = source.columns[place]
    group, split = (
        None if name is None else source.columns[names.find(name)]
        for name in (settings.group, settings.split)
    )
    if target in (group, split) or (group and group is split):
        raise InputError("the target, the group and the split need a column each; name others")

    features = FeatureReader(labels, log)
    if split in [source.columns[at] for name in settings.ignore for at in names.matches(name)]:
        split = None
    free = _set_aside(source, {target, group, split}, settings.no_header, features.unfit)
    splits = [column for column in free if not column.keep and roles.marks_a_split(column)]
    split = split or _only_split(splits)
    features.unfit |= {column: Unfit.SPLIT for column in splits if column is not split}
    decimal = features.read(source, [c for c in free if c not in splits], settings.decimal)
    is_test = None if split is None else roles.read_split(split, log)
    subjects = features.subjects()
    groups = None
    if group is not None:
        groups = roles.read_groups(group, log, asked_for=True)
        if split and (divided := _divided(groups, is_test)):
            raise Refusal(divided, "correct it", split.option("ignore"))
    elif subjects and settings.no_group:
        log.caution("Rows that belong together may be split, which flatters scores", subjects[0])
    elif subjects:
        groups = _subjects_as_groups(subjects[0], is_test, features, log)
    if groups is not None:
        features.restore_within(groups)
    if not features.rules:
        raise _no_features(features.unfit)

    unfit = sorted(features.unfit.items(), key=lambda entry: natural_order(entry[0].name))
    naming = {c.name for c, reason in unfit if reason in _NAMING_ROWS | {Unfit.META}}
    rules = ReadingRules(
        target=target_rule,
        features=tuple(features.rules[name] for name in sorted(features.rules, key=natural_order)),
        identifiers=tuple(sorted(naming if groups is None else {*naming, groups.name})),
        headerless_width=source.width if settings.no_header else None,
        decimal=decimal,
        encoding=settings.encoding,
    )
    table, texts = _frames(rules.features, features.values, len(labels.codes))
    positive = None
    if typed := settings.positive:
        positive = find_label(target_rule.categories.get(typed) or typed, labels.names)
    return LabelledTable(
        features=table,
        labels=pd.Series(labels.as_text(), name=target.name),
        groups=groups,
        is_test=is_test,
        positive=positive,
        dropped={column.name: reason.value for column, reason in unfit},
        texts=texts,
        rules=rules,
        file_rows=target.rows,
        **vars(log.findings()),
    )


def _apply_options(columns: list[Column], names: Names, settings: TableSettings) -> None:
    keep = names.select(settings.keep)
    for at in keep:
        columns[at].keep = True
    for at in names.select(settings.ignore) - keep:
        columns[at].unfit = Unfit.IGNORED
    for at in names.select(settings.categorical):
        columns[at].asked = "categorical"
    for at in names.select(settings.text):
        columns[at].asked = "text"


def _take_labels(source: Source, place: int, log: Log) -> tuple[ColumnRule, Categories]:
    """The classes. The rows that have none are taken out of the source."""
    column = source.columns[place]
    rule = roles.label_rule(column)
    labels = read_categories(column, rule)
    roles.check_classes(column, labels)
    log_spellings(column, rule, log)
    if (unlabelled := labels.codes < 0).any():
        found = [quoted(text) if text else "empty" for text in column.take(unlabelled).spellings[0]]
        log.leave_out(
            column.rows[unlabelled], f"no label ({column.name!r} is {joined(found, 'or')})"
        )
        source.columns = [each.take(~unlabelled) for each in source.columns]
    return rule, labels._replace(codes=labels.codes[~unlabelled])


def _set_aside(
    source: Source, taken: set[Column | None], no_header: bool, unfit: dict[Column, Unfit]
) -> list[Column]:
    """The columns to consider, in order of name. One with no name and no values just goes."""
    free = []
    for column, name in zip(source.columns, source.header, strict=True):
        if column in taken or (column.is_empty and not name):
            continue
        is_weight = column.unfit is Unfit.WEIGHT and not column.keep
        if is_weight and (odd := column.values != column.values[0]).any():
            problem = "is a weight, and the models count every row once"
            cure = "repeat each row as often as it counts"
            raise column.refusal(odd, problem, cure, column.option("ignore"))
        if column.unfit is Unfit.IGNORED:
            unfit[column] = Unfit.IGNORED
        elif name or no_header or column.keep or (column.kinds != EMPTY).mean() > 0.5:
            free.append(column)
        else:
            unfit[column] = Unfit.BESIDE
    return sorted(free, key=lambda column: natural_order(column.name))


def _only_split(splits: list[Column]) -> Column | None:
    if len(splits) > 1:
        names = joined([repr(column.name) for column in splits], most=5)
        options = (column.option("split") for column in splits[:2])
        raise Refusal(f"the columns {names} each mark train and test", "keep one", *options)
    return splits[0] if splits else None


def _divided(groups: pd.Series, is_test: pd.Series | None) -> str | None:
    """What to say if a fixed split divides a group."""
    if is_test is None or not (both := set(groups[is_test]) & set(groups[~is_test])):
        return None
    return (
        f"{is_test.name!r} puts group {quoted(min(both))} of {groups.name!r} in both train and test"
    )


def _subjects_as_groups(
    column: Column, is_test: pd.Series | None, features: FeatureReader, log: Log
) -> pd.Series | None:
    groups = roles.read_groups(column, log, asked_for=False)
    if divided := _divided(groups, is_test):
        log.caution(f"{divided}, so the scores may flatter; --ignore the split to group by", column)
        return None
    del features.unfit[column]
    log.note(
        f"{column.name!r} seems to name subjects, so the rows of each stay on one side of every "
        "split; --no-group turns that off"
    )
    return groups


def _no_features(unfit: dict[Column, Unfit]) -> InputError:
    if not unfit:
        return InputError("there is no column beside the target; add some to predict it from")
    reasons = joined([f"{c.name!r} ({reason.value})" for c, reason in unfit.items()], most=3)

    def option(column: Column) -> str:
        is_many = len(column.spellings.texts) > MAX_CATEGORIES and column.kinds.max() == WORD
        return column.option("text" if is_many or unfit[column] is Unfit.DISTINCT else "keep")

    usable = [
        option(column)
        for column, reason in unfit.items()
        if reason not in {Unfit.IGNORED, Unfit.EMPTY, Unfit.CONSTANT, Unfit.NESTED}
    ]
    return Refusal(f"every feature was dropped: {reasons}", "add some", *usable[:2])


def _frames(
    rules: Sequence[ColumnRule], values: dict[str, Any], rows: int
) -> tuple[pd.DataFrame, pd.DataFrame | None]:
    """The features and the texts, in the order of the rules."""
    numeric, categorical, text = (
        {rule.name: values[rule.name] for rule in rules if rule.kind == kind}
        for kind in ("numeric", "categorical", "text")
    )
    block = np.array(list(numeric.values())).reshape(len(numeric), rows).T
    block += 0.0  # -0.0 becomes 0.0
    features = pd.DataFrame(block, columns=pd.Index(list(numeric), dtype=str), copy=False)
    if categorical:
        features = pd.concat([features, pd.DataFrame(categorical)], axis="columns")
        features = features[[rule.name for rule in rules if rule.kind != "text"]]
    return features, pd.DataFrame(text) if text else None


def _name_by_position(source: Source, width: int, target: str) -> None:
    """Give columns the names that they had in a training table with no header."""
    names = [f"column {position}" for position in range(1, width + 1)]
    if len(source.columns) == width - 1:
        names.remove(target)
    elif len(source.columns) < width or source.width > width:
        raise InputError(
            f"{source.width} columns, and the training table has {width}; give the same ones in "
            "the same order, with or without the class"
        )
    source.columns = source.columns[: len(names)]
    for column, name in zip(source.columns, names, strict=True):
        column.name = name


def _new_rows(source: Source, rules: ReadingRules, log: Log) -> NewRows:
    names = Names([column.name for column in source.columns])
    _refuse_absent_features(source, names, rules)
    columns = [source.columns[names.find(rule.name)] for rule in rules.features]
    numeric = [c for c, rule in zip(columns, rules.features, strict=True) if rule.kind == "numeric"]
    settle_decimal_mark(source, numeric, None, trained=rules.decimal)
    values = {
        rule.name: _new_values(column, rule, log)
        for column, rule in zip(columns, rules.features, strict=True)
    }
    rows = pd.Index(columns[0].rows, name="row")
    features, texts = _frames(rules.features, values, len(rows))

    labels = None
    for at in names.matches(rules.target.name)[:1]:
        if source.columns[at] not in columns:
            columns.append(source.columns[at])
            classes = _new_values(columns[-1], rules.target, log)
            labels = pd.Series(classes, rows, name=rules.target.name)
    known = {source.columns[at]: name for name in rules.identifiers for at in names.matches(name)}
    used = set(columns)
    identifiers = {
        known.get(column, column.name): read_text(column).array
        for column in source.columns
        if column not in used and (column in known or has_identifier_name(column.name))
    }
    return NewRows(
        features.set_axis(rows),
        None if texts is None else texts.set_axis(rows),
        labels,
        pd.DataFrame(identifiers, index=rows),
        **vars(log.findings()),
    )


def _refuse_absent_features(source: Source, names: Names, rules: ReadingRules) -> None:
    absent = [rule.name for rule in rules.features if not names.matches(rule.name)]
    if not absent:
        return
    used = {at for rule in (*rules.features, rules.target) for at in names.matches(rule.name)}
    spare = [column.name for at, column in enumerate(source.columns) if at not in used]
    if near := get_close_matches(absent[0], spare, n=1):
        raise InputError(f"no column {absent[0]!r}; did you mean {near[0]!r}? Then rename it")
    raise InputError(
        f"no column {joined(list(map(repr, absent)), 'or', most=5)}; add every feature of the "
        "training table, with empty cells where a value is not known"
    )


def _new_values(column: Column, rule: ColumnRule, log: Log) -> Any:
    if rule.kind == "text":
        return read_text(column)
    if rule.kind == "numeric":
        values = read_numbers(column, rule)
        log.missing(column, np.isnan(values))
        if codes := missing_codes(values, distinct_numbers(values)):
            topic = "Far from the other new values; empty those cells if they mean missing"
            log.caution(topic, column, joined(list(map(spelt, codes))))
        return values
    categories = read_categories(column, rule)
    log.missing(column, categories.codes < 0)
    if unseen := sorted(set(categories.names).difference(rule.categories.values())):
        log.caution("Not in the training table", column, joined(map(quoted, unseen), most=3))
    return categories.as_text()
