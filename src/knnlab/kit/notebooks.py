"""The student's notebook and the solution, both from templates/activity.md.jinja."""

import re
from collections.abc import Callable
from importlib.resources import files
from pprint import pformat
from typing import Any

import jupytext
import nbformat
from jinja2 import Environment, StrictUndefined

from knnlab.kit.grading import PLACEHOLDER

_METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python"},
}


def render_notebook(context: dict[str, Any], staff: bool) -> str:
    """The notebook's JSON. Only with `staff` are the master's answers rendered at all."""

    def answer(*names: str, caller: Callable[[], str]) -> str:
        return caller() if staff else "".join(f"{name} = ...\n" for name in names)

    def written(caller: Callable[[], str]) -> str:
        return f"> {caller()}" if staff else PLACEHOLDER

    # Not HTML: these filters keep users' text from being read as anything else.
    environment = Environment(undefined=StrictUndefined, trim_blocks=True)
    environment.filters |= {"literal": literal, "code": code_span, "text": plain_or_code}
    # The cells are cut before anything is filled in, so that no text can start a new one.
    master = jupytext.reads(
        files(__package__).joinpath("templates/activity.md.jinja").read_text("utf-8"), "md"
    )
    for number, cell in enumerate(master.cells, start=1):
        template = environment.from_string(cell.source)
        cell.source = template.render(context, staff=staff, answer=answer, written=written).strip()
        cell.id = f"cell-{number}"
        cell.metadata.pop("lines_to_next_cell", None)
    return nbformat.writes(nbformat.v4.new_notebook(cells=master.cells, metadata=_METADATA)) + "\n"


def literal(value: Any) -> str:
    """Python source for a plain value."""
    return repr(value) if isinstance(value, str) else pformat(value, width=92, sort_dicts=False)


def code_span(text: str) -> str:
    """Markdown that shows the text as it is: no markup, formula or link inside it is read.

    >>> code_span("cost_$_per_$"), code_span("a `b`\\n# c")
    ('`cost_$_per_$`', '`` a `b` # c ``')
    """
    longest = max(map(len, re.findall("`+", text)), default=0)
    fence, padding = "`" * (longest + 1), " " * bool(longest)
    return f"{fence}{padding}{' '.join(text.split())}{padding}{fence}"


def plain_or_code(text: str) -> str:
    """Ordinary words as they are, and a code span for any that Markdown might act on.

    >>> plain_or_code("on time"), plain_or_code("<30k")
    ('on time', '`<30k`')
    """
    return text if re.fullmatch(r"([^\W_]|[ ,.=“”])+", text) else code_span(text)
