"""What was decided for a training table, kept so that new rows are read in the same way."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, ValidationError

from knnlab.errors import InputError

VERSION = 1


class ColumnRule(BaseModel):
    """How one column's cells become values."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    name: str
    kind: Literal["numeric", "categorical", "text"]
    unit: str = ""  # typed beside the numbers
    missing: tuple[tuple[float, float], ...] = ()  # closed ranges of codes for a missing number
    categories: dict[str, str | None] = {}  # each spelling's category, or None for missing
    as_written: bool = False  # whether a new spelling, such as `male`, differs from `Male`


class ReadingRules(BaseModel):
    """All that `read_new_table` needs. It is stored with a table and in a saved model."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    target: ColumnRule
    features: tuple[ColumnRule, ...]
    identifiers: tuple[str, ...] = ()  # columns that name a row or its group
    headerless_width: int | None = None  # the number of columns, if they have no names
    decimal: Literal[".", ","] | None = None  # None if no number showed it
    encoding: str | None = None

    def to_json(self) -> dict[str, Any]:
        """The rules as plain values that `json.dumps` takes."""
        return {"version": VERSION, **self.model_dump(mode="json", exclude_defaults=True)}

    @classmethod
    def from_json(cls, stored: Any) -> "ReadingRules":
        """The rules that `to_json` gave."""
        if isinstance(stored, dict) and stored.get("version", VERSION) != VERSION:
            raise InputError("the rules for reading come from a newer knnlab; upgrade knnlab")
        try:
            return cls.model_validate(stored)
        except ValidationError:
            raise InputError("the rules for reading are damaged; save the file again") from None
