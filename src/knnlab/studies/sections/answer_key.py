"""A section's answer key, to print or to read on a phone."""

from itertools import zip_longest

import pandas as pd

from knnlab.results.blocks import (
    Beside,
    Block,
    Bullets,
    Chapter,
    Heading,
    Paragraph,
    Table,
    load_figures,
)
from knnlab.results.names import MODEL_NAMES
from knnlab.results.page import render_page
from knnlab.results.store import Store
from knnlab.results.wording import counted
from knnlab.studies.activity import FIRST_K, MODELS, NOISE_COLUMNS
from knnlab.studies.sections.records import Answers, Scores, SectionMetrics, read_section
from knnlab.studies.sections.settings import SectionSettings
from knnlab.studies.sections.talking_points import TalkingPoints, choice_name, decimals
from knnlab.studies.sections.teaching import KNOWLEDGE_CHECKS, MISTAKES, WHY_RESCUES_DIFFER

_whole = "{:.0f}".format
# What the key calls each single accuracy, by its place in the metrics.
_ACCURACIES = {
    "accuracy_raw": f"{FIRST_K}-NN, raw",
    "accuracy_scaled": f"{FIRST_K}-NN, standardised",
    **{f"models.{model}.accuracy": f"{MODEL_NAMES[model]} accuracy" for model in MODELS[1:]},
    **{f"noise.{n}.knn": f"{FIRST_K}-NN, {n:,} noise columns" for n in NOISE_COLUMNS},
    "rescue.selection": "Rescued by selection",
    "rescue.pca": "Rescued by PCA",
}


def render_answer_key(store: Store, name: str, section: SectionSettings) -> str:
    tables, metrics = read_section(store, name)
    figures = load_figures(store, f"sections/{name}")
    say = TalkingPoints(metrics, section.dataset)
    by_hand = metrics["by_hand"]
    query = ", ".join(f"{column} = {value}" for column, value in by_hand["query"].items())
    tied = (
        f"A tied vote goes to class 0. At this k, that decides {metrics['tied_votes']:,} of the "
        "folds' predictions."
    )
    parts: dict[str, list[Block]] = {
        "1 and 2. Split, then scale": [
            figures["scaling"],
            Paragraph(say.split()),
            _first_accuracies(metrics),
            Bullets([say.scaling(), say.half_a_percent()]),
        ],
        "3. Choose k and the distance": [
            figures["choice_of_k"],
            Heading(f"{choice_name(metrics)}: {decimals(metrics['cv_accuracy'])} over the folds"),
            Bullets([say.choice(), say.runner_up(tables["choice_of_k"]), say.inside_folds(), tied]),
        ],
        "4. Compare three classifiers": [
            figures["confusion"],
            models_table(metrics),
            Bullets([say.winners(), say.majority()]),
        ],
        "Every choice of k that is accepted": [
            _choices_table(tables["accepted"], metrics),
            Paragraph(_ties(tables["accepted"])),
        ],
        "5. Naive Bayes by hand": [
            figures["by_hand"],
            Table("The students' table", tables["bayes_rows"]),
            _working_tables(tables["bayes_working"]),
            Paragraph(
                f"The new {by_hand['subject']} has {query}. {say.by_hand()} Smoothing adds 1 to "
                "each count and the column's number of values to each class size; the prior is "
                "left alone."
            ),
        ],
        "6 and 7. The curse of dimensionality, and two rescues": [
            figures["noise"],
            noise_table(tables["noise_on_the_split"], metrics),
            Bullets([say.noise(), say.rescue(), WHY_RESCUES_DIFFER]),
        ],
        "Knowledge checks": [
            block
            for question, answer in KNOWLEDGE_CHECKS.items()
            for block in (Heading(question), Paragraph(answer))
        ],
        "When a student's number differs": _mistakes(metrics),
    }
    lead = [
        f"Dataset {section.dataset}, {counted(metrics['columns'], 'feature')}, "
        f"seed {section.seed}.",
        f"Positive (1) is {metrics['positive']}; negative (0) is {metrics['negative']}.",
        *metrics["notes"],
    ]
    if _open_answers(tables["accepted"]):
        lead.append("Distance ties can move k-NN's numbers here; the ranges follow step 4.")
    return render_page(
        f"Answer key for section {name}",
        " ".join(lead),
        [Chapter(title, blocks) for title, blocks in parts.items()],
        layout="handout",
    )


def models_table(metrics: SectionMetrics) -> Table:
    rows = {"": ["TN", "FP", "FN", "TP", "Accuracy", "Precision", "Recall"]}
    for model, scores in metrics["models"].items():
        rows[MODEL_NAMES[model]] = [*_counts(scores), *_shares(scores)]
    return Table("On the test rows", pd.DataFrame(rows))


def _counts(scores: Scores) -> list[str]:
    return [str(count) for count in (scores["tn"], scores["fp"], scores["fn"], scores["tp"])]


def _shares(scores: Scores) -> list[str]:
    return [decimals(scores["accuracy"]), decimals(scores["precision"]), decimals(scores["recall"])]


def noise_table(noise: pd.DataFrame, metrics: SectionMetrics) -> Table:
    measures = {
        "knn": f"{FIRST_K}-NN",
        "naive_bayes": "Naive Bayes",
        "distance_ratio": "Nearest / farthest",
        "shell_fraction": "Share in the shell",
    }
    rows = noise.rename(columns={"noise_columns": "Noise columns", **measures})
    used, split = metrics["rows_under_noise"], metrics["split"]
    sample = f"{used:,} rows of " if used < split["train"]["rows"] + split["test"]["rows"] else ""
    return Table(
        f"On {sample}the students' split", rows, dict.fromkeys(measures.values(), decimals)
    )


