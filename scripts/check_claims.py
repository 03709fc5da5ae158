"""Hold the lecture's stated values against the computed ones."""

from knnlab.studies.lecture.claims import check_claims
from knnlab.studies.lecture.settings import StatedClaims
from knnlab.tracking.step import Step


def main(step: Step) -> None:
    tables, verdicts = check_claims(
        step.settings("claims", StatedClaims).model_dump(),
        step.read_metrics("lecture") | step.read_metrics("lecture_geometry"),
        step.read_tables("lecture", "fresh_seeds")["fresh_seeds"],
    )
    step.write_tables("lecture", tables, "claims")
    step.write_metrics("claims", verdicts)
