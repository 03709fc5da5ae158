"""Handwritten digits, and their neighbours."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from knnlab.plots.curves import label_line_ends, mark_point
from knnlab.plots.drawing import Drawing, new_figure
from knnlab.plots.style import ink, tint
from knnlab.results.store import Tables
from knnlab.results.wording import counted, joined
from knnlab.studies.lecture.figures.pieces import K_AXIS, best_of, draw_accuracy
from knnlab.studies.lecture.wording import percent

_SIDE, _DARKEST = 8, 16
_RANKS = ["nearest", "second", "third", "fourth", "fifth", "sixth", "seventh"]


def draw(tables: Tables) -> Iterator[Drawing]:
    yield _samples(tables["digits_samples"])
    yield _accuracy(tables["digits_accuracy"])
    yield _neighbors(tables["digits_neighbours"])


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


def _samples(images: pd.DataFrame) -> Drawing:
    digits = images["digit"].unique()
    pixels = images.filter(like="pixel_").shape[1]
    figure, axes = new_figure(f"Each {_SIDE} × {_SIDE} image is one point in {pixels} dimensions")
    _draw_images(axes, images, len(digits))
    axes.set(xticks=digits, yticks=[], xlabel="The digit that was written")
    return Drawing(
        "digits_samples",
        figure,
        "Each pixel's darkness is a feature, so two images are near when their pixels are alike.",
        f"{len(images) // len(digits)} coarse images of each digit from 0 to 9.",
    )


def _accuracy(table: pd.DataFrame) -> Drawing:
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


def _neighbors(images: pd.DataFrame) -> Drawing:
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
