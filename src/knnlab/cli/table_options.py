"""The options that say how to read a table, shared by every command that takes one."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from knnlab.params.tables import TableSettings


def _option(help: str, metavar: str = "COL") -> Any:
    return typer.Option(help=help, metavar=metavar, rich_help_panel="Reading the table")


File = Annotated[
    Path, typer.Argument(metavar="FILE", help="A CSV, TSV, Excel, Parquet or ARFF table.")
]
Target = Annotated[str, _option("The column that holds each row's class.")]
Positive = Annotated[str | None, _option("Which of two classes is the positive one.", "LABEL")]
Ignore = Annotated[list[str] | None, _option("A column to leave out. Repeatable.")]
Keep = Annotated[list[str] | None, _option("A column to use even if it looks unfit. Repeatable.")]
Categorical = Annotated[list[str] | None, _option("A column of codes, not amounts. Repeatable.")]
Group = Annotated[str | None, _option("Rows that share a value here are never split apart.")]
Split = Annotated[str | None, _option("The column that marks rows as train or test.")]
Sheet = Annotated[str | None, _option("Which sheet of a workbook to read.", "NAME")]
Decimal = Annotated[str | None, _option("'.' or ',', where 1,234 could be read both ways.", "MARK")]
Encoding = Annotated[str | None, _option("A text file's code page, such as cp1251.", "NAME")]


def table_settings(file: Path, **options: Any) -> "TableSettings":
    """The settings that these options give. An option that is None keeps its default."""
    from pydantic import ValidationError

    from knnlab.errors import InputError
    from knnlab.params.loading import first_problem
    from knnlab.params.tables import TableSettings

    try:
        return TableSettings(path=file.as_posix(), **options)
    except ValidationError as error:
        raise InputError(first_problem(error, "options")) from None
