"""The exercise's numbers and answers, written as a person would on paper."""

import math
from collections import Counter
from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from knnlab.classifiers.features import show_value
from knnlab.results.wording import joined
from knnlab.studies.exercise.solving import Distances, Solution

_LONGEST_DENOMINATOR = 1000

QUESTIONS = {
    "a": "Classify the query by its nearest neighbour.",
    "b": "Classify it by its three nearest neighbours.",
    "c": "Find each class's prototype: each column's mean, or its commonest category.",
    "d": "Classify the query by the nearest prototype.",
    "e": "Map each numeric column's range to 0..1. Weight each column by 1 minus its spread: the "
    "mean difference between a class's rows and its prototype, averaged over the classes. "
    "Then classify by the nearest prototype again.",
}


def as_fraction(number: float) -> str:
    """The simple fraction that the number equals, or else a decimal.

    >>> as_fraction(1 - 1 / 6), as_fraction(2.0), as_fraction(2**0.5)
    ('5/6', '2', '1.414')
    """
    fraction = Fraction(number).limit_denominator(_LONGEST_DENOMINATOR)
    is_simple = abs(number) < 1000 and math.isclose(fraction, number, rel_tol=1e-11, abs_tol=1e-14)
    return str(fraction) if is_simple else f"{number:.4g}"


def as_decimal(number: float) -> str:
    """A number in the table's own units, which stays a decimal unless it never ends.

    >>> as_decimal(5.1), as_decimal(7 / 3), as_decimal(1234567.0)
    ('5.1', '7/3', '1234567')
    """
    short = f"{number:.{10 if abs(number) < 1e6 else 15}g}"
    return short if math.isclose(float(short), number, rel_tol=1e-11) else as_fraction(number)


def show_row(solution: Solution, row: np.ndarray) -> list[str]:
    values = solution.features.values(row)
    return [
        as_decimal(value) if isinstance(value, float) else show_value(value) for value in values
    ]


def answers(solution: Solution) -> dict[str, tuple[str, str]]:
    """Each part's answer, and the reason for it."""
    verdicts = {
        part: classes[0] if len(classes) == 1 else f"a tie between {joined(classes)}"
        for part, classes in solution.winners.items()
    }
    prototypes = (
        f"({', '.join(show_row(solution, row))}) for {label}"
        for label, row in zip(solution.classes, solution.prototypes, strict=True)
    )
    return {
        "a": (verdicts["a"], _nearest_rows(solution, 1)),
        "b": (verdicts["b"], _nearest_rows(solution, 3)),
        "c": (joined(prototypes), " ".join(_tied_modes(solution))),
        "d": (verdicts["d"], _nearest_prototypes(solution, solution.to_prototypes)),
        "e": (verdicts["e"], _nearest_prototypes(solution, solution.weighted)),
    }


def _nearest_rows(solution: Solution, k: int) -> str:
    distances = solution.to_rows
    inside, on_edge = distances.nearest(k)

    def named(rows: np.ndarray) -> str:
        names = joined(f"{row + 1} ({solution.classes[distances.labels[row]]})" for row in rows)
        return f"Row {names}" if len(rows) == 1 else f"Rows {names}"

    sentences = []
    if len(inside):
        sentences.append(f"{named(inside)} {'is' if len(inside) == 1 else 'are'} nearest.")
    if places := k - len(inside):
        which = "the last place" if places == 1 else f"the last {places} places"
        sentences.append(f"{named(on_edge)} tie for {which if len(inside) else 'nearest'}.")
    return " ".join(sentences)


def _tied_modes(solution: Solution) -> Iterator[str]:
    features = solution.features
    for number, label in enumerate(solution.classes):
        rows = solution.values[solution.to_rows.labels == number]
        for index in np.flatnonzero(features.is_categorical).tolist():
            counts = Counter(features.value(index, code) for code in rows[:, index] if code >= 0)
            modes = sorted(
                category for category in counts if counts[category] == max(counts.values())
            )
            if len(modes) > 1:
                yield (
                    f"In class {label}, {joined(modes)} tie as the commonest "
                    f"{features.names[index]}; parts d and e take {modes[0]}, the first in order."
                )


def _nearest_prototypes(solution: Solution, distances: Distances) -> str:
    order = np.argsort(distances.squared, kind="stable")
    lengths = np.sqrt(distances.squared)
    style = ".4g" if lengths.max() < 1000 else ".2f"
    each = (f"{lengths[n]:{style}} to {solution.classes[n]}" for n in order)
    return f"The distance is {joined(each)}."
