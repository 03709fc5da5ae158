"""Choosing k, and the size of a tree, on the irises."""

from collections.abc import Iterator

import pandas as pd
from matplotlib.axes import Axes

from knnlab.plots.curves import draw_curve, mark_point, whole_ticks
from knnlab.plots.drawing import Drawing, new_figure
from knnlab.results.store import Tables
from knnlab.results.wording import runs
from knnlab.studies.lecture.figures.pieces import (
    K_AXIS,
    best_of,
    draw_accuracy,
    legend_beside,
    scatter_on_regions,
)
from knnlab.studies.lecture.wording import percent

_STRIPE = (
    "The shaded stripe is the winner's bar: a bar that reaches it may be behind by luck alone."
)


def draw(tables: Tables) -> Iterator[Drawing]:
    knn, tree = tables["iris_accuracy"], tables["iris_tree_accuracy"]
    best_k, best_size = f"k = {best_of(knn).value}", f"{best_of(tree).value} leaves"
    yield _accuracy("iris_accuracy", knn, f"On iris, k-NN peaks at {best_k}", K_AXIS, _STRIPE)
    yield _error_bars(knn)
    yield _regions("iris_regions", tables, f"With {best_k}, the borders bend with the data")
    yield _accuracy(
        "iris_tree_accuracy",
        tree,
        f"On iris, a tree peaks at {best_size}",
        "Leaves",
        "More leaves fit the training rows ever better; only the test rows show whether they help.",
    )
    yield _regions("iris_tree_regions", tables, f"A tree of {best_size} cuts the plane into boxes")


def _accuracy(name: str, table: pd.DataFrame, peak: str, setting: str, lesson: str) -> Drawing:
    rivals = table["overlaps_best"].sum() - 1
    others = {0: "no other error bar overlaps", 1: "1 other error bar overlaps"}
    overlap = others.get(rivals, f"{rivals} other error bars overlap")
    figure, (left, right) = new_figure(f"{peak}; {overlap}", columns=2)
    draw_curve(left, table.iloc[:, 0], table["test_accuracy"], label="test")
    draw_accuracy(left, table, "training_accuracy", "training", series=1)
    left.set(title="Training and test", xlabel=setting, ylabel="Mean accuracy")
    left.legend(reverse=True, fontsize=15, labelcolor="linecolor")
    _draw_error_bars(right, table, setting)
    for axes in (left, right):
        whole_ticks(axes.xaxis, 5)
    return Drawing(
        name,
        figure,
        f"{_protocol(table)} {lesson}",
        f"Training and test accuracy, and the test accuracy again with error bars. {peak}.",
    )


def _error_bars(table: pd.DataFrame) -> Drawing:
    k, rivals = best_of(table).value, table["k"][table["overlaps_best"] & ~table["is_best"]]
    title = f"No other error bar reaches that of k = {k}"
    if len(rivals):
        title = f"k = {k} leads, but its error bar overlaps k = {runs(rivals.tolist())}"
    figure, axes = new_figure(title)
    _draw_error_bars(axes, table, K_AXIS)
    whole_ticks(axes.xaxis, 20)
    return Drawing(
        "iris_error_bars",
        figure,
        f"{_protocol(table)} {_STRIPE}",
        f"Test accuracy on iris against k, with error bars; it is highest at k = {k}.",
        table="iris_accuracy",
    )


def _draw_error_bars(axes: Axes, table: pd.DataFrame, setting: str) -> None:
    best = best_of(table)
    draw_accuracy(axes, table, "test_accuracy", "test", bars=True)
    low, high = best.accuracy - best.error, best.accuracy + best.error
    axes.axhspan(low, high, color="C0", alpha=0.15, linewidth=0)
    mark_point(axes, best.value, best.accuracy, "")
    score = f"{percent(best.accuracy, 1)} ± {percent(best.error, 1)}"
    axes.set(title=f"The best: {score}", xlabel=setting, ylabel="Mean test accuracy")


def _protocol(table: pd.DataFrame) -> str:
    return (
        f"Each point is the mean of {best_of(table).splits} random splits of its own, and each bar "
        "is one standard error."
    )


def _regions(name: str, tables: Tables, title: str) -> Drawing:
    points = tables["iris"]
    across, up = (column.capitalize() for column in points.columns[:2])
    figure, axes = new_figure(title)
    handles = scatter_on_regions(axes, points, tables[name], sorted(set(points["class"])), ms=9)
    axes.set(xlabel=across, ylabel=up)
    legend_beside(figure, handles[::-1])
    return Drawing(
        name,
        figure,
        f"Fitted on all {len(points)} flowers, but on only two of the four measurements, so that "
        "it can be drawn.",
        f"{up} against {across.lower()} for three species, over the region given to each.",
    )
