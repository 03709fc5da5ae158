"""Columns of numbers, however they were typed: their units, and their decimal mark."""

import re
from collections import Counter
from typing import Literal

import numpy as np
import pyarrow as pa

from knnlab.io.cells import MEASURE, MISSING, NUMBER, WORD, matches
from knnlab.io.limits import MAX_MAGNITUDE
from knnlab.io.rules import ColumnRule
from knnlab.io.source import Column, Refusal, Source

Mark = Literal[".", ","]

DURATION = "m:ss"  # the unit of a column such as lap times, which is read in seconds
_DURATION = re.compile(r"(\d+:)?\d+:[0-5]\d([.,]\d+)?")
_DIGITS = re.compile(r"[\d.,][\d.,'’ ]*([eE][+-]?\d+)?")
_PLURAL = re.compile(r"(?<=[a-z]{3})s$")  # `days`, but not `ms`
_EITHER_WAY = r"^[^\d.,]*[1-9]\d{{0,2}}[{}]\d{{3}}($|[^\d.,eE]|[eE][^\d+-])"
_SHOWS_MARK = r"^[^{0}]*[{0}]\d[^.,]*\.?$|[{1}]\d\d\d?[{1}]\d"


def unit_of(column: Column) -> str:
    """The unit that most of the column's numbers have, or nothing."""
    highest = column.kinds.max()
    if highest == WORD:
        texts, kinds, _, counts, _ = column.spellings
        sample = np.flatnonzero(kinds > MISSING)[:200]
        timed = [bool(_DURATION.fullmatch(texts[at])) for at in sample]
        if np.mean(timed) > 0.8 and len(sample) > min(10, counts.sum() / 2):
            return DURATION
    if highest < MEASURE or not (column.kinds == MEASURE).any():
        return ""
    rows: Counter[str] = Counter()
    for unit, count in zip(_units(column), column.spellings.counts, strict=True):
        if unit is not None:
            rows[unit] += count
    return max(rows, key=rows.__getitem__)


def holds_numbers(column: Column) -> bool:
    """Whether each cell is missing or a number, all with one unit or none; or most are times."""
    highest = column.kinds.max()
    if highest == WORD:
        return unit_of(column) == DURATION
    return highest == NUMBER or (highest == MEASURE and not _other_units(column).any())


def read_numbers(column: Column, rule: ColumnRule) -> np.ndarray:
    """The column as floats, with NaN for a missing value. `settle_decimal_mark` comes first."""
    values = column.values
    if column.kinds.max() > NUMBER:
        texts, kinds, _, _, of_row = column.spellings
        if rule.unit == DURATION:
            seconds = np.array(list(map(_seconds, texts)))[of_row]
            if (odd := np.isnan(seconds) & (column.kinds > MISSING)).any():
                raise _refusal(column, odd, "is not a time such as 4:35")
            return seconds
        if (kinds == WORD).any():
            raise not_numbers(column)
        if (odd := np.array([unit not in (None, "", rule.unit) for unit in _units(column)])).any():
            raise _refusal(column, odd[of_row], "has a unit that the table's numbers do not have")
    for low, high in (*rule.missing, *column.missing):
        values = np.where((values >= low) & (values <= high), np.nan, values)
    if max(np.fmax.reduce(values), -np.fmin.reduce(values)) > MAX_MAGNITUDE:
        huge = np.abs(values) > MAX_MAGNITUDE
        raise _refusal(column, huge, f"is past the limit of {MAX_MAGNITUDE:g}")
    return values


def not_numbers(column: Column, *options: str) -> Refusal:
    """The refusal of a column of numbers that has some other cells."""
    if not (words := column.kinds == WORD).any():
        return _refusal(
            column, _other_units(column), "differs in its unit from the others", *options
        )
    problem = "is stored as text" if column.declared == "string" else "is not a plain number"
    return _refusal(column, words, problem, *options)


def settle_decimal_mark(
    source: Source, columns: list[Column], stated: Mark | None, trained: Mark | None = None
) -> Mark | None:
    """Decide whether `1.234` and `1,234` have decimals or thousands, and correct their values.

    The user's `stated` mark is certain; the training table's holds unless this file contradicts it.
    """
    columns = [column for column in columns if column.texts.null_count < len(column.texts)]
    mark = stated or trained
    if not columns or not (source.has_commas or source.separator == ";" or mark == ","):
        has_points = any((np.floor(column.values) < column.values).any() for column in columns)
        return mark or ("." if has_points else None)
    texts = pa.concat_arrays([column.texts.combine_chunks() for column in columns])
    doubtful, shown = {}, {}
    for each, other in (".,", ",."):
        doubtful[each] = matches(texts, _EITHER_WAY.format(each)).reshape(len(columns), -1)
        shown[each] = matches(texts, _SHOWS_MARK.format(each, other)).reshape(len(columns), -1)
        shown[each] &= ~doubtful[each]
    mark = stated or _shown_mark(shown["."].sum(), shown[","].sum(), source.separator, trained)
    if mark is None and source.separator != ";" and not (shown[","] | doubtful[","]).any():
        mark = None if trained else "."
    for at, column in enumerate(columns):
        thousands = "," if mark == "." else "."
        in_doubt = doubtful["."][at] | doubtful[","][at]
        if in_doubt.any() and not stated and (mark is None or shown[thousands][at].any()):
            raise column.refusal(
                in_doubt,
                "could have decimals or thousands",
                f"write every number with the decimal mark {trained or '.'!r} and no other",
                "--decimal .",
                "--decimal ,",
            )
        are_thousands = doubtful[thousands][at]
        column.values[are_thousands] = np.rint(1000 * column.values[are_thousands])
    return mark


def _shown_mark(
    points: int, commas: int, separator: str | None, trained: Mark | None
) -> Mark | None:
    if trained and not (commas if trained == "." else points):
        return trained
    # Semicolons suggest decimal commas, and elsewhere one stray comma decides nothing.
    if points > 5 * (commas + (trained == ",")) or (separator == "," and not (commas or trained)):
        return "."
    return "," if commas > 5 * (points + (separator != ";" or trained == ".")) else None


def _seconds(text: str) -> float:
    if not _DURATION.fullmatch(text):
        return np.nan
    parts = reversed(text.replace(",", ".").split(":"))
    return sum(float(part) * 60**place for place, part in enumerate(parts))


def _other_units(column: Column) -> np.ndarray:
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


def _refusal(column: Column, faulty: np.ndarray, problem: str, *options: str) -> Refusal:
    return column.refusal(faulty, problem, "correct or empty it", *options, column.option("ignore"))
