"""Classes scattered over the plane, and the regions that a classifier gives to each."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from numpy.typing import ArrayLike

from knnlab.plots.labels import shorten_all
from knnlab.plots.style import look, muted, paper, tint

_TINT = 0.24
_MOST_AS_VECTORS = 2000


def draw_classes(
    axes: Axes, x: ArrayLike, y: ArrayLike, labels: ArrayLike, classes: Sequence[str], **marks: Any
) -> list[Line2D]:
    """Each point in the `look` of its label's place in `classes`; `marks` go to `Axes.plot`.

    Returns one labelled handle for each class, to give to a legend.
    """
    x, y, labels = np.asarray(x), np.asarray(y), np.asarray(labels)
    options: dict[str, Any] = {
        "linestyle": "none",
        "markeredgecolor": paper(),
        "markeredgewidth": 0.6,
        "rasterized": len(labels) > _MOST_AS_VECTORS,
    } | marks
    handles = []
    for index, (name, shown) in enumerate(zip(classes, shorten_all(classes), strict=True)):
        style, mine = look(index), labels == name
        # A legend would skip a label that starts with an underscore.
        label = f" {shown}" if shown.startswith("_") else shown
        handles += axes.plot(
            x[mine], y[mine], color=style.color, marker=style.marker, label=label, **options
        )
    return handles


def draw_regions(axes: Axes, x: ArrayLike, y: ArrayLike, winners: ArrayLike) -> None:
    """Tint the plane. `winners` is (len(y), len(x)), and holds each cell's class as its index."""
    x, y, winners = np.asarray(x), np.asarray(y), np.asarray(winners)
    for index in np.unique(winners):
        shade = tint(look(index).color, _TINT)
        region = axes.contourf(x, y, winners == index, [0.5, 1.5], colors=[shade], antialiased=True)
        # Two pale tints can look alike to a colour-blind reader, so the border is drawn too.
        region.set(edgecolor=muted(), linewidth=0.6)
    axes.set(xlim=(x[0], x[-1]), ylim=(y[0], y[-1]))
