"""The pieces that several studies draw with, on odd text and many classes."""

from itertools import combinations
from string import ascii_uppercase

import numpy as np
import pandas as pd
import pytest
from figure_checks import assert_fit_for_a_slide
from matplotlib.text import Text

from knnlab.classifiers.bayes_working import work_bayes
from knnlab.plots.bayes import draw_working
from knnlab.plots.confusion import draw_confusion
from knnlab.plots.curves import draw_baseline, draw_curve, label_line_ends
from knnlab.plots.drawing import Drawing, new_figure
from knnlab.plots.regions import draw_classes, draw_regions

ODD = ["cost_$_per_$", "<b>", "_hidden", "two\nlines", "a very long name for a class " * 5]


def texts_of(figure):
    """What is written on a figure that fits a slide."""
    drawing = Drawing("piece", figure, "caption", "alt")
    assert_fit_for_a_slide(drawing, {"piece"})
    assert drawing.render(["svg"])["svg"]
    return [text.get_text() for text in figure.findobj(Text)]


def assert_apart(texts):
    boxes = [text.get_window_extent() for text in texts if text.get_text()]
    assert not any(first.overlaps(second) for first, second in combinations(boxes, 2))


@pytest.mark.parametrize("classes", [ODD, list(ascii_uppercase), [f"c{n}" for n in range(100)]])
def test_confusion_names_stay_apart(classes):
    figure, axes = new_figure("Confusion")
    draw_confusion(axes, 1 + 5000 * np.eye(len(classes), dtype=int), classes)
    texts_of(figure)
    for texts in (axes.get_xticklabels(), axes.get_yticklabels(), axes.texts):
        assert_apart(texts)


@pytest.mark.parametrize(
    ("counts", "classes"),
    [([[1, 2], [3, 4]], ["well", "ill"]), ([[4, 3], [2, 1]], ["ill", "well"])],
)
def test_confusion_has_one_orientation(counts, classes):
    _, axes = new_figure("Confusion")
    draw_confusion(axes, counts, classes, positive="ill")
    assert [text.get_text() for text in axes.texts] == ["TN\n1", "FP\n2", "FN\n3", "TP\n4"]
    assert [label.get_text() for label in axes.get_yticklabels()] == ["well", "ill"]


def test_lines_that_end_together_get_separate_names():
    figure, axes = new_figure("Curves")
    for series, name in enumerate(ODD):
        draw_curve(axes, [1, 2], [series, 9], [0.1, 0.1], series=series, label=name)
    draw_baseline(axes, 9, "majority")
    axes.set(xlabel="k", ylabel="Accuracy")
    label_line_ends(axes)
    assert {"cost_$_per_$", "_hidden", "majority"} <= set(texts_of(figure))
    assert_apart(axes.texts)


def test_every_class_reaches_the_legend():
    figure, axes = new_figure("Regions")
    draw_regions(axes, range(5), range(2), [range(5), range(5)])
    axes.legend(handles=draw_classes(axes, range(5), [0.5] * 5, ODD, ODD))
    axes.set(xlabel="x", ylabel="y")
    assert {"cost_$_per_$", "<b>", " _hidden", "two lines"} <= set(texts_of(figure))


@pytest.mark.parametrize(("features", "smoothed"), [(ODD[:2], "(1+1)/(1+2)"), (ODD, "2/3")])
def test_a_product_of_many_classes_shows_the_most_probable(features, smoothed):
    figure, axes = new_figure("Products")
    table = pd.DataFrame({name: ["no"] * 22 + [ODD[-1].strip()] * 4 for name in features})
    working = work_bayes(table, list(ascii_uppercase), table.iloc[-1].to_dict())
    draw_working(axes, working.table(), "Smoothed")
    texts = set(texts_of(figure))
    assert texts & set(ascii_uppercase) == set("WXYZ") and smoothed in texts
    assert_apart(axes.texts)
