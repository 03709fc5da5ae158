"""The commands that take a user's table. Only `add` needs a study folder."""

import os
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from knnlab.cli.table_options import reads_a_table

if TYPE_CHECKING:
    from knnlab.io.settings import TableSettings

app = typer.Typer()

Seed = Annotated[
    int, typer.Option(min=0, max=2**32 - 1, metavar="N", help="Seeds all that is random.")
]
Scale = Annotated[
    Literal["auto", "standard", "minmax", "pooled", "none"],
    typer.Option(help="How k-NN scales numbers; auto is standard, but none for word counts."),
]
Criterion = Annotated[
    Literal["accuracy", "balanced_accuracy", "f1", "roc_auc", "log_loss"] | None,
    typer.Option(
        metavar="NAME",
        help="What ranks the models and makes their choices: accuracy, balanced_accuracy, f1, "
        "roc_auc or log_loss. If unset, accuracy, balanced where the classes differ in size.",
    ),
]
SplitCopies = Annotated[
    bool, typer.Option("--split-copies", help="Let a row's copy be trained on while it is tested.")
]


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
    reading: "TableSettings",
    criterion: Criterion = None,
    test: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Test on this file, not on folds.")
    ] = None,
    splits: Annotated[
        int | None,
        typer.Option(min=2, max=10_000, metavar="N", help="How many splits; 5 to 25 if unset."),
    ] = None,
    split_copies: SplitCopies = False,
    seed: Seed = 0,
    scale: Scale = "auto",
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
    from knnlab.io.settings import dataset_name
    from knnlab.studies.dataset.settings import ComparisonSettings

    settings = ComparisonSettings(
        criterion=criterion, seed=seed, splits=splits, scale=scale, split_copies=split_copies
    )
    wanted = Wanted(as_json, report, scores or [], save, model)
    run_comparison(name or dataset_name(Path(reading.path)), reading, settings, test, wanted)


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
    reading: "TableSettings",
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
    criterion: Criterion = None,
    split_copies: SplitCopies = False,
    seed: Seed = 0,
    scale: Scale = "auto",
) -> None:
    """Each model's answer for a row of the table, or for new rows, with its reason."""
    from knnlab.cli.explaining import run_explanation
    from knnlab.studies.dataset.settings import ComparisonSettings

    settings = ComparisonSettings(
        criterion=criterion, seed=seed, scale=scale, split_copies=split_copies
    )
    run_explanation(reading, settings, row, new, csv)


@app.command()
@reads_a_table
def add(
    reading: "TableSettings",
    name: Annotated[
        str | None, typer.Option(help="The table's name in the study; the file's name if unset.")
    ] = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="This is a new version of the table of that name.")
    ] = False,
) -> None:
    """Put a table under DVC and into params.yaml, so that the next build studies it."""
    from knnlab.cli.adding import add_table

    add_table(reading, name, replace)
