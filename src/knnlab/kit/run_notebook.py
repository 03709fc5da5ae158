"""Run one notebook's cells and mark it: `python run_notebook.py MARKER SECONDS`, cells on stdin.

This is a program for the students' Python, which has no knnlab. It adds a line of JSON to the
file `../progress` before each cell and after the last, so a notebook that hangs or crashes keeps
the marks that it had earned.
"""

import json
import resource
import runpy
import signal
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any, TypedDict

from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

_MOST_BYTES = 4 * 10**9  # so that a runaway loop fails its own cell, and not the whole machine


class Progress(TypedDict):
    running: str | None  # the cell that is about to run
    lost: dict[str, str]  # the feedback on each question that is not right


class Shell(InteractiveShell):
    def enable_gui(self, gui: str | None = None) -> None:
        """Let `%matplotlib inline` pass, as a notebook's kernel does."""


def lost_marks(marker: dict[str, Any], variables: dict[str, Any]) -> dict[str, str]:
    submission, lost = marker["Submission"](variables, marker["SCHEME"]), {}
    for title in marker["SCHEME"]["questions"]:
        try:
            submission.mark(title)
        except Exception as error:  # as otter does: an answer can be any object
            lost[title] = str(error)
    return lost


def main() -> None:
    marker, cells = runpy.run_path(sys.argv[1]), json.load(sys.stdin)
    signal.alarm(int(sys.argv[2]))  # in case the command that keeps the time is itself killed
    with suppress(ValueError, OSError):  # there may be a lower limit already
        resource.setrlimit(resource.RLIMIT_DATA, (_MOST_BYTES, _MOST_BYTES))
    sys.path.append(str(Path.cwd()))  # as in a kernel
    shell = Shell.instance(config=Config(HistoryManager={"hist_file": ":memory:"}))
    with Path("../progress").open("w") as progress:
        for cell in [*cells, None]:
            line = Progress(running=cell, lost=lost_marks(marker, shell.user_ns))
            print(json.dumps(line), file=progress, flush=True)
            if cell is not None:
                shell.run_cell(cell, store_history=True)


if __name__ == "__main__":
    main()
