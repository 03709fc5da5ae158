"""Chapters rendered as one self-contained HTML page."""

from collections.abc import Sequence
from typing import Literal

from jinja2 import Environment, PackageLoader, StrictUndefined

from knnlab.results.blocks import Chapter


def render_page(
    title: str,
    lead: str,
    chapters: Sequence[Chapter],
    layout: Literal["report", "handout", "sheets"] = "report",
) -> str:
    """A report opens with its findings; a handout is dense, to print on few pages.

    Sheets print a chapter to a page, with each empty table cell a box to write in.
    """
    environment = Environment(
        loader=PackageLoader("knnlab.results"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["kind"] = lambda block: type(block).__name__
    return environment.get_template("page.html").render(
        title=title, lead=lead, chapters=chapters, layout=layout
    )
