"""The curse of dimensionality, measured."""

from typing import Any, Literal, cast

import pandas as pd

from knnlab.results.blocks import Block, Chapter, Heading, Paragraph, Table, load_figures, p_value
from knnlab.results.names import RESCUE_NAMES
from knnlab.results.store import Store, Tables
from knnlab.results.wording import joined
from knnlab.studies.activity import FIRST_K, TREE_DEPTH
from knnlab.studies.curse.outputs import CurseMetrics
from knnlab.studies.curse.settings import CurseSettings

_RESCUES = (
    "Selection keeps the columns that pass an F-test. PCA keeps the first five principal "
    "components. Cosine changes the distance. Spread weights favour columns that vary little "
    "within a class, and tuned weights those that tell the classes apart, by as much as "
    "cross-validation prefers. Stacked k-NN learns its own distances, and blends several k."
)
_VERDICTS = {
    "helps": "It is helped by",
    "hurts": "It is hurt by",
    "no clear effect": "These splits leave open the effect of",
}


def chapters(store: Store, settings: CurseSettings) -> list[Chapter]:
    tables, metrics = store.read_tables("curse"), cast(CurseMetrics, store.read_metrics("curse"))
    figures = load_figures(store, "curse")
    blocks: list[Block] = [
        Heading("Distances concentrate"),
        figures["concentration"],
        figures["shells"],
        Heading("Noise columns"),
        Paragraph(
            f"The slice has {metrics['rows']:,} rows and {metrics['columns']:,} columns of "
            f"{settings.dataset}. Accuracies are means over {settings.splits} splits, for "
            f"{FIRST_K}-NN, Gaussian Naive Bayes and a tree of depth {TREE_DEPTH} on standardised "
            "columns."
        ),
        figures["contrast"],
        figures["hubs"],
        figures["collapse"],
        Heading("Rescues"),
        Paragraph(_RESCUES),
        figures["rescues"],
        _gains_table(tables["rescue_gains"], tables["collapse"]["added"].max()),
        Heading("Does Naive Bayes suffer too?"),
        figures["copies"],
        figures["words"],
    ]
    return [
        Chapter(
            "The curse of dimensionality",
            blocks,
            _findings(tables, metrics),
            rules=["evaluate_curse", "draw_curse"],
            settings=settings,
        )
    ]


def _findings(tables: Tables, metrics: CurseMetrics) -> list[str]:
    def accuracy(case: Literal["clean", "noisy", "copied"], model: str) -> str:
        return f"{metrics[case][model]['accuracy']:.1%}"

    def change(case: Literal["clean", "noisy", "copied"], model: str) -> str:
        return f"from {accuracy('clean', model)} to {accuracy(case, model)}"

    def named(row: Any) -> str:
        is_on_fewer = row.splits < tables["rescue_gains"]["splits"].max()
        note = f", on {row.splits} splits" if is_on_fewer else ""
        return f"{RESCUE_NAMES[row.rescue]} ({row.accuracy:.1%}{note})"

    most = {name: f"{tables[name]['added'].max():,}" for name in ("collapse", "copies")}
    verdicts = (
        f"{_VERDICTS[str(verdict)]} {joined(map(named, rows.itertuples()))}"
        for verdict, rows in tables["rescue_gains"].groupby("verdict", sort=False)
    )
    return [
        f"{most['collapse']} noise columns take k-NN {change('noisy', 'knn')}. "
        f"{'. '.join(verdicts)}.",
        f"The same noise takes Naive Bayes {change('noisy', 'naive_bayes')}, and "
        f"{most['copies']} copies of one column take it {change('copied', 'naive_bayes')}.",
    ]


def _gains_table(gains: pd.DataFrame, added: int) -> Table:
    shown = {
        "Rescue": gains["rescue"].map(RESCUE_NAMES),
        "Splits": gains["splits"],
        "Accuracy": gains["accuracy"],
        "Gain in points": 100 * gains["gain"],
        "Standard error": 100 * gains["gain_se"],
        "p": gains["p_value"],
        "Verdict": gains["verdict"],
    }
    return Table(
        f"Each rescue against plain k-NN on the same splits, with {added:,} noise columns "
        "(corrected resampled t-test, with Holm's adjustment)",
        pd.DataFrame(shown),
        {"Accuracy": ".1%", "Gain in points": "+.1f", "Standard error": ".1f", "p": p_value},
    )
