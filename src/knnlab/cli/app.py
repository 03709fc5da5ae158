"""The `knnlab` command. Each subcommand imports what it needs only when it runs."""

import errno
import os
import signal
import sys
from collections.abc import Iterator
from typing import Annotated, NoReturn

import typer

import knnlab
from knnlab.cli import grading, tables, versions
from knnlab.errors import InputError

_DISK_IS_FULL = (os.strerror(errno.ENOSPC), os.strerror(errno.EDQUOT))

app = typer.Typer(
    help="Nearest-neighbour and Naive Bayes studies that can be rebuilt, compared and handed on.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for commands in (tables, versions, grading):
    app.add_typer(commands.app)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"knnlab {knnlab.__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    pass


def main() -> None:
    try:
        app(prog_name="knnlab")
    except BaseException as error:
        # Libraries, Typer among them, wrap both of these in errors of their own.
        causes = list(_causes(error))
        if any(isinstance(cause, KeyboardInterrupt) for cause in causes):
            signal.signal(signal.SIGINT, signal.SIG_DFL)  # a second Ctrl-C ends it at once
            _stop("interrupted", 128 + signal.SIGINT)
        if any(words in str(cause) for cause in causes for words in _DISK_IS_FULL):
            _stop("error: the disk is full; free some space, then try again", 2)
        if isinstance(error, InputError):
            _stop(f"error: {error}", 2)
        raise


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__context__


def _stop(message: str, status: int) -> NoReturn:
    from knnlab.cli.terminal import say

    say(message, stderr=True)
    sys.exit(status)
