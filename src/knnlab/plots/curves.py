"""A measure against k or the dimension, with its error."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.lines import Line2D
from matplotlib.ticker import Formatter, MaxNLocator
from numpy.typing import ArrayLike

from knnlab.plots.labels import shorten
from knnlab.plots.style import ink, look, muted

_MOST_MARKERS = 25
_LABEL_GAP = 0.075  # of the axes' height


def draw_curve(
    axes: Axes,
    x: ArrayLike,
    y: ArrayLike,
    error: ArrayLike | None = None,
    *,
    series: int = 0,
    label: str | None = None,
    bars: bool = False,
) -> Line2D:
    """A line in `look(series)`, with `error` either side of it as a band, or else as bars."""
    x, y, style = np.asarray(x), np.asarray(y, dtype=float), look(series)
    if error is not None:
        low, high = y - np.asarray(error), y + np.asarray(error)
        if bars:
            axes.vlines(x, low, high, color=style.color, linewidth=2)
        else:
            axes.fill_between(x, low, high, color=style.color, alpha=0.18, linewidth=0)
    axes.grid(True, axis="y")
    (line,) = axes.plot(
        x,
        y,
        color=style.color,
        marker=style.marker,
        markevery=1 if len(x) <= _MOST_MARKERS else len(x) // 10,
        linewidth=1.2 if bars else None,
        label=label,
    )
    return line


def draw_baseline(axes: Axes, y: float, label: str | None = None) -> Line2D:
    """A level to compare with, such as always guessing the majority."""
    return axes.axhline(y, color=muted(), linestyle=":", linewidth=2, label=label)


def label_line_ends(axes: Axes) -> None:
    """Name each labelled line to the right of the axes, in place of a legend.

    Call it last: the names are kept apart for the limits that the axes have now.
    """
    low, high = axes.yaxis.get_transform().transform(np.array(axes.get_ylim()))
    ends = []
    for line in axes.get_lines():
        values = axes.yaxis.get_transform().transform(np.asarray(line.get_ydata(), dtype=float))
        values = values[np.isfinite(values)]
        if len(values) and not str(line.get_label()).startswith("_child"):
            ends.append(((values[-1] - low) / (high - low), line))
    ends.sort(key=lambda end: end[0])
    for height, (_, line) in zip(_kept_apart([end for end, _ in ends]), ends, strict=True):
        name = shorten(line.get_label(), 26)
        axes.text(
            1.015,
            height,
            name,
            color=line.get_color(),
            fontweight="bold",
            va="center",
            transform=axes.transAxes,
        )


def _kept_apart(heights: list[float]) -> np.ndarray:
    """Rising heights, moved so that they are a gap apart and between 0 and 1."""
    steps = min(_LABEL_GAP, 1 / max(len(heights), 1)) * np.arange(len(heights))
    lowered = np.asarray(heights) - steps
    from_below = np.maximum.accumulate(lowered)
    from_above = np.minimum.accumulate(lowered[::-1])[::-1]
    return np.clip((from_below + from_above) / 2, 0.03, 0.97 - steps.max(initial=0)) + steps


def mark_point(
    axes: Axes, x: float, y: float, text: str, offset: tuple[float, float] = (0, 16)
) -> None:
    """Ring one point of a curve, and write `text` at `offset` points from it."""
    axes.plot(x, y, marker="o", markersize=17, fillstyle="none", color=ink(), markeredgewidth=2)
    across, up = (int(np.sign(shift)) for shift in offset)
    axes.annotate(
        text,
        (x, y),
        offset,
        textcoords="offset points",
        ha=("center", "left", "right")[across],
        va=("center", "bottom", "top")[up],
        fontweight="bold",
    )


def percent_ticks(axis: Axis) -> None:
    """Show shares between 0 and 1 as percentages, with a few round ticks and none past 100%."""
    axis.set_major_locator(_ShareLocator(6, steps=[1, 2, 5, 10]))
    axis.set_major_formatter(_ShareFormatter())


def whole_ticks(axis: Axis, most: int = 10) -> None:
    """Tick only whole numbers, as for k."""
    axis.set_major_locator(MaxNLocator(most, integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))


class _ShareFormatter(Formatter):
    """As many decimals as the ticks need; matplotlib's PercentFormatter adds one too many."""

    decimals = 0

    def set_locs(self, locs: Sequence[float]) -> None:
        fractions = [f"{round(100 * share, 6):g}".partition(".")[2] for share in locs]
        self.decimals = max(map(len, fractions), default=0)

    def __call__(self, x: float, pos: int | None = None) -> str:
        return f"{x:z.{self.decimals}%}"


class _ShareLocator(MaxNLocator):
    def tick_values(self, vmin: float, vmax: float) -> list[float]:
        return [tick for tick in super().tick_values(vmin, vmax) if tick <= 1 + 1e-9]
