"""The look that every figure shares: our defaults, with the user's matplotlib style over them.

No other module names a colour. A series is ``"C0"``, ``"C1"``, ... or `look(index)`; the rest
is `ink()`, `muted()`, `faint()`, `paper()` or a `tint`. Ask for them after `new_figure`.
"""

import logging
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import matplotlib as mpl
import matplotlib.style
import numpy as np
from cycler import cycler
from matplotlib.colors import to_hex, to_rgb, to_rgba
from matplotlib.font_manager import FontProperties, findfont
from matplotlib.typing import ColorType
from numpy.typing import ArrayLike

from knnlab.errors import InputError
from knnlab.plots.settings import FigureSettings

# Okabe and Ito's palette, which stays distinct under the common kinds of colour blindness.
_SERIES = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9")
_INK, _MUTED, _FAINT, _PAPER = "#1f2328", "#6e7781", "#e3e6ea", "#ffffff"
_MUTED_DEPTH, _FAINT_DEPTH = 0.65, 0.18  # shares of the ink, where a style has its own
_MARKERS = ("o", "^", "s", "D", "v", "P", "X")
_DASHES = ("-", "--", "-.", ":")

_DEFAULTS = {
    "font.size": 14,
    "text.hinting": "no_hinting",  # a third quicker, and letters are as wide as in the SVG
    "figure.titlesize": 18,
    "figure.titleweight": "bold",
    "axes.titlesize": 15,
    "axes.titley": 1.0,  # finding a place for it would take a tenth of the drawing time
    "axes.labelsize": 15,
    "legend.fontsize": 13,
    "legend.frameon": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "lines.linewidth": 2.5,
    "lines.markersize": 8,
    "figure.dpi": 128,
    "figure.constrained_layout.h_pad": 0.08,
    "figure.constrained_layout.w_pad": 0.1,
    "pdf.fonttype": 42,
}
# No style changes these: a label such as `cost_$_per_$` is text, and all formats look alike.
_FIXED = {
    "text.parse_math": False,
    "text.usetex": False,
    "axes.formatter.use_mathtext": False,
    "legend.numpoints": 1,
    "svg.hashsalt": "knnlab",
    "svg.image_inline": True,
    "savefig.facecolor": "auto",
    "savefig.edgecolor": "auto",
    "savefig.bbox": None,
    "savefig.transparent": False,
}


@dataclass(frozen=True)
class Style:
    """`FigureSettings`, worked out into matplotlib's `rcParams` and four neutral colours."""

    settings: FigureSettings
    rc: dict[str, Any]
    ink: str
    muted: str
    faint: str
    paper: str

    @property
    def page(self) -> str:
        """The colour round the axes, which a slide should share."""
        return to_hex(self.rc["figure.facecolor"], keep_alpha=True)


@dataclass(frozen=True)
class Look:
    """How one class or one series is drawn."""

    color: str
    marker: str
    linestyle: str


def load_style(settings: FigureSettings) -> Style:
    """Raises InputError for a style that is missing, or that has a line matplotlib cannot use."""
    file = settings.style_file()
    own = _read(file) if file else {}
    page = own.get("figure.facecolor", own.get("axes.facecolor", _PAPER))
    ground = own.get("axes.facecolor", page)
    paper = to_hex(next((color for color in (ground, page) if to_rgba(color)[3]), _PAPER))
    ink = to_hex(own.get("text.color", _clearest_on(paper, _INK, _PAPER)))
    muted, faint = _MUTED, _FAINT
    if (ink, paper) != (_INK, _PAPER):
        muted, faint = (to_hex(tuple(_mix(paper, ink, d))) for d in (_MUTED_DEPTH, _FAINT_DEPTH))
    # What the style leaves unsaid follows its ink and paper, not ours.
    colors = {
        "figure.facecolor": page,
        "axes.facecolor": ground,
        "grid.color": faint,
        # A grid as strong as the text, as in dark_background, would strike out the labels.
        "grid.alpha": 0.25 if to_hex(own.get("grid.color", faint)) == ink else 1.0,
        **dict.fromkeys(["text.color", "axes.labelcolor", "patch.edgecolor"], ink),
        **dict.fromkeys(["axes.edgecolor", "xtick.color", "ytick.color"], muted),
        **{f"{tick}.labelcolor": own.get(f"{tick}.color", ink) for tick in ("xtick", "ytick")},
    }
    series = own.get("axes.prop_cycle", cycler(color=_SERIES)).by_key().get("color", [ink])
    rc = _DEFAULTS | colors | own | _FIXED | {"axes.prop_cycle": cycler(color=series)}
    return Style(settings, rc, ink, muted, faint, paper)


def _read(file: Path) -> dict[str, Any]:
    """matplotlib would log a bad line and go on without it, so its first complaint is raised."""

    def refuse(record: logging.LogRecord) -> bool:
        if record.levelno >= logging.WARNING:
            raise InputError(f"{record.getMessage().strip().splitlines()[0]}; correct that line")
        return True

    log = logging.getLogger("matplotlib")
    log.addFilter(refuse)
    try:
        found = mpl.rc_params_from_file(file, use_default_template=False)
    finally:
        log.removeFilter(refuse)
    found.pop("backend", None)
    with mpl.rc_context(found):
        try:
            findfont(FontProperties(), fallback_to_default=False)
        except ValueError:
            fonts = ", ".join(mpl.rcParams["font.family"])
            raise InputError(f"{file}: no font {fonts} here; install it, or name another") from None
    return {str(key): value for key, value in found.items()}


def _mix(ground: ColorType, color: ColorType, depth: ArrayLike) -> np.ndarray:
    start = np.array(to_rgb(ground))
    return start + np.asarray(depth)[..., None] * (np.array(to_rgb(color)) - start)


def _clearest_on(ground: Any, *colors: str) -> str:
    def brightness(color: Any) -> float:
        return float(np.dot(to_rgb(color), (0.299, 0.587, 0.114)))

    return max(colors, key=lambda color: abs(brightness(color) - brightness(ground)))


_style = load_style(FigureSettings())


def use_style(settings: FigureSettings | None = None) -> Style:
    """Draw every later figure by `settings`; without any, keep to those given last."""
    global _style
    if settings is not None:
        _style = load_style(settings)
    # Start from the defaults, so that no matplotlibrc on this machine changes a figure.
    mpl.rcdefaults()
    matplotlib.style.use(_style.rc)
    return _style


def is_restyled() -> bool:
    """Whether the user has chosen a style, a size or no titles."""
    return _style.settings != FigureSettings(pdf=_style.settings.pdf)


def ink() -> str:
    """The colour of text."""
    return _style.ink


def muted() -> str:
    """For baselines, borders and remarks."""
    return _style.muted


def faint() -> str:
    """For bands and rules that stay in the background."""
    return _style.faint


def paper() -> str:
    """The colour behind the data."""
    return _style.paper


def tint(color: ColorType, depth: ArrayLike) -> np.ndarray:
    """RGB from the paper, at `depth` 0, to `color`, at 1: one triple for each depth."""
    return _mix(paper(), color, depth)


def text_on(ground: Any) -> str:
    """The ink or the paper, whichever reads better on `ground`."""
    return _clearest_on(ground, ink(), paper())


def look(index: int) -> Look:
    """The look of the `index`-th class or series. Its marker tells it apart without colour."""
    series = _style.rc["axes.prop_cycle"].by_key()["color"]
    return Look(
        to_hex(series[index % len(series)]),
        _MARKERS[index % len(_MARKERS)],
        _DASHES[index % len(_DASHES)],
    )
