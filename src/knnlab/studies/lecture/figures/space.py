"""Bins, balls and shells."""

from collections.abc import Iterator
from itertools import product

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.patches import Circle
from matplotlib.ticker import MaxNLocator

from knnlab.plots.curves import draw_baseline, draw_curve, mark_point, percent_ticks, whole_ticks
from knnlab.plots.drawing import Drawing, label_log_axis, new_figure
from knnlab.plots.style import ink, muted, paper
from knnlab.results.store import Tables
from knnlab.studies.lecture.figures.pieces import DIMENSION_AXIS
from knnlab.studies.lecture.wording import about, percent

_OBLIQUE = np.array([[1, 0], [0, 1], [0.45, 0.35]])  # where a step along each axis lands on paper
_ROOM_FOR_WORDS = 0.3  # below a grid, as a share of its side
_THINNEST_DRAWN = 0.1


def draw(tables: Tables) -> Iterator[Drawing]:
    yield _grids(tables["bins"])
    yield _points_per_bin(tables["bins"])
    yield _ball(tables["ball"])
    yield _shell(tables["shell"])


def _grids(bins: pd.DataFrame) -> Drawing:
    side, shown = round(bins["bins"][0]), bins[1:3]
    figure, panels = new_figure(f"Each new feature multiplies the bins by {side}", columns=2)
    for axes, row in zip(panels, shown.itertuples(), strict=True):
        _draw_grid(axes, side, row.dimensions)
        words = (
            f"{row.dimensions} features: {row.bins:,.0f} bins\n"
            f"{about(row.points_per_bin)} of {about(row.points)} points in each"
        )
        axes.text(0.5, 0.02, words, ha="center", fontsize=17, transform=axes.transAxes)
    return Drawing(
        "bin_grids",
        figure,
        f"Cut each feature into {side} bins and share out {bins['points'][0]:,} points. One bin "
        "is filled: it is the neighbourhood from which a local method has to learn.",
        f"A square and a cube, each ruled into {side} bins a side, with one bin filled.",
        table="bins",
    )


def _draw_grid(axes: Axes, side: int, dimensions: int) -> None:
    """A square, or the three faces of a cube that can be seen, with the corner bin filled."""
    across, up, back = _OBLIQUE
    faces = [(-across, -up), (-across, back), (-up, back)][: 1 if dimensions == 2 else 3]
    for (one, other), depth in zip(faces, (1, 0.6, 0.8), strict=False):
        rules = [
            [step * along, step * along + side * length]
            for (along, length), step in product([(one, other), (other, one)], range(side + 1))
        ]
        sheet = np.array([0 * one, one, one + other, other])
        axes.fill(*(side * sheet).T, color="C0", alpha=0.3 - 0.22 * depth, linewidth=0)
        axes.fill(*sheet.T, color="C1", alpha=depth, linewidth=0)
        axes.add_collection(LineCollection(rules, color=muted(), linewidth=0.8))
    reach = side * (1 + back) / 2 + 0.1
    middle = side * ((dimensions - 2) * back - 1) / 2
    xlim, ylim = np.transpose([middle - reach, middle + reach])
    axes.set(aspect="equal", xlim=xlim, ylim=ylim - (_ROOM_FOR_WORDS * side, 0))
    axes.set_axis_off()


def _points_per_bin(bins: pd.DataFrame) -> Drawing:
    last, d, density = bins.iloc[-1], bins["dimensions"], bins["points_per_bin"]
    filled = d[density.round(9) >= 1]
    state = f"each bin gets {about(last.points_per_bin)} of the points"
    if len(filled) < len(d):
        state = f"there is one point per {about(1 / last.points_per_bin)} bins"
    figure, axes = new_figure(f"With {d.max()} features {state}")
    draw_curve(axes, d, density).set_markevery(1 + len(d) // 50)
    axes.set(xlabel="Features, d", ylabel="Points per bin", yscale="log")
    draw_baseline(axes, 1)
    axes.margins(x=0.08, y=0.14)
    low, high = np.log10(axes.get_ylim())
    exponents = MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]).tick_values(low, high)
    axes.set_yticks([10.0**exponent for exponent in exponents if low <= exponent <= high])
    label_log_axis(axes.yaxis)
    whole_ticks(axes.xaxis)
    if 0 < len(filled) < len(d):
        full, is_early = filled.max(), filled.max() < len(d) / 2
        words = f"every bin can be filled up to d = {full}"
        mark_point(axes, full, density[full - 1], words, (12, 8) if is_early else (-12, -8))
    mark_point(axes, d.max(), last.points_per_bin, about(last.points_per_bin), (-14, -6))
    return Drawing(
        "points_per_bin",
        figure,
        f"Each feature leaves a bin 1/{bins['bins'][0]:.0f} of its points. Below the dotted line "
        f"there are more bins than the {last.points:,.0f} points, and no amount of collecting "
        "keeps up for long.",
        f"A straight line that falls on a logarithmic scale, until {state}.",
        table="bins",
    )


