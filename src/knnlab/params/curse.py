"""The settings of the curse study."""

from typing import Annotated

from pydantic import Field, field_validator

from knnlab.params.base import Name, Seed, SliceSettings, SplitCount

NoiseCount = Annotated[int, Field(strict=True, ge=0, le=20_000)]


class CurseSettings(SliceSettings):
    dataset: Name = "breast_cancer"
    noise_columns: list[NoiseCount] = Field(default=[0, 10, 30, 100, 300, 1000])
    splits: SplitCount = 20
    seed: Seed = 0

    @field_validator("noise_columns")
    @classmethod
    def _add_some_noise(cls, counts: list[int]) -> list[int]:
        if not any(counts):
            raise ValueError("no noise would be added; give a count above 0")
        return counts
