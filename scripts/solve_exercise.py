"""Work the prototype exercise step by step."""

from knnlab.studies.exercise.settings import ExerciseSettings
from knnlab.studies.exercise.tables import exercise_study
from knnlab.tracking.step import Step


def main(step: Step) -> None:
    tables, metrics = exercise_study(step.settings("exercise", ExerciseSettings))
    step.write_tables("exercise", tables)
    step.write_metrics("exercise", metrics)
