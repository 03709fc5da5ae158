"""Check params.yaml against the data before any job starts.

The Snakefile imports this, so pandas is loaded only when a user's table has to be read.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from knnlab.errors import InputError, suggest
from knnlab.params import Params
from knnlab.params.base import SliceSettings
from knnlab.params.sections import FEWEST_OF_A_CLASS, FOLDS, TEST_SHARE, SectionSettings
from knnlab.params.tables import TableSettings
from knnlab.tables.bundled import BUNDLED, Outline

if TYPE_CHECKING:
    from knnlab.tables.labelled import LabelledTable

MOST_SLICE_CELLS = 20_000_000
FEWEST_FOR_THE_CURSE = 4  # rows of each class


def check_against_data(params: Params, up_to_date: Callable[[str], bool]) -> None:
    """Raise InputError for an unknown dataset, column or label, or a class or k that cannot fit.

    A user's table is read only for the jobs that are not `up_to_date`.
    """

    @cache
    def users_table(dataset: str) -> "LabelledTable":
        return _read(params.datasets[dataset])

    def look_up(wanted: SliceSettings) -> tuple[Outline, "LabelledTable | None"]:
        if wanted.dataset in BUNDLED:
            return BUNDLED[wanted.dataset], None
        if wanted.dataset not in params.datasets:
            known = [*BUNDLED, *params.datasets]
            raise InputError(f"no dataset {wanted.dataset!r}; {suggest(wanted.dataset, known)}")
        table = users_table(wanted.dataset)
        _check_not_set_aside(table, wanted.columns)
        return Outline(list(table.features), table.class_counts), table

    for name in params.datasets:
        with blaming(f"datasets.{name}"):
            if name.casefold() in BUNDLED:
                raise InputError(f"{name.casefold()!r} is a bundled dataset; rename yours")
            if not up_to_date(f"export_table/{name}"):
                users_table(name)
    for name, section in params.sections.items():
        if not up_to_date(f"evaluate_section/{name}"):
            with blaming(f"sections.{name}"):
                _check_section(section, *look_up(section))
    if not up_to_date("curse_tables"):
        with blaming("curse"):
            _check_curse(params.curse, look_up(params.curse)[0])


@contextmanager
def blaming(key: str) -> Iterator[None]:
    """Start the message of an InputError with the setting that caused it."""
    try:
        yield
    except InputError as error:
        raise InputError(f"params.yaml: {key}: {error}") from None


def select_columns(available: Sequence[str], wanted: str | Sequence[str]) -> list[str]:
    """The columns that a glob or a list names, in the table's order.

    >>> select_columns(["mean area", "area error", "mean radius"], "mean *")
    ['mean area', 'mean radius']
    """
    known = set(available)
    if isinstance(wanted, str) and wanted not in known:
        if matches := [name for name in available if fnmatchcase(name, wanted)]:
            return matches
        raise InputError(f"no column matches {wanted!r}; {suggest(wanted, available)}")
    names = dict.fromkeys([wanted] if isinstance(wanted, str) else wanted)
    if not names:
        raise InputError("the list of columns is empty; name at least one")
    for name in names:
        if name not in known:
            raise InputError(f"no column {name!r}; {suggest(name, available)}")
    return [name for name in available if name in names]


def check_max_k(max_k: int | None, fold_rows: int) -> None:
    if max_k is not None and max_k > fold_rows:
        raise InputError(
            f"max_k is {max_k}, but a fold has at most {fold_rows} training rows; lower max_k"
        )


def _read(settings: TableSettings) -> "LabelledTable":
    path = Path(settings.path)
    if not path.is_file():
        if Path(f"{path}.dvc").is_file():
            raise InputError(f"{path} is missing; restore it with `dvc checkout` or `dvc pull`")
        raise InputError(f"no file {path}; correct the path, or put the table there")

    from knnlab.tables.reading import read_table

    return read_table(path, settings)


def _check_not_set_aside(table: "LabelledTable", wanted: str | Sequence[str]) -> None:
    """A column that is in the user's file is not unknown to them, so say why it is no feature."""
    reasons = table.dropped | {str(table.labels.name): "it holds the class"}
    for name in [wanted] if isinstance(wanted, str) else wanted:
        if name in reasons:
            raise InputError(f"column {name!r} is not a feature ({reasons[name]}); leave it out")


def _check_curse(curse: SliceSettings, outline: Outline) -> None:
    select_columns(outline.columns, curse.columns)
    label, rows = min(outline.class_counts.items(), key=lambda item: item[1])
    if rows < FEWEST_FOR_THE_CURSE:
        raise InputError(
            f"too few rows in class {label!r} to split ({rows}; it takes {FEWEST_FOR_THE_CURSE}); "
            "choose another dataset or add rows"
        )


def _check_section(
    section: SectionSettings, outline: Outline, table: "LabelledTable | None"
) -> None:
    columns = select_columns(outline.columns, section.columns)
    positive = section.positive
    if positive not in outline.class_counts:
        from knnlab.tables.parsing.roles import find_label

        positive = find_label(positive, list(outline.class_counts))
    positives, total = outline.class_counts[positive], sum(outline.class_counts.values())
    _check_both_sides(positive, [total - positives, positives], FEWEST_OF_A_CLASS, "rows")
    rows = min(total, section.max_rows)
    training = rows - math.ceil(TEST_SHARE * rows)
    if table is not None:
        _check_cells(table, columns, rows)
        training = min(rows, _most_training_rows(table, positive) or training)
    check_max_k(section.max_k, training - math.ceil(training / FOLDS))


def _check_cells(table: "LabelledTable", columns: list[str], rows: int) -> None:
    categorical = set(table.categorical)
    width = sum(table.features[name].nunique() if name in categorical else 1 for name in columns)
    if rows * width > MOST_SLICE_CELLS:
        raise InputError(
            f"{rows:,} rows of {width:,} columns (one for each category) is over the "
            f"{MOST_SLICE_CELLS:,} cells of a section; choose fewer columns or lower max_rows"
        )


def _most_training_rows(table: "LabelledTable", positive: str) -> int | None:
    """Check a table that has groups or its own test rows; None for a table with neither."""
    is_positive = table.labels == positive
    sides = [~is_positive, is_positive]
    if table.is_test is not None:
        tested = [(side & table.is_test).sum() for side in sides]
        _check_both_sides(positive, tested, 1, "test rows")
        sides = [side & ~table.is_test for side in sides]
        _check_both_sides(positive, [side.sum() for side in sides], FOLDS, "training rows")
    elif table.groups is None:
        return None
    if table.groups is not None:
        groups = [table.groups[side].nunique() for side in sides]
        _check_both_sides(positive, groups, FEWEST_OF_A_CLASS, f"groups of {table.groups.name!r}")
    return int(sum(side.sum() for side in sides))


def _check_both_sides(positive: str, counts: Sequence[int], fewest: int, unit: str) -> None:
    """`counts` are for all the other classes together, then for the positive one."""
    for count, side in zip(counts, ["outside", "in"], strict=True):
        if count < fewest:
            raise InputError(
                f"too few {unit} {side} class {positive!r} to split ({count}; it takes {fewest}); "
                "choose another positive class or add rows"
            )
