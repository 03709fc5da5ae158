"""A table and a query that can be worked by hand, in the exercise or on a worksheet."""

from collections.abc import Sequence
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, model_validator

from knnlab.params.base import Settings, Text
from knnlab.results.wording import counted

ROW_NAME = "#"  # heads the column of row numbers in the solution's tables
_MOST_ROWS, _MOST_COLUMNS, _MOST_CLASSES = 1000, 100, 30
_LARGEST = 1e100  # its square still fits in a float


def _as_value(value: Any) -> Any:
    if isinstance(value, str):
        return None if value.strip() in {"", "?"} else value.strip()
    if not isinstance(value, bool | int | float | None):
        raise ValueError(f"{value} is not a number or a word; put it in quotes")
    if value is not None and not abs(value) <= _LARGEST:
        raise ValueError(f"{value} is not a usable number; write null for a missing value")
    return int(value) if isinstance(value, float) and value.is_integer() else value


Value = Annotated[bool | int | float | str | None, BeforeValidator(_as_value)]


def is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


class Problem(Settings):
    """The last column is the class. A missing value is null or "?"."""

    columns: tuple[Text, ...]
    rows: tuple[tuple[Value, ...], ...]
    query: tuple[Value, ...]

    @model_validator(mode="after")
    def _can_be_worked(self) -> Self:
        self._check_shape()
        labels = [row[-1] for row in self.rows]
        if None in labels:
            raise ValueError(f"row {labels.index(None) + 1} has no class; give it one")
        classes = len(
            {str(label).lower() if isinstance(label, bool) else str(label) for label in labels}
        )
        if not 2 <= classes <= _MOST_CLASSES:
            raise ValueError(
                f"the last column, {self.columns[-1]!r}, is the class and needs 2 to "
                f"{_MOST_CLASSES} different values, not {classes}"
            )
        for index, name in enumerate(self.columns[:-1]):
            _check_column(name, [row[index] for row in self.rows], self.query[index])
        return self

    def _check_shape(self) -> None:
        width = len(self.columns)
        if not 2 <= width <= _MOST_COLUMNS:
            raise ValueError(f"give 2 to {_MOST_COLUMNS} columns, the class last, not {width}")
        for index, name in enumerate(self.columns):
            if name in ("", ROW_NAME, *self.columns[:index]):
                raise ValueError(f"the column name {name!r} is empty or taken; rename it")
        if not 3 <= len(self.rows) <= _MOST_ROWS:
            raise ValueError(f"give 3 (for 3-NN) to {_MOST_ROWS:,} rows, not {len(self.rows):,}")
        for number, row in enumerate(self.rows, start=1):
            if len(row) != width:
                raise ValueError(
                    f"row {number} has {counted(len(row), 'value')} for {width} columns; "
                    "give one for each, with null for a missing value"
                )
        if len(self.query) != width - 1:
            raise ValueError(
                f"the query has {counted(len(self.query), 'value')}; give {width - 1}, "
                "one for each column but the class"
            )


def _check_column(name: str, values: Sequence[Value], asked: Value) -> None:
    present = {f"row {n}": value for n, value in enumerate(values, start=1) if value is not None}
    if not present:
        raise ValueError(f"column {name!r} has no values; fill it or remove it")
    if asked is not None:
        present["the query"] = asked
    (first_place, first), *others = present.items()
    for place, value in others:
        if is_number(value) != is_number(first):
            raise ValueError(
                f"column {name!r} has {first!r} in {first_place} but {value!r} in {place}; "
                "use only numbers, or only words (a number in quotes is a word)"
            )
