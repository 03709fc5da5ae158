"""A Naive Bayes product, written out as on a blackboard."""

from fractions import Fraction
from typing import Any

import pandas as pd
from matplotlib.axes import Axes

from knnlab.plots.labels import shorten, shorten_all
from knnlab.plots.style import faint, ink, muted

_MOST_CLASSES = 4
_CHARACTER_POINTS_ACROSS = 1000  # a slide's width, as characters times their size in points
_MOST_WITH_SUMS = 3  # features; past that, "(4+1)/(7+2)" is too wide, and is written "5/9"


def draw_working(axes: Axes, working: pd.DataFrame, title: str) -> None:
    """A line for each class of `BayesWorking.table()`, with the winner in bold and any 0 marked.

    Of many classes, the four most probable are drawn. A posterior of NaN is "undefined".
    """
    classes = working.groupby("class", sort=False)
    posteriors = classes["value"].last(skipna=False)
    posteriors = posteriors[posteriors.index.isin(posteriors.nlargest(_MOST_CLASSES).index)]
    features = classes.get_group(posteriors.index[0])["term"].tolist()[1:-2]
    heads = ["Class", "Prior", *map(_heading, features), "Product", "Posterior"]
    lines = [
        [name, *_cells(classes.get_group(label), len(features) <= _MOST_WITH_SUMS)]
        for label, name in zip(posteriors.index, shorten_all(posteriors.index, 14), strict=True)
    ]
    widths = [
        4 + max(len(part) for cell in column for part in cell.split("\n"))
        for column in zip(heads, *lines, strict=True)
    ]
    size = min(19, _CHARACTER_POINTS_ACROSS / sum(widths))
    lefts = [sum(widths[:column]) for column in range(len(widths))]
    signs = ["", "", *"×" * len(features), "=", "→"]
    axes.set(xlim=(0, sum(widths)), ylim=(len(lines) + 0.5, -0.5))
    axes.set_axis_off()
    axes.set_title(title, loc="left", color=muted(), fontweight="bold")
    axes.axhline(0.5, color=faint(), linewidth=1.5)
    centred: dict[str, Any] = {"ha": "center", "va": "center"}
    for column, (left, width) in enumerate(zip(lefts, widths, strict=True)):
        middle = left + width / 2
        axes.text(middle, 0, heads[column], color=muted(), fontsize=0.85 * size, **centred)
        for row, (cells, posterior) in enumerate(zip(lines, posteriors, strict=True), start=1):
            is_zero = column > 0 and cells[column].partition("/")[0] == "0"
            axes.text(
                middle,
                row,
                cells[column],
                color="C1" if is_zero else ink(),
                fontsize=size,
                fontweight="bold" if is_zero or posterior == posteriors.max() else "normal",
                **centred,
            )
            if signs[column]:
                axes.text(left, row, signs[column], color=muted(), fontsize=size, **centred)


def _heading(feature: str) -> str:
    return "\n= ".join(shorten(part, 14) for part in feature.split(" = ", 1))


def _cells(steps: pd.DataFrame, with_sums: bool) -> list[str]:
    """One class's prior, factors, product and posterior."""
    *terms, posterior = steps["value"]
    cells = [
        text if with_sums or "+" not in text else str(Fraction(value).limit_denominator())
        for text, value in zip(steps["working"].str.replace(" + ", "+"), terms, strict=False)
    ]
    return [*cells, f"{posterior:.1%}" if posterior >= 0 else "undefined"]
