"""The figures of the multiscale study."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Circle

from knnlab.plots.curves import (
    draw_baseline,
    draw_curve,
    label_line_ends,
    mark_point,
    percent_ticks,
)
from knnlab.plots.drawing import Drawing, new_figure
from knnlab.plots.regions import draw_classes
from knnlab.plots.strips import HOW_TO_READ, describe_strips, draw_strips, k_axis
from knnlab.plots.style import faint, ink, look, muted, paper, tint
from knnlab.results.store import Metrics, Tables

_CASES = {"clear": "A clear case", "borderline": "A borderline case", "changing": "Scale matters"}
_CIRCLED_K = {10: "-", 100: "--"}


def multiscale_drawings(tables: Tables, metrics: Metrics) -> Iterator[Drawing]:
    for query in tables["queries"].itertuples():
        yield _strips(query, tables[f"strips_{query.case}"], tables["sample"])
    yield _strength_map(tables["strength_map"], tables["sample"])
    yield _weights(tables["weights"])
    yield _single_k(tables["single_k"], metrics)
    yield _benchmark(tables["benchmark"])


def _strips(query: Any, strips: pd.DataFrame, sample: pd.DataFrame) -> Drawing:
    place = f"({query.x:.2f}, {query.y:.2f})"
    answer = f"{query.answer}, with a weighted strength of {query.strength:.0%}"
    finding = describe_strips(strips) if query.case == "changing" else answer
    title = f"{_CASES.get(query.case, f'At {place}')}: {finding}"
    figure, (plane, shaded) = new_figure(title, 1, 2, width_ratios=[1, 1.05])
    handles = _draw_sample(plane, sample)
    handles += plane.plot(
        query.x, query.y, "*", color=ink(), markersize=20, markeredgecolor=paper(), label="query"
    )
    plane.set_aspect("equal", adjustable="datalim")
    for k, dashes in _CIRCLED_K.items():
        radius = strips.loc[strips["k"] == k, "radius"].iloc[0]
        ring: dict[str, Any] = {"color": ink(), "linestyle": dashes, "linewidth": 1.5}
        plane.add_patch(Circle((query.x, query.y), radius, fill=False, zorder=3, **ring))
        handles.append(Line2D([], [], label=f"{k} nearest", **ring))
    figure.legend(handles=handles, loc="outside lower left", ncols=len(handles))
    draw_strips(shaded, strips)
    return Drawing(
        f"strips_{query.case}",
        figure,
        caption=f"Over all k, the query at {place} is {answer}. "
        + (HOW_TO_READ if query.case == "clear" else "More ink is higher."),
        alt=f"Left, the query among {len(sample)} points of two classes. Right, shaded strips "
        f"against k, in which {describe_strips(strips)}.",
    )


def _strength_map(table: pd.DataFrame, sample: pd.DataFrame) -> Drawing:
    strength, truth = (
        table.pivot(index="y", columns="x", values=column)
        for column in ("strength_of_B", "true_probability_of_B")
    )
    doubtful = table["strength_of_B"].between(0.2, 0.8).mean()
    figure, axes = new_figure(
        f"On {doubtful:.0%} of this map, neither class has a strength over 80%"
    )
    levels = [0, 0.05, 0.2, 0.4, 0.6, 0.8, 0.95, 1]
    leans = np.linspace(-0.55, 0.55, len(levels) - 1)
    tints = [tint("C0" if lean < 0 else "C1", abs(lean)) for lean in leans]
    filled = axes.contourf(strength.columns, strength.index, strength, levels, colors=tints)
    axes.contour(truth.columns, truth.index, truth, [0.5], colors=ink(), linestyles="--")
    handles = _draw_sample(axes, sample)
    handles.append(Line2D([], [], color=ink(), linestyle="--", label="best possible boundary"))
    axes.set_aspect("equal")
    figure.legend(handles=handles, loc="outside lower center", ncols=len(handles))
    figure.colorbar(filled, label="Weighted strength of B", format="{x:.0%}")
    return Drawing(
        "strength_map",
        figure,
        caption="The strength of class B, averaged over k with the weights, for one sample of "
        "Ripley's mixture. The dashed line is where the true densities are equal.",
        alt=f"A map shaded from sure of A, through blank, to sure of B, under {len(sample)} "
        "training points and the best possible boundary.",
    )


def _weights(table: pd.DataFrame) -> Drawing:
    best = table.loc[table["error"].idxmin()]
    chosen, weighted = int(best["k"]), int((table["weight"] > 0).sum())
    title = f"Leave-one-out picks k = {chosen}; the blend weighs {weighted} values of k"
    figure, (errors, weights) = new_figure(title, 2, 1, sharex=True)
    errors.plot(table["k"], table["error"], color=muted())
    mark_point(errors, chosen, best["error"], f"{best['error']:.1%}")
    errors.set(ylabel="Leave-one-out\nerror", ylim=(0, 0.5))
    edges = np.append(table["k"], len(table) + 1) - 0.5
    weights.stairs(table["weight"], edges, fill=True, color="C0")
    weights.set(ylabel="Weight")
    k_axis(weights, len(table))
    weights.set_xlim(edges[0], edges[-1])
    for axes in (errors, weights):
        percent_ticks(axes.yaxis)
        axes.grid(True, axis="y")
    return Drawing(
        "weights",
        figure,
        caption="A k's weight falls as a bell curve with its excess over the least leave-one-out "
        f"error, and is 0 beyond three standard errors. The best k has {best['weight']:.1%} of "
        "the weight. Errors above 50% are off the scale.",
        alt=f"Leave-one-out error against k, least at k = {chosen}, above each k's weight.",
    )


def _draw_sample(axes: Axes, sample: pd.DataFrame) -> list[Line2D]:
    axes.set(xlabel="x", ylabel="y")
    classes = sorted(sample["class"].unique())
    return draw_classes(axes, sample["x"], sample["y"], sample["class"], classes, markersize=6.5)


def _benchmark(table: pd.DataFrame) -> Drawing:
    by_method = dict(list(table.dropna(subset="verdict").groupby("method", sort=False)))
    posterior = by_method["posterior"]
    ahead, clearly = (posterior["difference"] < 0).sum(), (posterior["verdict"] == "wins").sum()
    figure, axes = new_figure(
        f"Averaged posteriors lead the leave-one-out k on {ahead} of {len(posterior)} datasets, "
        f"beyond noise on {clearly or 'none'}"
    )
    rows = np.arange(len(posterior))
    for index, (method, results) in enumerate(by_method.items()):
        axes.errorbar(
            100 * results["difference"],
            rows + 0.26 * (index - (len(by_method) - 1) / 2),
            xerr=100 * results["margin"],
            color=look(index).color,
            marker=look(index).marker,
            linestyle="none",
            label=method,
        )
    for row in rows[::2]:
        axes.axhspan(row - 0.5, row + 0.5, color=faint(), alpha=0.5, linewidth=0, zorder=0)
    axes.axvline(0, color=ink(), linewidth=1)
    axes.set_yticks(rows, posterior["dataset"])
    axes.set(
        xlabel="Test error minus the leave-one-out k's, in points (left is better)",
        ylim=(len(rows) - 0.5, -0.5),
    )
    figure.legend(loc="outside right center")
    return Drawing(
        "benchmark",
        figure,
        caption="Each blend against the k that leave-one-out chooses, on the same splits. The bars "
        "are 95% intervals, widened for the number of blends and where the splits share rows.",
        alt=f"Differences in test error with intervals, for each blend on {len(rows)} datasets.",
    )


def _single_k(table: pd.DataFrame, metrics: Metrics) -> Drawing:
    curve, ripley = table[table["dataset"] == "ripley"], metrics["ripley"]
    blend, floor = ripley["posterior"]["error_rate"], ripley["bayes_error"]
    better = int((curve["error"] < blend - 1e-6).sum())
    figure, axes = new_figure(
        f"Ripley's mixture: the average is beaten by {better or 'none'} of {len(curve)} fixed k"
    )
    draw_curve(axes, curve["k"], curve["error"], curve["error_se"], series=3, label="one fixed k")
    for name, series, error in [
        ("leave-one-out k", 4, ripley["leave_one_out_k"]["error_rate"]),
        ("averaged posteriors", 0, blend),
    ]:
        axes.axhline(error, color=look(series).color, linestyle="--", label=name)
    draw_baseline(axes, floor, f"Bayes error, {floor:.1%}")
    axes.set(ylabel="Test error", ylim=(floor - 0.01, min(curve["error"].max(), 0.2) + 0.01))
    k_axis(axes, len(curve))
    percent_ticks(axes.yaxis)
    label_line_ends(axes)
    return Drawing(
        "single_k",
        figure,
        caption=f"Mean test error over {curve['chosen'].sum()} fresh samples, with one standard "
        f"error. The best fixed k, {ripley['best_single_k']['k']}, is known only in hindsight. "
        "No classifier can expect less than the Bayes error.",
        alt="Test error against k, with level lines for the leave-one-out k, the averaged "
        "posteriors and the Bayes error.",
    )
