"""Chapters rendered as one self-contained HTML page."""

import gzip
import re
from base64 import b64encode
from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import Literal, NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined, Template

from knnlab.results.blocks import Chapter


class _Entry(NamedTuple):
    kind: str
    label: str
    anchor: str
    entries: list["_Entry"]


class _Contents:
    """The template lists each chapter, heading, figure and table here as it reaches them."""

    def __init__(self) -> None:
        self.chapters: list[_Entry] = []
        self.figures = 0
        self._uses = Counter(["contents", "findings", "top"])  # of anchors; these are the page's

    def add(self, kind: str, label: str) -> _Entry:
        name = label
        if kind == "figure":
            self.figures += 1
            name = f"Figure {self.figures}"
            label = f"{name}. {label}"
        # Made of the words, so that a link to a heading survives a new chapter before it.
        stem = "-".join(re.findall(r"\w+", name.lower())[:8]) or kind
        self._uses[stem] += 1
        anchor = stem if self._uses[stem] == 1 else f"{stem}--{self._uses[stem]}"
        entry = _Entry(kind, label, anchor, [])
        (self.chapters if kind == "chapter" else self.chapters[-1].entries).append(entry)
        return entry


def render_page(
    title: str,
    lead: str,
    chapters: Sequence[Chapter],
    layout: Literal["report", "handout", "sheets"] = "report",
) -> str:
    """A report opens with its notices and findings; a handout is dense, to print on few pages.

    Sheets print a chapter to a page, with each empty table cell a box to write in.
    """
    return _template().render(
        title=title, lead=lead, chapters=chapters, layout=layout, contents=_Contents()
    )


@cache
def _template() -> Template:
    environment = Environment(
        loader=PackageLoader("knnlab.results"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {
        "kind": lambda block: type(block).__name__,
        "base64": lambda content: b64encode(content).decode(),
        # With mtime=0, the header differs between versions of Python.
        "gzip": lambda content: gzip.compress(content, compresslevel=3, mtime=1),
    }
    return environment.get_template("page.html")
