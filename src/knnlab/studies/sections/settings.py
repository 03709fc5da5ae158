"""The settings of one section's activity."""

from typing import Annotated

from pydantic import Field

from knnlab.params.base import Seed, SliceSettings, Text


class SectionSettings(SliceSettings):
    positive: Text
    seed: Seed
    max_k: Annotated[int, Field(strict=True, ge=1)] | None = None  # unset: 25, or as many as fit
    max_rows: Annotated[int, Field(strict=True, ge=50)] = 20_000  # a longer table is sampled
