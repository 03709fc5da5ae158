"""What `knnlab explain` does: each model's answer for a row, with its reason."""

import math
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from knnlab.classifiers.bayes_working import Factor
from knnlab.cli.files import check_output, read_and_describe, read_new_and_describe, write_table
from knnlab.cli.terminal import busy, say, show_table
from knnlab.errors import InputError
from knnlab.results.names import DISTANCES, MODEL_NAMES, MODELS
from knnlab.results.wording import counted, joined
from knnlab.studies.dataset.metrics import REFERENCES
from knnlab.studies.dataset.models import Choices, Training
from knnlab.studies.dataset.problem import Rows, with_texts
from knnlab.studies.dataset.settings import DatasetSettings, Recipe

_MOST_LISTED = 20
_MOST_EXPLAINED = 3
_MOST_CLASSES = 3
_MOST_LINES = 12
_MOST_VOTERS = 25
_STRIP_WIDTH = 40
_SHADES = "·░▒▓█"


def run_explanation(
    settings: DatasetSettings, row: int | None, new: Path | None, csv: Path | None
) -> None:
    if row is None and new is None:
        raise InputError("nothing to explain; give --row N, or --new FILE for a table of new rows")
    check_output(csv, Path(settings.path), new)
    table = read_and_describe(settings)
    assert table.file_rows is not None and table.rules is not None
    queries = with_texts(table).set_axis(table.file_rows)
    if new:
        sheet = settings.sheet if new == Path(settings.path) else None
        queries = with_texts(read_new_and_describe(new, table.rules, sheet=sheet))
    explained = queries.index[:_MOST_EXPLAINED] if row is None else [row]
    position = None if row is None else _position(row, queries.index, new or Path(settings.path))
    left_out = None if new else position
    with busy("Fitting the models"):
        rows = Rows.of(table, settings.split_copies)
        chosen = rows_to_train_on(rows, left_out)
        training, models = _fit_all(rows, chosen, rows.recipe(settings))
        queries = training.words.transform(queries if new else queries.loc[explained])
        predicted = {name: model.predict(queries) for name, model in models.items()}
    answers = pd.DataFrame(predicted, queries.index)
    if csv:
        write_table(csv, answers.reset_index(names="row"))

    for number in explained:
        about = f"of {new}" if left_out is None else f"(class {table.labels[left_out]})"
        trained = f"models trained on {len(chosen):,} other rows"
        say("", f"Row {number} {about}, by {trained}", style="bold underline")
        _show_reasons(models, queries.loc[[number]], table.file_rows[chosen])
    if len(answers) > 1:
        _show_answers(answers.drop(columns="majority"), hint=len(answers) > len(explained))


def rows_to_train_on(rows: Rows, without: int | None) -> np.ndarray:
    """All rows, or those that may judge the one at position `without`.

    Those lie outside its group and its copies and, if it is a test row, outside the test rows.
    """
    if without is None:
        return rows.order
    usable = rows.order if without in rows.known else rows.known
    return usable[rows.units[usable] != rows.units[without]]


def _fit_all(rows: Rows, chosen: np.ndarray, recipe: Recipe) -> tuple[Training, dict[str, Any]]:
    """k-NN gets the table's one k, whichever row is left out."""
    knn = Training.on(rows, rows.known, recipe).fit("knn")
    choices: Choices = {"n_neighbors": min(knn.n_neighbors_, len(chosen)), "metric": knn.metric_}
    training = Training.on(rows, chosen, recipe)
    return training, {name: training.fit(name, choices if name == "knn" else {}) for name in MODELS}


def _position(row: int, numbers: pd.Index, file: Path) -> int:
    if row not in numbers:
        raise InputError(
            f"row {row} of {file} is not a row of data; rows are numbered as in a spreadsheet, "
            f"and its data lie in rows {numbers[0]} to {numbers[-1]}"
        )
    return numbers.tolist().index(row)


def _show_answers(answers: pd.DataFrame, hint: bool) -> None:
    agreed = (answers.nunique(axis="columns") == 1).sum()
    say("", f"All the models agree on {agreed:,} of the {len(answers):,} new rows", style="bold")
    header = ["Row", *(MODEL_NAMES[model] for model in answers)]
    show_table(header, answers.head(_MOST_LISTED).itertuples(), left=len(header))
    if len(answers) > _MOST_LISTED:
        say(f"  ... and {len(answers) - _MOST_LISTED:,} more; --csv FILE writes them all.")
    if hint:
        say("Add --row N for the reasons behind any one of them.")


def _show_reasons(models: dict[str, Any], query: pd.DataFrame, file_rows: np.ndarray) -> None:
    """`file_rows` gives the number in the user's file of each training row."""
    for name, model in models.items():
        proba = pd.Series(model.predict_proba(query)[0], model.classes_)
        proba = proba.sort_values(ascending=False, kind="stable")
        say("", f"{MODEL_NAMES[name]}: {proba.index[0]}", style="bold")
        if name == "knn":
            _show_voters(model, query, proba, file_rows)
        elif name == "multiscale":
            _show_strips(model.strips(query), proba)
        elif name == "stacked_knn":
            _show_shares(model, query, proba, file_rows)
        elif name == "prototype":
            _show_prototypes(pd.Series(model.distances(query)[0], model.classes_))
        elif name == "naive_bayes":
            _show_factors(model, query, proba)
        elif name == "tree":
            _show_path(model, query, proba)
        elif name in REFERENCES:
            say(f"  A reference, which gives it a probability of {proba.iloc[0]:.0%}.")
        else:
            say(f"  {proba.iloc[0]:.0%} of the training rows.")


