"""What several of the lecture's slides have in common."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Ellipse

from knnlab.plots.curves import draw_curve, percent_ticks, whole_ticks
from knnlab.plots.regions import draw_classes, draw_regions
from knnlab.plots.style import faint, ink, muted, paper
from knnlab.results.planes import from_runs

K_AXIS = "Neighbours, k"
DIMENSION_AXIS = "Dimensions, d"


def frame(axes: Axes, title: str = "") -> None:
    """A plain square box, for a plane whose coordinates mean nothing."""
    axes.set_title(title, fontsize=16)
    axes.set(xticks=[], yticks=[], aspect="equal")
    axes.spines[:].set(visible=True, color=faint(), linewidth=1.5)


def scatter(axes: Axes, points: pd.DataFrame, classes: Sequence[str], **marks: Any) -> list[Line2D]:
    """The first two columns of `points`, by their `class`."""
    x, y = points.iloc[:, 0], points.iloc[:, 1]
    return draw_classes(axes, x, y, points["class"], classes, **marks)


def scatter_on_regions(
    axes: Axes, points: pd.DataFrame, runs: pd.DataFrame, classes: Sequence[str], **marks: Any
) -> list[Line2D]:
    draw_regions(axes, *from_runs(runs, classes))
    return scatter(axes, points, classes, **marks)


def draw_neighborhood(
    axes: Axes, query: tuple[float, float], reach: tuple[float, float], voters: pd.DataFrame
) -> Line2D:
    """A star at `query`, the ellipse that holds its voters, and a spoke to each of them."""
    width, height = 2 * np.array(reach)
    # Added as a plain artist, so that a vast ellipse does not stretch the axes.
    axes.add_artist(
        Ellipse(query, width, height, facecolor=(muted(), 0.1), edgecolor=muted(), zorder=0)
    )
    spokes = [point for end in voters.iloc[:, :2].to_numpy() for point in (query, end)]
    axes.plot(*np.transpose(spokes), color=ink(), linewidth=1.3, zorder=1)
    (star,) = axes.plot(*query, "*", color=ink(), markersize=22, mec=paper(), label="query")
    return star


def ring(axes: Axes, points: pd.DataFrame, label: str) -> Line2D:
    x, y = points.iloc[:, 0], points.iloc[:, 1]
    (rings,) = axes.plot(x, y, "o", color=ink(), fillstyle="none", ms=17, mew=1.5, label=label)
    return rings


def legend_below(figure: Figure, handles: Sequence[Artist]) -> None:
    figure.legend(
        handles=handles,
        loc="outside lower center",
        ncols=len(handles),
        fontsize=15,
        handletextpad=0.1,
    )


def legend_beside(figure: Figure, handles: Sequence[Artist], **options: Any) -> None:
    figure.legend(
        handles=handles, loc="outside right center", fontsize=15, handletextpad=0, **options
    )


def draw_accuracy(
    axes: Axes, table: pd.DataFrame, column: str, label: str, series: int = 0, bars: bool = False
) -> None:
    """One column of a curve's table against its first, with the error of a test accuracy."""
    error = table["standard_error"] if column == "test_accuracy" else None
    draw_curve(axes, table.iloc[:, 0], table[column], error, series=series, label=label, bars=bars)
    percent_ticks(axes.yaxis)
    whole_ticks(axes.xaxis)


class Best(NamedTuple):
    """The highest point of a curve: `value` is its k, or its number of leaves."""

    value: int
    accuracy: float
    error: float
    splits: int


def best_of(curve: pd.DataFrame) -> Best:
    columns = [curve.columns[0], "test_accuracy", "standard_error", "splits"]
    return Best(*next(curve.loc[curve["is_best"], columns].itertuples(index=False)))
