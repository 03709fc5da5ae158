"""Write the reference pages from the code's own docstrings: `python docs/write_reference.py`."""

import inspect
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, get_args

from pydantic import BaseModel
from typer.main import get_command

import knnlab
from knnlab.cli.app import app
from knnlab.studies.params import Params

_MADE = "`docs/write_reference.py` writes this page"


def commands() -> Iterator[str]:
    yield f"# Commands\n\n{_MADE} from each command's `--help`.\n"
    group: Any = get_command(app)
    for name, command in group.commands.items():
        given = [each for each in command.params if each.param_type_name == "argument"]
        shown = [(each.metavar or each.name).upper() for each in given]
        yield f"## `knnlab {' '.join([name, *shown])}`\n\n{inspect.cleandoc(command.help)}\n"
        if described := [each for each in command.params if getattr(each, "help", None)]:
            yield "| option | meaning |\n| --- | --- |"
            for each in described:
                label = shown[given.index(each)] if each in given else each.opts[0]
                yield f"| `{label}` | {each.help} |"
            yield ""


def settings() -> Iterator[str]:
    yield f"# Every setting\n\nEach key of params.yaml, with its default. {_MADE} from"
    yield "the settings models; [settings.md](settings.md) says where each group is explained.\n"
    yield "```yaml"
    yield from _keys(Params, "")
    yield "```"


def _keys(model: type[BaseModel], indent: str) -> Iterator[str]:
    for name, field in model.model_fields.items():
        inner = [
            kind for kind in (field.annotation, *get_args(field.annotation)) if _is_model(kind)
        ]
        if not inner:
            default = field.get_default(call_default_factory=True)
            yield f"{indent}{name}: {'# required' if field.is_required() else json.dumps(default)}"
        elif getattr(field.annotation, "__origin__", None) is dict:
            yield f"{indent}{name}:\n{indent}  NAME:"
            yield from _keys(inner[0], indent + "    ")
        else:
            yield f"{indent}{name}:"
            yield from _keys(inner[0], indent + "  ")


def _is_model(kind: Any) -> bool:
    return inspect.isclass(kind) and not get_args(kind) and issubclass(kind, BaseModel)


def api() -> Iterator[str]:
    yield f"# Python API\n\n{_MADE} from the docstrings.\n"
    for name in knnlab.__all__:
        thing = getattr(knnlab, name)
        yield from _described(f"## `knnlab.{name}`", thing)
        for method, function in inspect.getmembers(thing, inspect.isfunction):
            if not method.startswith("_") and function.__module__.startswith("knnlab"):
                yield from _described(f"### `{name}.{method}`", function)


def _described(heading: str, thing: Any) -> Iterator[str]:
    text = re.sub(r"(?ms)^Examples\n-+\n.*", "", inspect.getdoc(thing) or "")
    summary, _, rest = text.strip().partition("\n\n")
    yield f"{heading}\n\n{summary}\n"
    if rest:
        yield f"```text\n{rest}\n```\n"


PAGES = {"commands.md": commands, "all-settings.md": settings, "api.md": api}


def page(name: str) -> str:
    return "\n".join(PAGES[name]()).rstrip() + "\n"


if __name__ == "__main__":
    for name in PAGES:
        Path(__file__).with_name(name).write_text(page(name), encoding="utf-8")
