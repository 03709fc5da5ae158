"""One ring inside another."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from knnlab.plots.confusion import draw_confusion
from knnlab.plots.curves import label_line_ends, mark_point
from knnlab.plots.drawing import Drawing, new_figure
from knnlab.results.store import Tables
from knnlab.studies.lecture.figures.pieces import (
    K_AXIS,
    best_row,
    draw_accuracy,
    draw_neighbourhood,
    frame,
    legend_below,
    ring,
    scatter,
    scatter_on_regions,
)

_CLASSES = ["outer", "inner"]


def draw(tables: Tables) -> Iterator[Drawing]:
    points, outcomes = tables["circles"], tables["circles_outcomes"]
    yield _data(points)
    yield _predictions(points[points["is_test"]], next(outcomes.itertuples()))
    yield _missed(points[~points["is_test"]], tables["circles_missed"], outcomes)
    yield _accuracy(tables["circles_accuracy"])
    yield _regions(points, tables["circles_regions"])


def _data(points: pd.DataFrame) -> Drawing:
    training, test = points[~points["is_test"]], points[points["is_test"]]
    figure, panels = new_figure(
        f"Two rings: {len(training)} points to learn from, {len(test)} held back",
        columns=3,
        sharex=True,
        sharey=True,
    )
    parts = {"All points": points, "Training": training, "Test": test}
    for axes, (name, part) in zip(panels, parts.items(), strict=True):
        handles = scatter(axes, part, _CLASSES, markersize=9)
        frame(axes, name)
        axes.set_xlabel(", ".join(f"{(part['class'] == c).sum()} {c}" for c in _CLASSES))
    legend_below(figure, handles)
    return Drawing(
        "circles",
        figure,
        "No straight line parts these classes. The test points play no part in fitting, so they "
        "stand in for data that has not been seen yet.",
        "An outer and an inner ring of points, then its training half and its test half.",
    )


def _predictions(test: pd.DataFrame, outcome: Any) -> Drawing:
    figure, (left, right) = new_figure(
        f"k = {outcome.k}: accuracy {outcome.accuracy:.0%}, precision {outcome.precision:.0%}, "
        f"recall {outcome.recall:.0%}",
        columns=2,
    )
    predicted = test[f"predicted_k{outcome.k}"]
    handles = scatter(left, test.assign(**{"class": predicted}), _CLASSES, markersize=10)
    handles.append(ring(left, test[predicted != test["class"]], "wrong"))
    frame(left, "Test points, as predicted")
    legend_below(figure, handles)
    counts = [[outcome.tp, outcome.fn], [outcome.fp, outcome.tn]]
    draw_confusion(right, counts, _CLASSES, positive=_CLASSES[0])
    right.set_title("The outer ring is Positive")
    return Drawing(
        "circles_predictions",
        figure,
        f"Of the {outcome.tp + outcome.fp} points called outer, {outcome.tp} are outer: that is "
        f"precision. Of the {outcome.tp + outcome.fn} that are outer, {outcome.tp} were found: "
        "that is recall.",
        f"The test points with {outcome.fn + outcome.fp} mistakes ringed, and a confusion matrix.",
        table="circles_outcomes",
    )


def _missed(training: pd.DataFrame, missed: pd.DataFrame, outcomes: pd.DataFrame) -> Drawing:
    query, (wide, narrow) = missed.iloc[0], outcomes.itertuples()
    figure, panels = new_figure(
        f"An {query['class']} point that {wide.k} neighbours miss and {narrow.k} get right",
        columns=2,
    )
    centre, widest = query[["x", "y"]].to_numpy(float), missed["distance"].max()
    for axes, outcome in zip(panels, (wide, narrow), strict=True):
        voters = missed[1 : outcome.k + 1]
        handles = scatter(axes, training, _CLASSES, markersize=10)
        axes.update_datalim([centre - widest, centre + widest])
        reach = (voters["distance"].max(),) * 2
        star = draw_neighbourhood(axes, tuple(centre), reach, voters)
        votes = ", ".join(f"{(voters['class'] == c).sum()} {c}" for c in _CLASSES)
        frame(axes, f"k = {outcome.k}: {votes}  →  {query[f'predicted_k{outcome.k}']}")
    legend_below(figure, [*handles, star])
    return Drawing(
        "circles_missed",
        figure,
        "The outer ring is sparse, so a wide neighbourhood reaches into the dense inner one. "
        f"Over all test points, accuracy is {wide.accuracy:.0%} with k = {wide.k} and "
        f"{narrow.accuracy:.0%} with k = {narrow.k}.",
        "The training points twice, with a wide and a narrow circle round the same test point.",
    )


def _accuracy(table: pd.DataFrame) -> Drawing:
    best = best_row(table)
    figure, axes = new_figure(
        f"Over {best.splits} random splits for each k, k = {best.k} does best"
    )
    draw_accuracy(axes, table, "test_accuracy", "test")
    draw_accuracy(axes, table, "training_accuracy", "training", series=1)
    mark_point(axes, best.k, best.test_accuracy, f"{best.test_accuracy:.1%}", (0, -18))
    axes.set(xlabel=K_AXIS, ylabel="Mean accuracy")
    label_line_ends(axes)
    return Drawing(
        "circles_accuracy",
        figure,
        "One split is an anecdote, so the points are halved many times. Training accuracy "
        "flatters, since each point is its own nearest neighbour. An even k gains because a tied "
        "vote goes to the sparse outer ring. The band is one standard error.",
        f"Training and test accuracy against k; test accuracy is highest at k = {best.k}.",
    )


def _regions(points: pd.DataFrame, regions: pd.DataFrame) -> Drawing:
    knn, tree = models = regions["model"].unique()
    figure, panels = new_figure("Neighbours follow the ring; a tree can only cut a box", columns=2)
    for axes, model in zip(panels, models, strict=True):
        handles = scatter_on_regions(axes, points, regions[regions["model"] == model], _CLASSES)
        frame(axes, model)
    legend_below(figure, handles)
    return Drawing(
        "circles_regions",
        figure,
        f"Both models are fitted on all {len(points)} points. Each question of a tree is about "
        "one feature, so its borders run along the axes.",
        f"Two maps of decision regions. {knn}: a rounded patch. {tree}: a rectangle.",
    )
