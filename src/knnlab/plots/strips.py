"""The shaded strips: what every k says about one query.

They are drawn from the table that `MultiscaleKNNClassifier.strips` returns.
"""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap

from knnlab.plots.curves import percent_ticks, whole_ticks
from knnlab.plots.drawing import Drawing, label_log_axis, new_figure
from knnlab.plots.fonts import add_fallback_fonts
from knnlab.plots.labels import shorten, shorten_all
from knnlab.plots.settings import SLIDE
from knnlab.plots.style import ink, muted, paper

MOST_CLASSES = 12
HOW_TO_READ = (
    "More ink is higher. The posterior is a class's share of the k votes, and its strength is "
    "the probability that it is the likeliest class. The last strip is each k's leave-one-out "
    "accuracy, shaded over the range beside it."
)
_ACCURACY_RANGE = 0.15  # a wider one would give all the good k the same shade
_MOST_EVENLY_SPACED = 30
_MOST_CELLS = 400  # along a strip; more would be thinner than a pixel


def strips_drawing(table: pd.DataFrame, name: str = "strips") -> Drawing:
    """One query's strips as a figure of their own: `strips_drawing(table).figure.savefig(path)`."""
    classes = table["class"].nunique()
    height = max(SLIDE[1], 2.2 + 0.55 * min(classes, MOST_CLASSES))
    figure, axes = new_figure(f"This query: {describe_strips(table)}", size=(SLIDE[0], height))
    draw_strips(axes, table)
    add_fallback_fonts(figure)
    omitted = f" Of {classes} classes, the {MOST_CLASSES} strongest are shown."
    return Drawing(
        name,
        figure,
        caption=HOW_TO_READ + (omitted if classes > MOST_CLASSES else ""),
        alt=f"Shaded strips against k, in which {describe_strips(table)}.",
    )


def describe_strips(table: pd.DataFrame) -> str:
    """Which class leads, among the k that carry weight."""
    weighted = table[table["weight"] > 0] if table["weight"].any() else table
    strength = _by_class(weighted, "strength")
    peaks = strength.where(strength == strength.max())
    # A tied k has no leader.
    peaks = peaks.loc[:, peaks.count() == 1].dropna(how="all")
    if peaks.empty:
        return "every k with weight is a tie"
    first, *others = peaks.max(axis="columns").nlargest(2).index
    if not others:
        return f"no k with weight puts a class ahead of {shorten(first)}"
    (k, early), (later_k, late) = sorted((peaks.loc[c].idxmax(), c) for c in (first, *others))
    return f"{shorten(early)} leads at k = {k}, but {shorten(late)} at k = {later_k}"


def draw_strips(axes: Axes, table: pd.DataFrame) -> None:
    """A posterior and a strength strip for each leading class, and one strip of accuracy."""
    posterior, strength = _by_class(table, "posterior"), _by_class(table, "strength")
    per_k = table.drop_duplicates("k")
    support = pd.DataFrame(
        {"weighted": strength @ per_k["weight"].to_numpy(), "peak": strength.max(axis="columns")}
    )
    leading = support.index.isin(support.nlargest(MOST_CLASSES, ["weighted", "peak"]).index)
    names = shorten_all(strength.index[leading], 14)
    accuracy = per_k["accuracy"].to_numpy()[None]
    high = accuracy.max()
    low = max(accuracy.min(), high - _ACCURACY_RANGE)
    span = f"{'≤ ' if accuracy.min() < low else ''}{low:.0%} to {high:.0%}"
    groups = [
        ([f"posterior: {name}" for name in names], posterior.to_numpy()[leading]),
        ([f"strength: {name}" for name in names], strength.to_numpy()[leading]),
        ([f"accuracy:\n{span}"], 1 - (high - accuracy) / (high - low or 1)),
    ]
    shown = _shown_k(len(per_k))
    edges = np.append(shown, len(per_k) + 1) - 0.5
    shades = LinearSegmentedColormap.from_list("shades", [paper(), ink()])
    top = 0.0
    ticks: dict[float, str] = {}
    for labels, values in groups:
        rows = top + np.arange(len(labels) + 1)
        mesh = axes.pcolormesh(
            edges, rows, values[:, shown - 1], cmap=shades, vmin=0, vmax=1, rasterized=True
        )
        axes.barh(
            rows[:-1],
            len(per_k),
            1,
            0.5,
            align="edge",
            fill=False,
            edgecolor=muted(),
            clip_on=False,
        )
        ticks |= dict(zip(rows[:-1] + 0.5, labels, strict=True))
        top = rows[-1] + 0.4
    axes.set_yticks(list(ticks), list(ticks.values()))
    axes.tick_params(axis="y", length=0)
    axes.spines[:].set_visible(False)
    axes.grid(False)
    k_axis(axes, len(per_k))
    axes.set(xlim=(edges[0], edges[-1]), ylim=(rows[-1], 0))
    scale = axes.figure.colorbar(mesh, ax=axes, label="Posterior or strength", aspect=30, pad=0.02)
    percent_ticks(scale.ax.yaxis)


def k_axis(axes: Axes, largest: int) -> None:
    """Put k along the x axis, on a log scale if there are many, since small k differ the most."""
    axes.set_xlabel("Neighbours, k")
    if largest <= _MOST_EVENLY_SPACED:
        whole_ticks(axes.xaxis)
        return
    axes.set_xscale("log")
    steps = (1, 3) if largest < 1000 else (1,)
    axes.set_xticks([k for power in range(7) for s in steps if (k := s * 10**power) <= largest])
    label_log_axis(axes.xaxis)


def _by_class(table: pd.DataFrame, column: str) -> Any:
    """A row for each class, in the table's order, and a column for each k."""
    return table.pivot(index="class", columns="k", values=column).loc[table["class"].unique()]


def _shown_k(largest: int) -> np.ndarray:
    if largest <= _MOST_CELLS:
        return np.arange(1, largest + 1)
    return np.unique(np.geomspace(1, largest, _MOST_CELLS).round().astype(int))
