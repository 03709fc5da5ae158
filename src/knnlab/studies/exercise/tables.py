"""A solved exercise as tables: one for each step of the working."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from knnlab.classifiers.features import show_value
from knnlab.results.store import Metrics, Tables
from knnlab.studies.exercise.outputs import fits_a_plane
from knnlab.studies.exercise.settings import ROW_NAME, Problem
from knnlab.studies.exercise.solving import Distances, Solution, solve_exercise
from knnlab.studies.exercise.words import QUESTIONS, answers, as_decimal, as_fraction, show_row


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
            [[*show_row(solution, values), label] for values, label in prototypes],
            columns=header[1:],
        ),
        "to_prototypes": _distances(solution, solution.to_prototypes, as_decimal),
        "normalised": pd.DataFrame(_normalised(solution, exercise.query), columns=header[:-1]),
        "weights": _weights(solution),
        "weighted": _distances(solution, solution.weighted, as_fraction, show_weights=True),
        "answers": pd.DataFrame(
            [(part, QUESTIONS[part], *words) for part, words in answers(solution).items()],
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
        rows.append(
            [
                name,
                *np.where(
                    features.is_categorical, categories, [*map(as_fraction, numbers)]
                ).tolist(),
            ]
        )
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
        rows.append(
            {
                "column": name,
                "range": "categories" if solution.features.is_categorical[index] else ends,
                "mean difference": "; ".join(
                    f"{text} in {label}" for label, text in spreads.items()
                ),
                "weight": f"1 − {mean_spread} = {as_fraction(weight)}",
            }
        )
    return pd.DataFrame(rows)


def _terms(solution: Solution) -> pd.DataFrame:
    """What each column adds to each squared distance."""
    steps = {
        "rows": solution.to_rows,
        "prototypes": solution.to_prototypes,
        "weighted": solution.weighted,
    }
    return pd.DataFrame(
        [
            (step, number + 1, solution.classes[label], name, term)
            for step, distances in steps.items()
            for number, (label, terms) in enumerate(
                zip(distances.labels, distances.terms, strict=True)
            )
            for name, term in zip(solution.features.names, terms, strict=True)
        ],
        columns=["step", "number", "class", "column", "term"],
    )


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
    return pd.DataFrame(
        [
            (
                kind,
                label,
                name,
                categories and categories[int(raw[index])],
                raw[index],
                weighted[index],
            )
            for index, (name, categories) in enumerate(
                zip(features.names, features.categories, strict=True)
            )
            for kind, label, raw, weighted in zip(kinds, labels, values, stretched, strict=True)
        ],
        columns=["kind", "class", "column", "category", "raw", "weighted"],
    )
