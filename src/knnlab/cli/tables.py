"""The commands that take a user's table. Only `add` needs a study folder."""

import os
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from knnlab.cli.table_options import reads_a_table

if TYPE_CHECKING:
    from knnlab.studies.dataset.settings import DatasetSettings

app = typer.Typer()


def _stops_at_once(command: Callable[..., None]) -> Callable[..., None]:
    """Python hears Ctrl-C only between calls into C, so keep the main thread free to listen."""

    @wraps(command)
    def listening(*arguments: Any, **options: Any) -> None:
        try:
            ThreadPoolExecutor(1).submit(command, *arguments, **options).result()
        except KeyboardInterrupt:
            show_cursor = "\x1b[?25h" if sys.stderr.isatty() else ""
            print(f"{show_cursor}\ninterrupted", file=sys.stderr, flush=True)
            os._exit(130)  # a normal exit would wait for the work

    return listening


def _result(metavar: str, help: str) -> Any:
    return typer.Option(metavar=metavar, help=help, rich_help_panel="Results")


@app.command()
@reads_a_table
@_stops_at_once
def compare(
    settings: "DatasetSettings",
    test: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Test on this file, not on folds.")
    ] = None,
    splits: Annotated[
        int | None,
        typer.Option(min=2, max=10_000, metavar="N", help="How many splits; 5 to 25 if unset."),
    ] = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print the metrics as JSON.", rich_help_panel="Results")
    ] = False,
    report: Annotated[Path | None, _result("FILE.html", "Also write the full report.")] = None,
    scores: Annotated[
        list[Path] | None, _result("FILE", "Write the scores as .csv, .md or .tex. Repeatable.")
    ] = None,
    save: Annotated[
        Path | None, _result("MODEL", "Save the leader for `predict`. It holds your rows.")
    ] = None,
    model: Annotated[
        str | None, _result("NAME", "Save this model instead, such as knn or stacked_knn.")
    ] = None,
    name: Annotated[str | None, _result("NAME", "The table's name in the results.")] = None,
) -> None:
    """Which classifier and which k suit a table, and is it cursed?"""
    from knnlab.cli.comparing import Wanted, run_comparison

    settings = settings.model_copy(update={"splits": splits, "test": test and test.as_posix()})
    run_comparison(settings, name, Wanted(as_json, report, scores or [], save, model))


@app.command()
@_stops_at_once
def predict(
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="A file from `compare --save`.")],
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A table of rows to classify.")],
    out: Annotated[
        Path | None, typer.Option(metavar="CSV", help="Write each answer and its probabilities.")
    ] = None,
    sheet: Annotated[
        str | None, typer.Option(metavar="NAME", help="Which sheet of a workbook to read.")
    ] = None,
) -> None:
    """Classify new rows with a saved model, and score it if they have labels."""
    from knnlab.cli.predicting import run_prediction

    run_prediction(model, file, out, sheet)


@app.command()
@reads_a_table
@_stops_at_once
def explain(
    settings: "DatasetSettings",
    row: Annotated[
        int | None,
        typer.Option(
            metavar="N",
            help="The row to explain, numbered as in a spreadsheet: the header is row 1. "
            "It is a row of --new if that is given.",
        ),
    ] = None,
    new: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A table of new rows to classify.")
    ] = None,
    csv: Annotated[
        Path | None, typer.Option(metavar="FILE.csv", help="Also write every model's answers.")
    ] = None,
) -> None:
    """Each model's answer for a row of the table, or for new rows, with its reason."""
    from knnlab.cli.explaining import run_explanation

    run_explanation(settings, row, new, csv)


@app.command()
@reads_a_table
def add(
    settings: "DatasetSettings",
    name: Annotated[
        str | None, typer.Option(help="The table's name in the study; the file's name if unset.")
    ] = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="This is a new version of the table of that name.")
    ] = False,
) -> None:
    """Put a table under DVC and into params.yaml, so that the next build studies it."""
    from knnlab.cli.adding import add_table

    add_table(settings, name, replace)
