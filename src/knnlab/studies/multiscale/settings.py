"""The settings of the multiscale study."""

from typing import Annotated, Literal

from pydantic import Field

from knnlab.params.base import Seed, Settings, SplitCount

Coordinate = Annotated[float, Field(ge=-100, le=100)]


class MultiscaleSettings(Settings):
    splits: SplitCount = 30
    seed: Seed = 0
    max_k: Literal["sqrt", "all"] = "sqrt"
    scale: Literal["standard", "minmax", "pooled"] = "standard"
    stacked: bool = False
    # Further points of Ripley's plane to draw the strips of.
    queries: list[tuple[Coordinate, Coordinate]] = Field(default=[], max_length=20)
