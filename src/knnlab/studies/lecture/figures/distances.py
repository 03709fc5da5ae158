"""Nearest and farthest pairs, as dimensions are added."""

from collections.abc import Iterator
from itertools import combinations, product

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from knnlab.plots.curves import draw_baseline, draw_curve, mark_point, whole_ticks
from knnlab.plots.drawing import Drawing, label_log_axis, new_figure
from knnlab.plots.style import look, muted, text_on
from knnlab.results.store import Tables
from knnlab.studies.lecture.figures.pieces import DIMENSION_AXIS, legend_below, ring
from knnlab.studies.lecture.wording import about, percent

_BOX = 3.3  # half the side of the box round a cloud, in standard deviations
_VIEWS = {2: np.eye(2), 3: np.array([[0.87, -0.17], [0.5, 0.3], [0, 0.94]])}


def draw(tables: Tables) -> Iterator[Drawing]:
    ratios = tables["distance_ratios"].pivot(index="dimensions", columns="metric", values="ratio")
    yield _clouds(tables["clouds"], ratios["euclidean"])
    yield _ratios(ratios[["euclidean", "manhattan", "cosine"]])
    yield _concentration(tables["concentration"])


def _clouds(clouds: pd.DataFrame, ratio: pd.Series) -> Drawing:
    figure, panels = new_figure(
        f"In a plane, the farthest pair is {about(ratio[2])} times the nearest",
        columns=2,
    )
    for axes, (d, view) in zip(panels, _VIEWS.items(), strict=True):
        cloud = clouds[clouds["dimensions"] == d]
        seen = pd.DataFrame(cloud.iloc[:, :d].to_numpy() @ view, index=cloud.index)
        _draw_box(axes, view)
        axes.plot(seen[0], seen[1], "o", color="C0", markersize=4, alpha=0.4, markeredgewidth=0)
        ends = seen[cloud["pair"] == "farthest"]
        (farthest,) = axes.plot(ends[0], ends[1], "^-", color="C1", ms=11, label=" farthest pair")
        nearest = ring(axes, seen[cloud["pair"] == "nearest"], "nearest pair")
        axes.set_title(f"{d} dimensions: {about(ratio[d])} times", fontsize=17)
    legend_below(figure, [farthest, nearest])
    return Drawing(
        "clouds",
        figure,
        f"{len(cloud):,} standard normal points. In few dimensions “near” and “far” are very "
        "different things; the ring holds the nearest two points.",
        "A flat cloud and a solid cloud of points, with a line between the farthest pair and a "
        "ring round the nearest.",
    )


def _draw_box(axes: Axes, view: np.ndarray) -> None:
    corners = np.array(list(product([-_BOX, _BOX], repeat=len(view))))
    edges = [np.array([a, b]) @ view for a, b in combinations(corners, 2) if (a != b).sum() == 1]
    axes.add_collection(LineCollection(edges, color=muted(), linewidth=0.8, alpha=0.5))
    axes.set_aspect("equal")
    axes.set_axis_off()


def _ratios(ratios: pd.DataFrame) -> Drawing:
    most, high = ratios.index[-1], ratios[ratios.index > max(_VIEWS)].tail(2)
    least = ratios["euclidean"][most]
    figure, (left, right) = new_figure(
        f"At d = {most:,} the farthest pair is {about(least)} times the nearest",
        columns=2,
    )
    for series, metric in enumerate(ratios):
        draw_curve(left, ratios.index, ratios[metric], series=series, label=metric.capitalize())
        places = np.arange(len(high)) + 0.3 * (series - 1)
        bars = right.bar(places, high[metric], 0.27, color=look(series).color)
        right.bar_label(bars, fmt=about, padding=3)
        marks = {"color": text_on(look(series).color), "transform": right.get_xaxis_transform()}
        right.plot(places, [0.05] * len(high), look(series).marker, ms=11, **marks)
    left.set(xscale="log", yscale="log", title="Every cloud", ylabel="Farthest ÷ nearest")
    left.set(xlabel=DIMENSION_AXIS, yticks=10.0 ** np.arange(0, np.log10(ratios.max(axis=None)), 3))
    left.set_xlim(left=1)
    label_log_axis(left.xaxis)
    label_log_axis(left.yaxis)
    left.legend(fontsize=15)
    draw_baseline(right, 1)
    right.set_xticks(range(len(high)), [f"{d:,}" for d in high.index])
    right.set(title="Close up; 1 means all equally far", xlabel=DIMENSION_AXIS)
    right.margins(y=0.1)
    whole_ticks(right.yaxis, 4)
    right.set_ylabel("Farthest ÷ nearest")
    return Drawing(
        "distance_ratios",
        figure,
        f"No metric escapes. At d = {most:,} cosine distance keeps a ratio of "
        f"{about(ratios['cosine'][most])}, but it is a squared length between unit vectors, and "
        "squaring stretches any ratio.",
        "Three falling lines on logarithmic scales, and bars for the larger dimensions.",
    )


def _concentration(table: pd.DataFrame) -> Drawing:
    d, last = table["dimensions"], table.iloc[-1]
    figure, (left, right) = new_figure(
        f"At d = {d.max():,} the nearest pair is {percent(last.ratio)} as far apart as the average",
        columns=2,
    )
    draw_curve(left, d, table["average"], label="average pair")
    draw_curve(left, d, table["minimum"], series=1, label="nearest pair")
    left.set(xlabel=DIMENSION_AXIS, ylabel="Euclidean distance")
    left.legend(fontsize=15, labelcolor="linecolor")
    draw_curve(right, d, table["ratio"], series=2)
    draw_baseline(right, 1)
    right.text(
        0.04, 0.93, "all pairs equally far", color=muted(), va="top", transform=right.transAxes
    )
    mark_point(right, last.dimensions, last.ratio, f"{last.ratio:.2f}", (-2, 14))
    right.set(xlabel=DIMENSION_AXIS, ylabel="Nearest ÷ average", ylim=(-0.05, 1.05))
    for axes in (left, right):
        whole_ticks(axes.xaxis, 5)
    return Drawing(
        "concentration",
        figure,
        "Points spread evenly in the unit cube. Both distances grow with each dimension while "
        "the gap between them settles, so their ratio climbs toward 1.",
        f"Two distances that rise side by side, and their ratio, which reaches {last.ratio:.2f}.",
    )
