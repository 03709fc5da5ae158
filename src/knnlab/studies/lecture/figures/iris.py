"""Choosing k, and the size of a tree, on the irises."""

from collections.abc import Iterator

import pandas as pd

from knnlab.plots.curves import draw_curve, mark_point, whole_ticks
from knnlab.plots.drawing import Drawing, new_figure
from knnlab.results.store import Tables
from knnlab.studies.lecture.figures.pieces import (
    K_AXIS,
    best_row,
    draw_accuracy,
    legend_beside,
    scatter_on_regions,
)


def draw(tables: Tables) -> Iterator[Drawing]:
    knn, tree = tables["iris_accuracy"], tables["iris_tree_accuracy"]
    best_k, best_size = f"k = {best_row(knn).k}", f"{best_row(tree).leaves} leaves"
    yield _accuracy(
        "iris_accuracy",
        knn,
        f"On iris, k-NN peaks at {best_k}",
        K_AXIS,
        "The shaded stripe is the winner's bar: a bar that reaches it may be behind by luck alone.",
    )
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
    best, rivals = best_row(table), table["overlaps_best"].sum() - 1
    others = {0: "no other error bar overlaps", 1: "1 other error bar overlaps"}
    overlap = others.get(rivals, f"{rivals} other error bars overlap")
    figure, (left, right) = new_figure(f"{peak}; {overlap}", columns=2)
    draw_curve(left, table.iloc[:, 0], table["test_accuracy"], label="test")
    draw_accuracy(left, table, "training_accuracy", "training", series=1)
    left.set(title="Training and test", xlabel=setting, ylabel="Mean accuracy")
    left.legend(reverse=True, fontsize=15, labelcolor="linecolor")

    draw_accuracy(right, table, "test_accuracy", "test", bars=True)
    low, high = best.test_accuracy - best.standard_error, best.test_accuracy + best.standard_error
    right.axhspan(low, high, color="C0", alpha=0.12, linewidth=0)
    score = f"{best.test_accuracy:.1%} ± {best.standard_error:.1%}"
    mark_point(right, best[1], best.test_accuracy, "")
    right.set(title=f"The best: {score}", xlabel=setting, ylabel="Mean test accuracy")
    for axes in (left, right):
        whole_ticks(axes.xaxis, 5)
    return Drawing(
        name,
        figure,
        f"Each point is the mean of {best.splits} random splits of its own, and each bar is one "
        f"standard error. {lesson}",
        f"Training and test accuracy, and the test accuracy again with error bars. {peak}.",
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
