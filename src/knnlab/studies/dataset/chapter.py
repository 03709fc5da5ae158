"""A chapter for each table that the user brings."""

from dataclasses import replace

import pandas as pd

from knnlab.results.blocks import (
    Block,
    Bullets,
    Chapter,
    Figure,
    Heading,
    Notice,
    Paragraph,
    Table,
    load_figures,
    p_value,
)
from knnlab.results.names import SCORES
from knnlab.results.store import Store, Tables
from knnlab.results.wording import capital
from knnlab.studies.dataset.metrics import DatasetMetrics, best_six, from_stored, named, title
from knnlab.studies.dataset.score_table import scores_table
from knnlab.studies.dataset.settings import DatasetSettings
from knnlab.studies.dataset.verdict import LEFT_OUT, cautions, left_out, protocol, verdict

_RULES = ("export_table", "evaluate_dataset", "summarise_dataset", "draw_dataset")
_MOST_COLUMNS_LISTED = 60


def chapters(store: Store, datasets: dict[str, DatasetSettings]) -> list[Chapter]:
    return [
        replace(
            dataset_chapter(
                store.read_tables(f"datasets/{name}"),
                from_stored(store.read_metrics(f"dataset_{name}")),
                load_figures(store, f"datasets/{name}"),
            ),
            rules=_RULES,
            settings=settings.model_copy(update={"jobs": None}),  # they change no result
        )
        for name, settings in datasets.items()
    ]


def dataset_chapter(tables: Tables, metrics: DatasetMetrics, figures: dict[str, Figure]) -> Chapter:
    columns, warnings = tables["columns"], cautions(metrics)
    shown = f"The first {_MOST_COLUMNS_LISTED} of {len(columns):,} columns"
    notes: list[Block] = [Heading("Keep in mind"), Bullets(warnings)] if warnings else []
    blocks: list[Block] = [
        *notes,
        Heading("Which classifier"),
        Paragraph(
            f"{protocol(metrics)} Missing values were filled, columns scaled and every choice made "
            "within the training rows alone."
        ),
        figures["scores"],
        scores_table(metrics),
        _comparisons(tables["comparisons"], metrics),
        Heading("Which k"),
        figures["sweep"],
        Paragraph(_choices(tables["choices"], metrics)),
        Heading("Class by class"),
        figures["confusion"],
        _by_class(
            metrics, "recall", "Recall: the share of each class that was found, by the six best"
        ),
        _by_class(metrics, "precision", "Precision: the share of each answer that was right"),
        figures["curves"],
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
    answers = verdict(metrics)
    del answers[LEFT_OUT]
    name, is_changed = metrics["dataset"], bool(metrics["changes"])
    notices = [Notice(f"What was left out of {name}", left_out(metrics), is_warning=is_changed)]
    if metrics["cautions"]:
        notices.append(Notice(f"Doubts about {name}", metrics["cautions"], is_warning=True))
    findings = [f"{question} {answer}" for question, answer in answers.items()]
    return Chapter(f"Your table: {name}", blocks, findings, notices=notices)


def _comparisons(pairs: pd.DataFrame, metrics: DatasetMetrics) -> Table:
    leader, criterion = metrics["verdict"]["leader"], metrics["protocol"]["criterion"]
    rows = pairs[pairs["model"] == leader]
    test = "corrected resampled t-test" if metrics["protocol"]["folds"] else "exact McNemar test"
    return Table(
        f"The lead of {named(leader)} in {SCORES[criterion]}, by the {test} with Hochberg's "
        "adjustment",
        pd.DataFrame(
            {
                "Over": [capital(title(model)) for model in rows["other"]],
                "Lead": rows["lead"],
                "Adjusted p": rows["adjusted_p"],
                "More than luck": rows["real"],
            }
        ),
        {"Lead": ".1%" if criterion.endswith("accuracy") else ".3f", "Adjusted p": p_value},
    )


def _choices(choices: pd.DataFrame, metrics: DatasetMetrics) -> str:
    def span(column: str) -> str:
        low, high = choices[column].min(), choices[column].max()
        return f"{low:,}" if low == high else f"{low:,} to {high:,}"

    who = "For its scores, each split chose afresh" if len(choices) > 1 else "Training chose"
    return (
        f"{who}: k = {span('k')} for plain k-NN, and {span('leaves')} leaves for the tree. A tied "
        f"vote decided {metrics['k']['tied_votes']:,} of k-NN's "
        f"{metrics['protocol']['answers']:,} answers."
    )


def _by_class(metrics: DatasetMetrics, score: str, caption: str) -> Table:
    shares = {title(model): metrics["models"][model][score] for model in best_six(metrics)}
    rows = pd.DataFrame(shares, dtype=float).reset_index(names="Class")
    return Table(caption, rows, dict.fromkeys(shares, ".1%"))
