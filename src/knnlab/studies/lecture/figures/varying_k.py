"""What k does to the decision regions."""

from collections.abc import Iterator

from knnlab.plots.drawing import Drawing, new_figure
from knnlab.results.store import Tables
from knnlab.studies.lecture.figures.pieces import frame, legend_beside, scatter, scatter_on_regions


def draw(tables: Tables) -> Iterator[Drawing]:
    points, scores, regions = (tables[n] for n in ("blobs", "varying_k", "varying_k_regions"))
    classes = sorted(set(points["class"]))

    figure, axes = new_figure(f"{len(points)} points in {len(classes)} classes that overlap")
    handles = scatter(axes, points, classes, markersize=10)
    axes.set(xlabel="Feature 1", ylabel="Feature 2")
    legend_beside(figure, handles)
    yield Drawing(
        "blobs",
        figure,
        "Each class is a normal cloud. Where the clouds overlap, no rule can be right "
        "about every new point.",
        f"A scatter plot of {len(classes)} overlapping clouds of points.",
    )

    first, *_, last = scores.itertuples()
    title = f"Regions smooth out as k grows, until {last.model} leaves one"
    figure, panels = new_figure(title, rows=2, columns=2)
    for axes, score in zip(panels.flat, scores.itertuples(), strict=True):
        runs = regions[regions["model"] == score.model]
        handles = scatter_on_regions(axes, points, runs, classes, markersize=5, markeredgewidth=0)
        frame(axes, f"{score.model}: training accuracy {score.training_accuracy:.0%}")
        axes.set_aspect("auto")
    legend_beside(figure, handles, markerscale=2)
    yield Drawing(
        "varying_k",
        figure,
        f"With {first.model} every point keeps an island of its own, and training accuracy is "
        f"{first.training_accuracy:.0%}: that is memory, not skill. With {last.model} all points "
        "vote everywhere; the classes are equally large, so the first label takes the tie.",
        "Four maps of decision regions, from ragged islands to a single colour.",
        table="varying_k_regions",
    )
