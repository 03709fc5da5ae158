"""The figures of the study of a user's table."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from knnlab.plots.curves import draw_curve, label_line_ends, mark_point, percent_ticks, whole_ticks
from knnlab.plots.drawing import Drawing, label_log_axis, new_figure
from knnlab.plots.style import look, muted
from knnlab.results.names import MODEL_NAMES
from knnlab.results.store import Metrics, Tables
from knnlab.results.wording import METRICS, MODELS, RESCUES, SCORES, capital, joined, runs
from knnlab.studies.dataset.class_figures import confusion_drawing, curves_drawing


def draw_dataset(tables: Tables, metrics: Metrics) -> Iterator[Drawing]:
    yield _scores(tables["scores"], metrics)
    yield _sweep(tables["sweep"], metrics)
    yield confusion_drawing(tables["confusion"], metrics)
    if "curves" in tables:
        yield curves_drawing(tables["curves"], metrics)
    yield _rescues(tables["rescues"], metrics)
    yield _hubs(tables["hubs"], metrics)


def _scores(scores: pd.DataFrame, metrics: Metrics) -> Drawing:
    verdict, criterion = metrics["verdict"], metrics["protocol"]["criterion"]
    leader = MODELS[verdict["leader"]]
    if not verdict["beat_chance"]:
        title = "No model clearly beats chance"
    elif verdict["rests_on_repeats"]:
        title = "These scores rest on repeated rows"
    elif verdict["winner"]:
        title = f"Clearly ahead of every other model: {leader}"
    elif verdict["leaders_beat_the_rest"]:
        leaders = [MODELS[model] for model in (verdict["leader"], *verdict["level_with_leader"])]
        title = f"No clear winner between {joined(leaders)}"
    else:
        title = f"Highest {SCORES[criterion]}, but no clear winner: {leader}"
    figure, panels = new_figure(title, 1, 2, sharex=True, sharey=True)
    for axes, score in zip(panels, SCORES, strict=True):
        _draw_dots(axes, scores, score, [MODEL_NAMES[model] for model in scores["model"]])
    return Drawing(
        "scores",
        figure,
        "Each model on the same test rows, with one standard error either side. "
        f"The verdict goes by {SCORES[criterion]}.",
        "Dots with error bars for the accuracy and balanced accuracy of six models.",
    )


def _draw_dots(axes: Axes, table: pd.DataFrame, score: str, names: list[str]) -> None:
    for place, (model, value, error) in enumerate(table[["model", score, f"{score}_se"]].values):
        style = look(place)
        colour = muted() if model == "majority" else style.color
        ends = [max(value - error, 0), min(value + error, 1)]
        axes.plot(ends, [place, place], color=colour)
        axes.plot(value, place, marker=style.marker, markersize=11, color=colour)
        axes.annotate(
            f"{value:.1%}", (value, place), (0, 10), textcoords="offset points", ha="center"
        )
    axes.set_yticks(range(len(names)), map(capital, names))
    axes.set(ylim=(len(names) - 0.6, -0.8), xlabel=capital(SCORES[score]))
    axes.margins(x=0.15)
    axes.grid(True, axis="x")
    percent_ticks(axes.xaxis)


def _sweep(sweep: pd.DataFrame, metrics: Metrics) -> Drawing:
    k, criterion = metrics["k"], SCORES[metrics["protocol"]["criterion"]]
    title = f"k = {k['best']} with {METRICS[k['metric']]} distance does best"
    if len(k["ties_for_best"]) > 1:
        title += f"; k = {runs(k['ties_for_best'])} tie"
    figure, axes = new_figure(title)
    for series, (metric, name) in enumerate(METRICS.items()):
        rows = sweep[sweep["metric"] == metric]
        draw_curve(axes, rows["k"], rows["score"], series=series, label=capital(name))
    best = k["training_score"]
    axes.axhspan(best - k["training_score_se"], best, color=muted(), alpha=0.18, linewidth=0)
    mark_point(axes, k["best"], best, f"{best:.1%}", (12, 10) if k["best"] <= 2 else (0, 16))
    axes.margins(y=0.15)
    axes.set(xlabel="k", ylabel=f"Held-out {criterion}")
    percent_ticks(axes.yaxis)
    whole_ticks(axes.xaxis)
    label_line_ends(axes)
    left_out = "groups" if metrics["protocol"]["groups"] else "rows"
    return Drawing(
        "sweep",
        figure,
        f"Measured on {left_out} left out within the training rows, never on the test rows. "
        "Points in the shaded band are within one standard error of the best.",
        f"Lines of {criterion} against k for three distances, with the best point ringed.",
    )


def _rescues(rescues: pd.DataFrame, metrics: Metrics) -> Drawing:
    helped = bool(metrics["curse"]["helped_by"])
    title = f"Fewer dimensions {'help' if helped else 'do not clearly help'} k-NN"
    figure, axes = new_figure(title, size=(10, 3.8))
    names = [f"{RESCUES[row.model]} ({row.dimensions:,})" for row in rescues.itertuples()]
    _draw_dots(axes, rescues, metrics["protocol"]["criterion"], names)
    return Drawing(
        "rescues",
        figure,
        "Euclidean k-NN with one standard error either side. The dimensions (their median is in "
        "brackets) and k were chosen within each split's training rows.",
        "Dots with error bars for k-NN on all columns, the best columns and principal components.",
    )


def _hubs(hubs: pd.DataFrame, metrics: Metrics) -> Drawing:
    times, rows = hubs["times_a_neighbour"], hubs["rows"]
    usual = round(np.average(times, weights=rows))
    title = f"The busiest row is a neighbour of {times.max():,} others; the average is {usual}"
    figure, axes = new_figure(title, size=(10, 3.8))
    axes.vlines(times, 0.5, rows, color="C0", linewidth=1.5)
    axes.plot(times, rows, "o", color="C0", markersize=6)
    axes.set(yscale="log", ylim=(0.5, 2 * rows.max()))
    axes.set(xlabel=f"Times among another row's {usual} nearest", ylabel="Rows")
    whole_ticks(axes.xaxis)
    label_log_axis(axes.yaxis)
    return Drawing(
        "hubs",
        figure,
        f"A long tail to the right means hubs, rows that vote on many others. The skew is "
        f"{metrics['curse']['hubness']:.1f}, among {rows.sum():,} distinct rows.",
        "A histogram of how often each row is a neighbour.",
    )
