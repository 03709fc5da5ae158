"""Hold the lecture's stated values against the computed ones."""

from knnlab.studies.lecture.claims import check_claims
from knnlab.studies.lecture.settings import StatedClaims
from knnlab.tracking.step import Step


def main(step: Step) -> None:
    stated = StatedClaims.model_validate(step.settings("claims"))
    tables, verdicts = check_claims(
        stated.model_dump(),
        {name: step.read_metrics(name) for name in stated.metrics_files},
        step.read_tables("lecture", "fresh_seeds")["fresh_seeds"],
    )
    step.write_tables("lecture", tables, "claims")
    step.write_metrics("claims", verdicts)
