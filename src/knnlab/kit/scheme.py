"""The pipeline's values for each question, as plain data in the form that `marking.mark` takes."""

from fractions import Fraction
from typing import Any

import pandas as pd

from knnlab.kit.questions import STEPS, Question
from knnlab.params.sections import METRICS
from knnlab.report.teaching import MISTAKES
from knnlab.tables.store import Metrics, Tables

Bounds = dict[str, tuple[float, float]]

_THREE_DECIMALS = 5.01e-4
_PENCIL_ERROR = 0.01  # as a share of the product


def marking_scheme(tables: Tables, metrics: Metrics) -> dict[str, list[dict[str, Any]]]:
    attempts = _attempts(tables["attempts"], metrics)
    right = attempts.loc["right"]
    accepted = tables["accepted"]
    fixed = _exact_bounds(right, metrics) | _bounds(accepted[accepted["k"].isna()])
    choices = [
        ([int(k), METRICS.index(metric)], _bounds(rows))
        for (k, metric, _), rows in accepted.groupby(["k", "metric", "scaled"])
    ]
    choices.sort(key=lambda item: item[0] != [right["best_k"], right["metric"]])  # the key's first
    # Rounding is forgiven, but never by as much as one test row.
    tolerance = min(_THREE_DECIMALS, 0.4 / metrics["split"]["test"]["rows"])

    def right_ranges(question: Question) -> list[dict[str, Any]]:
        if question.values == ["best_k", "metric"]:
            return [{"choice": None, "low": pair, "high": pair} for pair, _ in choices]
        if question.values[0] in choices[0][1]:
            return [_range(question, bounds, pair) for pair, bounds in choices]
        return [_range(question, fixed, None)]

    def scheme(step: str, question: Question) -> dict[str, Any]:
        is_by_hand = step == "step5"
        return {
            "title": question.title,
            "points": question.points,
            "answers": question.answers,
            "tolerance": 0 if is_by_hand else tolerance,
            "right": right_ranges(question),
            "mistakes": [] if is_by_hand else _hints(attempts[question.values]),
            "hint": question.hint,
        }

    return {step: [scheme(step, question) for question in STEPS[step]] for step in STEPS}


def _attempts(table: pd.DataFrame, metrics: Metrics) -> pd.DataFrame:
    """A row of numbers for the right attempt and for each mistake."""
    attempts = table.set_index("attempt")
    attempts["metric"] = attempts.pop("best_metric").map(METRICS.index)
    for side in ("train", "test"):
        attempts[f"{side}.rows"] = metrics["split"][side]["rows"]
    # A mistake that cannot reach step 6 has no values there. An undefined precision is read as 0.
    return attempts.fillna(attempts.filter(like="noise.").loc["right"]).fillna(0).astype(float)


def _hints(values: pd.DataFrame) -> list[tuple[list[float], str]]:
    """The values of each mistake that changes them, with its hint."""
    return [
        (values.loc[name].tolist(), mistake.hint)
        for name, mistake in MISTAKES.items()
        if not values.loc[name].equals(values.loc["right"])
    ]


def _exact_bounds(right: pd.Series, metrics: Metrics) -> Bounds:
    bounds = {name: (value, value) for name, value in right.to_dict().items()}
    # pandas divides by n - 1 for a standard deviation, which changes no neighbour.
    spread = float(right["checksum.test_spread"])
    low = spread * (1 - 1 / metrics["split"]["train"]["rows"])
    bounds["checksum.test_spread"] = (low * (1 - 1e-6), spread * (1 + 1e-6))
    for kind in ("unsmoothed", "smoothed"):
        for number, text in enumerate(metrics["by_hand"][kind]["products"].values()):
            product = float(Fraction(text))
            error = _PENCIL_ERROR * product
            bounds[f"{kind}.{number}"] = (product - error, product + error)
    return bounds


def _bounds(accepted: pd.DataFrame) -> Bounds:
    ends = accepted.groupby("answer").agg({"low": "min", "high": "max"})
    return {name: (float(low), float(high)) for name, low, high in ends.itertuples()}


def _range(question: Question, bounds: Bounds, choice: list[int] | None) -> dict[str, Any]:
    low, high = zip(*(bounds[value] for value in question.values), strict=True)
    return {"choice": choice, "low": list(low), "high": list(high)}
