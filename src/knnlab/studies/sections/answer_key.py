"""A section's answer key, to print."""

import pandas as pd

from knnlab.results.blocks import Block, Bullets, Chapter, Heading, Paragraph, Table, load_figures
from knnlab.results.page import render_page
from knnlab.results.store import Metrics, Store
from knnlab.results.wording import counted, runs
from knnlab.studies.activity import FIRST_K
from knnlab.studies.sections.key_tables import (
    mistakes_table,
    models_table,
    noise_table,
    tie_ranges,
    working_table,
)
from knnlab.studies.sections.settings import SectionSettings
from knnlab.studies.sections.talking_points import TalkingPoints, choice_name
from knnlab.studies.sections.teaching import KNOWLEDGE_CHECKS, MISTAKES


def render_answer_key(store: Store, name: str, section: SectionSettings) -> str:
    metrics = store.read_metrics(f"section_{name}")
    tables = store.read_tables(f"sections/{name}")
    figures = load_figures(store, f"sections/{name}")
    say = TalkingPoints(metrics, section.dataset)
    parts: dict[str, list[Block]] = {
        "1 and 2. Split, then scale": [
            figures["scaling"],
            Paragraph(say.split()),
            _first_accuracies(metrics),
            Bullets([say.scaling(), say.half_a_percent()]),
        ],
        "3. Choose k and the distance": [
            figures["choice_of_k"],
            Heading(f"{choice_name(metrics)}: {metrics['cv_accuracy']:.4f} over the folds"),
            Bullets(
                [
                    say.choice(),
                    say.runner_up(tables["choice_of_k"]),
                    say.inside_folds(),
                    f"A tied vote goes to class 0. At this k, that decides "
                    f"{metrics['tied_votes']:,} of the folds' predictions.",
                ]
            ),
        ],
        "4. Compare three classifiers": [
            figures["confusion"],
            models_table(tables["models"]),
            Bullets([say.winners(), say.majority()]),
        ],
        "5. Naive Bayes by hand": [
            figures["by_hand"],
            Table("The students' table", tables["bayes_rows"]),
            working_table(tables["bayes_working"]),
            Paragraph(_by_hand(metrics["by_hand"])),
        ],
        "6. The curse of dimensionality": [
            figures["noise"],
            noise_table(tables["noise_on_the_split"], metrics),
            Bullets([say.noise()]),
        ],
        "Knowledge checks": [
            block
            for question, answer in KNOWLEDGE_CHECKS.items()
            for block in (Heading(question), Paragraph(answer))
        ],
        "When a student's number differs": [
            mistakes_table(metrics),
            Bullets([f"{title}. {hint}" for title, hint in MISTAKES.values()]),
            Paragraph(_ties(tables["accepted"], metrics)),
        ],
    }
    lead = [
        f"Dataset {section.dataset}, {counted(metrics['columns'], 'feature')}, "
        f"seed {section.seed}.",
        f"Positive (1) is {metrics['positive']}; negative (0) is {metrics['negative']}.",
        *metrics["notes"],
    ]
    if tie_ranges(tables["accepted"], metrics):
        lead.append("Distance ties can move k-NN's numbers here; the last part says how far.")
    return render_page(
        f"Answer key for section {name}",
        " ".join(lead),
        [Chapter(title, blocks) for title, blocks in parts.items()],
        layout="handout",
    )


def _first_accuracies(metrics: Metrics) -> Table:
    tested = metrics["split"]["test"]["rows"]
    rows = [
        (features, f"{round(metrics[key] * tested):,} of {tested:,}", metrics[key])
        for features, key in [("Raw", "accuracy_raw"), ("Standardised", "accuracy_scaled")]
    ]
    table = pd.DataFrame(rows, columns=["Features", "Right", "Accuracy"])
    return Table(f"{FIRST_K}-NN on the test rows", table, {"Accuracy": ".4f"})


def _by_hand(answers: Metrics) -> str:
    query = ", ".join(f"{column} = {value}" for column, value in answers["query"].items())
    return (
        f"The new {answers['subject']} has {query}. The answer is "
        f"“{answers['unsmoothed']['prediction']}” without smoothing, and "
        f"“{answers['smoothed']['prediction']}” with it. Smoothing adds 1 to each count and the "
        "column's number of values to each class size; the prior is left alone."
    )


def _ties(accepted: pd.DataFrame, metrics: Metrics) -> str:
    choices = accepted.dropna(subset="k").groupby("metric")["k"].unique()
    listed = "; ".join(
        f"{metric.title()} with k = {runs(sorted(ks))}" for metric, ks in choices.items()
    )
    if ranges := tie_ranges(accepted, metrics):
        return (
            "Some rows are equally far from a query, and libraries order them differently, so a "
            f"right method can give anything in these ranges. {'; '.join(ranges)}. "
            f"Choices to accept: {listed}."
        )
    return f"No distance tie can move these accuracies. Choices to accept: {listed}."
