"""The `knnlab` command. Each subcommand imports what it needs only when it runs."""

import sys

import typer

from knnlab.cli import tables, versions
from knnlab.errors import InputError

app = typer.Typer(
    help="Nearest-neighbour and Naive Bayes studies that can be rebuilt, compared and handed on.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for commands in (tables, versions):
    app.add_typer(commands.app)


def main() -> None:
    try:
        app(prog_name="knnlab")
    except InputError as error:
        from knnlab.cli.terminal import say

        say(f"error: {error}", stderr=True)
        sys.exit(2)
