"""The pipeline's values for each question, as the plain data that `marking.Submission` takes."""

import fnmatch
from fractions import Fraction

import pandas as pd

from knnlab.kit.marking import MarkedQuestion, Option, Scheme
from knnlab.kit.questions import QUESTIONS, WITNESSES, Question, answer_forms
from knnlab.studies.activity import METRICS
from knnlab.studies.sections.records import SectionMetrics, SectionResults
from knnlab.studies.sections.split import filled_places
from knnlab.studies.sections.teaching import MISTAKES

Bounds = dict[str, tuple[float, float]]

_THREE_DECIMALS = 5.01e-4
# Each as a share of the value.
_PENCIL_ERROR = 0.01
_SINGLE_PRECISION = 1e-6


def marking_scheme(features: pd.DataFrame, results: SectionResults, seed: int) -> Scheme:
    tables, metrics = results
    attempts = _attempts(tables["attempts"], metrics)
    exact = _exact_bounds(attempts.loc["right"], metrics)
    test_rows, folds = metrics["split"]["test"]["rows"], tables["rows"]["fold"]
    # Rounding is forgiven, but never by as much as one test row. Some bounds hold their own slack.
    usual = min(_THREE_DECIMALS, 0.4 / test_rows)
    tolerances = dict.fromkeys(["X_train", "products_unsmoothed", "products_smoothed"], 0.0)
    tolerances["shell_fractions"] = _THREE_DECIMALS

    def marked(question: Question) -> MarkedQuestion:
        values = [name for pattern in question.values for name in fnmatch.filter(exact, pattern)]
        return MarkedQuestion(
            points=question.points,
            answers=question.answers,
            tolerance=tolerances.get(question.answers[0], usual),
            right=_options(values, exact, tables["accepted"], metrics),
            mistakes=_changed(attempts.filter(values)),
            hint=question.hint,
        )

    filled = filled_places(features, tables["rows"])
    return Scheme(
        seed=seed,
        test_rows=test_rows,
        fold_rows=folds[folds >= 0].value_counts().tolist(),
        filled={f"X_{side}": places for side, places in filled.items()},
        forms=answer_forms(QUESTIONS, metrics),
        mistakes={
            name: {"hint": MISTAKES[name].hint, "witness": WITNESSES[name]}
            for name in metrics["mistakes"]
        },
        questions={question.title: marked(question) for question in QUESTIONS},
    )


def _options(
    values: list[str], exact: Bounds, accepted: pd.DataFrame, metrics: SectionMetrics
) -> list[Option]:
    """The right answers, the key's first. Some rest on a choice of k and metric."""

    def ends(bounds: Bounds) -> list[list[float]]:
        return [[bounds[value][end] for value in values] for end in (0, 1)]

    of_choices = accepted.dropna(subset="k")
    is_the_choice = values == ["best_k", "metric"]
    if not is_the_choice and values[0] not in set(of_choices["answer"]):
        with_ties = exact | _bounds(accepted[accepted["k"].isna()])
        return [Option(choice=None, with_ties=ends(with_ties), without_ties=ends(exact))]

    the_keys = (metrics["best_k"], metrics["best_metric"], "once")
    inside = metrics["scaled_inside_folds"]
    inside_folds = (inside["best_k"], inside["best_metric"], "in each fold")
    options = []
    for how, rows in sorted(
        of_choices.groupby(["k", "metric", "scaled"]), key=lambda group: group[0] != the_keys
    ):
        k, metric = int(how[0]), METRICS.index(how[1])
        bounds = _bounds(rows) | {"best_k": (k, k), "metric": (metric, metric)}
        strict = {the_keys: ends(exact), inside_folds: ends(bounds)}.get(how)
        choice = None if is_the_choice else [k, metric]
        options.append(Option(choice=choice, with_ties=ends(bounds), without_ties=strict))
    return options


def _attempts(table: pd.DataFrame, metrics: SectionMetrics) -> pd.DataFrame:
    """A row of numbers for the right attempt and for each mistake."""
    attempts = table.set_index("attempt")
    attempts["metric"] = attempts.pop("best_metric").map(METRICS.index)
    attempts["train.rows"] = metrics["split"]["train"]["rows"]
    attempts["test.rows"] = metrics["split"]["test"]["rows"]
    # A mistake that cannot reach steps 6 and 7 has no values there. An undefined precision is 0.
    unreached = attempts.filter(regex=r"^(noise|rescue)\.").loc["right"]
    return attempts.fillna(unreached).fillna(0).astype(float)


def _changed(values: pd.DataFrame) -> dict[str, list[float]]:
    """The values of each mistake that changes them."""
    right = values.loc["right"]
    return {name: row.tolist() for name, row in values.iterrows() if not row.equals(right)}


def _exact_bounds(right: pd.Series, metrics: SectionMetrics) -> Bounds:
    def around(value: float, share: float) -> tuple[float, float]:
        return value - share * abs(value), value + share * abs(value)

    bounds = {
        name: around(value, _SINGLE_PRECISION if "_filled." in name else 0)
        for name, value in right.to_dict().items()
    }
    # pandas divides by n - 1 for a standard deviation, which changes no neighbour.
    low, high = around(float(right["checksum.test_spread"]), _SINGLE_PRECISION)
    bounds["checksum.test_spread"] = (low * (1 - 1 / metrics["split"]["train"]["rows"]), high)
    for kind in ("unsmoothed", "smoothed"):
        for number, text in enumerate(metrics["by_hand"][kind]["products"].values()):
            bounds[f"{kind}.{number}"] = around(float(Fraction(text)), _PENCIL_ERROR)
    return bounds


def _bounds(accepted: pd.DataFrame) -> Bounds:
    return {row.answer: (float(row.low), float(row.high)) for row in accepted.itertuples()}