def _weighting(model: Any) -> str:
    return ", with the classes weighted alike" if model.class_weight else ""


def _show_voters(knn: Any, query: pd.DataFrame, proba: pd.Series, file_rows: np.ndarray) -> None:
    found = knn.neighborhoods(query)
    say(
        f"  It has {proba.iloc[0]:.0%} of the vote of the k = {knn.n_neighbors_} nearest rows by "
        f"{DISTANCES[knn.metric_]} distance{_weighting(knn)}."
    )
    if proba.iloc[0] == proba.iloc[1]:
        say("  The vote is tied, and goes to the first label.")
    voters = zip(
        found.indices[0], found.labels[0], found.distances[0], found.shares()[0], strict=True
    )
    rows = [
        (file_rows[at], knn.classes_[label], f"{distance:.3f}", f"{vote:.2g}")
        for at, label, distance, vote in voters
    ]
    show_table(["Row", "Class", "Distance", "Vote"], rows[:_MOST_VOTERS], left=2)
    if len(rows) > _MOST_VOTERS:
        say(f"  ... and {len(rows) - _MOST_VOTERS:,} more")
    if tied := [f"{n:,} {c}" for c, n in zip(knn.classes_, found.unlisted[0], strict=True) if n]:
        say(f"  Further rows tie with the last, and have its vote each: {joined(tied)}.")


def _show_strips(strips: pd.DataFrame, proba: pd.Series) -> None:
    say(f"  {proba.iloc[0]:.0%} of the vote, weighted over k; █ is the most.")
    by_k = strips.drop_duplicates("k")
    shown = np.geomspace(1, len(by_k), _STRIP_WIDTH).round().astype(int) - 1

    def shaded(values: pd.Series, full: float = 1.0) -> str:
        levels = (len(_SHADES) - 1) * values.to_numpy()[shown] / full
        return "".join(_SHADES[round(level)] for level in levels)

    rows = [
        (title, label, shaded(strips.loc[strips["class"] == label, column]))
        for column, title in [("posterior", "vote share"), ("strength", "strength")]
        for label in proba.index[:_MOST_CLASSES]
    ]
    rows.append(("accuracy", "", shaded(by_k["accuracy"])))
    rows.append(("weight", "", shaded(by_k["weight"], by_k["weight"].max())))
    show_table(["", "Class", f"k = 1 to {len(by_k)}, on a log scale"], rows, left=3)


def _show_shares(model: Any, query: pd.DataFrame, proba: pd.Series, file_rows: np.ndarray) -> None:
    say("  Each training row adds its signed share to the score of its own class.")
    explanation, classes = model.explain(query), proba.index[:_MOST_CLASSES]
    voters = explanation.rows[explanation.rows["class"].isin(classes)]
    scores, rest = explanation.scores.loc[classes], voters[_MOST_LINES:]
    rows = [
        (f"row {file_rows[at]}", *(f"{share:+.3f}" if c == label else "" for c in classes))
        for at, label, share in voters[["class", "share"]][:_MOST_LINES].itertuples()
    ]
    totals = {
        counted(len(rest), "other row"): [rest["share"][rest["class"] == c].sum() for c in classes],
        "offset": scores["offset"],
        "score": scores["score"],
    }
    rows += [(name, *(f"{value:+.3f}" for value in values)) for name, values in totals.items()]
    rows.append(("probability", *(f"{value:.1%}" for value in scores["probability"])))
    show_table(["", *classes], rows)
    relied_on = explanation.features["importance"].head(_MOST_CLASSES)
    say(f"  Its distances rely most on {joined(f'{n} ({s:.0%})' for n, s in relied_on.items())}.")


def _show_prototypes(distances: pd.Series) -> None:
    say("  The class whose typical row is nearest.")
    nearest = distances.nsmallest(_MOST_CLASSES)
    show_table(["Class", "Distance"], [(label, f"{by:.3f}") for label, by in nearest.items()])


def _show_factors(model: Any, query: pd.DataFrame, proba: pd.Series) -> None:
    say("  The class with the largest product of its prior and these factors.")
    working, classes = model.explain(query), proba.index[:_MOST_CLASSES].tolist()

    def pull(factor: Factor) -> float:
        first, second = (math.log(max(factor.values[label], 1e-300)) for label in classes[:2])
        return abs(first - second)

    factors = [working.prior, *sorted(working.factors, key=pull, reverse=True)[:_MOST_LINES]]
    rows = [(f.term, *(f"{float(f.values[label]):.3g}" for label in classes)) for f in factors]
    if (unlisted := len(working.factors) - _MOST_LINES) > 0:
        rows.append((f"and {unlisted:,} weaker", *["..."] * len(classes)))
    rows.append(("posterior", *(f"{proba[label]:.1%}" for label in classes)))
    show_table(["", *classes], rows)
    if skipped := [f"{name} ({why})" for name, why in working.skipped.items()]:
        say(f"  Skipped {joined(skipped, most=_MOST_LINES)}.")


def _show_path(tree: Any, query: pd.DataFrame, proba: pd.Series) -> None:
    path, rows = tree.path(query)
    say(f"  {proba.iloc[0]:.0%} of the {rows:,} training rows in its leaf{_weighting(tree)}:")
    say(*(f"    {test}" for test in path[:_MOST_LINES] or ["any values"]))
    if (unlisted := len(path) - _MOST_LINES) > 0:
        say(f"    ... and {unlisted:,} more")
