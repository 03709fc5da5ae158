"""The settings of the curse study."""

from typing import Annotated

from pydantic import Field

from knnlab.params.base import Name, Seed, SliceSettings, SplitCount, Text

NoiseCount = Annotated[int, Field(strict=True, ge=0, le=20_000)]


class CurseSettings(SliceSettings):
    dataset: Name = "breast_cancer"
    columns: list[Text] | Text = "mean *"
    noise_columns: list[NoiseCount] = Field(default=[0, 10, 30, 100, 300, 1000], min_length=1)
    splits: SplitCount = 20
    seed: Seed = 0
