"""Draw the curse study's figures."""

from knnlab.plots.settings import FigureSettings
from knnlab.studies.curse.figures import curse_drawings
from knnlab.tracking.step import Step


def main(step: Step) -> None:
    drawings = curse_drawings(step.read_tables("curse"))
    step.write_figures("curse", drawings, step.settings("figures", FigureSettings).formats)
