"""The curse of dimensionality, measured."""

import pandas as pd

from knnlab.params import Params
from knnlab.report.blocks import Block, Chapter, Heading, Paragraph, Table, load_figures
from knnlab.tables.names import RESCUE_NAMES
from knnlab.tables.store import Metrics, Store, Tables


def chapters(store: Store, params: Params) -> list[Chapter]:
    tables, metrics = store.read_tables("curse"), store.read_metrics("curse")
    figures = load_figures(store, "curse")
    blocks: list[Block] = [
        Heading("Distances concentrate"),
        figures["concentration"],
        figures["shells"],
        Heading("Noise columns"),
        Paragraph(
            f"The slice has {metrics['rows']:,} rows and {metrics['columns']:,} columns of "
            f"{params.curse.dataset}. Accuracies are means over {params.curse.splits} splits, for "
            "5-NN, Gaussian Naive Bayes and a tree of depth 3 on standardised columns."
        ),
        figures["contrast"],
        figures["hubs"],
        figures["collapse"],
        Heading("Rescues"),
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
            rules=["curse_tables", "curse_figures"],
            settings=params.curse,
        )
    ]


def _findings(tables: Tables, metrics: Metrics) -> list[str]:
    def accuracy(case: str, model: str) -> str:
        return f"{metrics[case][model]['accuracy']:.1%}"

    def change(case: str, model: str) -> str:
        return f"from {accuracy('clean', model)} to {accuracy(case, model)}"

    most = {name: f"{tables[name]['added'].max():,}" for name in ("collapse", "copies", "words")}
    verdicts = (
        f"{verdict.capitalize()}: "
        + ", ".join(f"{RESCUE_NAMES[row.rescue]} ({row.accuracy:.1%})" for row in rows.itertuples())
        for verdict, rows in tables["rescue_gains"].groupby("verdict", sort=False)
    )
    return [
        f"{most['collapse']} noise columns take k-NN {change('noisy', 'knn')}, Naive Bayes "
        f"{change('noisy', 'naive_bayes')} and the tree {change('noisy', 'tree')}. Guessing the "
        f"majority scores {accuracy('clean', 'majority')}.",
        f"Rescues of k-NN under that noise. {'. '.join(verdicts)}.",
        f"{most['copies']} copies of one column take Naive Bayes {change('copied', 'naive_bayes')}."
        f" On {most['words']} simulated independent words it scores "
        f"{accuracy('words', 'naive_bayes')}, and k-NN {accuracy('words', 'knn')}.",
    ]


def _gains_table(gains: pd.DataFrame, added: int) -> Table:
    rows = gains.assign(
        rescue=gains["rescue"].map(RESCUE_NAMES),
        gain=100 * gains["gain"],
        gain_se=100 * gains["gain_se"],
    ).rename(columns={"gain": "gain (points)", "gain_se": "standard error", "p_value": "p"})
    return Table(
        f"Each rescue against plain k-NN with {added:,} noise columns "
        "(corrected resampled t-test, with Holm's adjustment)",
        rows,
        {"accuracy": ".1%", "gain (points)": "+.1f", "standard error": ".1f", "p": ".2g"},
    )
