"""The exercise's settings."""

from knnlab.params.base import Text
from knnlab.studies.exercise.problem import Problem, Value


class ExerciseSettings(Problem):
    columns: tuple[Text, ...] = ("A", "B", "class")
    rows: tuple[tuple[Value, ...], ...] = (
        (True, 1, "+"),
        (False, 3, "+"),
        (True, 5, "+"),
        (False, 2, "-"),
    )
    query: tuple[Value, ...] = (False, 4)
