"""The figures of the curse study."""

from collections.abc import Iterator

import pandas as pd

from knnlab.plots.drawing import Drawing, new_figure
from knnlab.results.names import MODEL_NAMES, RESCUE_NAMES
from knnlab.results.store import Tables
from knnlab.studies.activity import MODELS
from knnlab.studies.curse.distance_figures import distance_drawings
from knnlab.studies.noise_figures import draw_collapse

_BANDS = "Bands are one standard error"


def curse_drawings(tables: Tables) -> Iterator[Drawing]:
    yield from distance_drawings(tables)
    yield _collapse(tables["collapse"])
    yield _rescues(tables["rescues"], tables["rescue_gains"])
    yield _copies(tables["copies"])
    yield _words(tables["words"])


def _ends(table: pd.DataFrame, model: str) -> tuple[float, float]:
    accuracy = table.loc[table["model"] == model, "accuracy"]
    return accuracy.iloc[0], accuracy.iloc[-1]


def _journey(table: pd.DataFrame, model: str) -> str:
    return "{} from {:.0%} to {:.0%}".format(MODEL_NAMES[model], *_ends(table, model))


def _collapse(table: pd.DataFrame) -> Drawing:
    figure, axes = new_figure(
        f"{table['added'].max():,} noise columns take {_journey(table, 'knn')}, "
        f"and {_journey(table, 'naive_bayes')}"
    )
    draw_collapse(axes, table)
    return Drawing(
        "collapse",
        figure,
        f"Mean test accuracy; all models share the splits and the noise. {_BANDS}, corrected for "
        "the rows that splits share.",
        "Accuracy against noise columns: "
        + ", ".join(_journey(table, model) for model in MODELS)
        + ".",
    )


def _rescues(table: pd.DataFrame, gains: pd.DataFrame) -> Drawing:
    best = gains.iloc[0]
    figure, axes = new_figure(
        f"With {table['added'].max():,} noise columns, plain k-NN scores "
        f"{_ends(table, 'knn')[1]:.0%} and the best rescue {best['accuracy']:.0%}"
    )
    draw_collapse(axes, table, models=["knn", *RESCUE_NAMES])
    return Drawing(
        "rescues",
        figure,
        f"k-NN after each rescue, which is fitted on the training rows alone. {_BANDS}.",
        "Accuracy against noise columns, ending at: "
        + ", ".join(f"{RESCUE_NAMES[row.rescue]} {row.accuracy:.0%}" for row in gains.itertuples())
        + ".",
    )


def _copies(table: pd.DataFrame) -> Drawing:
    figure, axes = new_figure(
        f"{table['added'].max():,} copies of one column take {_journey(table, 'naive_bayes')}"
    )
    draw_collapse(axes, table, "Copies of one column added")
    return Drawing(
        "copies",
        figure,
        "Each split copies one column, drawn at random. Naive Bayes counts every copy as fresh "
        f"evidence and k-NN as more distance, while a tree gains nothing from one. {_BANDS}.",
        "Accuracy against copies: " + ", ".join(_journey(table, model) for model in MODELS) + ".",
    )


def _words(table: pd.DataFrame) -> Drawing:
    models = ("knn", "naive_bayes")
    figure, axes = new_figure(
        f"On {table['added'].max():,} words, Naive Bayes scores "
        f"{_ends(table, 'naive_bayes')[1]:.0%} and k-NN {_ends(table, 'knn')[1]:.0%}"
    )
    draw_collapse(axes, table, "Words in the vocabulary", models)
    return Drawing(
        "words",
        figure,
        "Simulated documents in which each word leans slightly to one class, independently of "
        f"the others: just what Naive Bayes assumes. {_BANDS} over fresh collections.",
        "Accuracy against vocabulary: "
        + ", ".join(_journey(table, model) for model in models)
        + ".",
    )
