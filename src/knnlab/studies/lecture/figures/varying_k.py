"""What k does to the decision regions."""

import math
from collections.abc import Iterator

import pandas as pd

from knnlab.plots.drawing import Drawing, new_figure
from knnlab.results.store import Tables
from knnlab.results.wording import joined
from knnlab.studies.lecture.figures.pieces import frame, legend_beside, scatter, scatter_on_regions
from knnlab.studies.lecture.wording import percent


def draw(tables: Tables) -> Iterator[Drawing]:
    yield _blobs(tables["blobs"])
    yield _regions(tables["blobs"], tables["varying_k"], tables["varying_k_regions"])


def _blobs(points: pd.DataFrame) -> Drawing:
    classes = sorted(set(points["class"]))
    figure, axes = new_figure(f"{len(points):,} points in {len(classes)} classes")
    handles = scatter(axes, points, classes, markersize=10)
    axes.set(xlabel="Feature 1", ylabel="Feature 2")
    legend_beside(figure, handles)
    return Drawing(
        "blobs",
        figure,
        "Each class is a normal cloud. Where the clouds overlap, no rule can be right "
        "about every new point.",
        f"A scatter plot of {len(classes)} clouds of points.",
    )


def _regions(points: pd.DataFrame, scores: pd.DataFrame, regions: pd.DataFrame) -> Drawing:
    classes, sizes = sorted(set(points["class"])), points["class"].value_counts()
    rows = round(math.sqrt(len(scores) - 0.9)) or 1
    columns = math.ceil(len(scores) / rows)
    title = f"Regions smooth out as k grows, until k = {len(points):,} leaves one"
    figure, panels = new_figure(title, rows, columns, squeeze=False)
    score = "training accuracy " if columns <= 2 else ""
    for axes, row in zip(panels.flat, scores.itertuples(), strict=False):
        runs = regions[regions["model"] == row.model]
        marks = {"markersize": 5 if rows <= 2 else 3, "markeredgewidth": 0}
        handles = scatter_on_regions(axes, points, runs, classes, **marks)
        frame(axes, f"{row.model}: {score}{percent(row.training_accuracy)}")
        axes.set_aspect("auto")
    for spare in panels.flat[len(scores) :]:
        spare.remove()
    legend_beside(figure, handles, markerscale=2)
    remarks = ["Each percentage is the accuracy on the training points."]
    if scores["k"].min() == 1:
        remarks.append("With k = 1 every point keeps an island of its own: memory, not skill.")
    winner = "the largest class wins"
    if (sizes == sizes.max()).sum() > 1:
        winner = "the first label takes the tie between the largest classes"
    remarks.append(f"With k = {len(points):,} all points vote everywhere, and {winner}.")
    return Drawing(
        "varying_k",
        figure,
        " ".join(remarks),
        f"Maps of the decision regions for k = {joined(scores['k'])}; the last is all one class.",
        table="varying_k_regions",
    )
