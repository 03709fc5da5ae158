"""The examples on published data: iris, digits, and the tax records for Naive Bayes."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from knnlab.plots.bayes import draw_working
from knnlab.plots.curves import draw_curve, label_line_ends, mark_point, percent_ticks, whole_ticks
from knnlab.plots.drawing import Drawing, new_figure
from knnlab.plots.labels import power_of_ten, superscript
from knnlab.plots.style import ink, tint
from knnlab.results.store import Tables
from knnlab.results.wording import counted, joined, runs
from knnlab.studies.lecture.figures.pieces import (
    K_AXIS,
    best_of,
    draw_accuracy,
    legend_beside,
    scatter_on_regions,
)
from knnlab.studies.lecture.wording import about, percent

_STRIPE = (
    "The shaded stripe is the winner's bar: a bar that reaches it may be behind by luck alone."
)
_SIDE, _DARKEST = 8, 16
_RANKS = ["nearest", "second", "third", "fourth", "fifth", "sixth", "seventh"]


def draw(tables: Tables) -> Iterator[Drawing]:
    knn, tree = tables["iris_accuracy"], tables["iris_tree_accuracy"]
    best_k, size = f"k = {best_of(knn).value}", f"{best_of(tree).value} leaves"
    yield _iris_accuracy("iris_accuracy", knn, f"k-NN peaks at {best_k}", K_AXIS, _STRIPE)
    yield _error_bars(knn)
    yield _iris_regions("iris_regions", tables, f"With {best_k}, the borders bend with the data")
    yield _iris_accuracy(
        "iris_tree_accuracy",
        tree,
        f"a tree peaks at {size}",
        "Leaves",
        "More leaves fit the training rows ever better; only the test rows show whether they help.",
    )
    yield _iris_regions("iris_tree_regions", tables, f"A tree of {size} cuts the plane into boxes")
    yield _digits_samples(tables["digits_samples"])
    yield _digits_accuracy(tables["digits_accuracy"])
    yield _digits_neighbors(tables["digits_neighbours"])
    yield _bayes_rule(next(tables["bayes_rule"].itertuples()))
    yield _parameter_counts(tables["parameter_counts"])
    yield _tax(tables["tax_product"])


def _iris_accuracy(name: str, table: pd.DataFrame, peak: str, setting: str, lesson: str) -> Drawing:
    rivals = table["overlaps_best"].sum() - 1
    others = {0: "no other error bar overlaps", 1: "1 other error bar overlaps"}
    overlap = others.get(rivals, f"{rivals} other error bars overlap")
    figure, (left, right) = new_figure(f"On iris, {peak}; {overlap}", columns=2)
    draw_curve(left, table.iloc[:, 0], table["test_accuracy"], label="test")
    draw_accuracy(left, table, "training_accuracy", "training", series=1)
    left.set(title="Training and test", xlabel=setting, ylabel="Mean accuracy")
    left.legend(reverse=True, fontsize=15, labelcolor="linecolor")
    _draw_error_bars(right, table, setting)
    for axes in (left, right):
        whole_ticks(axes.xaxis, 5)
    return Drawing(
        name,
        figure,
        f"{_protocol(table)} {lesson}",
        f"Training and test accuracy, and the test accuracy again with error bars: {peak}.",
    )


def _error_bars(table: pd.DataFrame) -> Drawing:
    k, rivals = best_of(table).value, table["k"][table["overlaps_best"] & ~table["is_best"]]
    title = f"No other error bar reaches that of k = {k}"
    if len(rivals):
        title = f"k = {k} leads, but its error bar overlaps k = {runs(rivals.tolist())}"
    figure, axes = new_figure(title)
    _draw_error_bars(axes, table, K_AXIS)
    whole_ticks(axes.xaxis, 20)
    return Drawing(
        "iris_error_bars",
        figure,
        f"{_protocol(table)} {_STRIPE}",
        f"Test accuracy on iris against k, with error bars; it is highest at k = {k}.",
        table="iris_accuracy",
    )


def _draw_error_bars(axes: Axes, table: pd.DataFrame, setting: str) -> None:
    best = best_of(table)
    draw_accuracy(axes, table, "test_accuracy", "test", bars=True)
    low, high = best.accuracy - best.error, best.accuracy + best.error
    axes.axhspan(low, high, color="C0", alpha=0.15, linewidth=0)
    mark_point(axes, best.value, best.accuracy, "")
    score = f"{percent(best.accuracy, 1)} ± {percent(best.error, 1)}"
    axes.set(title=f"The best: {score}", xlabel=setting, ylabel="Mean test accuracy")


def _protocol(table: pd.DataFrame) -> str:
    return (
        f"Each point is the mean of {best_of(table).splits} random splits of its own, and each bar "
        "is one standard error."
    )


def _iris_regions(name: str, tables: Tables, title: str) -> Drawing:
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


def _draw_images(axes: Axes, images: pd.DataFrame, columns: int) -> None:
    """The images as one picture, filled a column at a time; each is centred on whole numbers."""
    pixels = images.filter(like="pixel_").to_numpy().reshape(columns, -1, _SIDE, _SIDE) / _DARKEST
    # A faint ground sets each image off from the paper between them.
    tiles = np.pad(0.1 + 0.9 * pixels, [(0, 0), (0, 0), (1, 1), (1, 1)])
    rows = tiles.shape[1]
    depth = tiles.transpose(1, 2, 0, 3).reshape(rows * (_SIDE + 2), -1)
    extent = (-0.5, columns - 0.5, rows - 0.5, -0.5)
    axes.imshow((255 * tint(ink(), depth)).astype(np.uint8), extent=extent, interpolation="none")
    axes.spines[:].set_visible(False)
    axes.grid(False)
    axes.tick_params(length=0, labelsize=17)


def _digits_samples(images: pd.DataFrame) -> Drawing:
    digits = images["digit"].unique()
    pixels = images.filter(like="pixel_").shape[1]
    figure, axes = new_figure(f"Each {_SIDE} × {_SIDE} image is one point in {pixels} dimensions")
    _draw_images(axes, images, len(digits))
    axes.set(xticks=digits, yticks=[], xlabel="The digit that was written")
    return Drawing(
        "digits_samples",
        figure,
        "Each pixel's ink is a feature, so two images are near when their pixels are alike.",
        f"{len(images) // len(digits)} coarse images of each digit from 0 to 9.",
    )


def _digits_accuracy(table: pd.DataFrame) -> Drawing:
    curves = dict(list(table.groupby("test_share", sort=False)))
    bests = {share: best_of(curve) for share, curve in curves.items()}
    winners = f"k = {joined(dict.fromkeys(best.value for best in bests.values()))}"
    scores = joined(percent(best.accuracy, 1) for best in bests.values())
    figure, axes = new_figure(f"Digits are read best with {winners}: {scores} right")
    for series, (share, curve) in enumerate(curves.items()):
        draw_accuracy(axes, curve, "test_accuracy", f"{share:.0%} held out", series)
        mark_point(axes, bests[share].value, bests[share].accuracy, "")
    axes.set(xlabel=K_AXIS, ylabel="Mean test accuracy")
    label_line_ends(axes)
    return Drawing(
        "digits_accuracy",
        figure,
        "Real images fill only a thin part of their space, so neighbours still mean something. "
        "Holding out fewer leaves more to learn from. Each band is one standard error.",
        f"Test accuracy against k for each size of test set, highest at {winners}.",
    )


def _digits_neighbors(images: pd.DataFrame) -> Drawing:
    queries, k = images[images["rank"] == 0], images["rank"].max()
    wrong = (queries["answer"] != queries["digit"]).to_numpy()
    figure, axes = new_figure(f"Each answer is the vote of {counted(k, 'similar image')}")
    _draw_images(axes, images, len(queries))
    axes.axhline(0.5, color=ink(), linewidth=1.5)
    axes.set_yticks(range(k + 1), ["query", *_RANKS[:k]])
    answers = [
        f"{row.answer}" if row.answer == row.digit else f"{row.answer}\nnot {row.digit}"
        for row in queries.itertuples()
    ]
    ticks = axes.set_xticks(range(len(queries)), answers, weight="bold", size=min(15, 70 / k))
    for tick, is_wrong in zip(ticks, wrong, strict=True):
        tick.label1.set_color("C1" if is_wrong else ink())
    axes.set_xlabel("The neighbours’ answer")
    return Drawing(
        "digits_neighbours",
        figure,
        f"The first test images that were read rightly ({(~wrong).sum()}) and wrongly "
        f"({wrong.sum()}), each above its neighbours among the training images.",
        f"{len(queries)} images of digits, each above the {k} most like it.",
    )


def _bayes_rule(rule: Any) -> Drawing:
    chances = [rule.prior, rule.posterior]
    prior, posterior = shown = [percent(chance, 2).replace(".00%", "%") for chance in chances]
    figure, axes = new_figure(f"A stiff neck takes the chance from {prior} to {posterior}")
    bars = axes.barh(["Prior\nP(M)", "Posterior\nP(M | S)"], chances, 0.6, color=["C0", "C1"])
    odds = [f"{text}, or 1 in {about(1 / p)}" for text, p in zip(shown, chances, strict=True)]
    axes.bar_label(bars, odds, padding=8, fontsize=16, fontweight="bold")
    axes.set_title(
        f"P(M | S) = P(S | M) × P(M) ÷ P(S)\n= {rule.likelihood:g} × {rule.prior:g} ÷ "
        f"{rule.evidence:g} = {rule.posterior:g}",
        fontsize=19,
        pad=16,
        linespacing=1.5,
    )
    axes.set(xlim=(0, 1.7 * max(chances)), ylim=(1.6, -0.6), xlabel="Chance of meningitis")
    percent_ticks(axes.xaxis)
    axes.tick_params("y", length=0, labelsize=16)
    return Drawing(
        "bayes_rule",
        figure,
        f"M is meningitis and S a stiff neck. {percent(rule.likelihood)} of those with meningitis "
        f"have a stiff neck, and so do {percent(rule.evidence)} of everyone; the ratio of the two "
        "multiplies the prior.",
        f"Two bars: the prior, {odds[0]}, and the posterior, {odds[1]}.",
    )


def _parameter_counts(table: pd.DataFrame) -> Drawing:
    bins, words = (table[table["counted"] == counted] for counted in ("bins", "parameters"))
    few, many = bins.iloc[-1], words.iloc[-1]
    figure, (left, right) = new_figure(
        f"Assuming independence turns {about(few.joint)} bins into {few.naive:,}", columns=2
    )
    for axes, counts in ((left, bins), (right, words)):
        last = counts.iloc[-1]
        for series, model in enumerate(["naive", "joint"]):
            # Exponents are drawn, since a logarithmic axis overflows near 2 to the 1,000.
            label = f"{model}: {about(last[model])}"
            draw_curve(
                axes, counts["features"], np.log10(counts[model]), series=series, label=label
            )
        axes.legend(reverse=True, fontsize=16, labelcolor="linecolor", loc="upper left")
        axes.yaxis.set_major_formatter(lambda exponent, _: power_of_ten(round(exponent)))
        axes.set_ylim(top=max(axes.get_ylim()[1], 1.1))
        whole_ticks(axes.yaxis, 5)
        whole_ticks(axes.xaxis, 5)
        axes.set_ylabel(f"{last.counted.capitalize()} for each class")
    left.set(title=f"Features of {few['values']} values", xlabel="Features")
    right.set(title="Words, present or absent", xlabel="Words")
    return Drawing(
        "parameter_counts",
        figure,
        "A joint table has a cell for every combination of values; Naive Bayes keeps one small "
        f"table for each feature. For {many.features:,} words that is {many.naive:,} numbers a "
        f"class in place of 2{superscript(many.features)} − 1, about {about(many.joint)}.",
        "Two panels in which the joint count climbs steeply and the naive count stays nearly flat.",
    )


def _tax(table: pd.DataFrame) -> Drawing:
    plain, smoothed = (table[table["alpha"] == alpha] for alpha in (0, 1))
    empty = plain[plain["value"] == 0].iloc[0]
    posterior = smoothed.set_index(["class", "term"])["value"][empty["class"], "posterior"]
    figure, panels = new_figure(
        f"One empty bin rules out “{empty['class']}”; smoothing gives it {posterior:.0%}", rows=2
    )
    draw_working(panels[0], plain, "Does this taxpayer evade? Counts as they are")
    draw_working(panels[1], smoothed, "With 1 added to every count")
    return Drawing(
        "tax_product",
        figure,
        f"No record of class {empty['class']} has {empty['term']}, and that one zero silences "
        "every other factor. Smoothing adds 1 to each value's count, and leaves the prior alone. "
        "Income is not used.",
        "The prior times two factors for each class, first with raw counts and then smoothed.",
    )