def _ball(ball: pd.DataFrame) -> Drawing:
    peak = ball.loc[ball["volume"].idxmax()]
    figure, (left, right) = new_figure(
        f"The unit ball is largest at d = {peak.dimensions:.0f}, then shrinks toward 0", columns=2
    )
    draw_curve(left, ball["dimensions"], ball["volume"])
    mark_point(left, peak.dimensions, peak.volume, f"{peak.volume:.3f}")
    left.set(title="A ball of radius 1", ylabel="Volume", ylim=(-0.2, 6.2))
    draw_curve(right, ball["dimensions"], ball["share_of_cube"], series=1)
    share = ball.set_index("dimensions")["share_of_cube"]
    mark_point(right, 2, share[2], f"circle in a square: {share[2]:.0%}", (16, 0))
    mark_point(right, 10, share[10], f"d = 10:\n{share[10]:.2%}", (4, 12))
    right.set(title="The ball inside a cube", ylabel="Share of the cube")
    percent_ticks(right.yaxis)
    for axes in (left, right):
        axes.set_xlabel(DIMENSION_AXIS)
        whole_ticks(axes.xaxis, 5)
    return Drawing(
        "ball",
        figure,
        f"By 10 dimensions the ball that touches every face of a cube holds {share[10]:.2%} of "
        "it. The rest is in the corners, far from the centre.",
        f"Two curves against dimension: the ball's volume peaks at {peak.volume:.3f} and falls, "
        "and its share of the cube falls from 100% to nearly 0.",
    )


def _shell(shell: pd.DataFrame) -> Drawing:
    fraction, thickness = shell.set_index("dimensions")["fraction"], shell["thickness"][0]
    most = fraction.index[-1]
    early = max(most // 3, 2)
    figure, (left, right) = new_figure(
        f"At d = {most:,}, the outer {100 * thickness:g}% of a ball’s radius holds "
        f"{percent(fraction[most])} of it",
        columns=2,
        width_ratios=[2, 3],
    )
    _draw_shell(left, max(thickness, _THINNEST_DRAWN))
    draw_curve(right, fraction.index, fraction, series=1).set_marker("none")
    mark_point(right, early, fraction[early], percent(fraction[early], 1), (10, -10))
    mark_point(right, most, fraction[most], percent(fraction[most], 1), (-8, 10))
    right.set(
        title=f"1 − (1 − ε)ᵈ, with ε = {thickness:.6f}".rstrip("0"),
        xlabel=DIMENSION_AXIS,
        ylabel="Share of the volume in the shell",
        ylim=(0, 1.15 * fraction[most]),
    )
    percent_ticks(right.yaxis)
    whole_ticks(right.xaxis, 4)
    thicker = " The shell on the left is drawn thicker, so that it can be seen."
    return Drawing(
        "shell",
        figure,
        f"A shell that is {percent(fraction[2])} of a disc is {percent(fraction[early])} of a ball "
        f"at d = {early:,}. With enough dimensions, nearly every point within a given distance is "
        f"at nearly that distance.{thicker if thickness < _THINNEST_DRAWN else ''}",
        "A disc with a thin rim, beside a curve that climbs toward 100% with dimension.",
    )


def _draw_shell(axes: Axes, thickness: float) -> None:
    core = 1 - thickness
    axes.add_patch(Circle((0, 0), 1, color="C1"))
    axes.add_patch(Circle((0, 0), core, color=paper()))
    arrow = {"arrowstyle": "-|>", "color": ink(), "linewidth": 1.5, "shrinkA": 0, "shrinkB": 0}
    axes.annotate("", (core, 0), (0, 0), arrowprops=arrow)
    axes.text(core / 2, 0.06, "1 − ε", ha="center", fontsize=17)
    axes.plot(0, 0, "o", color=ink(), markersize=6)
    axes.text(0, 1.08, "shell of thickness ε", ha="center", color="C1", size=17, weight="bold")
    axes.set(aspect="equal", xlim=(-1.1, 1.1), ylim=(-1.1, 1.25))
    axes.set_axis_off()
