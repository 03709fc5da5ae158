"""A figure with its words, and its bytes in each format."""

import io
import re
import struct
import sys
import textwrap
import warnings
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any
from unicodedata import east_asian_width

import numpy as np
from matplotlib import rc_context, rcParams
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, NullLocator
from PIL import Image
from PIL.PngImagePlugin import putchunk

from knnlab.plots.fonts import add_fallback_fonts
from knnlab.plots.labels import power_of_ten
from knnlab.plots.settings import SLIDE
from knnlab.plots.style import is_restyled, use_style
from knnlab.results.store import FigureNote

_TITLE_POINTS_PER_INCH = 112  # a line's characters times their size, for each inch of width
_NO_GLYPH = "Glyph .* missing from font"
_UNDATED = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}


def new_figure(
    title: str, rows: int = 1, columns: int = 1, size: tuple[float, float] = SLIDE, **grid: Any
) -> tuple[Figure, Any]:
    """A figure in the current style and its axes, as `Figure.subplots` gives them.

    `size` is in inches, for the default `figures.size`. Under another, the figure is laid out in
    that shape with no less room, and then scaled as a whole, so its type never collides.
    """
    settings = use_style().settings
    stretch = np.divide(settings.size, SLIDE)
    width, height = size * stretch / stretch.min()
    figure = Figure((width, height), rcParams["figure.dpi"] * stretch.min(), layout="constrained")
    heading = figure.suptitle(title, visible=settings.titles, in_layout=settings.titles)
    room = width * _TITLE_POINTS_PER_INCH / float(heading.get_fontsize())
    # Chinese and Japanese characters are twice as wide.
    wide = sum(east_asian_width(character) in "WF" for character in title)
    heading.set_text(_wrap_evenly(title, int(room / (1 + wide / len(title)))))
    return figure, figure.subplots(rows, columns, **grid)


def _wrap_evenly(text: str, width: int) -> str:
    """As few lines as `width` allows, of about one length, so that no word is left dangling."""
    lines = len(textwrap.wrap(text, width))
    while lines > 1 and len(textwrap.wrap(text, width - 1)) == lines:
        width -= 1
    return textwrap.fill(text, width)


def label_log_axis(axis: Axis) -> None:
    """Label a logarithmic axis in plain text; matplotlib's own labels are formulas."""

    def label(value: float, _position: int) -> str:
        return f"{value:,g}" if 1e-3 <= value <= 1e4 else power_of_ten(round(np.log10(value)))

    axis.set_major_formatter(FuncFormatter(label))
    axis.set_minor_locator(NullLocator())


def _caller() -> str:
    frame = sys._getframe(2)  # past this function and the dataclass's __init__
    return f"{frame.f_globals['__name__']}.{frame.f_code.co_name}"


@dataclass(frozen=True)
class Drawing:
    """`caption` says what to see; `alt` says what is drawn, for a reader who cannot see it.

    The figure's numbers are in the study's table of the same name, unless `table` names another.
    """

    name: str
    figure: Figure
    caption: str
    alt: str
    table: str | None = None
    function: str = field(default_factory=_caller, init=False)

    @property
    def note(self) -> FigureNote:
        title = self.figure.get_suptitle().replace("\n", " ")
        return FigureNote(
            self.name, title, self.caption, self.alt, self.table or self.name, self.function
        )

    def render(self, formats: Sequence[str]) -> dict[str, bytes]:
        """The same bytes every time. The layout is worked out once, for the PNG, and then kept."""
        canvas = FigureCanvasAgg(self.figure)
        with warnings.catch_warnings(), rc_context():
            try:
                warnings.filterwarnings("error", _NO_GLYPH)
                if is_restyled() and any(map(_has_fixed_shape, self.figure.axes)):
                    # Square axes can need a second round of layout to keep their titles in sight.
                    self.figure.draw_without_rendering()
                canvas.draw()
            except UserWarning:
                warnings.filterwarnings("ignore", _NO_GLYPH)
                canvas.draw()  # to the end, so that every tick has its text
                add_fallback_fonts(self.figure)  # which warns in one line if it must
                rcParams["pdf.fonttype"] = 3  # the other type holds only TrueType fonts
                canvas.draw()
            self.figure.set_layout_engine(None)
            vectors = {suffix: self._vector(suffix) for suffix in formats if suffix != "png"}
        return {"png": _png(canvas), **vectors}

    def _vector(self, suffix: str) -> bytes:
        buffer = io.BytesIO()
        self.figure.savefig(buffer, format=suffix, metadata=_UNDATED[suffix])
        if suffix != "svg":
            return buffer.getvalue()
        # `new_figure` scales a figure by its dpi, of which an SVG takes no notice.
        width, height = 72 * self.figure.bbox.size / rcParams["figure.dpi"]
        points = f'width="{width:g}pt" height="{height:g}pt"'.encode()
        return re.sub(rb'width="[\d.]+pt" height="[\d.]+pt"', points, buffer.getvalue(), count=1)


def _has_fixed_shape(axes: Axes) -> bool:
    return axes.get_aspect() != "auto" and axes.get_adjustable() == "box"


def _png(canvas: FigureCanvasAgg) -> bytes:
    """Pillow's own writer tries five filters on every line. Flat colour needs none, and without
    them the file takes a third of the time and is smaller.
    """
    image = Image.fromarray(np.asarray(canvas.buffer_rgba()))
    is_opaque = to_rgba(canvas.figure.get_facecolor())[3] == 1
    mode, color_type = ("RGB", 2) if is_opaque else ("RGBA", 6)
    # Each line is packed with a 0 after it, which becomes the next line's "no filter".
    lines = b"\0" + image.tobytes("raw", mode, len(mode) * image.width + 1)[:-1]
    per_meter = round(rcParams["figure.dpi"] / 0.0254)
    buffer = io.BytesIO()
    buffer.write(b"\x89PNG\r\n\x1a\n")
    putchunk(buffer, b"IHDR", struct.pack(">2I5B", *image.size, 8, color_type, 0, 0, 0))
    putchunk(buffer, b"pHYs", struct.pack(">2IB", per_meter, per_meter, 1))
    putchunk(buffer, b"IDAT", zlib.compress(lines, 3))
    putchunk(buffer, b"IEND")
    return buffer.getvalue()
