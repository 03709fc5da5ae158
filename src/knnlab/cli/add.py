"""`knnlab add`."""

from typing import Annotated

import typer

from knnlab.cli import table_options as read

app = typer.Typer()


@app.command()
def add(
    file: read.File,
    target: read.Target,
    name: Annotated[
        str | None, typer.Option(help="The table's name in the study; the file's name if unset.")
    ] = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="This is a new version of the table of that name.")
    ] = False,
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
    """Put a table under DVC and into params.yaml, so that the next build studies it."""
    from knnlab.cli.adding import add_table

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
    add_table(reading, name, replace)
