"""The pipeline's values for each question, as the plain data that `marking.Submission` takes."""

from fractions import Fraction
from typing import Any

import pandas as pd

from knnlab.kit.questions import QUESTIONS, WITNESSES, Question, answer_forms
from knnlab.results.store import Metrics, Tables
from knnlab.studies.activity import METRICS
from knnlab.studies.sections.teaching import MISTAKES

Bounds = dict[str, tuple[float, float]]

_THREE_DECIMALS = 5.01e-4
_PENCIL_ERROR = 0.01  # as a share of the product


def marking_scheme(tables: Tables, metrics: Metrics) -> dict[str, Any]:
    attempts = _attempts(tables["attempts"], metrics)
    exact = _exact_bounds(attempts.loc["right"], metrics)
    test_rows, folds = metrics["split"]["test"]["rows"], tables["rows"]["fold"]
    # Rounding is forgiven, but never by as much as one test row.
    tolerance = min(_THREE_DECIMALS, 0.4 / test_rows)

    def scheme(question: Question) -> dict[str, Any]:
        is_by_hand = question.answers[0].startswith("products")
        return {
            "answers": question.answers,
            "tolerance": 0 if is_by_hand else tolerance,
            "right": _options(question, exact, tables["accepted"], metrics),
            "mistakes": {} if is_by_hand else _changed(attempts[question.values]),
            "hint": question.hint,
        }

    return {
        "test_rows": test_rows,
        "fold_rows": folds[folds >= 0].value_counts().tolist(),
        "forms": answer_forms(QUESTIONS, metrics["columns"]),
        "mistakes": {
            name: {"hint": mistake.hint, "witness": WITNESSES[name]}
            for name, mistake in MISTAKES.items()
        },
        "questions": {question.title: scheme(question) for question in QUESTIONS},
    }


def _options(
    question: Question, exact: Bounds, accepted: pd.DataFrame, metrics: Metrics
) -> list[dict[str, Any]]:
    """The right answers, the key's first. Some rest on a `choice` of k and metric.

    `low` and `high` allow for distance ties; `without_ties` is what is left if none is allowed for.
    """

    def option(choice: list[int] | None, bounds: Bounds, strict: Bounds | None) -> dict[str, Any]:
        low, high = _ends(question, bounds)
        without_ties = strict and _ends(question, strict)
        return {"choice": choice, "low": low, "high": high, "without_ties": without_ties}

    of_choices = accepted.dropna(subset="k")
    is_the_choice = question.values == ["best_k", "metric"]
    if not is_the_choice and question.values[0] not in set(of_choices["answer"]):
        return [option(None, exact | _bounds(accepted[accepted["k"].isna()]), exact)]

    the_keys = (metrics["best_k"], metrics["best_metric"], "once")
    inside = metrics["scaled_inside_folds"]
    inside_folds = (inside["best_k"], inside["best_metric"], "in each fold")
    options = []
    for how, rows in sorted(
        of_choices.groupby(["k", "metric", "scaled"]), key=lambda group: group[0] != the_keys
    ):
        k, metric = int(how[0]), METRICS.index(how[1])
        bounds = _bounds(rows) | {"best_k": (k, k), "metric": (metric, metric)}
        strict = {the_keys: exact, inside_folds: bounds}.get(how)
        options.append(option(None if is_the_choice else [k, metric], bounds, strict))
    return options


def _attempts(table: pd.DataFrame, metrics: Metrics) -> pd.DataFrame:
    """A row of numbers for the right attempt and for each mistake."""
    attempts = table.set_index("attempt")
    attempts["metric"] = attempts.pop("best_metric").map(METRICS.index)
    for side in ("train", "test"):
        attempts[f"{side}.rows"] = metrics["split"][side]["rows"]
    # A mistake that cannot reach step 6 has no values there. An undefined precision is read as 0.
    return attempts.fillna(attempts.filter(like="noise.").loc["right"]).fillna(0).astype(float)


def _changed(values: pd.DataFrame) -> dict[str, list[float]]:
    """The values of each mistake that changes them."""
    return {
        name: values.loc[name].tolist()
        for name in MISTAKES
        if not values.loc[name].equals(values.loc["right"])
    }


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
    return {row.answer: (float(row.low), float(row.high)) for row in accepted.itertuples()}


def _ends(question: Question, bounds: Bounds) -> list[list[float]]:
    """The question's lowest values, then its highest."""
    return [[bounds[value][end] for value in question.values] for end in (0, 1)]
