"""Sort a table's other columns into numbers, categories and those to drop."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from knnlab.errors import InputError
from knnlab.io.limits import MAX_CATEGORIES
from knnlab.io.names import natural_order
from knnlab.io.parsing import screening
from knnlab.io.parsing.amounts import (
    decimal_marks,
    holds_numbers,
    named_levels,
    read_numbers,
    refuse_if_numeric,
    unit_of,
)
from knnlab.io.parsing.categories import Categories, read_categories
from knnlab.io.parsing.cells import GAP, NUMBER
from knnlab.io.parsing.column import Column
from knnlab.io.parsing.phrases import quoted
from knnlab.results.wording import joined

_NAMED_LEVELS = "Read as categories, since a few numbers stand beside a common word"
_TELLS_THE_CLASS = (
    "Enough alone to tell the class; pass --ignore if that is an identifier or a leak"
)


@dataclass
class Features:
    """`keep` and `categorical` hold the positions of the columns that the user named."""

    labels: Categories
    keep: set[int]
    categorical: set[int]
    numbers: dict[str, np.ndarray] = field(default_factory=dict)
    words: dict[str, Any] = field(default_factory=dict)
    units: dict[str, str] = field(default_factory=dict)
    dropped: dict[str, str] = field(default_factory=dict)
    findings: dict[str, list[str]] = field(default_factory=dict)  # a note's start -> its instances

    def read(self, columns: list[Column], decimal: str | None) -> None:
        numeric = []
        for column in columns:
            position = column.position
            declared = position in self.categorical or position in column.grid.declared_categorical
            if holds_numbers(column) and not declared:
                numeric.append(column)
            else:
                self._add_categories(column, declared)
        if numeric:
            is_decimal = decimal_marks(numeric[0].grid, numeric, decimal)
            for column in numeric:
                self._add_numbers(column, read_numbers(column, is_decimal, decimal is not None))

    def notes(self) -> list[str]:
        return [f"{start}: {joined(found, most=5)}" for start, found in self.findings.items()]

    def note_spellings(self, name: str, categories: Categories) -> None:
        for spelling, category in categories.merged:
            self._note("Read as the same", f"{quoted(spelling)} as {quoted(category)} in {name!r}")

    def _add_numbers(self, column: Column, values: np.ndarray) -> None:
        if self._drops(column, screening.unfit_numbers(column, values, self.labels)):
            return
        self.numbers[column.name] = values
        if screening.ranges_tell_the_class(values, self.labels.codes):
            self._note(_TELLS_THE_CLASS, repr(column.name))
        if (gaps := column.kinds == GAP).any():
            self._note_missing(column.name, sorted(set(column.grid.texts(gaps, column.position))))
        if unit := unit_of(column):
            self.units[column.name] = unit
            self._note("Read as numbers, without the unit", f"{unit!r} in {column.name!r}")

    def _add_categories(self, column: Column, declared: bool) -> None:
        asked_for = column.position in self.categorical
        if not asked_for and self._drops(column, screening.unfit_by_form(column)):
            return
        levels = [] if declared else named_levels(column)
        if not declared and not levels and column.kinds.max() > NUMBER:
            refuse_if_numeric(column)
        categories = read_categories(column, as_written=column.position in self.keep)
        if self._drops(column, screening.unfit_categories(column.name, categories, self.labels)):
            return
        if len(categories.names) > MAX_CATEGORIES:
            raise InputError(
                f"column {column.name!r} has {len(categories.names):,} categories, and the limit "
                f"is {MAX_CATEGORIES:,}; merge the rare ones, or pass {column.option('ignore')}"
            )
        self.words[column.name] = categories.as_text()
        self.note_spellings(column.name, categories)
        self._note_missing(column.name, categories.missing_words)
        for level in levels:
            self._note(_NAMED_LEVELS, f"{quoted(level)} in {column.name!r}")
        if screening.tells_the_class(categories.codes, self.labels.codes):
            self._note(_TELLS_THE_CLASS, repr(column.name))

    def _drops(self, column: Column, reason: str | None) -> bool:
        if reason is None or (column.position in self.keep and reason != "empty"):
            return False
        self.dropped[column.name] = reason
        return True

    def _note_missing(self, name: str, words: list[str]) -> None:
        for word in words:
            self._note("Read as missing", f"{quoted(word)} in {name!r}")

    def _note(self, start: str, instance: str) -> None:
        self.findings.setdefault(start, []).append(instance)


def as_frame(numbers: dict[str, np.ndarray], words: dict[str, Any], rows: int) -> pd.DataFrame:
    """The columns in order of name, so that their order in the file cannot change a result."""
    block = np.array(list(numbers.values())).reshape(len(numbers), rows).T
    parts = [
        pd.DataFrame(block, columns=list(numbers), copy=False),
        pd.DataFrame(words, index=pd.RangeIndex(rows)),
    ]
    return pd.concat(parts, axis="columns")[sorted([*numbers, *words], key=natural_order)]
