"""Bayes' rule, and Naive Bayes."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from knnlab.plots.bayes import draw_working
from knnlab.plots.curves import draw_curve, percent_ticks, whole_ticks
from knnlab.plots.drawing import Drawing, new_figure
from knnlab.plots.labels import power_of_ten, superscript
from knnlab.plots.style import muted
from knnlab.results.store import Tables
from knnlab.studies.lecture.wording import about, percent


def draw(tables: Tables) -> Iterator[Drawing]:
    yield _rule(next(tables["bayes_rule"].itertuples()))
    yield _parameter_counts(tables["parameter_counts"])
    yield _tax(tables["tax_product"])


def _rule(rule: Any) -> Drawing:
    prior, posterior = (percent(chance, 2) for chance in (rule.prior, rule.posterior))
    figure, axes = new_figure(f"A stiff neck takes the chance from {prior} to {posterior}")
    chances = [rule.prior, rule.posterior]
    bars = axes.barh(["Prior\nP(M)", "Posterior\nP(M | S)"], chances, 0.6, color=["C0", "C1"])
    odds = [f"{percent(chance, 2)}, or 1 in {about(1 / chance)}" for chance in chances]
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
    titles = ["Does this taxpayer evade? Counts as they are", "With 1 added to every count"]
    for axes, working, title in zip(panels, (plain, smoothed), titles, strict=True):
        draw_working(axes, working)
        axes.set_title(title, loc="left", color=muted(), fontweight="bold")
    return Drawing(
        "tax_product",
        figure,
        f"No record of class {empty['class']} has {empty['term']}, and that one zero silences "
        "every other factor. Smoothing adds 1 to each value's count, and leaves the prior alone. "
        "Income is not used.",
        "The prior times two factors for each class, first with raw counts and then smoothed.",
    )
