"""The examples on generated points: blobs, circles and a rare class."""

import math
from collections.abc import Iterator
from typing import Any

import pandas as pd

from knnlab.plots.confusion import draw_confusion
from knnlab.plots.curves import label_line_ends, mark_point
from knnlab.plots.drawing import Drawing, new_figure
from knnlab.results.store import Tables
from knnlab.results.wording import counted, joined
from knnlab.studies.lecture.figures import pieces
from knnlab.studies.lecture.outputs import predictions_name
from knnlab.studies.lecture.wording import percent

_RINGS = ["outer", "inner"]


def draw(tables: Tables) -> Iterator[Drawing]:
    yield _blobs(tables["blobs"])
    yield _varying_k(tables["blobs"], tables["varying_k"], tables["varying_k_regions"])
    points, outcomes = tables["circles"], tables["circles_outcomes"]
    yield _rings(points)
    for outcome in outcomes.itertuples():
        yield _predictions(points[points["is_test"]], outcome)
    yield _missed(points[~points["is_test"]], tables["circles_missed"], outcomes)
    yield _accuracy(tables["circles_accuracy"])
    yield _halves(tables["circles_halves"], tables["circles_halves_regions"])
    yield _regions(points, tables["circles_regions"])
    yield _imbalance(tables["imbalance"])


def _blobs(points: pd.DataFrame) -> Drawing:
    classes = sorted(set(points["class"]))
    figure, axes = new_figure(f"{len(points):,} points in {len(classes)} classes")
    handles = pieces.scatter(axes, points, classes, markersize=10)
    axes.set(xlabel="Feature 1", ylabel="Feature 2")
    pieces.legend_beside(figure, handles)
    return Drawing(
        "blobs",
        figure,
        "Each class is a normal cloud. Where the clouds overlap, no rule can be right "
        "about every new point.",
        f"A scatter plot of {len(classes)} clouds of points.",
    )


def _varying_k(points: pd.DataFrame, scores: pd.DataFrame, regions: pd.DataFrame) -> Drawing:
    classes, sizes = sorted(set(points["class"])), points["class"].value_counts()
    rows = round(math.sqrt(len(scores) - 0.9)) or 1
    columns = math.ceil(len(scores) / rows)
    title = f"Regions smooth out as k grows, until k = {len(points):,} leaves one"
    figure, panels = new_figure(title, rows, columns, squeeze=False)
    score = "training accuracy " if columns <= 2 else ""
    for axes, row in zip(panels.flat, scores.itertuples(), strict=False):
        runs = regions[regions["model"] == row.model]
        marks = {"markersize": 5 if rows <= 2 else 3, "markeredgewidth": 0}
        handles = pieces.scatter_on_regions(axes, points, runs, classes, **marks)
        pieces.frame(axes, f"{row.model}: {score}{percent(row.training_accuracy)}")
        axes.set_aspect("auto")
    for spare in panels.flat[len(scores) :]:
        spare.remove()
    pieces.legend_beside(figure, handles, markerscale=2)
    remarks = ["Each percentage is the accuracy on the training points."]
    if scores["k"].min() == 1:
        remarks.append("With k = 1 every point keeps an island of its own: memory, not skill.")
    winner = "the largest class wins"
    if (sizes == sizes.max()).sum() > 1:
        winner = "the first label takes the tie between the largest classes"
    remarks.append(f"With k = {len(points):,} all points vote everywhere, and {winner}.")
    return Drawing(
        "varying_k",
        figure,
        " ".join(remarks),
        f"Maps of the decision regions for k = {joined(scores['k'])}; the last is all one class.",
        table="varying_k_regions",
    )


def _rings(points: pd.DataFrame) -> Drawing:
    training, test = points[~points["is_test"]], points[points["is_test"]]
    figure, panels = new_figure(
        f"Two rings: {len(training):,} points to learn from, {len(test):,} held back",
        columns=3,
        sharex=True,
        sharey=True,
    )
    parts = {"All points": points, "Training": training, "Test": test}
    for axes, (name, part) in zip(panels, parts.items(), strict=True):
        handles = pieces.scatter(axes, part, _RINGS, markersize=9)
        pieces.frame(axes, name)
        axes.set_xlabel(", ".join(f"{(part['class'] == c).sum()} {c}" for c in _RINGS))
    pieces.legend_below(figure, handles)
    return Drawing(
        "circles",
        figure,
        "No straight line parts these classes. The test points play no part in fitting, so they "
        "stand in for data that has not been seen yet.",
        "An outer and an inner ring of points, then its training half and its test half.",
    )


def _predictions(test: pd.DataFrame, outcome: Any) -> Drawing:
    figure, (left, right) = new_figure(
        f"k = {outcome.k}: accuracy {percent(outcome.accuracy)}, "
        f"precision {percent(outcome.precision)}, recall {percent(outcome.recall)}",
        columns=2,
    )
    predicted = test[f"predicted_k{outcome.k}"]
    handles = pieces.scatter(left, test.assign(**{"class": predicted}), _RINGS, markersize=10)
    handles.append(pieces.ring(left, test[predicted != test["class"]], "wrong"))
    pieces.frame(left, "Test points, as predicted")
    pieces.legend_below(figure, handles)
    counts = [[outcome.tn, outcome.fp], [outcome.fn, outcome.tp]]
    draw_confusion(right, counts, ["inner", "outer"], positive="outer")
    right.set_title("The outer ring is Positive")
    return Drawing(
        predictions_name(outcome.k, is_first=outcome.Index == 0),
        figure,
        f"Of the {outcome.tp + outcome.fp} points called outer, {outcome.tp} are outer: that is "
        f"precision. Of the {outcome.tp + outcome.fn} that are outer, {outcome.tp} were found: "
        "that is recall.",
        f"The test points with {counted(outcome.fn + outcome.fp, 'mistake')} ringed, and a "
        "confusion matrix.",
        table="circles_outcomes",
    )


