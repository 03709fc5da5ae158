"""The pieces that a page is made of. All their text is plain, and is escaped when rendered."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from knnlab.params.base import Settings
from knnlab.results.paths import figure_path, table_path
from knnlab.results.store import FigureNote, Store

CellFormat = str | Callable[[Any], str]

_PHONE_CHARACTERS = 52  # that fit across a table on a screen 375 pixels wide
_UNBROKEN_CHARACTERS = 14  # a cell reads badly if it is wrapped narrower than this
_MOST_CARDS = 25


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
class Notice:
    """A box that stands out, for what a reader must not miss."""

    title: str
    items: Sequence[str]
    is_warning: bool = False


@dataclass(frozen=True)
class Links:
    """Other files: the words of each link, and its path from the page's folder."""

    paths: Mapping[str, str]


@dataclass(frozen=True)
class Figure:
    """The page holds each of these files, to be saved. A figure with a title is numbered."""

    note: FigureNote
    png: bytes
    svg: bytes | None = None
    csv: bytes | None = None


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

    @property
    def is_stacked_on_phones(self) -> bool:
        """A short table that is too wide for a phone shows each row as a card; others scroll."""
        if not 0 < len(self.rows) <= _MOST_CARDS:
            return False
        width = 0
        for name, *cells in zip(self.header, *self.cells, strict=True):
            longest_word = max(map(len, " ".join([name, *cells]).split()), default=0)
            width += 2 + max(longest_word, min(max(map(len, cells)), _UNBROKEN_CHARACTERS))
        return width > _PHONE_CHARACTERS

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


@dataclass(frozen=True)
class Fold:
    """Blocks that stay out of sight until the reader opens them, or prints the page."""

    summary: str
    blocks: Sequence["Block"]


Block = Heading | Paragraph | Bullets | Notice | Links | Figure | Table | SideBySide | Beside | Fold


@dataclass(frozen=True)
class Chapter:
    """`notices` open the page, then `findings`; `rules` and `settings` say what made it."""

    title: str
    blocks: Sequence[Block]
    findings: Sequence[str] = ()
    rules: Sequence[str] = ()
    settings: Settings | None = None
    notices: Sequence[Notice] = ()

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
            png=store.source(figure_path(study, name)).read_bytes(),
            svg=store.source(figure_path(study, name, "svg")).read_bytes(),
            csv=store.source(table_path(study, note.table)).read_bytes(),
        )
        for name, note in store.read_figure_notes(study, *parts).items()
    }
