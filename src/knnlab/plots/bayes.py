"""A Naive Bayes product, written out as on a blackboard."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd
from matplotlib.axes import Axes

from knnlab.plots.labels import shorten, shorten_all
from knnlab.plots.style import faint, ink, muted

_MOST_CLASSES = 4
_CHARACTER_POINTS_ACROSS = 1000  # a slide's width, as characters times their size in points


@dataclass(frozen=True)
class Product:
    """One class's line. `factors` are the prior and then each feature's, as they are written."""

    label: str
    factors: Sequence[str]
    product: str
    posterior: float  # NaN where every product is 0


def draw_working(axes: Axes, working: pd.DataFrame) -> None:
    """`draw_products` from the table of a `BayesWorking`."""
    products = []
    for label, steps in working.groupby("class", sort=False):
        *factors, product, _ = steps["working"].str.replace(" + ", "+")
        products.append(Product(str(label), factors, product, steps["value"].iloc[-1]))
    draw_products(axes, steps["term"].tolist()[1:-2], products)


def draw_products(axes: Axes, features: Sequence[str], products: Sequence[Product]) -> None:
    """A line for each class across a slide's width, with the winner in bold and any 0 marked.

    `features` head the factors after the prior, as in "Refund = No". Of many classes, the four
    most probable are drawn.
    """
    ranked = sorted(products, key=lambda line: -line.posterior)
    shown = [line for line in products if line in ranked[:_MOST_CLASSES]]
    heads = ["Class", "Prior", *map(_heading, features), "Product", "Posterior"]
    lines = [
        [name, *line.factors, line.product, _percentage(line.posterior)]
        for name, line in zip(shorten_all([line.label for line in shown], 14), shown, strict=True)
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
    axes.axhline(0.5, color=faint(), linewidth=1.5)
    centred: dict[str, Any] = {"ha": "center", "va": "center"}
    for column, (left, width) in enumerate(zip(lefts, widths, strict=True)):
        middle = left + width / 2
        axes.text(middle, 0, heads[column], color=muted(), fontsize=0.85 * size, **centred)
        for row, (cells, line) in enumerate(zip(lines, shown, strict=True), start=1):
            is_zero = column > 0 and cells[column].partition("/")[0] == "0"
            axes.text(
                middle,
                row,
                cells[column],
                color="C1" if is_zero else ink(),
                fontsize=size,
                fontweight="bold" if is_zero or line.posterior == ranked[0].posterior else "normal",
                **centred,
            )
            if signs[column]:
                axes.text(left, row, signs[column], color=muted(), fontsize=size, **centred)


def _heading(feature: str) -> str:
    return "\n= ".join(shorten(part, 14) for part in feature.split(" = ", 1))


def _percentage(share: float) -> str:
    return f"{share:.1%}" if share >= 0 else "undefined"
