"""The rules that a user has added: what they write, and what they need that no receipt lists."""

import ast
import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from knnlab.tracking.receipts import in_result_folder, is_under, read_if_there
from knnlab.tracking.watch import CODE_FOLDERS

NEEDS = Path(".snakemake/needs.json")
_CODE_SUFFIXES = (".py", ".smk", ".sh", ".R", ".r", ".jl", ".ipynb", ".Rmd", ".qmd")
# A tracked rule in any other file than these is the user's.
_BUILT_IN = {
    *("curse", "datasets", "exercise", "kit", "lecture", "multiscale"),
    *("public", "report", "sections", "slides", "worksheets"),
}


def own_outputs(rules: Iterable[Any], wildcards: Mapping[str, Sequence[str]]) -> list[str]:
    """The outputs of the user's tracked rules, receipts included.

    A wildcard takes the values that `wildcards` gives it, and those that the user's rules ask for.
    """
    own = [rule for rule in rules if Path(str(rule.snakefile)).stem not in _BUILT_IN]
    asked = [path for rule in own for path in rule.input if isinstance(path, str)]
    outputs: set[str] = set()
    for rule in own:
        if rule.output.get("receipt"):
            names = list(rule.wildcard_names)
            choices = product(*(wildcards.get(name, []) for name in names))
            jobs = [dict(zip(names, values, strict=True)) for values in choices]
            jobs += [rule.get_wildcards(p) for p in asked if "{" not in p and rule.is_producer(p)]
            outputs.update(str(path) for job in jobs for path in rule.expand_output(job)[0])
    return sorted(outputs)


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
    read = {path for job in ordinary for path in _files_in(job.shellcmd)}
    read = (read | {os.path.relpath(path) for job in ordinary for path in job.input}) - written
    code = {path for path in read if path.endswith(_CODE_SUFFIXES) or is_under(path, *CODE_FOLDERS)}
    code |= {os.path.relpath(str(file)) for file in workflow.included} | (read & {"params.yaml"})
    # A rule that was not asked for keeps its code too, but not its data, which may be private.
    for rule in (rule for rule in workflow.rules if not rule.output.get("receipt")):
        named = _files_in(" ".join(map(str, [rule.shellcmd, *rule.input])))
        if script := rule.script or rule.notebook:
            named.add(os.path.relpath(Path(str(rule.basedir), script)))
        code |= {path for path in named - written if path.endswith(_CODE_SUFFIXES)}
    code = _with_imports(code)
    made = {os.path.relpath(path) for job in ordinary for path in job.output}
    needs = Needs(sorted(code), sorted(read - code), sorted(made))
    NEEDS.write_text(json.dumps(needs._asdict()), encoding="utf-8")


def _files_in(command: str | None) -> set[str]:
    """The study's files that a command names. Its programs lie outside, or in .venv."""
    words = re.findall(r"""[^\s'"<>|;&=()]+""", command or "")
    found = {os.path.relpath(word) for word in words if os.path.isfile(word)}  # noqa: PTH113
    return {path for path in found if not (path.startswith(".") or in_result_folder(path))}


def read_needs(root: Path) -> Needs:
    """As of the last build."""
    content = read_if_there(root / NEEDS)
    return Needs(**json.loads(content)) if content else Needs([], [], [])


def _with_imports(code: set[str]) -> set[str]:
    """These files and the user's modules that they import, however indirectly."""
    found, waiting = set(code), [Path(path) for path in code if path.endswith(".py")]
    homes = {Path(), Path("src"), *(script.parent for script in waiting)}
    while waiting:
        file = waiting.pop()
        for name, home in product(_imported_names(file), {*homes, file.parent}):
            module = home.joinpath(*name.split("."))
            packages = (folder / "__init__.py" for folder in [module, *module.parents])
            for path in [Path(f"{module}.py"), *packages]:
                if path.as_posix() not in found and path.is_file():
                    found.add(path.as_posix())
                    waiting.append(path)
    return found


def _imported_names(file: Path) -> Iterator[str]:
    with suppress(SyntaxError, ValueError):
        for node in ast.walk(ast.parse(read_if_there(file) or b"")):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield from (f"{node.module or ''}.{alias.name}" for alias in node.names)
                yield from filter(None, [node.module])
