"""The names of the curse study's tables and figures, and what its metrics file holds."""

from typing import Any, TypedDict

from knnlab.results.paths import Outputs

_DRAWN = ["concentration", "shells", "contrast", "collapse", "rescues", "hubs", "copies", "words"]
CURSE = Outputs(tables=[*_DRAWN, "rescue_gains"], figures=_DRAWN)


class Score(TypedDict):
    accuracy: float
    accuracy_se: float  # over new data
    accuracy_seed_sd: float  # over new seeds, on the same data


class CurseMetrics(TypedDict):
    """Each case has a `Score` for each model; the first two also have contrast and hubness."""

    rows: int
    columns: int
    clean: dict[str, Any]
    noisy: dict[str, Any]
    copied: dict[str, Score]
    words: dict[str, Score]
