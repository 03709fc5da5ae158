"""A solved exercise as tables: each step and answer, written as a person would on paper."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction

import numpy as np
import pandas as pd

from knnlab.classifiers.features import show_value
from knnlab.results.store import Metrics, Tables
from knnlab.results.wording import joined
from knnlab.studies.exercise.outputs import fits_a_plane
from knnlab.studies.exercise.problem import ROW_NAME, Problem
from knnlab.studies.exercise.solving import Distances, Solution, solve_exercise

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


def exercise_study(exercise: Problem) -> tuple[Tables, Metrics]:
    solution = solve_exercise(exercise)
    tables = solution_tables(exercise, solution) | {"terms": _terms(solution)}
    if fits_a_plane(exercise):
        tables["plane"] = _plane(solution)
    metrics = {
        "answers": dict(tables["answers"][["part", "answer"]].to_numpy()),
        "weights": dict(zip(solution.features.names, solution.weighted.weights, strict=True)),
        "distances": {
            part: dict(zip(solution.classes, np.sqrt(distances.squared), strict=True))
            for part, distances in [("d", solution.to_prototypes), ("e", solution.weighted)]
        },
    }
    return tables, metrics


def solution_tables(exercise: Problem, solution: Solution) -> Tables:
    """The problem and each step of its solution, as text that is ready to print."""
    header = [ROW_NAME, *exercise.columns]
    names = [*(str(number + 1) for number in range(len(exercise.rows))), "query"]
    given = zip(names, [*exercise.rows, (*exercise.query, None)], strict=True)
    prototypes = zip(solution.prototypes, solution.classes, strict=True)
    neighbors = _distances(solution, solution.to_rows, as_decimal)
    neighbors.insert(0, "row", names[:-1])
    return {
        "problem": pd.DataFrame(
            [[name, *map(show_value, row)] for name, row in given], columns=header
        ),
        "neighbours": neighbors,
        "prototypes": pd.DataFrame(
            [[*_show_row(solution, values), label] for values, label in prototypes],
            columns=header[1:],
        ),
        "to_prototypes": _distances(solution, solution.to_prototypes, as_decimal),
        "normalised": pd.DataFrame(_normalised(solution, exercise.query), columns=header[:-1]),
        "weights": _weights(solution),
        "weighted": _distances(solution, solution.weighted, as_fraction, show_weights=True),
        "answers": pd.DataFrame(
            [(part, QUESTIONS[part], *words) for part, words in _answers(solution).items()],
            columns=["part", "question", "answer", "reason"],
        ),
    }


def _distances(
    solution: Solution,
    distances: Distances,
    show: Callable[[float], str],
    show_weights: bool = False,
) -> pd.DataFrame:
    def term(weight: float, difference: float) -> str:
        text = show(difference)
        square = f"{text}²" if text.replace(".", "").isdigit() else f"({text})²"
        return f"{show(weight)} × {square}" if show_weights else square

    sums = [
        f"{' + '.join(map(term, distances.weights, differences))} = {show(total)}"
        for differences, total in zip(distances.differences, distances.squared, strict=True)
    ]
    classes = [solution.classes[label] for label in distances.labels]
    return pd.DataFrame(
        {"class": classes, "squared distance": sums, "distance": np.sqrt(distances.squared)}
    )


def _normalised(solution: Solution, asked: Sequence[object]) -> list[list[str]]:
    space, features = solution.space, solution.features
    values = space.encoding.filled(np.vstack([solution.prototypes, solution.query]))
    scaled = space.points(values)[:, space.encoding.starts]
    names = [*(f"prototype {label}" for label in solution.classes), "query"]
    rows = []
    for name, row, numbers in zip(names, values, scaled, strict=True):
        # Only the query can hold a category that the table lacks.
        categories = [
            show_value(value or given)
            for value, given in zip(features.values(row), asked, strict=True)
        ]
        cells = np.where(features.is_categorical, categories, [*map(as_fraction, numbers)])
        rows.append([name, *cells.tolist()])
    return rows


def _weights(solution: Solution) -> pd.DataFrame:
    rows = []
    for index, name in enumerate(solution.features.names):
        column, weight = solution.values[:, index], solution.weighted.weights[index]
        ends = f"{as_decimal(np.nanmin(column))} to {as_decimal(np.nanmax(column))}"
        spreads = {
            label: as_fraction(spread)
            for label, spread in zip(solution.classes, solution.spreads[:, index], strict=True)
            if not np.isnan(spread)
        }
        mean_spread = f"({' + '.join(spreads.values())})/{len(spreads)}"
        span = "categories" if solution.features.is_categorical[index] else ends
        by_class = "; ".join(f"{text} in {label}" for label, text in spreads.items())
        rows.append((name, span, by_class, f"1 − {mean_spread} = {as_fraction(weight)}"))
    return pd.DataFrame(rows, columns=["column", "range", "mean difference", "weight"])


def _terms(solution: Solution) -> pd.DataFrame:
    """What each column adds to each squared distance."""
    steps = {
        "rows": solution.to_rows,
        "prototypes": solution.to_prototypes,
        "weighted": solution.weighted,
    }
    names = solution.features.names
    rows = [
        (step, row + 1, solution.classes[distances.labels[row]], names[column], term)
        for step, distances in steps.items()
        for (row, column), term in np.ndenumerate(distances.terms)
    ]
    return pd.DataFrame(rows, columns=["step", "number", "class", "column", "term"])


def _plane(solution: Solution) -> pd.DataFrame:
    """Each point's place before and after part e."""
    features, space = solution.features, solution.space
    values = space.encoding.filled(
        np.vstack([solution.values, solution.prototypes, solution.query])
    )
    normalised = np.where(
        features.is_categorical, values, space.points(values)[:, space.encoding.starts]
    )
    stretched = normalised * np.sqrt(space.column_weights)
    kinds = ["row"] * len(solution.values) + ["prototype"] * len(solution.classes) + ["query"]
    labels = [*(solution.classes[n] for n in solution.to_rows.labels), *solution.classes, None]
    rows = [
        (kind, label, name, categories and categories[int(raw)], raw, weighted)
        for name, categories, *places in zip(
            features.names, features.categories, values.T, stretched.T, strict=True
        )
        for kind, label, raw, weighted in zip(kinds, labels, *places, strict=True)
    ]
    return pd.DataFrame(rows, columns=["kind", "class", "column", "category", "raw", "weighted"])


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


def _show_row(solution: Solution, row: np.ndarray) -> list[str]:
    values = solution.features.values(row)
    return [
        as_decimal(value) if isinstance(value, float) else show_value(value) for value in values
    ]


def _answers(solution: Solution) -> dict[str, tuple[str, str]]:
    """Each part's answer, and the reason for it."""
    verdicts = {
        part: classes[0] if len(classes) == 1 else f"a tie between {joined(classes)}"
        for part, classes in solution.winners.items()
    }
    prototypes = (
        f"({', '.join(_show_row(solution, row))}) for {label}"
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
