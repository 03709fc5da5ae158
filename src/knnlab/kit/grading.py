"""Mark a folder of notebooks, each in a process and a scratch folder of its own."""

import json
import os
import shutil
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Generator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from knnlab.kit.questions import QUESTIONS

if TYPE_CHECKING:
    from knnlab.kit.run_notebook import Progress

PLACEHOLDER = "*Your answer here.*"
OTHER_NOTES = "Other notes"
_GRACE = 5  # seconds past the limit at which a notebook's process ends itself
_ENVIRONMENT = {
    "MPLBACKEND": "agg",
    "OMP_NUM_THREADS": "1",  # the notebooks run side by side
    "OPENBLAS_NUM_THREADS": "1",
    "PIP_DRY_RUN": "1",  # a student's `!pip install` changes nothing for the others
    "PIP_NO_INDEX": "1",
}


class Notebook(NamedTuple):
    code: list[str]  # a cell each
    prose: list[str]  # a line each


@dataclass(frozen=True)
class Marked:
    """`lost` has the feedback on each question that is not right."""

    lost: dict[str, str]
    trouble: str = ""  # why the notebook did not run to its end
    written: dict[str, str] = field(default_factory=dict)  # by prompt

    @property
    def points(self) -> dict[str, int]:
        return {q.title: 0 if q.title in self.lost else q.points for q in QUESTIONS}

    @property
    def total(self) -> int:
        return sum(self.points.values())


def handed_in(folder: Path) -> tuple[list[Path], list[Path]]:
    """The notebooks in a folder and below it, and its other files. Hidden ones are neither."""
    files = [
        path
        for path in sorted(folder.rglob("*"))
        if path.is_file() and not any(part[0] == "." for part in path.relative_to(folder).parts)
    ]
    notebooks = [path for path in files if path.suffix.lower() == ".ipynb"]
    return notebooks, sorted(set(files) - set(notebooks))


def mark_notebooks(
    paths: Sequence[Path], kit: Path, python: Path, seconds: int
) -> Generator[Marked, None, None]:
    """Each notebook's marks, in order, from the section's `kit` folder.

    Closing the generator stops those that are running.
    """
    blank = read_notebook(kit / "student/activity.ipynb")
    stop = threading.Event()

    def mark(path: Path) -> Marked:
        try:
            notebook = read_notebook(path)
        except (OSError, ValueError, LookupError, TypeError, RecursionError):
            return _nothing_earned("It cannot be read as a notebook.")
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            shutil.unpack_archive(kit / "staff/autograder.zip", scratch)
            marked = _run(notebook.code, Path(scratch), python, seconds, stop)
        return replace(marked, written=written_answers(notebook.prose, blank.prose))

    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    pool = ThreadPoolExecutor(cores)
    try:
        yield from pool.map(mark, paths)
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)


def read_notebook(path: Path) -> Notebook:
    cells = [
        (cell["cell_type"], as_utf8("".join(cell["source"])))
        for cell in json.loads(path.read_bytes())["cells"]
    ]
    prose = "\n\n".join(text for kind, text in cells if kind != "code")
    return Notebook([text for kind, text in cells if kind == "code"], prose.splitlines())


def as_utf8(text: str) -> str:
    """The text without half characters, which JSON and file names can hold but no file can."""
    return text.encode(errors="replace").decode()


def written_answers(prose: list[str], blank: list[str]) -> dict[str, str]:
    """The lines that a student added to the `blank` notebook's, by the prompt that they follow.

    Going by the text finds an answer in the prompt's cell or in a new one, whatever saved the file.

    >>> blank = ["**Why?**", PLACEHOLDER, "## Next"]
    >>> written_answers(["**Why?** It is", "near.", "## Next", "Hard!"], blank)
    {'Why?': 'It is\\nnear.', 'Other notes': 'Hard!'}
    """
    given = [line.strip() for line in blank if line.strip()]
    prompts = [line for line, after in pairwise(given) if after == PLACEHOLDER]
    answers: dict[str, list[str]] = {prompt: [] for prompt in [*prompts, OTHER_NOTES]}
    current = OTHER_NOTES
    for line in (line.replace(PLACEHOLDER, "").strip() for line in prose):
        if prompt := next(filter(line.startswith, prompts), None):
            current = prompt
            answers[current].append(line.removeprefix(prompt))
        elif line in given:
            current = OTHER_NOTES
        else:
            answers[current].append(line)
    return {
        prompt.replace("**", ""): "\n".join(filter(None, lines)).strip()
        for prompt, lines in answers.items()
    }


def _run(
    cells: list[str], scratch: Path, python: Path, seconds: int, stop: threading.Event
) -> Marked:
    """`scratch` holds the unpacked autograder, and the cells run among its `files`."""
    (scratch / "cells").write_text(json.dumps(cells))
    program = Path(__file__).with_name("run_notebook.py")
    environment = os.environ | _ENVIRONMENT | {"IPYTHONDIR": str(scratch / "ipython")}
    environment.pop("VIRTUAL_ENV", None)  # IPython would put its libraries ahead of the students'
    with (scratch / "cells").open() as source:
        process = subprocess.Popen(
            [python, "-EP", program, scratch / "marker.py", str(seconds + _GRACE)],
            cwd=scratch / "files",
            env=environment,
            stdin=source,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,  # so that what it starts can be ended with it
        )
    deadline = time.monotonic() + seconds
    while process.poll() is None and time.monotonic() < deadline and not stop.wait(0.05):
        pass
    ending = f"ran past the limit of {seconds} s" if process.poll() is None else "crashed Python"
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()
    try:
        last: Progress = json.loads((scratch / "progress").read_text().split("\n")[-2])
    except (OSError, IndexError, ValueError):
        return _nothing_earned(f"It {ending} before its first cell.")
    lost = {title: as_utf8(feedback) for title, feedback in last["lost"].items()}
    if last["running"] is None:
        return Marked(lost)
    start = last["running"].strip().partition("\n")[0][:60]
    return Marked(lost, f"It {ending} in the cell that starts `{start}`; later cells did not run.")


def _nothing_earned(trouble: str) -> Marked:
    return Marked({question.title: "" for question in QUESTIONS}, trouble)
