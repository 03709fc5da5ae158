"""Check a section's settings against its data, before any job starts."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

from knnlab.errors import InputError
from knnlab.io.bundled import Outline
from knnlab.io.names import select_columns
from knnlab.studies.activity import FEWEST_OF_A_CLASS, FOLDS, TEST_SHARE
from knnlab.studies.sections.settings import SectionSettings

if TYPE_CHECKING:
    from knnlab.io.labelled import LabelledTable

MOST_SLICE_VALUES = 20_000_000


def check_section(
    section: SectionSettings, outline: Outline, table: "LabelledTable | None"
) -> None:
    columns = select_columns(outline.columns, section.columns)
    positive = section.positive
    if positive not in outline.class_counts:
        from knnlab.io.names import find_label

        positive = find_label(positive, list(outline.class_counts))
    positives, total = outline.class_counts[positive], sum(outline.class_counts.values())
    _check_both_sides(positive, [total - positives, positives], FEWEST_OF_A_CLASS, "rows")
    rows = min(total, section.max_rows)
    training = rows - math.ceil(TEST_SHARE * rows)
    if table is not None:
        _check_size(table, columns, rows)
        training = min(rows, _most_training_rows(table, positive) or training)
    check_max_k(section.max_k, training - math.ceil(training / FOLDS))


def check_max_k(max_k: int | None, fold_rows: int) -> None:
    if max_k is not None and max_k > fold_rows:
        raise InputError(
            f"max_k is {max_k}, but a fold has at most {fold_rows} training rows; lower max_k"
        )


def _check_size(table: "LabelledTable", columns: list[str], rows: int) -> None:
    categorical = set(table.categorical)
    width = sum(table.features[name].nunique() if name in categorical else 1 for name in columns)
    if rows * width > MOST_SLICE_VALUES:
        raise InputError(
            f"{rows:,} rows of {width:,} columns (one for each category) is over the "
            f"{MOST_SLICE_VALUES:,} cells of a section; choose fewer columns or lower max_rows"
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
