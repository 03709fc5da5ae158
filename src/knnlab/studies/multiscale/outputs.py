"""The names of the multiscale study's tables and figures, and what its metrics hold."""

from typing import TypedDict

from knnlab.results.paths import Outputs
from knnlab.studies.multiscale.settings import MultiscaleSettings


class ErrorRate(TypedDict):
    """DVC would take a metric named `error` for its own failure to read the file."""

    error_rate: float
    error_rate_se: float
    error_rate_seed_sd: float  # over new seeds


def multiscale_outputs(settings: MultiscaleSettings) -> Outputs:
    own = [f"query_{number}" for number in range(1, len(settings.queries) + 1)]
    strips = [f"strips_{case}" for case in ["clear", "borderline", "changing", *own]]
    drawn = [*strips, "strength_map", "weights", "single_k", "benchmark"]
    return Outputs(tables=[*drawn, "sample", "queries"], figures=drawn)
