"""Draw the curse study's figures."""

from knnlab.studies.curse.figures import curse_drawings
from knnlab.tracking.step import Step


def main(step: Step) -> None:
    formats = step.use_style().formats
    drawings = curse_drawings(step.read_tables("curse"))
    step.write_figures("curse", drawings, formats)
