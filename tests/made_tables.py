"""Generated tables whose right verdict is known, and the study run on them."""

from unittest.mock import patch

import numpy as np
import pandas as pd

from knnlab.io.labelled import LabelledTable
from knnlab.studies.dataset import evaluate
from knnlab.studies.dataset.evaluate import evaluate_splits
from knnlab.studies.dataset.problem import Problem
from knnlab.studies.dataset.settings import ComparisonSettings
from knnlab.studies.dataset.summary import summarise


def labelled(features, labels, groups=None, is_test=None, **about):
    return LabelledTable(
        pd.DataFrame(features).rename(columns=str),
        pd.Series(labels, name="class").astype(str),
        None if groups is None else pd.Series(groups, name="patient").astype(str),
        None if is_test is None else pd.Series(is_test, name="split"),
        **about,
    )


def blobs(sizes, gap=2.0, columns=3, seed=0):
    """Normal clouds whose centres are `gap` apart in each column, and their labels a, b, ..."""
    codes = np.repeat(np.arange(len(sizes)), sizes)
    noise = np.random.default_rng(seed).normal(size=(len(codes), columns))
    return noise + gap * codes[:, None], np.array(list("abcdefghijklmnopqrstuvwxyz"))[codes]


def clinic(rows=90, seed=0):
    """A DataFrame with numbers, categories, gaps and a `class` column."""
    X, labels = blobs([rows // 2, rows - rows // 2], gap=1.2, seed=seed)
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame({"age": (50 + 9 * X[:, 0]).round(), "dose": X[:, 1].round(1)})
    frame["ward"] = np.array(["east", "north", "west"])[np.digitize(X[:, 2], [0, 1])]
    return frame.mask(rng.random(frame.shape) < 0.05).assign(**{"class": labels})


def small_forest():
    """A context in which each fold's forest has only 10 trees, to save time."""
    return patch.object(evaluate, "_TREES_IF_SMALL", 10)


def run_study(table, **settings):
    """The tables and the metrics."""
    problem = Problem.of(table, ComparisonSettings(**settings))
    with small_forest():
        return summarise("made", problem, evaluate_splits(problem))