def _first_accuracies(metrics: SectionMetrics) -> Table:
    tested = metrics["split"]["test"]["rows"]
    shares = {"Raw": metrics["accuracy_raw"], "Standardised": metrics["accuracy_scaled"]}
    rows = [(name, f"{round(x * tested):,} of {tested:,}", x) for name, x in shares.items()]
    table = pd.DataFrame(rows, columns=["Features", "Right", "Accuracy"])
    return Table(f"{FIRST_K}-NN on the test rows", table, {"Accuracy": decimals})


def _choices_table(accepted: pd.DataFrame, metrics: SectionMetrics) -> Table:
    """What follows from each k and metric that a right method can choose, the key's first."""
    the_keys = (metrics["best_k"], metrics["best_metric"], "once")
    choices = accepted.groupby(["k", "metric", "scaled"], sort=False)
    rows = []
    for (k, metric, scaled), ranges in sorted(choices, key=lambda group: group[0] != the_keys):
        ends = dict(zip(ranges["answer"], ranges[["low", "high"]].to_numpy(), strict=True))
        counts = (
            f"{name.upper()} {_span(*map(_whole, ends[f'models.knn.{name}']))}"
            for name in ("tn", "fp", "fn", "tp")
        )
        scores = (
            f"{name} {_span(*map(decimals, ends[f'models.knn.{name}']))}"
            for name in ("accuracy", "precision", "recall")
        )
        rows.append(
            {
                "Choice": f"k = {k}, {metric.title()}, scaled {scaled}",
                "Mean over folds": _span(*map(decimals, ends["cv_accuracy"])),
                "On the test rows": f"{', '.join(counts)}; {', '.join(scores)}",
            }
        )
    return Table("What k-NN then gives", pd.DataFrame(rows))


def _span(low: str, high: str) -> str:
    return low if low == high else f"{low}–{high}"


def _open_answers(accepted: pd.DataFrame) -> bool:
    return bool((accepted["low"].map(decimals) != accepted["high"].map(decimals)).any())


def _ties(accepted: pd.DataFrame) -> str:
    if not _open_answers(accepted):
        return "No distance tie can move any accuracy in this key."
    ranges = [
        f"{_ACCURACIES[row.answer]}: {_span(decimals(row.low), decimals(row.high))}."
        for row in accepted.itertuples()
        if row.answer in _ACCURACIES and row.low != row.high
    ]
    why = (
        "Some rows are equally far from a query, and libraries order them differently, so a right "
        "method can give anything within a range."
    )
    return " ".join([why, *ranges])


def _working_tables(working: pd.DataFrame) -> Beside:
    sides = []
    for smoothing, steps in working.groupby("smoothing", sort=False):
        columns = {}
        for label, rows in steps.groupby("class", sort=False):
            *factors, product, _ = rows["working"]
            *_, value, posterior = rows["value"]
            # A product is marked to 1% of its size, so it keeps four digits, not four decimals.
            shown = f"{product} ≈ {value:.4g}" if value else "0"
            columns[""], columns[label] = list(rows["term"]), [*factors, shown, decimals(posterior)]
        sides.append([Table(smoothing.title(), pd.DataFrame(columns))])
    return Beside(*sides)


def _mistakes(metrics: SectionMetrics) -> list[Block]:
    """A narrow table for each mistake, of the answers that it changes; two abreast if they fit."""
    right = _handed_in(metrics)
    possible = {name: each for name, each in MISTAKES.items() if name in metrics["mistakes"]}
    tables: list[list[Block]] = []
    for name, mistake in possible.items():
        given = _handed_in(metrics["mistakes"][name])
        changed = [(answer, text) for answer, text in given.items() if text != right[answer]]
        shown = changed or [("All in this key", "unchanged; the arrays give it away")]
        tables.append([Table(mistake.title, pd.DataFrame(shown, columns=["Answer", "Becomes"]))])
    return [
        Bullets([f"{mistake.title}. {mistake.hint}" for mistake in possible.values()]),
        Paragraph("What each mistake gives on this slice. An answer not listed is unchanged."),
        *(Beside(left, right or []) for left, right in zip_longest(tables[::2], tables[1::2])),
    ]


def _handed_in(answers: Answers) -> dict[str, str]:
    shown = {
        _ACCURACIES["accuracy_raw"]: decimals(answers["accuracy_raw"]),
        _ACCURACIES["accuracy_scaled"]: decimals(answers["accuracy_scaled"]),
        "Chosen": choice_name(answers),
        "Mean over folds": decimals(answers["cv_accuracy"]),
    }
    for model, scores in answers["models"].items():
        shown[f"{MODEL_NAMES[model]}: TN FP FN TP"] = " ".join(_counts(scores))
        shown[f"{MODEL_NAMES[model]}: scores"] = ", ".join(_shares(scores))
    if "noise" in answers:
        under_noise = (decimals(measured["knn"]) for measured in answers["noise"].values())
        shown[f"{FIRST_K}-NN under noise"] = ", ".join(under_noise)
        for method in ("selection", "pca"):
            shown[_ACCURACIES[f"rescue.{method}"]] = decimals(answers["rescue"][method])
    return shown
