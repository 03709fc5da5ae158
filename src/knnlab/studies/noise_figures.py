"""Accuracy as columns are added to a table."""

from collections.abc import Sequence

import pandas as pd
from matplotlib.axes import Axes

from knnlab.plots.curves import draw_baseline, draw_curve, label_line_ends, percent_ticks
from knnlab.results.names import MODEL_NAMES, RESCUE_NAMES
from knnlab.studies.activity import MODELS


def label_steps(axes: Axes, counts: pd.Series, label: str) -> None:
    """The counts grow by factors and may start at 0, so each takes one step along the axis."""
    axes.set_xticks(range(len(counts)), [f"{count:,}" for count in counts])
    axes.set_xlabel(label)


def draw_collapse(
    axes: Axes,
    table: pd.DataFrame,
    xlabel: str = "Noise columns added",
    models: Sequence[str] = MODELS,
) -> None:
    """One banded line for each model in `models`; `table` is from `studies.noise.summarise`."""
    by_model = dict(list(table.groupby("model")))
    for series, model in enumerate(models):
        rows, name = by_model[model], (MODEL_NAMES | RESCUE_NAMES)[model]
        steps = range(len(rows))
        draw_curve(axes, steps, rows["accuracy"], rows["accuracy_se"], series=series, label=name)
    draw_baseline(axes, by_model["majority"]["accuracy"].iloc[0], MODEL_NAMES["majority"])
    label_steps(axes, rows["added"], xlabel)
    axes.set_ylabel("Test accuracy")
    percent_ticks(axes.yaxis)
    label_line_ends(axes)
