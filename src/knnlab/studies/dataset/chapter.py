"""A chapter for each table that the user brings."""

from dataclasses import replace

import pandas as pd

from knnlab.results.blocks import (
    Block,
    Bullets,
    Chapter,
    Figure,
    Heading,
    Paragraph,
    Table,
    load_figures,
)
from knnlab.results.names import MODEL_NAMES
from knnlab.results.store import Metrics, Store, Tables
from knnlab.results.wording import MODELS, SCORES, capital
from knnlab.studies.dataset.cautions import cautions
from knnlab.studies.dataset.settings import DatasetSettings
from knnlab.studies.dataset.verdict import protocol, ranked, verdict

_RULES = ("export_table", "evaluate_dataset", "summarise_dataset", "draw_dataset")
_MOST_COLUMNS_LISTED = 60


def chapters(store: Store, datasets: dict[str, DatasetSettings]) -> list[Chapter]:
    return [
        replace(
            dataset_chapter(
                name,
                store.read_tables(f"datasets/{name}"),
                store.read_metrics(f"dataset_{name}"),
                load_figures(store, f"datasets/{name}"),
            ),
            rules=_RULES,
            settings=settings.model_copy(update={"jobs": None}),  # they change no result
        )
        for name, settings in datasets.items()
    ]


def dataset_chapter(
    name: str, tables: Tables, metrics: Metrics, figures: dict[str, Figure]
) -> Chapter:
    columns, warnings = tables["columns"], cautions(metrics)
    shown = f"The first {_MOST_COLUMNS_LISTED} of {len(columns):,} columns"
    notes: list[Block] = [Heading("Keep in mind"), Bullets(warnings)] if warnings else []
    curves: list[Block] = [figures["curves"], _areas(metrics)] if "curves" in figures else []
    blocks: list[Block] = [
        *notes,
        Heading("Which classifier"),
        Paragraph(
            f"{protocol(metrics)} Gaps were filled, columns scaled, and k, the distance, the "
            "prototypes' weights and the tree's size chosen within the training rows alone."
        ),
        figures["scores"],
        scores_table(metrics),
        _comparisons(tables["comparisons"], metrics),
        Heading("Which k"),
        figures["sweep"],
        Paragraph(_choices(tables["choices"], metrics)),
        Heading("Class by class"),
        figures["confusion"],
        _by_class(metrics, "recall", "Recall: the share of each class that was found"),
        _by_class(metrics, "precision", "Precision: the share of each answer that was right"),
        *curves,
        Heading("The curse of dimensionality"),
        figures["rescues"],
        figures["hubs"],
        Heading("What was read"),
        Bullets(tables["read"]["line"].tolist()),
        Table(
            shown if len(columns) > _MOST_COLUMNS_LISTED else "The columns",
            columns.head(_MOST_COLUMNS_LISTED).rename(columns=capital),
            missing="",
        ),
    ]
    findings = [f"{question} {answer}" for question, answer in verdict(metrics).items()]
    return Chapter(f"Your table: {name}", blocks, findings)


def scores_table(metrics: Metrics) -> Table:
    """The models from best to worst."""
    criterion, rows = metrics["protocol"]["criterion"], []
    for model in ranked(metrics):
        scores = metrics["models"][model]
        row = {"Model": MODEL_NAMES[model]}
        for score, title in SCORES.items():
            row[capital(title)] = f"{scores[score]:.1%} ± {100 * scores[f'{score}_se']:.1f}"
        if "verdict_without" in metrics["repeats"]:
            row["Without repeats"] = f"{scores[f'{criterion}_without_repeats']:.1%}"
        rows.append(row)
    also = ", which is also given without repeated rows" * ("Without repeats" in row)
    return Table(
        f"Ranked by {SCORES[criterion]}{also}; ± is one standard error.", pd.DataFrame(rows)
    )


def _comparisons(pairs: pd.DataFrame, metrics: Metrics) -> Table:
    leader = metrics["verdict"]["leader"]
    rows = pairs[pairs["model"] == leader]
    test = "corrected resampled t-test" if metrics["protocol"]["folds"] else "McNemar test"
    return Table(
        f"The lead of {MODELS[leader]}, by the {test} with Holm's adjustment for all "
        f"{len(pairs)} pairs",
        pd.DataFrame(
            {
                "Over": [MODEL_NAMES.get(model, "Chance") for model in rows["other"]],
                "Points": 100 * rows["lead"],
                "Adjusted p": rows["adjusted_p"],
                "More than luck": rows["real"],
            }
        ),
        {"Points": ".2f", "Adjusted p": lambda p: "< 0.001" if p < 0.001 else f"{p:.3f}"},
    )


def _choices(choices: pd.DataFrame, metrics: Metrics) -> str:
    def span(column: str) -> str:
        low, high = choices[column].min(), choices[column].max()
        return f"{low:,}" if low == high else f"{low:,} to {high:,}"

    who = "Each split made its own choices" if len(choices) > 1 else "The training rows chose"
    return (
        f"{who}: k = {span('k')}, and {span('leaves')} leaves for the tree. A tied vote decided "
        f"{metrics['k']['tied_votes']:,} of k-NN's {metrics['protocol']['answers']:,} answers."
    )


def _by_class(metrics: Metrics, score: str, caption: str) -> Table:
    shares = {MODEL_NAMES[model]: metrics["models"][model][score] for model in MODELS}
    rows = pd.DataFrame(shares, dtype=float).reset_index(names="Class")
    return Table(caption, rows, dict.fromkeys(shares, ".1%"))


def _areas(metrics: Metrics) -> Table:
    rows = [
        (MODEL_NAMES[model], scores["roc_auc"], scores["average_precision"])
        for model, scores in metrics["models"].items()
        if scores["roc_auc"] is not None
    ]
    header = ["Model", "ROC area", "Average precision"]
    return Table(
        "The areas under the curves",
        pd.DataFrame(rows, columns=header),
        dict.fromkeys(header[1:], ".3f"),
    )
