"""The settings of one section's activity."""

from pydantic import PositiveInt

from knnlab.params.base import Seed, SliceSettings, Text


class SectionSettings(SliceSettings):
    positive: Text
    seed: Seed
    max_k: PositiveInt | None = None  # unset: 25, or as many as fit
