"""The tables of an answer key. Shares have four decimals, as a student's notebook prints them."""

import pandas as pd

from knnlab.results.blocks import Table
from knnlab.results.names import MODEL_NAMES
from knnlab.results.store import Metrics
from knnlab.studies.activity import FIRST_K, MODELS, NOISE_COLUMNS
from knnlab.studies.sections.talking_points import choice_name
from knnlab.studies.sections.teaching import MISTAKES

_MODELS = {model: MODEL_NAMES[model] for model in MODELS}
_COUNTS = ["tn", "fp", "fn", "tp"]
_SCORES = ["accuracy", "precision", "recall"]
_ANSWERS = {
    "accuracy_raw": f"{FIRST_K}-NN, raw",
    "accuracy_scaled": f"{FIRST_K}-NN, standardised",
    "cv_accuracy": "Mean over folds",
}


def models_table(models: pd.DataFrame) -> Table:
    names = {name: name.upper() for name in _COUNTS} | {name: name.title() for name in _SCORES}
    rows = models[list(names)].rename(columns=names)
    rows.insert(0, "Model", models["model"].map(_MODELS))
    return Table("On the test rows", rows, {name.title(): ".4f" for name in _SCORES})


def noise_table(noise: pd.DataFrame, metrics: Metrics) -> Table:
    measures = {
        "knn": f"{FIRST_K}-NN",
        "naive_bayes": "Naive Bayes",
        "distance_ratio": "Nearest / farthest",
    }
    rows = noise.rename(columns={"noise_columns": "Noise columns", **measures})
    used, split = metrics["rows_under_noise"], metrics["split"]
    sample = f"{used:,} rows of " if used < split["train"]["rows"] + split["test"]["rows"] else ""
    return Table(f"On {sample}the students' split", rows, dict.fromkeys(measures.values(), ".4f"))


def working_table(working: pd.DataFrame) -> Table:
    columns = {}
    for (smoothing, label), rows in working.groupby(["smoothing", "class"], sort=False):
        columns[""] = rows["term"].tolist()
        *factors, product, _ = rows["working"]
        *_, value, posterior = rows["value"]
        heading = f"{label}, smoothed" if smoothing == "smoothed" else label
        columns[heading] = [*factors, f"{product} ≈ {value:.4f}" if value else "0"]
        columns[heading].append(f"{posterior:.3f}")
    return Table("The working", pd.DataFrame(columns))


def mistakes_table(metrics: Metrics) -> Table:
    right = _handed_in(metrics)
    columns = {"Answer": list(right), "Right": list(right.values())}
    for name, mistake in MISTAKES.items():
        wrong = _handed_in({"noise": metrics["noise"]} | metrics["mistakes"][name])
        columns[mistake.title] = [
            "same" if wrong[key] == right[key] else wrong[key] for key in right
        ]
    return Table("What the usual mistakes give on this slice", pd.DataFrame(columns))


def tie_ranges(accepted: pd.DataFrame, metrics: Metrics) -> list[str]:
    """The answers that distance ties leave open, in words."""
    chosen = (accepted["k"] == metrics["best_k"]) & (accepted["metric"] == metrics["best_metric"])
    own = accepted[accepted["k"].isna() | chosen & (accepted["scaled"] == "once")]
    ends = own.groupby("answer").agg({"low": "min", "high": "max"})
    names = _ANSWERS | {
        f"models.{key}.accuracy": f"{name} accuracy" for key, name in _MODELS.items()
    }
    return [
        f"{name}: {low:.4f} to {high:.4f}"
        for name, (low, high) in zip(names.values(), ends.loc[list(names)].to_numpy(), strict=True)
        if f"{low:.4f}" != f"{high:.4f}"
    ]


def _handed_in(answers: Metrics) -> dict[str, str]:
    raw, scaled, over_folds = ({name: f"{answers[key]:.4f}"} for key, name in _ANSWERS.items())
    cells = {**raw, **scaled, "Chosen": choice_name(answers), **over_folds}
    for key, name in _MODELS.items():
        model = answers["models"][key]
        cells[f"{name}: TN FP FN TP"] = " ".join(str(model[count]) for count in _COUNTS)
        cells[f"{name}: accuracy, precision, recall"] = ", ".join(
            "undefined" if model[score] is None else f"{model[score]:.3f}" for score in _SCORES
        )
    noisiest = answers["noise"][str(NOISE_COLUMNS[-1])]
    cells[f"{FIRST_K}-NN, {NOISE_COLUMNS[-1]:,} noise columns"] = f"{noisiest['knn']:.4f}"
    return cells
