"""Draw the prototype exercise."""

from knnlab.studies.exercise.figures import exercise_drawings
from knnlab.tracking.step import Step


def main(step: Step) -> None:
    formats = step.use_style().formats
    drawings = exercise_drawings(step.read_tables("exercise"))
    step.write_figures("exercise", drawings, formats)
