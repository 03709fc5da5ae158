"""What all groups of settings share."""

import re
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from knnlab.errors import suggest


def _as_text(value: Any) -> Any:
    """YAML reads `positive: 1` and `positive: true` as other types; in a table they are text."""
    return str(value).lower() if isinstance(value, bool | int | float) else value


def _fit_for_a_file(name: str) -> str:
    if not re.fullmatch(r"\w[\w-]{0,59}", name):
        raise ValueError(f"{name!r} names files, so use up to 60 letters, digits, '_' and '-'")
    return name


Text = Annotated[str, BeforeValidator(_as_text)]
Name = Annotated[Text, AfterValidator(_fit_for_a_file)]
Seed = Annotated[int, Field(strict=True, ge=0, lt=2**32)]
SplitCount = Annotated[int, Field(strict=True, ge=2, le=10_000)]


class Settings(BaseModel):
    """A group of settings that refuses unknown keys."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        for key in given:
            if key not in cls.model_fields:
                raise ValueError(f"unknown key {key!r}; {suggest(str(key), cls.model_fields)}")
        # A key with nothing after it, as when all its entries are commented out, is left unset.
        return {key: value for key, value in given.items() if value is not None}


class SliceSettings(Settings):
    """Some columns of a dataset: a glob, or a list of names."""

    dataset: Name
    columns: list[Text] | Text = "*"
