"""The commands that take a user's table. Only `add` needs a study folder."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from knnlab.cli.table_options import reads_a_table

if TYPE_CHECKING:
    from knnlab.io.settings import TableSettings

app = typer.Typer()

Seed = Annotated[
    int, typer.Option(min=0, max=2**32 - 1, metavar="N", help="Seeds all that is random.")
]
Scale = Annotated[
    Literal["standard", "minmax", "pooled", "none"],
    typer.Option(help="How k-NN scales numeric columns."),
]


@app.command()
@reads_a_table
def compare(
    reading: "TableSettings",
    as_json: Annotated[bool, typer.Option("--json", help="Print the metrics as JSON.")] = False,
    report: Annotated[
        Path | None, typer.Option(metavar="FILE.html", help="Also write the full report.")
    ] = None,
    name: Annotated[str | None, typer.Option(help="The table's name in the results.")] = None,
    splits: Annotated[
        int | None,
        typer.Option(min=2, max=10_000, metavar="N", help="How many splits; 5 to 25 if unset."),
    ] = None,
    seed: Seed = 0,
    scale: Scale = "standard",
) -> None:
    """Which classifier and which k suit a table, and is it cursed?"""
    from knnlab.cli.comparing import run_comparison
    from knnlab.io.settings import dataset_name
    from knnlab.studies.dataset.settings import ComparisonSettings

    settings = ComparisonSettings(seed=seed, splits=splits, scale=scale)
    run_comparison(name or dataset_name(Path(reading.path)), reading, settings, as_json, report)


@app.command()
@reads_a_table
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
    seed: Seed = 0,
    scale: Scale = "standard",
) -> None:
    """Each model's answer for a row of the table, or for new rows, with its reason."""
    from knnlab.cli.explaining import run_explanation
    from knnlab.studies.dataset.settings import ComparisonSettings

    run_explanation(reading, ComparisonSettings(seed=seed, scale=scale), row, new, csv)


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
