"""`knnlab compare` and `knnlab explain`, which need no study folder."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from knnlab.cli import table_options as read

app = typer.Typer()

Seed = Annotated[
    int, typer.Option(min=0, max=2**32 - 1, metavar="N", help="Seeds all that is random.")
]
Scale = Annotated[
    Literal["standard", "minmax", "pooled", "none"],
    typer.Option(help="How k-NN scales numeric columns."),
]


@app.command()
def compare(
    file: read.File,
    target: read.Target,
    as_json: Annotated[bool, typer.Option("--json", help="Print the metrics as JSON.")] = False,
    report: Annotated[
        Path | None, typer.Option(metavar="FILE.html", help="Also write the full report.")
    ] = None,
    name: Annotated[str | None, typer.Option(help="The table's name in the results.")] = None,
    splits: Annotated[
        int | None,
        typer.Option(min=2, max=10_000, metavar="N", help="How many splits; 5 to 15 if unset."),
    ] = None,
    seed: Seed = 0,
    scale: Scale = "standard",
    positive: read.Positive = None,
    ignore: read.Ignore = None,
    keep: read.Keep = None,
    categorical: read.Categorical = None,
    group: read.Group = None,
    split: read.Split = None,
    sheet: read.Sheet = None,
    decimal: read.Decimal = None,
    encoding: read.Encoding = None,
) -> None:
    """Which classifier and which k suit a table, and is it cursed?"""
    from knnlab.cli.comparing import run_comparison
    from knnlab.params.datasets import ComparisonSettings
    from knnlab.params.tables import dataset_name

    reading = read.table_settings(
        file,
        target=target,
        positive=positive,
        ignore=ignore,
        keep=keep,
        categorical=categorical,
        group=group,
        split=split,
        sheet=sheet,
        decimal=decimal,
        encoding=encoding,
    )
    settings = ComparisonSettings(seed=seed, splits=splits, scale=scale)
    run_comparison(name or dataset_name(file), reading, settings, as_json, report)


@app.command()
def explain(
    file: read.File,
    target: read.Target,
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
    ignore: read.Ignore = None,
    keep: read.Keep = None,
    categorical: read.Categorical = None,
    group: read.Group = None,
    split: read.Split = None,
    sheet: read.Sheet = None,
    decimal: read.Decimal = None,
    encoding: read.Encoding = None,
) -> None:
    """Each model's answer for a row of the table, or for new rows, with its reason."""
    from knnlab.cli.explaining import run_explanation
    from knnlab.params.datasets import ComparisonSettings

    reading = read.table_settings(
        file,
        target=target,
        ignore=ignore,
        keep=keep,
        categorical=categorical,
        group=group,
        split=split,
        sheet=sheet,
        decimal=decimal,
        encoding=encoding,
    )
    run_explanation(reading, ComparisonSettings(seed=seed, scale=scale), row, new, csv)
