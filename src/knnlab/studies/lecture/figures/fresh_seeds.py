"""Iris again, with every k on the same splits."""

from collections.abc import Iterator

from knnlab.plots.curves import mark_point, whole_ticks
from knnlab.plots.drawing import Drawing, new_figure
from knnlab.results.store import Tables
from knnlab.results.wording import runs
from knnlab.studies.lecture.figures.pieces import K_AXIS, best_of, draw_accuracy
from knnlab.studies.lecture.wording import percent


def draw(tables: Tables) -> Iterator[Drawing]:
    table = tables["iris_same_splits"]
    best, wins = best_of(table), table["seeds_won"]
    leaders = runs(table["k"][table["overlaps_best"]].tolist())
    figure, (top, bottom) = new_figure(
        f"On the same {best.splits:,} splits, iris peaks at k = {leaders}",
        rows=2,
        height_ratios=[3, 2],
    )
    draw_accuracy(top, table, "test_accuracy", "test", bars=True)
    mark_point(top, best.value, best.accuracy, percent(best.accuracy, 2), (0, 14))
    top.set(xticks=[], ylabel="Mean accuracy")
    top.margins(y=0.3)
    bars = bottom.bar(table["k"], wins, color="C0")
    bottom.bar_label(
        bars, [str(won or "") for won in wins], padding=2, fontsize=min(14, 450 / len(wins))
    )
    bottom.set(xlabel=K_AXIS, ylabel=f"Seeds won\nof {wins.sum()}")
    bottom.margins(x=0.01, y=0.25)
    whole_ticks(bottom.xaxis, 20)
    whole_ticks(bottom.yaxis, 2)
    top.set_xlim(bottom.get_xlim())
    yield Drawing(
        "iris_same_splits",
        figure,
        f"Each of {wins.sum()} fresh seeds draws {best.splits // wins.sum()} splits. Above is the "
        f"mean over them all; below, which k each seed alone would crown. "
        f"{(wins > 0).sum()} of the {len(wins)} values win at least once.",
        f"Accuracy against k, highest at k = {best.value}, above the seeds that each k won.",
    )
