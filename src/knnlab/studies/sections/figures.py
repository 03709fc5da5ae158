"""A figure for each part of a section's activity."""

import numpy as np
import pandas as pd

from knnlab.plots.bayes import draw_working
from knnlab.plots.confusion import draw_confusion
from knnlab.plots.curves import draw_curve, mark_point, percent_ticks, whole_ticks
from knnlab.plots.drawing import Drawing, new_figure
from knnlab.plots.labels import shorten, shorten_all
from knnlab.plots.style import faint, paper
from knnlab.results.names import MODEL_NAMES
from knnlab.results.store import Tables
from knnlab.studies.activity import FIRST_K, FOLDS, METRICS
from knnlab.studies.noise_figures import draw_collapse
from knnlab.studies.sections.records import ByHand, SectionMetrics
from knnlab.studies.sections.talking_points import by_hand_winners, decimals, empty_bin

_MOST_BARS = 6


def section_drawings(tables: Tables, metrics: SectionMetrics) -> list[Drawing]:
    return [
        _scaling(tables["columns"], metrics),
        _choice_of_k(tables["choice_of_k"], metrics),
        _confusion(tables["models"], metrics),
        _by_hand(tables["bayes_working"], metrics["by_hand"]),
        _noise(tables["noise"]),
    ]


def _scaling(columns: pd.DataFrame, metrics: SectionMetrics) -> Drawing:
    before, after = decimals(metrics["accuracy_raw"]), decimals(metrics["accuracy_scaled"])
    change = (
        f"leaves {FIRST_K}-NN at" if before == after else f"takes {FIRST_K}-NN from {before} to"
    )
    figure, axes = new_figure(f"Standardising {change} {after}")
    largest = columns.nlargest(_MOST_BARS, "share_of_raw_distance")
    shares, places = largest["share_of_raw_distance"], np.arange(len(largest))
    scaled, shape = largest["share_of_scaled_distance"], {"height": 0.38, "edgecolor": paper()}
    for bars in [
        axes.barh(places - 0.2, shares, color="C1", hatch="//", label="Raw", **shape),
        axes.barh(places + 0.2, scaled, color="C0", label="Standardised", **shape),
    ]:
        axes.bar_label(bars, fmt="{:.1%}", padding=4, fontsize="small")
    axes.set_yticks(places, shorten_all(largest["column"], 24))
    axes.set(xlabel="Share of the squared distance between training rows", xmargin=0.2)
    axes.invert_yaxis()
    percent_ticks(axes.xaxis)
    figure.legend(loc="outside lower center", ncols=2)
    return Drawing(
        "scaling",
        figure,
        f"Unscaled, “{shorten(largest['column'].iloc[0], 60)}” makes up {shares.iloc[0]:.1%} of "
        "the squared distance; standardised, every column that varies has the same share."
        + (f" These are the {_MOST_BARS} widest columns." if len(largest) < len(columns) else ""),
        f"Bars of the {len(largest)} widest columns' shares of the distance, raw and standardised.",
        "columns",
    )


def _choice_of_k(curves: pd.DataFrame, metrics: SectionMetrics) -> Drawing:
    k, metric, best = metrics["best_k"], metrics["best_metric"].title(), metrics["cv_accuracy"]
    figure, axes = new_figure(f"Cross-validation chooses k = {k} with {metric} distance")
    for series, name in enumerate(METRICS):
        rows = curves[curves["metric"] == name]
        draw_curve(axes, rows["k"], rows["accuracy"], series=series, label=name.title())
    floor = best - metrics["cv_accuracy_se"]
    axes.axhspan(floor, best, color=faint(), zorder=0, label="Within one standard error")
    mark_point(axes, k, best, decimals(best))
    axes.margins(y=0.18)
    axes.set(xlabel="Neighbours, k", ylabel=f"Mean accuracy over {FOLDS} folds")
    whole_ticks(axes.xaxis)
    percent_ticks(axes.yaxis)
    figure.legend(loc="outside lower center", ncols=3)
    return Drawing(
        "choice_of_k",
        figure,
        "The folds cannot tell any point in the shaded band from the best, which is ringed.",
        f"Accuracy against k for two distances; the best is {decimals(best)}, at k = {k}.",
    )


def _confusion(models: pd.DataFrame, metrics: SectionMetrics) -> Drawing:
    errors = models["fp"] + models["fn"]
    leaders = [MODEL_NAMES[name] for name in models["model"][errors == errors.min()]]
    verb = "makes" if len(leaders) == 1 else "make"
    fewest = f"{errors.min():,} of {metrics['split']['test']['rows']:,}"
    who = "All three" if len(leaders) == len(models) else " and ".join(leaders)
    most = "the same number of" if len(leaders) == len(models) else "the fewest"
    figure, panels = new_figure(f"{who} {verb} {most} errors: {fewest}", columns=len(models))
    classes = [metrics["negative"], metrics["positive"]]
    for axes, model in zip(panels, models.itertuples(), strict=True):
        draw_confusion(axes, [[model.tn, model.fp], [model.fn, model.tp]], classes, classes[1])
        axes.set_title(f"{MODEL_NAMES[model.model]}\nrecall {decimals(model.recall)}")
        axes.label_outer()
    return Drawing(
        "confusion",
        figure,
        "Each model on the same test rows. FN counts the positives that it missed.",
        "Confusion matrices of k-NN, Naive Bayes and the tree.",
        "models",
    )


def _by_hand(working: pd.DataFrame, answers: ByHand) -> Drawing:
    before, after = (shorten(winner, 30) for winner in by_hand_winners(answers))
    effect = f"leaves the answer at {after}" if before == after else f"turns {before} into {after}"
    figure, panels = new_figure(f"Smoothing {effect}", rows=2)
    steps = working.groupby("smoothing")
    draw_working(panels[0], steps.get_group("unsmoothed"), "Without smoothing")
    draw_working(panels[1], steps.get_group("smoothed"), "With 1 added to every count")
    return Drawing(
        "by_hand",
        figure,
        empty_bin(answers),
        "The Naive Bayes product for each class, without and with smoothing.",
        "bayes_working",
    )


def _noise(table: pd.DataFrame) -> Drawing:
    knn = table[table["model"] == "knn"]
    clean, noisy = knn["accuracy"].iloc[[0, -1]]
    figure, axes = new_figure(
        f"On average, {knn['added'].iloc[-1]:,} noise columns take {FIRST_K}-NN "
        f"from {clean:.0%} to {noisy:.0%}"
    )
    draw_collapse(axes, table)
    return Drawing(
        "noise",
        figure,
        "Means over repeated trials with fresh noise; a band is one standard error either way.",
        "Test accuracy of k-NN, Naive Bayes and a tree as noise columns are added.",
    )
