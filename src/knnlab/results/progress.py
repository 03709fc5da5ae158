"""Progress for a log or a pipe, where no bar can be drawn."""

import sys
import time
from collections.abc import Callable

_SECONDS_APART = 5


def progress_lines(doing: str) -> Callable[[float], None]:
    """A function of the fraction that is done, which prints it to stderr every few seconds."""
    last = time.monotonic()

    def report(done: float) -> None:
        nonlocal last
        if time.monotonic() - last >= _SECONDS_APART:
            last = time.monotonic()
            print(f"{doing}: {done:.0%}", file=sys.stderr, flush=True)

    return report
