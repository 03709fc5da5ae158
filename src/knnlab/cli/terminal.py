"""Text for the terminal. A user's text is never markup, and never a control sequence."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

from rich import box
from rich.console import Console
from rich.padding import Padding
from rich.progress import (
    BarColumn,
    Progress,
    ProgressColumn,
    SpinnerColumn,
    TaskProgressColumn,
    TimeElapsedColumn,
)
from rich.table import Table
from rich.text import Text

from knnlab.results.progress import progress_lines


def plain(text: object, style: str = "") -> Text:
    r"""
    >>> print(plain("[bold]\x1b[2J"))
    [bold]\x1b[2J
    """
    return Text("".join(c if c.isprintable() else ascii(c)[1:-1] for c in str(text)), style)


def say(*lines: str, style: str = "", stderr: bool = False) -> None:
    """Lines are wrapped for a terminal, but stay whole in a file or a pipe."""
    console = Console(stderr=stderr)
    for line in lines:
        console.print(plain(line, style), soft_wrap=not console.is_terminal)


def show_table(header: Sequence[str], rows: Iterable[Sequence[object]], left: int = 1) -> None:
    """The first `left` columns are aligned to the left, and the others to the right."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for index, name in enumerate(header):
        table.add_column(plain(name), justify="left" if index < left else "right", overflow="fold")
    for row in rows:
        table.add_row(*map(plain, row))
    console = Console()
    if not console.is_terminal:  # each row stays on one line, as in `say`
        console.width = 10_000
    console.print(Padding(table, (0, 0, 0, 2), expand=False))


@contextmanager
def progress_bar(doing: str) -> Iterator[Callable[[float], None]]:
    """Yields a function to call with the fraction of the work that is done."""
    with _progress(doing, BarColumn(), TaskProgressColumn()) as progress:
        task, in_lines = progress.add_task("", total=1), progress_lines(doing)
        yield in_lines if progress.disable else lambda done: progress.update(task, completed=done)


@contextmanager
def busy(doing: str) -> Iterator[None]:
    with _progress(doing) as progress:
        progress.add_task("")
        yield


@contextmanager
def _progress(doing: str, *columns: ProgressColumn) -> Iterator[Progress]:
    """Live on a terminal, and one line elsewhere; always on stderr."""
    console = Console(stderr=True)
    if not console.is_terminal:
        say(f"{doing} ...", stderr=True)
    with Progress(
        SpinnerColumn(),
        doing,
        *columns,
        TimeElapsedColumn(),
        console=console,
        transient=True,
        disable=not console.is_terminal,
    ) as progress:
        yield progress
