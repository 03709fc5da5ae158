"""The pieces that a page is made of. All their text is plain, and is escaped when rendered."""

import json
from base64 import b64encode
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from knnlab.params.base import Settings
from knnlab.results.store import FigureNote, Store

CellFormat = str | Callable[[Any], str]


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Paragraph:
    text: str


@dataclass(frozen=True)
class Bullets:
    items: Sequence[str]


@dataclass(frozen=True)
class Figure:
    note: FigureNote
    png: bytes
    numbers: str | None = None  # the path of its CSV

    @property
    def address(self) -> str:
        return f"data:image/png;base64,{b64encode(self.png).decode()}"


@dataclass(frozen=True)
class Table:
    """`formats` maps a column to a format spec, such as ".1%", or to a function."""

    caption: str
    rows: pd.DataFrame
    formats: Mapping[str, CellFormat] = field(default_factory=dict)
    missing: str = "undefined"

    @property
    def header(self) -> list[str]:
        return [str(name) for name in self.rows.columns]

    @property
    def is_numeric(self) -> list[bool]:
        return [dtype.kind in "iuf" for dtype in self.rows.dtypes]

    @property
    def cells(self) -> list[list[str]]:
        return [
            [self._cell(name, value) for name, value in zip(self.header, row, strict=True)]
            for row in self.rows.itertuples(index=False)
        ]

    def _cell(self, column: str, value: Any) -> str:
        if pd.isna(value):
            return self.missing
        if style := self.formats.get(column):
            return style(value) if callable(style) else format(value, style)
        if isinstance(value, bool):
            return "yes" if value else "no"
        if isinstance(value, float):
            return f"{value:,.0f}" if 1e4 <= abs(value) < 1e12 else f"{value:.4g}"
        return f"{value:,}" if isinstance(value, int) else str(value)


@dataclass(frozen=True)
class SideBySide:
    """Each panel is a label and a figure, or a sentence that says why there is none."""

    title: str
    panels: Sequence[tuple[str, Figure | str]]


@dataclass(frozen=True)
class Beside:
    """Two columns where there is room: the left as wide as it needs, and the right the rest."""

    left: Sequence["Block"]
    right: Sequence["Block"]


Block = Heading | Paragraph | Bullets | Figure | Table | SideBySide | Beside


@dataclass(frozen=True)
class Chapter:
    """`findings` open the page; `rules` and `settings` say what made the chapter."""

    title: str
    blocks: Sequence[Block]
    findings: Sequence[str] = ()
    rules: Sequence[str] = ()
    settings: Settings | None = None

    @property
    def settings_text(self) -> str:
        """As they could be written in params.yaml."""
        chosen = self.settings.model_dump(mode="json") if self.settings else {}
        return ", ".join(
            f"{key}: {json.dumps(value, ensure_ascii=False)}"
            for key, value in chosen.items()
            if value not in (None, [])
        )


def p_value(p: float) -> str:
    return f"{p:.3f}" if p >= 0.001 else "< 0.001"


def load_figures(store: Store, study: str, *parts: str) -> dict[str, Figure]:
    """A study's figures by name, in the order that they were drawn."""
    return {
        name: Figure(
            note,
            store.source(f"figures/{study}/{name}.png").read_bytes(),
            f"reports/tables/{study}/{note.table}.csv",
        )
        for name, note in store.read_figure_notes(study, *parts).items()
    }
