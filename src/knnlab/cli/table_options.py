"""The options that say how to read and study a table, shared by every command that takes one."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

if TYPE_CHECKING:
    from knnlab.studies.dataset.settings import DatasetSettings

Columns = list[str] | None
_PANEL = "Reading the table"


def _option(help: str, metavar: str = "COL") -> Any:
    return typer.Option(help=help, metavar=metavar, rich_help_panel=_PANEL)


def _flag(name: str, help: str) -> Any:
    return typer.Option(name, help=help, rich_help_panel=_PANEL)


def _table_options(
    *,
    file: Annotated[
        Path,
        typer.Argument(
            metavar="FILE", help="A CSV, Excel, Parquet, ARFF, Orange, SPSS, Stata or SAS table."
        ),
    ],
    target: Annotated[str, _option("The column that holds each row's class.")],
    positive: Annotated[str | None, _option("The positive one of two classes.", "LABEL")] = None,
    ignore: Annotated[Columns, _option("A column to leave out. Repeatable.")] = None,
    keep: Annotated[Columns, _option("A column to use even if it looks unfit. Repeatable.")] = None,
    categorical: Annotated[Columns, _option("A column of codes, not amounts. Repeatable.")] = None,
    text: Annotated[Columns, _option("A column of free text. Repeatable.")] = None,
    group: Annotated[str | None, _option("Rows that share a value here stay together.")] = None,
    no_group: Annotated[bool, _flag("--no-group", "Take no column of subjects as groups.")] = False,
    no_header: Annotated[
        bool, _flag("--no-header", "The first row is data; each COL is a position, from 1.")
    ] = False,
    split: Annotated[str | None, _option("The column that marks rows as train or test.")] = None,
    sheet: Annotated[str | None, _option("Which sheet of a workbook to read.", "NAME")] = None,
    decimal: Annotated[Literal[".", ","] | None, _option("If 1,234 is in doubt.", ".|,")] = None,
    encoding: Annotated[str | None, _option("A code page, such as cp1251.", "NAME")] = None,
    criterion: Annotated[
        Literal["accuracy", "balanced_accuracy", "f1", "roc_auc", "log_loss"] | None,
        typer.Option(
            metavar="NAME",
            help="What ranks the models and makes their choices: accuracy, balanced_accuracy, f1, "
            "roc_auc or log_loss. If unset, accuracy, balanced where the classes differ in size.",
        ),
    ] = None,
    split_copies: Annotated[
        bool, typer.Option("--split-copies", help="Let a row's copy train while it is tested.")
    ] = False,
    seed: Annotated[
        int, typer.Option(min=0, max=2**32 - 1, metavar="N", help="Seeds all that is random.")
    ] = 0,
    scale: Annotated[
        Literal["auto", "standard", "minmax", "pooled", "none"],
        typer.Option(
            metavar="NAME",
            help="How k-NN scales numbers: standard, minmax, pooled or none. auto is standard, "
            "but none for word counts.",
        ),
    ] = "auto",
) -> None:
    """Only the signature is used: Typer takes a command's options from its parameters."""


def reads_a_table(command: Callable[..., None]) -> Callable[..., None]:
    """Offer the options above in place of the command's first parameter, a `DatasetSettings`."""
    shared = inspect.signature(_table_options).parameters
    _, *own = inspect.signature(command).parameters.values()
    parameters = [*shared.values(), *(each.replace(kind=each.KEYWORD_ONLY) for each in own)]

    @wraps(command)
    def with_options(**options: Any) -> None:
        settings = _settings(**{name: options.pop(name) for name in shared})
        command(settings, **options)

    with_options.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    with_options.__annotations__ = {each.name: each.annotation for each in parameters}
    return with_options


def _settings(file: Path, **options: Any) -> "DatasetSettings":
    """An option that is None keeps its default."""
    from knnlab.studies.dataset.settings import DatasetSettings

    return DatasetSettings(path=file.as_posix(), **options)
