"""Draw the multiscale study's figures."""

from knnlab.studies.multiscale.figures import multiscale_drawings
from knnlab.tracking.step import Step


def main(step: Step) -> None:
    formats = step.use_style().formats
    drawings = multiscale_drawings(step.read_tables("multiscale"), step.read_metrics("multiscale"))
    step.write_figures("multiscale", drawings, formats)
