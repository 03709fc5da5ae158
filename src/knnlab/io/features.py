"""Decide what each of a training table's other columns is: a feature of some kind, or unfit."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from knnlab.io import screening
from knnlab.io.categories import Categories, category_rule, log_spellings, read_categories
from knnlab.io.limits import MAX_CATEGORIES
from knnlab.io.names import quoted
from knnlab.io.numbers import (
    DURATION,
    Mark,
    holds_numbers,
    not_numbers,
    read_numbers,
    settle_decimal_mark,
    unit_of,
)
from knnlab.io.rules import ColumnRule
from knnlab.io.sentinels import distinct_numbers, is_far, missing_codes, spike
from knnlab.io.source import Column, Log, Refusal, Source, Unfit, spelt

_GROUPING = (Unfit.SUBJECT, Unfit.SHARED, Unfit.BLOCKS)  # the surest first
_TELLS_THE_CLASS = (
    "Enough alone to tell the class; pass --ignore if that is an identifier or a leak"
)


class _Numbers(NamedTuple):
    rule: ColumnRule
    values: np.ndarray
    distinct: np.ndarray  # in rising order, without NaN

    @classmethod
    def of(cls, column: Column, codes: Collection[float] = ()) -> "_Numbers":
        missing = (*column.missing, *((code, code) for code in sorted(codes)))
        rule = ColumnRule(name=column.name, kind="numeric", unit=unit_of(column), missing=missing)
        values = read_numbers(column, rule)
        return cls(rule, values, distinct_numbers(values))

    def codes(self) -> list[float]:
        return missing_codes(self.values, self.distinct)


@dataclass
class FeatureReader:
    """Collects the columns that are kept, each with its rule and values, and the unfit ones."""

    labels: Categories
    log: Log
    rules: dict[str, ColumnRule] = field(default_factory=dict)
    values: dict[str, Any] = field(default_factory=dict)
    unfit: dict[Column, Unfit] = field(default_factory=dict)
    _blocks: dict[Column, _Numbers] = field(default_factory=dict)  # dropped, but perhaps wrongly

    def read(self, source: Source, columns: list[Column], decimal: Mark | None) -> Mark | None:
        """Sort the columns, and return the decimal mark."""
        numeric = []
        for column in columns:
            if column.unfit and not (column.keep or column.asked):
                # A column that the file sets aside may still name the subjects.
                names_subjects = screening.unfit_by_form(column) is Unfit.SUBJECT
                self.unfit[column] = Unfit.SUBJECT if names_subjects else column.unfit
            elif column.asked == "text":
                self._add_text(column)
            elif not column.asked and _is_numeric(column):
                numeric.append(column)
            else:
                self._add_words(column)
        decimal = settle_decimal_mark(source, numeric, decimal)
        # A negative code that is plain in one column holds in each other that it is far from.
        negative = (_Numbers.of(c) for c in numeric if np.fmin.reduce(c.values) <= -9)
        shared = {code for numbers in negative for code in numbers.codes() if code <= -9}
        for column in numeric:
            self._add_numbers(column, _without_codes(column, shared))
        return decimal

    def subjects(self) -> list[Column]:
        """The columns that could be the groups, the likeliest first."""
        for column in self._unfit_as(Unfit.BLOCKS):
            # Where whole rows are copied, any measurement marks blocks.
            blocks = (other.values for other in self._blocks if other is not column)
            others = [*self.values.values(), *blocks]
            codes = (pd.Series(other).factorize()[0] for other in others)
            if others and all(screening.decides(column.values, each) for each in codes):
                self._restore(column)

        def order(column: Column) -> tuple[int, int]:
            # Patients hold their samples, and have more different values than their ages.
            reason, count = self.unfit[column], len(column.spellings.texts)
            return _GROUPING.index(reason), -count if reason is Unfit.BLOCKS else count

        return sorted(self._unfit_as(*_GROUPING), key=order)

    def restore_within(self, groups: pd.Series) -> None:
        """A subject's age marks blocks of rows too, but gives nothing away once they are groups."""
        for column in self._unfit_as(Unfit.BLOCKS):
            if screening.decides(pd.factorize(groups)[0], column.spellings.of_row):
                self._restore(column)

    def _unfit_as(self, *reasons: Unfit) -> list[Column]:
        return [column for column, reason in self.unfit.items() if reason in reasons]

    def _restore(self, column: Column) -> None:
        del self.unfit[column]
        self._add_numbers(column, self._blocks[column], screen=False)

    def _drops(self, column: Column, reason: Unfit | None) -> bool:
        if reason is None or (column.keep and reason is not Unfit.EMPTY):
            return False
        self.unfit[column] = reason
        return True

    def _add_text(self, column: Column) -> None:
        rule = ColumnRule(name=column.name, kind="text")
        self.rules[column.name], self.values[column.name] = rule, read_text(column)

    def _add_numbers(self, column: Column, numbers: _Numbers, screen: bool = True) -> None:
        rule, values, distinct = numbers
        is_missing = np.isnan(values)
        if len(distinct) == 1 and not column.keep and _is_a_flag(is_missing):
            return self._add_categories(column)
        filled = ~is_missing if is_missing.any() else slice(None)
        known, classes = values[filled], self.labels.codes[filled]
        reason = screening.unfit_numbers(column, known, distinct, classes, self.labels.names)
        if rule.unit == DURATION and reason in (None, Unfit.ROW_NUMBER):
            # Times count no rows, but a time of day can follow their order.
            reason = Unfit.ROW_NUMBER if screening.rises_with_the_classes(known, classes) else None
        if reason is Unfit.BLOCKS:
            self._blocks[column] = numbers
        if screen and self._drops(column, reason):
            return None
        self.rules[column.name], self.values[column.name] = rule, values
        self.log.missing(column, is_missing)
        if rule.unit:
            topic = "Read in seconds" if rule.unit == DURATION else "Read without the unit"
            self.log.note(topic, f"{rule.unit!r} in {column.name!r}")
        return self._log_doubts(column, known, distinct, classes)

    def _log_doubts(
        self, column: Column, known: np.ndarray, distinct: np.ndarray, classes: np.ndarray
    ) -> None:
        if screening.ranges_tell_the_class(known, classes):
            self.log.caution(_TELLS_THE_CLASS, column)
        if column.keep:
            return
        if (value := spike(known, distinct)) is not None:
            topic = "Common, but far from the other values; empty those cells if they mean missing"
            self.log.caution(
                topic, column, f"{spelt(float(value))} ({(known == value).sum():,} rows)"
            )
        if self.rules[column.name].unit == DURATION and (np.diff(known) >= 0).mean() > 0.9:
            self.log.caution("Rises with the rows; pass --ignore if it is a time of day", column)
        if len(distinct) == len(known) > 5 and screening.is_run(distinct, len(column.rows)):
            self.log.caution("Has each number once; pass --ignore if it numbers the rows", column)

    def _add_words(self, column: Column) -> None:
        is_guess = not (column.asked or column.declared)
        if not column.asked and self._drops(column, screening.unfit_by_form(column)):
            return None
        if not column.asked and column.declared != "categorical" and screening.is_prose(column):
            return self._add_text(column)
        is_unique = screening.is_nearly_unique(column)
        count = len(column.spellings.texts)
        levels = screening.named_levels(column) if is_guess else []
        if is_guess and not levels and screening.is_mostly_amounts(column):
            fits = not is_unique and count <= MAX_CATEGORIES
            raise not_numbers(column, *([column.option("categorical")] if fits else []))
        if column.declared == "string" and count > 10 and screening.is_written_as_numbers(column):
            self.log.caution("Stored as text, so not read as numbers", column)
        for level in levels:
            topic = "Read as categories, since a few numbers stand beside a common word"
            self.log.note(topic, f"{quoted(level)} in {column.name!r}")
        if self._drops(column, Unfit.DISTINCT if is_unique else None):
            return None
        return self._add_categories(column)

    def _add_categories(self, column: Column) -> None:
        rule = category_rule(column, as_written=column.asked is not None)
        categories = read_categories(column, rule)
        is_flag = len(categories.names) == 1 and _is_a_flag(categories.codes < 0)
        if is_flag:
            absent = "(absent)" if categories.names == ["absent"] else "absent"
            known = {text: name or absent for text, name in ({"": None} | rule.categories).items()}
            rule = rule.model_copy(update={"categories": known})
            categories = read_categories(column, rule)
        if self._drops(column, screening.unfit_categories(column, categories, self.labels)):
            return
        if len(categories.names) > MAX_CATEGORIES:
            raise Refusal(
                f"column {column.name!r} has {len(categories.names):,} categories, and the limit "
                f"is {MAX_CATEGORIES:,}",
                "merge the rare ones",
                column.option("ignore"),
            )
        self.rules[column.name], self.values[column.name] = rule, categories.as_text()
        filled = categories.codes >= 0
        self.log.missing(column, ~filled)
        log_spellings(column, rule, self.log)
        if is_flag:
            self.log.note("Read as present or absent, having only one value", repr(column.name))
        if filled.sum() >= 10 * len(categories.names) > 10 and screening.decides(
            categories.codes[filled], self.labels.codes[filled]
        ):
            self.log.caution(_TELLS_THE_CLASS, column)


def read_text(column: Column) -> pd.Series:
    return pd.Series(column.written(), dtype=str)


def _without_codes(column: Column, shared: set[float]) -> _Numbers:
    """The column's numbers, with its own codes and the table's `shared` ones as missing."""
    numbers = _Numbers.of(column)
    if column.keep:
        return numbers
    codes = set(numbers.codes())
    if shared:
        rest = numbers.distinct[~np.isin(numbers.distinct, [*shared, *codes])]
        codes |= {code for code in shared if is_far(code, rest)}
    return _Numbers.of(column, codes) if codes else numbers


def _is_numeric(column: Column) -> bool:
    return column.declared == "numeric" or (column.declared is None and holds_numbers(column))


def _is_a_flag(is_missing: np.ndarray) -> bool:
    """Whether a column with one value has enough rows with it and without it to mean something."""
    return 1 < is_missing.sum() < len(is_missing) - 1
