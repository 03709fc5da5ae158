"""A confusion matrix."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from knnlab.plots.labels import shorten_all
from knnlab.plots.style import faint, text_on, tint

_MOST_WITH_COUNTS = 12
_MOST_NAMED = 30
_OUTCOMES = [["TN", "FP"], ["FN", "TP"]]


def draw_confusion(
    axes: Axes, counts: ArrayLike, classes: Sequence[str], positive: str | None = None
) -> None:
    """`counts` is (true class, predicted class). Right answers and mistakes differ in colour.

    A cell's shade is its share of the true class, so a rare class shows as clearly as a common
    one. Two classes with a `positive` always read [[TN, FP], [FN, TP]], as in scikit-learn. Past
    12 classes the counts no longer fit, and only the shades are drawn.
    """
    counts, size = np.asarray(counts), len(classes)
    if size == 2 and classes[0] == positive:
        counts, classes = counts[::-1, ::-1], classes[::-1]
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    # The root keeps a few mistakes among many right answers visible.
    depth = np.sqrt(shares)
    shades = np.where(np.eye(size, dtype=bool)[..., None], tint("C0", depth), tint("C1", depth))
    edges = np.arange(size + 1) - 0.5
    axes.pcolormesh(
        edges,
        edges,
        shades,
        edgecolors=faint() if size <= _MOST_NAMED else "none",
        linewidth=1 if size <= _MOST_WITH_COUNTS else 0.5,
        rasterized=size > _MOST_WITH_COUNTS,
    )
    axes.set(aspect="equal", ylim=(size - 0.5, -0.5), xlabel="Predicted", ylabel="True class")
    axes.spines[:].set_visible(False)
    axes.grid(False)
    _name_classes(axes, classes)
    if size > _MOST_WITH_COUNTS:
        return
    widest = len(f"{counts.max():,.0f}")
    for (row, column), count in np.ndenumerate(counts):
        text = f"{count:,.0f}" if count or size <= 4 else ""
        if size == 2 and positive is not None:
            text = f"{_OUTCOMES[row][column]}\n{text}"
        axes.text(
            column,
            row,
            text,
            ha="center",
            va="center",
            color=text_on(shades[row, column]),
            fontsize=min(20, 180 / size / max(widest, 2) * 1.4),
            fontweight="bold" if size <= 4 else "normal",
        )


def _name_classes(axes: Axes, classes: Sequence[str]) -> None:
    size = len(classes)
    every = -(-size // _MOST_NAMED)
    places, names = range(0, size, every), shorten_all(classes, 14)[::every]
    fits_level = max(map(len, names)) * len(names) <= 26
    axes.set_yticks(places, names)
    axes.set_xticks(places, names, rotation=0 if fits_level else 90)
    axes.tick_params(length=0, labelsize=min(14, 230 / len(names)))
