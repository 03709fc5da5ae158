"""Accuracy beside recall, where one class is rare."""

from collections.abc import Iterator

from knnlab.plots.confusion import draw_confusion
from knnlab.plots.drawing import Drawing, new_figure
from knnlab.results.store import Tables


def draw(tables: Tables) -> Iterator[Drawing]:
    majority, knn = tables["imbalance"].itertuples()
    rare = majority.tp + majority.fn
    figure, panels = new_figure(
        f"Always “common” is {majority.accuracy:.0%} right, and finds {majority.tp} of {rare} "
        "rare cases",
        columns=2,
    )
    for axes, row in zip(panels, (majority, knn), strict=True):
        draw_confusion(axes, [[row.tp, row.fn], [row.fp, row.tn]], ["rare", "common"], "rare")
        axes.set_title(f"{row.model}\naccuracy {row.accuracy:.1%}, recall {row.recall:.0%}")
    yield Drawing(
        "imbalance",
        figure,
        f"On these generated points even k-NN, at {knn.accuracy:.1%} accuracy, misses {knn.fn} of "
        f"the {rare} rare cases. Where a class is rare, read precision and recall.",
        "Two confusion matrices; in the first, the column for the rare class is empty.",
    )
