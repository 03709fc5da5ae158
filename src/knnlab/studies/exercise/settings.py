"""The settings of the prototype exercise."""

from knnlab.params.base import Text
from knnlab.studies.exercise.problem import Cell, Problem


class ExerciseSettings(Problem):
    columns: tuple[Text, ...] = ("A", "B", "class")
    rows: tuple[tuple[Cell, ...], ...] = (
        (True, 1, "+"),
        (False, 3, "+"),
        (True, 5, "+"),
        (False, 2, "-"),
    )
    query: tuple[Cell, ...] = (False, 4)