def _missed(training: pd.DataFrame, missed: pd.DataFrame, outcomes: pd.DataFrame) -> Drawing:
    query, ks = missed.iloc[0], outcomes["k"].tolist()
    right = [k for k in ks if query[f"predicted_k{k}"] == query["class"]]
    verdicts = {"wrong": [k for k in ks if k not in right], "right": right}
    fates = [f"{fate} with k = {joined(some, 'or')}" for fate, some in verdicts.items() if some]
    figure, panels = new_figure(
        f"An {query['class']} point that is {joined(fates, 'but')}", columns=len(ks), squeeze=False
    )
    centre, widest = query[["x", "y"]].to_numpy(float), missed["distance"].max()
    for axes, k in zip(panels.flat, ks, strict=True):
        voters = missed[1 : k + 1]
        handles = pieces.scatter(axes, training, _RINGS, markersize=10)
        axes.update_datalim([centre - widest, centre + widest])
        reach = (voters["distance"].max(),) * 2
        star = pieces.draw_neighborhood(axes, tuple(centre), reach, voters)
        votes = ", ".join(f"{(voters['class'] == c).sum()} {c}" for c in _RINGS)
        pieces.frame(axes, f"k = {k}  →  {query[f'predicted_k{k}']}")
        axes.set_xlabel(votes)
    pieces.legend_below(figure, [*handles, star])
    scores = joined(f"{percent(row.accuracy)} with k = {row.k}" for row in outcomes.itertuples())
    return Drawing(
        "circles_missed",
        figure,
        "The outer ring is the sparser, so a wide neighbourhood can reach into the inner one. "
        f"Over all test points, accuracy is {scores}.",
        f"The training points, with a circle round the {joined(ks)} nearest to one test point.",
    )


def _accuracy(table: pd.DataFrame) -> Drawing:
    best = pieces.best_of(table)
    figure, axes = new_figure(
        f"Over {best.splits} random splits for each k, k = {best.value} does best"
    )
    pieces.draw_accuracy(axes, table, "test_accuracy", "test")
    pieces.draw_accuracy(axes, table, "training_accuracy", "training", series=1)
    mark_point(axes, best.value, best.accuracy, percent(best.accuracy, 1), (0, -18))
    axes.margins(y=0.12)
    axes.set(xlabel=pieces.K_AXIS, ylabel="Mean accuracy")
    label_line_ends(axes)
    return Drawing(
        "circles_accuracy",
        figure,
        "One split is an anecdote, so the points are split many times. Training accuracy "
        "flatters, since each point is its own nearest neighbour. With an even k, a tied vote "
        "goes to the sparse outer ring. The band is one standard error.",
        f"Training and test accuracy against k; test accuracy is highest at k = {best.value}.",
    )


def _halves(points: pd.DataFrame, regions: pd.DataFrame) -> Drawing:
    k, is_right = points["k"].iloc[0], points["predicted"] == points["class"]
    accuracy = is_right.groupby(points["is_test"]).mean().map(percent)
    figure, panels = new_figure(
        f"{k}-NN gets {accuracy[False]} of the training half right, {accuracy[True]} of the test",
        columns=2,
    )
    for axes, (is_test, half) in zip(panels, points.groupby("is_test"), strict=True):
        handles = pieces.scatter_on_regions(axes, half, regions, _RINGS, markersize=9)
        if not is_right.all():
            handles.append(pieces.ring(axes, half[half["predicted"] != half["class"]], "wrong"))
        pieces.frame(axes, "Test points" if is_test else "Training points")
    pieces.legend_below(figure, handles)
    return Drawing(
        "circles_halves",
        figure,
        "The regions are the same on both sides, and were fitted on the training half alone. "
        "Only the test half shows how well they will do on new points.",
        f"The decision regions of {k}-NN twice, under the training points and the test points.",
    )


def _regions(points: pd.DataFrame, regions: pd.DataFrame) -> Drawing:
    knn, tree = models = regions["model"].unique()
    figure, panels = new_figure("Neighbours follow the ring; a tree can only cut boxes", columns=2)
    for axes, model in zip(panels, models, strict=True):
        handles = pieces.scatter_on_regions(
            axes, points, regions[regions["model"] == model], _RINGS
        )
        pieces.frame(axes, model)
    pieces.legend_below(figure, handles)
    return Drawing(
        "circles_regions",
        figure,
        f"Both models are fitted on all {len(points):,} points. Each question of a tree is about "
        "one feature, so its borders run along the axes.",
        f"Two maps of decision regions. {knn}: curved borders. {tree}: straight ones.",
    )


def _imbalance(outcomes: pd.DataFrame) -> Drawing:
    majority, knn = outcomes.itertuples()
    rare = majority.tp + majority.fn
    figure, panels = new_figure(
        f"Always “common” is {percent(majority.accuracy)} right, and finds {majority.tp} of "
        f"{counted(rare, 'rare case')}",
        columns=2,
    )
    for axes, row in zip(panels, (majority, knn), strict=True):
        draw_confusion(axes, [[row.tn, row.fp], [row.fn, row.tp]], ["common", "rare"], "rare")
        axes.set_title(f"{row.model}\naccuracy {row.accuracy:.1%}, recall {row.recall:.0%}")
    return Drawing(
        "imbalance",
        figure,
        f"On these generated points k-NN, at {percent(knn.accuracy, 1)} accuracy, misses {knn.fn} "
        f"of {counted(rare, 'rare case')}. Where a class is rare, read precision and recall.",
        "Two confusion matrices; in the first, the column for the rare class is empty.",
    )
