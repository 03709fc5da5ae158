"""What `knnlab compare` does: the pipeline's steps in one process, with no folder."""

import json
import sys
from pathlib import Path

from knnlab.cli.files import check_output, read_and_describe, write_output
from knnlab.cli.terminal import busy, say, show_table, with_progress
from knnlab.io.settings import TableSettings
from knnlab.results.blocks import Figure
from knnlab.results.store import Metrics, Tables, metrics_json
from knnlab.studies.dataset.cautions import cautions
from knnlab.studies.dataset.chapter import dataset_chapter, scores_table
from knnlab.studies.dataset.evaluate import evaluate_splits, gather
from knnlab.studies.dataset.rows import Problem
from knnlab.studies.dataset.settings import ComparisonSettings
from knnlab.studies.dataset.summary import summarise
from knnlab.studies.dataset.verdict import protocol, verdict


def run_comparison(
    name: str,
    reading: TableSettings,
    settings: ComparisonSettings,
    as_json: bool,
    report: Path | None,
) -> None:
    check_output(report, Path(reading.path))
    problem = Problem.of(read_and_describe(reading, stderr=as_json), settings)
    splits = with_progress(evaluate_splits(problem), len(problem.plan.splits), "Testing the models")
    tables, metrics = summarise(name, problem, gather(splits))
    text = metrics_json(metrics)
    metrics = json.loads(text)  # rounded, as the pipeline's report reads them
    if as_json:
        sys.stdout.buffer.write(text.encode())
    else:
        _show(metrics)
    if report:
        with busy("Drawing the report"):
            page = _page(name, tables, metrics)
        write_output(report, page)


def _show(metrics: Metrics) -> None:
    table = scores_table(metrics)
    say("", f"{protocol(metrics)} {table.caption}", "")
    show_table(table.header, table.cells)
    for question, answer in verdict(metrics).items():
        say("", question, style="bold")
        say(answer)
    if warnings := cautions(metrics):
        say("", "Keep in mind", style="bold")
        say(*(f"- {warning}" for warning in warnings))


def _page(name: str, tables: Tables, metrics: Metrics) -> str:
    from knnlab.results.page import render_page
    from knnlab.studies.dataset.figures import draw_dataset

    figures = {
        drawing.name: Figure(drawing.note, drawing.render(["png"])["png"])
        for drawing in draw_dataset(tables, metrics)
    }
    return render_page(
        f"Which classifier suits {name}?",
        tables["read"]["line"].iloc[0],
        [dataset_chapter(name, tables, metrics, figures)],
    )
