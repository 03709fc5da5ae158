"""What `knnlab compare` does: the pipeline's steps in one process, with no folder."""

import gc
import sys
from dataclasses import dataclass
from pathlib import Path

from knnlab.cli.files import check_output, read_and_describe, write_output
from knnlab.cli.terminal import busy, progress_bar, say, show_table
from knnlab.errors import InputError, suggest
from knnlab.io.settings import dataset_name
from knnlab.results.blocks import Figure
from knnlab.results.names import MODELS
from knnlab.results.spreadsheet import to_csv
from knnlab.results.store import metrics_json
from knnlab.studies.dataset.evaluate import evaluate_splits
from knnlab.studies.dataset.metrics import DatasetMetrics, named, to_stored
from knnlab.studies.dataset.models import table_choices
from knnlab.studies.dataset.problem import Problem
from knnlab.studies.dataset.saved import SavedModel
from knnlab.studies.dataset.score_table import FORMATS, scores_table
from knnlab.studies.dataset.settings import DatasetSettings
from knnlab.studies.dataset.summary import Summary, summarise
from knnlab.studies.dataset.verdict import cautions, protocol, verdict


@dataclass(frozen=True)
class Wanted:
    """What to print and to write."""

    as_json: bool
    report: Path | None
    scores: list[Path]
    save: Path | None
    model: str | None

    def check(self, *inputs: Path) -> None:
        files = [file for file in (self.report, self.save, *self.scores) if file]
        for file in files:
            check_output(file, *inputs)
        if len({file.resolve() for file in files}) < len(files):
            raise InputError("two of the results would go to one file; give each its own")
        for file in self.scores:
            if file.suffix.lower() not in FORMATS:
                raise InputError(f"--scores {file}: end the name in .csv, .md or .tex")
        if self.model and not self.save:
            raise InputError("--model names the model to save; add --save MODEL")
        if self.model and self.model not in MODELS:
            raise InputError(f"no model {self.model!r}; {suggest(self.model, MODELS)}")


def run_comparison(settings: DatasetSettings, name: str | None, wanted: Wanted) -> None:
    wanted.check(*settings.files)
    gc.freeze()  # to search the libraries' objects for garbage takes a tenth of a small study
    table = read_and_describe(settings, stderr=wanted.as_json)
    with progress_bar("Testing the models") as progress:
        problem = Problem.of(table, settings)
        evaluated = evaluate_splits(problem, progress=progress)
        summary = summarise(name or dataset_name(Path(settings.path)), problem, evaluated)
    metrics = summary.metrics
    if wanted.as_json:
        sys.stdout.buffer.write(metrics_json(to_stored(metrics)).encode())
    else:
        _show(metrics)
    for file in wanted.scores:
        write_output(file, FORMATS[file.suffix.lower()](metrics))
    if wanted.save:
        model = wanted.model or metrics["verdict"]["leader"]
        rows = problem.rows.known if settings.test else problem.rows.order
        saved = SavedModel.of(problem, rows, model, table_choices(model, metrics))
        write_output(wanted.save, saved.model_dump_json())
        say(
            f"It is {named(model)} on all {len(rows):,} rows of {settings.path}. The file holds "
            "those rows, so share it only as you would the table.",
            f"To use it: knnlab predict {wanted.save} NEW_ROWS --out predictions.csv",
            stderr=wanted.as_json,
        )
    if wanted.report:
        with busy("Drawing the report"):
            page = _page(summary)
        write_output(wanted.report, page)


def _show(metrics: DatasetMetrics) -> None:
    table = scores_table(metrics)
    say("", f"{protocol(metrics)} {table.caption}", "")
    show_table(table.header, table.cells)
    for question, answer in verdict(metrics).items():
        say("", question, style="bold")
        say(answer)
    if warnings := cautions(metrics):
        say("", "Keep in mind", style="bold")
        say(*(f"- {warning}" for warning in warnings))
    say("")


def _page(summary: Summary) -> str:
    from knnlab.results.page import render_page
    from knnlab.studies.dataset.chapter import dataset_chapter
    from knnlab.studies.dataset.figures import draw_dataset

    figures = {}
    for drawing in draw_dataset(*summary):
        files, numbers = drawing.render(["png", "svg"]), summary.tables[drawing.note.table]
        csv = to_csv(numbers, float_format="%.10g").encode()
        figures[drawing.name] = Figure(drawing.note, files["png"], files["svg"], csv)
    return render_page(
        f"Which classifier suits {summary.metrics['dataset']}?",
        summary.tables["read"]["line"].iloc[0],
        [dataset_chapter(*summary, figures)],
    )
