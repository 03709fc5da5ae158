"""The look that every figure shares: large type, and marks that differ in more than colour."""

from dataclasses import dataclass

import matplotlib as mpl
from cycler import cycler

# Okabe and Ito's palette, which stays distinct under the common kinds of colour blindness.
BLUE, VERMILION, GREEN, PURPLE, ORANGE, SKY = COLOURS = (
    "#0072B2",
    "#D55E00",
    "#009E73",
    "#CC79A7",
    "#E69F00",
    "#56B4E9",
)
INK, GREY, FAINT = "#1F2328", "#6E7781", "#E3E6EA"
_MARKERS = ("o", "^", "s", "D", "v", "P", "X")
_DASHES = ("-", "--", "-.", ":")

SLIDE = (10.0, 5.625)  # inches, 16:9


@dataclass(frozen=True)
class Look:
    """How one class or one series is drawn."""

    color: str
    marker: str
    linestyle: str


def look(index: int) -> Look:
    """The look of the `index`-th class or series; colour and marker repeat together after 42."""
    return Look(
        COLOURS[index % len(COLOURS)],
        _MARKERS[index % len(_MARKERS)],
        _DASHES[index % len(_DASHES)],
    )


def use_style() -> None:
    # Start from the defaults, so that no matplotlibrc on this machine changes a figure.
    mpl.rcdefaults()
    mpl.rcParams.update(
        {
            "font.size": 14,
            "figure.titlesize": 18,
            "figure.titleweight": "bold",
            "axes.titlesize": 15,
            "axes.titley": 1.0,  # finding a place for it would take a tenth of the drawing time
            "axes.labelsize": 15,
            "legend.fontsize": 13,
            "legend.frameon": False,
            "text.color": INK,
            "axes.labelcolor": INK,
            "axes.edgecolor": GREY,
            "xtick.color": GREY,
            "ytick.color": GREY,
            "xtick.labelcolor": INK,
            "ytick.labelcolor": INK,
            "axes.spines.top": False,
            "axes.spines.right": False,
            "axes.axisbelow": True,
            "axes.prop_cycle": cycler(color=COLOURS),
            "grid.color": FAINT,
            "lines.linewidth": 2.5,
            "lines.markersize": 8,
            "figure.dpi": 128,
            "figure.constrained_layout.h_pad": 0.08,
            "figure.constrained_layout.w_pad": 0.1,
            # A label such as `cost_$_per_$` is text, not a formula.
            "text.parse_math": False,
            "svg.hashsalt": "knnlab",
            "pdf.fonttype": 42,
        }
    )
