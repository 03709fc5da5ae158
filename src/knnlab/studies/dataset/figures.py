"""The figures of the study of a user's table."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.axis import Axis

from knnlab.plots.confusion import draw_confusion
from knnlab.plots.curves import (
    draw_baseline,
    draw_curve,
    label_line_ends,
    mark_point,
    percent_ticks,
    whole_ticks,
)
from knnlab.plots.drawing import Drawing, label_log_axis, new_figure
from knnlab.plots.labels import shorten
from knnlab.plots.style import look, muted, paper
from knnlab.results.names import DISTANCES, SCORES
from knnlab.results.store import Tables
from knnlab.results.wording import capital, joined
from knnlab.studies.dataset.metrics import (
    REFERENCES,
    RESCUES,
    DatasetMetrics,
    best_six,
    named,
    ranked,
    show_score,
    title,
)
from knnlab.studies.dataset.verdict import MOST_ADVISED

_MOST_CLASSES_SIDE_BY_SIDE = 4
_MOST_DIGITS_SIDE_BY_SIDE = 16  # along a row of one matrix
_MOST_CURVES = 4


def draw_dataset(tables: Tables, metrics: DatasetMetrics) -> Iterator[Drawing]:
    yield _scores(tables["scores"], metrics)
    yield _sweep(tables["sweep"], metrics)
    yield _confusion(tables["confusion"], metrics)
    yield _curves(tables["curves"], metrics)
    yield _rescues(tables["rescues"], metrics)
    yield _hubs(tables["hubs"], metrics)


def _scores(scores: pd.DataFrame, metrics: DatasetMetrics) -> Drawing:
    verdict, criterion = metrics["verdict"], metrics["protocol"]["criterion"]
    leaders = [named(model) for model in (verdict["leader"], *verdict["level_with_leader"])]
    if not verdict["beat_chance"]:
        headline = "No model clearly beats chance"
    elif verdict["rests_on_repeats"]:
        headline = "These scores rest on repeated rows"
    elif verdict["winner"]:
        headline = f"Clearly ahead of every other model: {leaders[0]}"
    elif verdict["leaders_beat_the_rest"] and len(leaders) <= MOST_ADVISED:
        headline = f"No clear winner between {joined(leaders)}"
    else:
        headline = f"Best {SCORES[criterion]}, but no clear winner: {leaders[0]}"
    figure, axes = new_figure(headline)
    models = ranked(metrics)
    _draw_dots(axes, scores.set_index("model").loc[models], criterion, list(map(title, models)))
    axes.axvline(verdict["chance"], color=muted(), linestyle=":", linewidth=2, zorder=1)
    return Drawing(
        "scores",
        figure,
        "Each model on the same test rows, with one standard error either side. Triangles mark "
        "the references, and the dotted line chance.",
        f"Dots with error bars for the {SCORES[criterion]} of {len(models)} models.",
    )


def _draw_dots(axes: Axes, table: pd.DataFrame, score: str, names: list[str]) -> None:
    """`table` has a row for each model, and is indexed by it."""
    for place, (model, row) in enumerate(table.iterrows()):
        value, error = row[score], np.nan_to_num(row[f"{score}_se"])
        style = look(int(model in REFERENCES))
        color = muted() if model == "majority" else style.color
        ends = np.clip([value - error, value + error], 0, None if score == "log_loss" else 1)
        axes.plot(ends, [place, place], color=color)
        axes.plot(value, place, marker=style.marker, markersize=11, color=color)
        text = show_score(score, value)
        label = axes.annotate(text, (ends[1], place), (10, 0), textcoords="offset points")
        label.set(va="center", bbox={"color": paper(), "pad": 1})  # over the line of chance
    axes.set_yticks(range(len(names)), map(capital, names))
    axes.set(ylim=(len(names) - 0.5, -0.5), xlabel=capital(SCORES[score]))
    axes.margins(x=0.15)
    axes.grid(True, axis="y")
    _score_ticks(axes.xaxis, score)


def _score_ticks(axis: Axis, score: str) -> None:
    if score.endswith("accuracy"):
        percent_ticks(axis)


def _sweep(sweep: pd.DataFrame, metrics: DatasetMetrics) -> Drawing:
    k, criterion = metrics["k"], metrics["protocol"]["criterion"]
    figure, axes = new_figure(
        f"Plain k-NN does best at k = {k['best']}, with {DISTANCES[k['metric']]} distance"
    )
    for series, (metric, rows) in enumerate(sweep.groupby("metric", sort=False)):
        label = capital(DISTANCES[str(metric)])
        draw_curve(axes, rows["k"], rows["score"], series=series, label=label)
    best, better = k["training_score"], -1 if criterion == "log_loss" else 1
    axes.axhspan(best - better * k["training_score_se"], best, color=muted(), alpha=0.18, lw=0)
    offset = (12, 10 * better) if k["best"] <= 2 else (0, 16 * better)
    mark_point(axes, k["best"], best, show_score(criterion, best), offset)
    axes.margins(y=0.15)
    axes.set(xlabel="k", ylabel=f"Leave-one-out {SCORES[criterion]}")
    _score_ticks(axes.yaxis, criterion)
    whole_ticks(axes.xaxis)
    label_line_ends(axes)
    return Drawing(
        "sweep",
        figure,
        "Each row is predicted without itself, its group and its copies. Points in the shaded band "
        "are within one standard error of the best.",
        f"Lines of {SCORES[criterion]} against k for each distance, with the best point ringed.",
    )


def _confusion(confusion: pd.DataFrame, metrics: DatasetMetrics) -> Drawing:
    classes, models = list(metrics["classes"]), best_six(metrics)
    leader = metrics["verdict"]["leader"]
    wrong = confusion.query("model == @leader and true != predicted")
    headline = f"No mistakes for {named(leader)}"
    if len(wrong):
        true, predicted = wrong.loc[wrong["count"].idxmax(), ["true", "predicted"]].map(shorten)
        headline = f"The commonest mistake of {named(leader)}: “{true}” taken for “{predicted}”"
    digits = len(classes) * max(2, len(f"{confusion['count'].max():,}"))
    if len(classes) <= _MOST_CLASSES_SIDE_BY_SIDE and digits <= _MOST_DIGITS_SIDE_BY_SIDE:
        which, font_size = "the six best models", 170 / digits
        figure, panels = new_figure(headline, 2, 3, size=(10, 7.5), sharex=True, sharey=True)
    else:
        which, font_size, models = named(leader), 500 / digits, [leader]
        figure, panels = new_figure(headline, size=(10, 7.5), squeeze=False)
    for axes, model in zip(panels.flat, models, strict=False):
        rows = confusion[confusion["model"] == model]
        counts = rows.pivot(index="true", columns="predicted", values="count")
        counts = counts.reindex(index=classes, columns=classes).fillna(0)
        draw_confusion(axes, counts, classes, metrics["positive"])
        axes.set_title(title(model))
        axes.label_outer()
        for text in axes.texts:
            text.set_fontsize(min(float(text.get_fontsize()), font_size))
    return Drawing(
        "confusion",
        figure,
        f"All {metrics['protocol']['answers']:,} test answers of {which}; a row counts each time "
        "that it was tested. Right answers lie on the diagonal.",
        "Confusion matrices: the true class against the predicted class.",
    )


def _curves(curves: pd.DataFrame, metrics: DatasetMetrics) -> Drawing:
    models = [model for model in ranked(metrics) if model in set(curves["model"])][:_MOST_CURVES]
    headline, label = "No curves: the class to find was not tested against another", "the class"
    if models:
        label = f"“{shorten(curves['class'].iloc[0])}”"
        areas = {model: metrics["models"][model]["average_precision"] for model in models}
        best = max(areas, key=areas.__getitem__)
        headline = f"Finding {label}: average precision is {areas[best]:.3f} for {named(best)}"
    figure, (roc, found) = new_figure(headline, 1, 2)
    for series, model in enumerate(models):
        rows = curves[curves["model"] == model]
        style: dict[str, Any] = vars(look(series)) | {"markevery": 0.25}
        roc.plot(rows["false_positive_rate"], rows["recall"], label=title(model), **style)
        found.plot(rows["recall"], rows["precision"].bfill(), drawstyle="steps-pre", **style)
    roc.plot([0, 1], [0, 1], color=muted(), linestyle=":", linewidth=2, label="Chance")
    if models:
        draw_baseline(found, curves["precision"].iloc[-1])
    roc.set(xlabel="False positive rate", ylabel="Recall")
    found.set(xlabel="Recall", ylabel="Precision", xlim=roc.get_xlim(), ylim=roc.get_ylim())
    figure.legend(loc="outside lower center", ncols=2 if len(models) < 3 else 3, handlelength=2)
    for axis in (roc.xaxis, roc.yaxis, found.xaxis, found.yaxis):
        percent_ticks(axis)
    return Drawing(
        "curves",
        figure,
        f"What the best models trade as they grow readier to answer {label}, over all test rows.",
        f"ROC curves and precision-recall curves of {len(models)} models.",
    )


def _rescues(rescues: pd.DataFrame, metrics: DatasetMetrics) -> Drawing:
    helps = "help" if metrics["curse"]["helped_by"] else "do not clearly help"
    figure, axes = new_figure(f"Fewer dimensions {helps} k-NN", size=(10, 3.8))
    table = rescues.set_index("model")
    names = [f"{RESCUES[str(name)]} ({count:,})" for name, count in table["dimensions"].items()]
    _draw_dots(axes, table, metrics["protocol"]["criterion"], names)
    return Drawing(
        "rescues",
        figure,
        "Euclidean k-NN with one standard error either side. The dimensions (their median is in "
        "brackets) and k were chosen within each split's training rows.",
        "Dots with error bars for k-NN on all columns, the best columns and principal components.",
    )


def _hubs(hubs: pd.DataFrame, metrics: DatasetMetrics) -> Drawing:
    times, rows = hubs["times_a_neighbour"], hubs["rows"]
    usual = round(np.average(times, weights=rows))
    headline = f"The busiest row is a neighbour of {times.max():,} others; the average is {usual}"
    figure, axes = new_figure(headline, size=(10, 3.8))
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
