"""A solved exercise as tables: one for each step of the working."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from knnlab.classifiers.features import show_value
from knnlab.results.store import Metrics, Tables
from knnlab.studies.exercise.outputs import fits_a_plane
from knnlab.studies.exercise.problem import ROW_NAME, Problem
from knnlab.studies.exercise.solving import Distances, Solution, solve_exercise
from knnlab.studies.exercise.words import QUESTIONS, answers, as_decimal, as_fraction, show_row


def exercise_study(exercise: Problem) -> tuple[Tables, Metrics]:
    solution = solve_exercise(exercise)
    tables = solution_tables(exercise, solution) | {"terms": _terms(solution)}
    if fits_a_plane(exercise):
        tables["plane"] = _plane(solution)
    metrics = {
        "answers": dict(tables["answers"][["part", "answer"]].to_numpy()),
        "weights": dict(zip(solution.columns.names, solution.weighted.weights, strict=True)),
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
    neighbours = _distances(solution, solution.to_rows, as_decimal)
    neighbours.insert(0, "row", names[:-1])
    return {
        "problem": pd.DataFrame(
            [[name, *map(show_value, row)] for name, row in given], columns=header
        ),
        "neighbours": neighbours,
        "prototypes": pd.DataFrame(
            [[*show_row(solution, cells), label] for cells, label in prototypes], columns=header[1:]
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
    def term(weight: float, gap: float) -> str:
        text = show(gap)
        square = f"{text}²" if text.replace(".", "").isdigit() else f"({text})²"
        return f"{show(weight)} × {square}" if show_weights else square

    sums = [
        f"{' + '.join(map(term, distances.weights, gaps))} = {show(total)}"
        for gaps, total in zip(distances.gaps, distances.squared, strict=True)
    ]
    classes = [solution.classes[label] for label in distances.labels]
    return pd.DataFrame(
        {"class": classes, "squared distance": sums, "distance": np.sqrt(distances.squared)}
    )


def _normalised(solution: Solution, asked: Sequence[object]) -> list[list[str]]:
    space, columns = solution.space, solution.columns
    cells = space.encoding.filled(np.vstack([solution.prototypes, solution.query]))
    scaled = space.points(cells)[:, space.encoding.starts]
    names = [*(f"prototype {label}" for label in solution.classes), "query"]
    rows = []
    for name, row, numbers in zip(names, cells, scaled, strict=True):
        # Only the query can hold a symbol that the table lacks.
        symbols = [
            show_value(value or given)
            for value, given in zip(columns.values(row), asked, strict=True)
        ]
        rows.append(
            [
                name,
                *np.where(columns.is_categorical, symbols, [*map(as_fraction, numbers)]).tolist(),
            ]
        )
    return rows


def _weights(solution: Solution) -> pd.DataFrame:
    rows = []
    for index, name in enumerate(solution.columns.names):
        column, weight = solution.cells[:, index], solution.weighted.weights[index]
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
                "range": "symbols" if solution.columns.is_categorical[index] else ends,
                "mean gap": "; ".join(f"{text} in {label}" for label, text in spreads.items()),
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
            for name, term in zip(solution.columns.names, terms, strict=True)
        ],
        columns=["step", "number", "class", "column", "term"],
    )


def _plane(solution: Solution) -> pd.DataFrame:
    """Each point's place before and after part e."""
    columns, space = solution.columns, solution.space
    cells = space.encoding.filled(np.vstack([solution.cells, solution.prototypes, solution.query]))
    normalised = np.where(
        columns.is_categorical, cells, space.points(cells)[:, space.encoding.starts]
    )
    stretched = normalised * np.sqrt(space.column_weights)
    kinds = ["row"] * len(solution.cells) + ["prototype"] * len(solution.classes) + ["query"]
    labels = [*(solution.classes[n] for n in solution.to_rows.labels), *solution.classes, None]
    return pd.DataFrame(
        [
            (kind, label, name, symbols and symbols[int(raw[index])], raw[index], weighted[index])
            for index, (name, symbols) in enumerate(
                zip(columns.names, columns.categories, strict=True)
            )
            for kind, label, raw, weighted in zip(kinds, labels, cells, stretched, strict=True)
        ],
        columns=["kind", "class", "column", "symbol", "raw", "weighted"],
    )
