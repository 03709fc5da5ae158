"""Draw the prototype exercise."""

from knnlab.plots.settings import FigureSettings
from knnlab.studies.exercise.figures import exercise_drawings
from knnlab.tracking.step import Step


def main(step: Step) -> None:
    drawings = exercise_drawings(step.read_tables("exercise"))
    step.write_figures("exercise", drawings, step.settings("figures", FigureSettings).formats)
