"""The rule, scaling, and the geometry of many dimensions."""

from collections.abc import Iterator
from itertools import combinations, product

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.patches import Circle
from matplotlib.ticker import MaxNLocator

from knnlab.plots.curves import draw_baseline, draw_curve, mark_point, percent_ticks, whole_ticks
from knnlab.plots.drawing import Drawing, label_log_axis, new_figure
from knnlab.plots.style import ink, look, muted, paper, text_on
from knnlab.results.store import Tables
from knnlab.results.wording import counted
from knnlab.studies.lecture.figures.pieces import (
    DIMENSION_AXIS,
    draw_neighborhood,
    frame,
    legend_below,
    ring,
    scatter,
)
from knnlab.studies.lecture.wording import about, percent

_OBLIQUE = np.array([[1, 0], [0, 1], [0.45, 0.35]])  # where a step along each axis lands on paper
_ROOM_FOR_WORDS = 0.3  # below a grid, as a share of its side
_THINNEST_DRAWN = 0.1
_BOX = 3.3  # half the side of the box round a cloud, in standard deviations
_VIEWS = {2: np.eye(2), 3: np.array([[0.87, -0.17], [0.5, 0.3], [0, 0.94]])}


def draw(tables: Tables) -> Iterator[Drawing]:
    yield _rule(tables["rule_points"], tables["rule"])
    yield _scaling(tables["scaling_points"], tables["scaling"])
    yield _grids(tables["bins"])
    yield _points_per_bin(tables["bins"])
    yield _ball(tables["ball"])
    yield _shell(tables["shell"])
    ratios = tables["distance_ratios"].pivot(index="dimensions", columns="metric", values="ratio")
    yield _clouds(tables["clouds"], ratios["euclidean"])
    yield _ratios(ratios[["euclidean", "manhattan", "cosine"]])
    yield _concentration(tables["concentration"])


def _rule(points: pd.DataFrame, votes: pd.DataFrame) -> Drawing:
    answers = ", then ".join(votes["answer"].replace("tie", "a tie"))
    figure, panels = new_figure(
        f"The k nearest points vote: {answers}", columns=len(votes), squeeze=False
    )
    for axes, vote in zip(panels.flat, votes.itertuples(), strict=True):
        handles = scatter(axes, points, ["A", "B"], markersize=14)
        voters = points[points["rank"] <= vote.k]
        star = draw_neighborhood(axes, (vote.query_x, vote.query_y), (vote.radius,) * 2, voters)
        frame(axes)
        axes.set_title(f"k = {vote.k}", fontsize=18)
        axes.margins(0.1)
        axes.set_xlabel(
            f"{vote.votes_A} A, {vote.votes_B} B  →  {vote.answer}",
            size=min(18, 60 / len(votes)),
            labelpad=10,
        )
    legend_below(figure, [*handles, star])
    return Drawing(
        "rule",
        figure,
        "Training only stores the points. To classify the star, k-NN widens a circle until it "
        "holds k of them and counts their classes. An even k can leave two classes level.",
        f"The same {len(points)} points for each k, with a circle round "
        f"one query. The votes give {answers}.",
    )


def _scaling(points: pd.DataFrame, neighborhoods: pd.DataFrame) -> Drawing:
    raw, scaled = neighborhoods.itertuples()
    voters = counted(raw.k, "neighbour")
    kept = (points["neighbour_raw"] & points["neighbour_standardised"]).sum()
    figure, panels = new_figure(
        f"Dollars drown out years: scaling replaces {raw.k - kept} of {voters}",
        columns=2,
        sharey=True,
    )
    for axes, hood in zip(panels, (raw, scaled), strict=True):
        handles = scatter(axes, points, ["does not buy", "buys"], markersize=11)
        star = draw_neighborhood(
            axes,
            (hood.query_age, hood.query_income),
            (hood.reach_age, hood.reach_income),
            points[points[f"neighbour_{hood.units}"]],
        )
        title = f"{hood.units.capitalize()}: “{hood.answer}”, {hood.votes} to {hood.k - hood.votes}"
        axes.set(title=title, xlabel="Age in years")
        axes.margins(0.09)
    panels[0].set_ylabel("Income")
    panels[0].yaxis.set_major_formatter("${x:,.0f}")
    legend_below(figure, [*handles, star])
    return Drawing(
        "scaling",
        figure,
        "In this made-up table age alone decides who buys. Unscaled, a dollar counts as much as "
        "a year, so the neighbourhood is a thin band of like incomes and all ages. Dividing each "
        "column by its standard deviation gives both a say.",
        f"Customers by age and income. The raw neighbourhood is a flat band that answers "
        f"“{raw.answer}”; the standardised one is round and answers “{scaled.answer}”.",
    )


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
