"""A confusion matrix."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from numpy.typing import ArrayLike

from knnlab.plots.labels import shorten_all
from knnlab.plots.style import BLUE, FAINT, INK, VERMILION

_MOST_WITH_COUNTS = 12
_MOST_NAMED = 30
_OUTCOMES = {(True, True): "TP", (True, False): "FN", (False, True): "FP", (False, False): "TN"}


def draw_confusion(
    axes: Axes, counts: ArrayLike, classes: Sequence[str], positive: str | None = None
) -> None:
    """`counts` is (true class, predicted class). Right answers are blue and mistakes vermilion.

    A cell's shade is its share of the true class, so a rare class shows as clearly as a common
    one. With two classes, `positive` names the cells TP, FN, FP and TN. Past 12 classes the counts
    no longer fit, and only the shades are drawn.
    """
    counts, size = np.asarray(counts), len(classes)
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    # The root keeps a few mistakes among many right answers visible.
    depth = np.sqrt(shares)
    hues = np.where(np.eye(size, dtype=bool)[..., None], to_rgb(BLUE), to_rgb(VERMILION))
    edges = np.arange(size + 1) - 0.5
    axes.pcolormesh(
        edges,
        edges,
        1 - depth[..., None] * (1 - hues),
        edgecolors=FAINT if size <= _MOST_NAMED else "none",
        linewidth=0.5,
        rasterized=size > _MOST_WITH_COUNTS,
    )
    axes.set(aspect="equal", ylim=(size - 0.5, -0.5), xlabel="Predicted", ylabel="True class")
    axes.spines[:].set_visible(False)
    _name_classes(axes, classes)
    if size > _MOST_WITH_COUNTS:
        return
    widest = len(f"{counts.max():,.0f}")
    for (row, column), count in np.ndenumerate(counts):
        text = f"{count:,.0f}" if count or size <= 4 else ""
        if size == 2 and positive is not None:
            text = f"{_OUTCOMES[classes[row] == positive, classes[column] == positive]}\n{text}"
        axes.text(
            column,
            row,
            text,
            ha="center",
            va="center",
            color="white" if depth[row, column] > 0.75 else INK,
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
