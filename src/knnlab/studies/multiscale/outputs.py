"""The names of the multiscale study's tables and figures."""

from knnlab.results.paths import Outputs
from knnlab.studies.multiscale.settings import MultiscaleSettings


def multiscale_outputs(settings: MultiscaleSettings) -> Outputs:
    own = [f"query_{number}" for number in range(1, len(settings.queries) + 1)]
    strips = [f"strips_{case}" for case in ["clear", "borderline", "changing", *own]]
    drawn = [*strips, "strength_map", "weights", "single_k", "benchmark"]
    return Outputs(tables=[*drawn, "sample", "queries"], figures=drawn)
