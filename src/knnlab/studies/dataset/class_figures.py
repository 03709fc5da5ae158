"""The results on a user's table, class by class."""

import numpy as np
import pandas as pd

from knnlab.plots.confusion import draw_confusion
from knnlab.plots.curves import draw_baseline, percent_ticks
from knnlab.plots.drawing import Drawing, new_figure
from knnlab.plots.labels import shorten
from knnlab.plots.style import look, muted
from knnlab.results.names import MODEL_NAMES
from knnlab.results.store import Metrics
from knnlab.results.wording import CONTENDERS, MODELS

_MOST_CLASSES_SIDE_BY_SIDE = 4
_MOST_DIGITS_SIDE_BY_SIDE = 16  # along a row of one matrix


def confusion_drawing(confusion: pd.DataFrame, metrics: Metrics) -> Drawing:
    classes, leader = list(metrics["classes"]), metrics["verdict"]["leader"]
    wrong = confusion[
        (confusion["model"] == leader) & (confusion["true"] != confusion["predicted"])
    ]
    title = f"No mistakes for {MODELS[leader]}"
    if len(wrong):
        true, predicted = wrong.loc[wrong["count"].idxmax(), ["true", "predicted"]].map(shorten)
        title = f"The commonest mistake of {MODELS[leader]}: “{true}” taken for “{predicted}”"
    digits = len(classes) * max(2, len(f"{confusion['count'].max():,}"))
    if len(classes) <= _MOST_CLASSES_SIDE_BY_SIDE and digits <= _MOST_DIGITS_SIDE_BY_SIDE:
        models, font_size = list(MODELS), 170 / digits
        figure, panels = new_figure(title, 2, 3, size=(10, 7.5), sharex=True, sharey=True)
    else:
        models, font_size = [leader], 500 / digits
        figure, panels = new_figure(title, size=(10, 7.5), squeeze=False)
    for axes, model in zip(panels.flat, models, strict=True):
        rows = confusion[confusion["model"] == model]
        counts = np.zeros((len(classes), len(classes)), dtype=int)
        true, predicted = (
            pd.Index(classes).get_indexer(rows[key]) for key in ("true", "predicted")
        )
        counts[true, predicted] = rows["count"]
        draw_confusion(axes, counts, classes, metrics["positive"])
        axes.set_title(MODEL_NAMES[model])
        axes.label_outer()
        for text in axes.texts:
            text.set_fontsize(min(20, font_size))
    plan = metrics["protocol"]
    again = ", so a row counts each time it was tested" * (plan["answers"] > plan["rows_tested"])
    return Drawing(
        "confusion",
        figure,
        f"All {plan['answers']:,} test answers{again}. Right answers lie on the diagonal.",
        "Confusion matrices: the true class against the predicted class.",
    )


def curves_drawing(curves: pd.DataFrame, metrics: Metrics) -> Drawing:
    models, positive = metrics["models"], shorten(metrics["positive"])
    best = max(CONTENDERS, key=lambda model: models[model]["roc_auc"])
    figure, (roc, found) = new_figure(
        f"Finding “{positive}”: the largest ROC area is {models[best]['roc_auc']:.3f}, "
        f"for {MODELS[best]}",
        1,
        2,
    )
    for series, model in enumerate(CONTENDERS):
        rows, style = curves[curves["model"] == model], vars(look(series)) | {"markevery": 0.25}
        roc.plot(rows["false_positive_rate"], rows["recall"], label=MODEL_NAMES[model], **style)
        found.plot(rows["recall"], rows["precision"].bfill(), drawstyle="steps-pre", **style)
    roc.plot([0, 1], [0, 1], color=muted(), linestyle=":", linewidth=2, label="Chance")
    draw_baseline(found, curves["precision"].iloc[-1])
    roc.set(xlabel="False positive rate", ylabel="Recall")
    found.set(xlabel="Recall", ylabel="Precision", xlim=roc.get_xlim(), ylim=roc.get_ylim())
    figure.legend(loc="outside lower center", ncols=3, handlelength=3)
    for axis in (roc.xaxis, roc.yaxis, found.xaxis, found.yaxis):
        percent_ticks(axis)
    return Drawing(
        "curves",
        figure,
        f"What each model trades as it grows readier to answer “{positive}”, over all test rows.",
        "ROC curves and precision-recall curves of five models.",
    )
