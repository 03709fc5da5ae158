"""The settings of the curse study."""

from typing import Annotated

from pydantic import Field, field_validator

from knnlab.errors import InputError
from knnlab.io.bundled import Outline
from knnlab.io.names import select_columns
from knnlab.params.base import Name, Seed, SliceSettings, SplitCount

FEWEST_OF_A_CLASS = 4
NoiseCount = Annotated[int, Field(strict=True, ge=0, le=20_000)]


class CurseSettings(SliceSettings):
    dataset: Name = "breast_cancer"
    noise_columns: list[NoiseCount] = Field(default=[0, 10, 30, 100, 300, 1000])
    splits: SplitCount = 20
    stacked_splits: SplitCount = 5  # the first so many, since stacked k-NN is slow
    seed: Seed = 0

    @field_validator("noise_columns")
    @classmethod
    def _add_some_noise(cls, counts: list[int]) -> list[int]:
        if not any(counts):
            raise ValueError("no noise would be added; give a count above 0")
        return counts


def check_curse(curse: SliceSettings, outline: Outline) -> None:
    select_columns(outline.columns, curse.columns)
    label, rows = min(outline.class_counts.items(), key=lambda item: item[1])
    if rows < FEWEST_OF_A_CLASS:
        raise InputError(
            f"too few rows in class {label!r} to split ({rows}; it takes {FEWEST_OF_A_CLASS}); "
            "choose another dataset or add rows"
        )
