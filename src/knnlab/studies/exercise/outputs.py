"""The names of the exercise's tables and figures."""

from knnlab.results.paths import Outputs
from knnlab.studies.exercise.problem import Problem, is_number

_MOST_MAPPED_CLASSES = 5


def exercise_outputs(problem: Problem) -> Outputs:
    steps = ["problem", "neighbours", "prototypes", "to_prototypes"]
    steps += ["normalised", "weights", "weighted", "answers"]
    drawn = ["terms", "plane"] if fits_a_plane(problem) else ["terms"]
    return Outputs(tables=[*steps, *drawn], figures=drawn)


def fits_a_plane(problem: Problem) -> bool:
    """Whether a flat map can show every distance truly, and every class in a colour of its own."""
    *features, labels = zip(*problem.rows, strict=True)
    if len(features) != 2 or len({str(label) for label in labels}) > _MOST_MAPPED_CLASSES:
        return False
    for values, asked in zip(features, problem.query, strict=True):
        categories = {value for value in values if value is not None and not is_number(value)}
        if categories and (len(categories) > 2 or asked not in {None, *categories}):
            return False
    return True
