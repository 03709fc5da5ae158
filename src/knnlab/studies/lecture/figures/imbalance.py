"""Accuracy beside recall, where one class is rare."""

from collections.abc import Iterator

from knnlab.plots.confusion import draw_confusion
from knnlab.plots.drawing import Drawing, new_figure
from knnlab.results.store import Tables
from knnlab.results.wording import counted
from knnlab.studies.lecture.wording import percent


def draw(tables: Tables) -> Iterator[Drawing]:
    majority, knn = tables["imbalance"].itertuples()
    rare = majority.tp + majority.fn
    figure, panels = new_figure(
        f"Always “common” is {percent(majority.accuracy)} right, and finds {majority.tp} of "
        f"{counted(rare, 'rare case')}",
        columns=2,
    )
    for axes, row in zip(panels, (majority, knn), strict=True):
        draw_confusion(axes, [[row.tn, row.fp], [row.fn, row.tp]], ["common", "rare"], "rare")
        axes.set_title(f"{row.model}\naccuracy {row.accuracy:.1%}, recall {row.recall:.0%}")
    yield Drawing(
        "imbalance",
        figure,
        f"On these generated points k-NN, at {percent(knn.accuracy, 1)} accuracy, misses {knn.fn} "
        f"of {counted(rare, 'rare case')}. Where a class is rare, read precision and recall.",
        "Two confusion matrices; in the first, the column for the rare class is empty.",
    )
