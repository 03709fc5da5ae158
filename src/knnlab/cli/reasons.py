"""Each model's answer for one row, with its reason, printed for the terminal."""

import math

import numpy as np
import pandas as pd

from knnlab.classifiers.bayes_working import Factor
from knnlab.cli.terminal import say, show_table
from knnlab.results.names import MODEL_NAMES
from knnlab.results.wording import METRICS, joined
from knnlab.studies.dataset.explain import Explainer, Reasons

_MOST_CLASSES = 3
_MOST_LINES = 12
_STRIP_WIDTH = 40
_SHADES = "·░▒▓█"


def show_reasons(explainer: Explainer, reasons: Reasons, file_rows: np.ndarray) -> None:
    """`file_rows` gives the number in the user's file of each row of the table."""

    def heading(model: str, reason: str) -> None:
        say("", f"{MODEL_NAMES[model]}: {reasons.answers[model]}", style="bold")
        say(f"  {reason}")

    def share(model: str) -> str:
        return f"{reasons.support[model].iloc[0]:.0%}"

    setting, near = explainer.models.neighbours, reasons.neighbours
    votes = near["class"].value_counts()
    tie = ", in a tie that goes to the first label" * bool((votes == votes.max()).sum() > 1)
    heading(
        "knn",
        f"It has {votes.max()} of the k = {setting.k} nearest rows by "
        f"{METRICS[setting.metric]} distance{tie}.",
    )
    distances = [f"{distance:.3f}" for distance in near["distance"]]
    rows = zip(file_rows[near["position"]], near["class"], distances, strict=True)
    show_table(["Row", "Class", "Distance"], rows, left=2)

    heading("multiscale", f"{share('multiscale')} of the vote, weighted over k; █ is the most.")
    _show_strips(reasons.strips, reasons.support["multiscale"].index[:_MOST_CLASSES])

    heading("prototype", "The class whose typical row is nearest.")
    nearest = reasons.support["prototype"].head(_MOST_CLASSES)
    show_table(["Class", "Distance"], [(label, f"{abs(by):.3f}") for label, by in nearest.items()])

    heading("naive_bayes", "The class with the largest product of its prior and these factors.")
    _show_factors(reasons)

    heading("tree", f"{share('tree')} of the {reasons.leaf_rows:,} training rows that have:")
    say(*(f"    {test}" for test in reasons.path[:_MOST_LINES] or ["any values"]))
    if (unlisted := len(reasons.path) - _MOST_LINES) > 0:
        say(f"    ... and {unlisted:,} more")

    heading("majority", f"{share('majority')} of the training rows.")


def _show_strips(strips: pd.DataFrame, classes: pd.Index) -> None:
    by_k = strips.drop_duplicates("k")
    shown = np.geomspace(1, len(by_k), _STRIP_WIDTH).round().astype(int) - 1

    def shaded(values: pd.Series, full: float = 1.0) -> str:
        levels = (len(_SHADES) - 1) * values.to_numpy()[shown] / full
        return "".join(_SHADES[round(level)] for level in levels)

    rows = [
        (title, label, shaded(strips.loc[strips["class"] == label, column]))
        for column, title in [("posterior", "vote share"), ("strength", "strength")]
        for label in classes
    ]
    rows.append(("accuracy", "", shaded(by_k["accuracy"])))
    rows.append(("weight", "", shaded(by_k["weight"], by_k["weight"].max())))
    show_table(["", "Class", f"k = 1 to {len(by_k)}, on a log scale"], rows, left=3)


def _show_factors(reasons: Reasons) -> None:
    working, logs = reasons.bayes, reasons.support["naive_bayes"]
    classes = logs.index[:_MOST_CLASSES].tolist()

    def pull(factor: Factor) -> float:
        first, second = (math.log(max(factor.values[label], 1e-300)) for label in classes[:2])
        return abs(first - second)

    factors = [working.prior, *sorted(working.factors, key=pull, reverse=True)[:_MOST_LINES]]
    rows = [(f.term, *(f"{float(f.values[label]):.3g}" for label in classes)) for f in factors]
    if (unlisted := len(working.factors) - _MOST_LINES) > 0:
        rows.append((f"and {unlisted:,} weaker", *["..."] * len(classes)))
    rows.append(("posterior", *(f"{math.exp(logs[label]):.1%}" for label in classes)))
    show_table(["", *classes], rows)
    skipped = [f"{name} ({why})" for name, why in working.skipped.items()]
    if skipped:
        say(f"  Skipped {joined(skipped, most=_MOST_LINES)}.")
