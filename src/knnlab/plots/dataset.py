"""The figures of the study of a user's table."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from knnlab.plots.confusion import draw_confusion
from knnlab.plots.curves import (
    draw_baseline,
    draw_curve,
    label_line_ends,
    mark_point,
    percent_ticks,
    whole_ticks,
)
from knnlab.plots.drawing import Drawing, new_figure
from knnlab.plots.labels import shorten
from knnlab.plots.style import BLUE, GREY, look
from knnlab.tables.names import MODEL_NAMES
from knnlab.tables.store import Metrics, Tables
from knnlab.tables.wording import CONTENDERS, METRICS, MODELS, RESCUES, SCORES, capital, runs

_MOST_CLASSES_SIDE_BY_SIDE = 4


def draw_dataset(tables: Tables, metrics: Metrics) -> Iterator[Drawing]:
    yield _scores(tables["scores"], metrics)
    yield _sweep(tables["sweep"], metrics)
    yield _confusion(tables["confusion"], metrics)
    if "curves" in tables:
        yield _curves(tables["curves"], metrics)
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
        colour = GREY if model == "majority" else style.color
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
    axes.axhspan(best - k["training_score_se"], best, color=GREY, alpha=0.18, linewidth=0)
    mark_point(axes, k["best"], best, f"{best:.1%}")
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
        "Points in the grey band are within one standard error of the best.",
        f"Lines of {criterion} against k for three distances, with the best point ringed.",
    )


def _confusion(confusion: pd.DataFrame, metrics: Metrics) -> Drawing:
    classes, leader = list(metrics["classes"]), metrics["verdict"]["leader"]
    wrong = confusion[
        (confusion["model"] == leader) & (confusion["true"] != confusion["predicted"])
    ]
    title = f"No mistakes for {MODELS[leader]}"
    if len(wrong):
        true, predicted = wrong.loc[wrong["count"].idxmax(), ["true", "predicted"]].map(shorten)
        title = f"The commonest mistake of {MODELS[leader]}: “{true}” taken for “{predicted}”"
    if len(classes) <= _MOST_CLASSES_SIDE_BY_SIDE:
        models = list(MODELS)
        figure, panels = new_figure(title, 2, 3, size=(10, 7.5), sharex=True, sharey=True)
    else:
        models = [leader]
        figure, panels = new_figure(title, size=(10, 7.5), squeeze=False)
    for axes, model in zip(panels.flat, models, strict=True):
        rows = confusion[confusion["model"] == model]
        counts = np.zeros((len(classes), len(classes)), dtype=int)
        true, predicted = (
            pd.Index(classes).get_indexer(rows[key]) for key in ("true", "predicted")
        )
        counts[true, predicted] = rows["count"]
        draw_confusion(axes, counts, classes, metrics["positive"])
        axes.set_title(MODEL_NAMES[model])
        axes.label_outer()
    plan = metrics["protocol"]
    again = ", so a row counts each time it was tested" * (plan["answers"] > plan["rows_tested"])
    return Drawing(
        "confusion",
        figure,
        f"All {plan['answers']:,} test answers{again}. Right answers lie on the diagonal.",
        "Confusion matrices: the true class against the predicted class.",
    )


def _curves(curves: pd.DataFrame, metrics: Metrics) -> Drawing:
    models, positive = metrics["models"], shorten(metrics["positive"])
    best = max(CONTENDERS, key=lambda model: models[model]["roc_auc"])
    figure, (roc, found) = new_figure(
        f"Finding “{positive}”: the largest ROC area is {models[best]['roc_auc']:.3f}, "
        f"for {MODELS[best]}",
        1,
        2,
    )
    for series, model in enumerate(CONTENDERS):
        rows, style = curves[curves["model"] == model], vars(look(series)) | {"markevery": 0.25}
        roc.plot(rows["false_positive_rate"], rows["recall"], label=MODEL_NAMES[model], **style)
        found.plot(rows["recall"], rows["precision"], **style)
    roc.plot([0, 1], [0, 1], color=GREY, linestyle=":", linewidth=2, label="Chance")
    draw_baseline(found, curves["precision"].iloc[-1])
    roc.set(xlabel="False positive rate", ylabel="Recall")
    found.set(xlabel="Recall", ylabel="Precision", xlim=roc.get_xlim(), ylim=roc.get_ylim())
    figure.legend(loc="outside lower center", ncols=3, handlelength=3)
    for axis in (roc.xaxis, roc.yaxis, found.xaxis, found.yaxis):
        percent_ticks(axis)
    return Drawing(
        "curves",
        figure,
        f"What each model trades as it grows readier to answer “{positive}”, over all test rows.",
        "ROC curves and precision-recall curves of five models.",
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
    axes.stairs(rows, np.arange(len(rows) + 1) - 0.5, fill=True, color=BLUE)
    axes.set(xlabel=f"Times among another row's {usual} nearest", ylabel="Rows")
    whole_ticks(axes.xaxis)
    whole_ticks(axes.yaxis, 5)
    return Drawing(
        "hubs",
        figure,
        f"A long tail to the right means hubs, rows that vote on many others. The skew is "
        f"{metrics['curse']['hubness']:.1f}, among {rows.sum():,} distinct rows.",
        "A histogram of how often each row is a neighbour.",
    )
