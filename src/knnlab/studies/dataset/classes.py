"""The results class by class: confusion counts, precision and recall, and curves."""

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score, roc_auc_score, roc_curve

from knnlab.evaluation.scores import confusion_counts, precision, recall
from knnlab.results.store import Tables
from knnlab.results.wording import CONTENDERS, MODELS
from knnlab.studies.dataset.standings import Results

_MOST_CURVE_POINTS = 200


def class_tables(results: Results, classes: np.ndarray) -> Tables:
    """`confusion` lists the counts that are not 0. `classes` has a row for each model and class."""
    models = np.array(list(MODELS))
    counts = confusion_counts(results.judge.truth, results.answers[models].T, len(classes))
    model, truth, predicted = counts.nonzero()
    return {
        "confusion": pd.DataFrame(
            {
                "model": models[model],
                "true": classes[truth],
                "predicted": classes[predicted],
                "count": counts[model, truth, predicted],
            }
        ),
        "classes": pd.DataFrame(
            {
                "model": models.repeat(len(classes)),
                "class": np.tile(classes, len(models)),
                "precision": precision(counts).ravel(),
                "recall": recall(counts).ravel(),
            }
        ),
    }


def curves(results: Results, positive: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The ROC and precision-recall curves of all splits' answers together, and their areas."""
    is_positive = results.judge.truth == positive
    points, areas = [], []
    for model in CONTENDERS:
        margin = results.answers[f"{model}_margin"].to_numpy() * (1 if positive else -1)
        false_rate, found_rate, _ = roc_curve(is_positive, margin, drop_intermediate=False)
        kept = _evenly_along(false_rate + found_rate)
        found, false = found_rate * is_positive.sum(), false_rate * (~is_positive).sum()
        curve = {
            "model": model,
            "false_positive_rate": false_rate[kept],
            "recall": found_rate[kept],
            "precision": found[kept] / np.where(kept, (found + false)[kept], np.nan),
        }
        points.append(pd.DataFrame(curve))
        areas.append(
            (
                model,
                roc_auc_score(is_positive, margin),
                average_precision_score(is_positive, margin),
            )
        )
    return pd.concat(points), pd.DataFrame(areas, columns=["model", "roc_auc", "average_precision"])


def _evenly_along(rising: np.ndarray) -> np.ndarray:
    return np.unique(rising.searchsorted(np.linspace(0, rising[-1], _MOST_CURVE_POINTS)))
