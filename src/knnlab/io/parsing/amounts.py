"""Columns of numbers, however they were typed."""

import re
from collections import Counter

import numpy as np

from knnlab.errors import InputError
from knnlab.io.limits import MAX_MAGNITUDE
from knnlab.io.parsing.cells import (
    COMMA,
    GAP,
    MAYBE_COMMA,
    MAYBE_POINT,
    MEASURE,
    NUMBER,
    POINT,
    WORD,
)
from knnlab.io.parsing.column import Column
from knnlab.io.parsing.grid import Grid

# Categories may hold digits (`1st`, `10-19`), but not in more spellings than this.
_MOST_NUMBERED_CATEGORIES = 20
_MOST_LEVELS = 10
_MOST_NAMED_LEVELS = 2
_NUMBER_IN_TEXT = re.compile(r"^(about|approx|ca|circa|USD|EUR|GBP|CHF)?\W*\d|\d[.,]\d")
_DIGITS = re.compile(r"[\d.,][\d.,'’ ]*([eE][+-]?\d+)?")
_PLURAL = re.compile(r"(?<=[a-z]{3})s$")  # `days`, but not `ms`


def holds_numbers(column: Column) -> bool:
    """Whether every cell is missing or a number, all with the same unit or none."""
    highest = column.kinds.max()
    if highest != MEASURE:
        return highest == NUMBER
    return not _odd_units(column).any()


def named_levels(column: Column) -> list[str]:
    """The words in a short scale of whole numbers, as in `2, 3, 4+`; none for another column.

    Each must be common, or it is a slip among numbers, and none may be a level with a unit.
    """
    texts, kinds, values, counts, _ = column.spellings
    levels, is_named = values[kinds == NUMBER], kinds >= MEASURE
    is_scale = (
        0 < len(levels) <= _MOST_LEVELS
        and (levels % 1 == 0).all()
        and is_named.sum() <= _MOST_NAMED_LEVELS
        and (counts[is_named] >= max(5, counts.sum() / 50)).all()
        and not np.isin(values[is_named], levels).any()
    )
    return [texts[spelling] for spelling in np.flatnonzero(is_named)] if is_scale else []


def refuse_if_numeric(column: Column) -> None:
    """Stop at a column of numbers with some other cells, which must not pass for categories."""
    texts, kinds, _, counts, _ = column.spellings
    numbers, measures, words = (kinds == kind for kind in (NUMBER, MEASURE, WORD))
    if (
        counts[numbers].sum() >= counts[measures | words].sum()
        or numbers.sum() > max((measures | words).sum(), 2)
        or ((numbers | measures).sum() > max(words.sum(), 10))
    ):
        faulty = column.kinds == WORD
        if faulty.any():
            raise _not_a_number(column, faulty)
        raise column.refusal(
            _odd_units(column), f"differs in its unit from the other numbers; {_cures(column)}"
        )
    # Nearly all distinct, they are identifiers, which are dropped.
    if (
        _MOST_NUMBERED_CATEGORIES < len(texts) < counts.sum() / 2
        and np.mean([bool(_NUMBER_IN_TEXT.search(text)) for text in texts]) > 0.8
    ):
        raise _not_a_number(column, column.kinds == WORD)


def decimal_marks(grid: Grid, columns: list[Column], stated: str | None) -> dict[int, bool]:
    """Whether the mark in `1.234` and in `1,234` is decimal. One in doubt has no entry."""
    if stated is None:
        marks = grid.vocabulary.marks[grid.codes[:, [column.position for column in columns]]]
        points, commas = (marks == POINT).sum(), (marks == COMMA).sum()
        # Semicolons suggest decimal commas, and elsewhere one stray comma decides nothing.
        if points > 5 * commas or (grid.separator == "," and not commas):
            stated = "."
        elif commas > 5 * (points + (grid.separator != ";")):
            stated = ","
        else:
            return {} if commas or grid.separator == ";" else {MAYBE_POINT: True}
    return {MAYBE_POINT: stated == ".", MAYBE_COMMA: stated == ","}


def read_numbers(column: Column, is_decimal: dict[int, bool], stated: bool) -> np.ndarray:
    """The column as floats, with NaN for a missing cell."""
    vocabulary = column.grid.vocabulary
    if not holds_numbers(column) and column.kinds.max() > GAP:
        words = column.kinds == WORD
        raise _not_a_number(column, words if words.any() else _odd_units(column))
    values, marks = vocabulary.values[column.codes], vocabulary.marks[column.codes]
    if marks.max() >= MAYBE_POINT:
        contrary = COMMA if is_decimal.get(MAYBE_POINT) else POINT
        for mark in (MAYBE_POINT, MAYBE_COMMA):
            doubtful = marks == mark
            if not doubtful.any():
                continue
            if mark not in is_decimal or (not stated and (marks == contrary).any()):
                raise column.refusal(
                    doubtful,
                    "could have decimals or thousands; give the decimal mark with --decimal . "
                    "or --decimal ,",
                )
            if not is_decimal[mark]:
                values[doubtful] = np.rint(values[doubtful] * 1000)
    if (huge := np.abs(values) > MAX_MAGNITUDE).any():
        raise column.refusal(huge, f"is past the limit of {MAX_MAGNITUDE:g}; correct or empty it")
    return values + 0.0  # -0.0 becomes 0.0


def unit_of(column: Column) -> str:
    """The unit that most of the column's numbers have, or nothing."""
    if not (column.kinds == MEASURE).any():
        return ""
    rows: Counter[str] = Counter()
    for unit, count in zip(_units(column), column.spellings.counts, strict=True):
        if unit is not None:
            rows[unit] += count
    return max(rows, key=rows.__getitem__)


def _odd_units(column: Column) -> np.ndarray:
    """For each row, whether it is a number with another unit than most have."""
    usual = (unit_of(column), None)
    return np.array([unit not in usual for unit in _units(column)])[column.spellings.of_row]


def _units(column: Column) -> list[str | None]:
    """For each spelling, its unit; None where it is no number."""
    texts, kinds, *_ = column.spellings
    return [
        _PLURAL.sub("", _DIGITS.sub("", text, count=1).strip("+- "))
        if kind in (NUMBER, MEASURE)
        else None
        for text, kind in zip(texts, kinds.tolist(), strict=True)
    ]


def _not_a_number(column: Column, faulty: np.ndarray) -> InputError:
    return column.refusal(faulty, f"is not a plain number; {_cures(column)}")


def _cures(column: Column) -> str:
    return (
        f"correct or empty it, or pass {column.option('categorical')} or {column.option('ignore')}"
    )
