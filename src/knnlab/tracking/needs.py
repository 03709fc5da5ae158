"""The files of a build that no receipt lists: the rule files, and those of ordinary rules."""

import json
import os
import re
from contextlib import suppress
from modulefinder import ModuleFinder
from pathlib import Path
from typing import Any, NamedTuple

from knnlab.tracking.receipts import in_result_folder, is_under, read_if_there
from knnlab.tracking.watch import CODE_FOLDERS

NEEDS = Path(".snakemake/needs.json")
_CODE_SUFFIXES = (".py", ".smk", ".sh", ".R", ".r", ".jl", ".ipynb", ".Rmd", ".qmd")


class Needs(NamedTuple):
    """A snapshot keeps `code` in git and `data` in DVC. Ordinary rules write `made`."""

    code: list[str]
    data: list[str]
    made: list[str]


def record_needs(workflow: Any) -> None:
    """Note them for the jobs that Snakemake's `workflow` has just brought up to date."""
    jobs = list(workflow.dag.jobs)
    ordinary = [job for job in jobs if job.output and not job.output.get("receipt")]
    written = {os.path.relpath(path) for job in jobs for path in [*job.output, *job.log]}
    named = {Path(str(file)) for file in workflow.included}
    for job in ordinary:
        named |= {Path(word) for word in re.findall(r"""[^\s'"<>|;&=()]+""", job.shellcmd or "")}
        if script := job.rule.script or job.rule.notebook:
            named.add(Path(str(job.rule.basedir), script))
    found = {os.path.relpath(path) for path in named if os.path.isfile(path)}  # noqa: PTH113
    # A command also names programs, which lie outside the study or in its .venv.
    read = {path for path in found if not (path.startswith(".") or in_result_folder(path))}
    read = (read | {os.path.relpath(path) for job in ordinary for path in job.input}) - written
    code = {path for path in read if path.endswith(_CODE_SUFFIXES) or is_under(path, *CODE_FOLDERS)}
    code |= read & {"Snakefile", "params.yaml"}
    code |= {module for path in code if path.endswith(".py") for module in _imported_by(path)}
    made = {os.path.relpath(path) for job in ordinary for path in job.output}
    needs = Needs(sorted(code), sorted(read - code), sorted(made))
    NEEDS.write_text(json.dumps(needs._asdict()), encoding="utf-8")


def read_needs(root: Path) -> Needs:
    """As of the last build."""
    content = read_if_there(root / NEEDS)
    return Needs(**json.loads(content)) if content else Needs([], [], [])


def _imported_by(script: str) -> set[str]:
    """The user's modules that it imports, however indirectly."""
    finder = ModuleFinder([str(Path(script).parent), "."])
    with suppress(SyntaxError, ImportError):
        finder.run_script(script)
    files = (getattr(module, "__file__", None) for module in finder.modules.values())
    return {os.path.relpath(file) for file in files if file}
