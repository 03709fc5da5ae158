"""The table and query of the prototype exercise."""

from knnlab.params.base import Settings, Text

Cell = bool | int | float | str | None


class ExerciseSettings(Settings):
    columns: tuple[Text, ...] = ("A", "B", "class")
    rows: tuple[tuple[Cell, ...], ...] = (
        (True, 1, "+"),
        (False, 3, "+"),
        (True, 5, "+"),
        (False, 2, "-"),
    )
    query: tuple[Cell, ...] = (False, 4)
