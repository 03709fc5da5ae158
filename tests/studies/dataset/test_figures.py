import numpy as np
import pytest
from figure_checks import assert_fit_for_a_slide
from made_tables import blobs, labelled, run_study
from sklearn.metrics import auc

from knnlab.studies.dataset.figures import draw_dataset
from knnlab.studies.dataset.outputs import DATASET


@pytest.mark.parametrize(("classes", "criterion"), [(2, "log_loss"), (4, "f1"), (26, None)])
def test_figures_are_fit_for_a_slide(classes, criterion):
    X, labels = blobs([12] * classes, gap=1)
    names = [f"{label} cost_$_per_$ and a long tail to its name" for label in labels]
    tables, metrics = run_study(labelled(X, names), splits=2, criterion=criterion)
    drawings = list(draw_dataset(tables, metrics))
    assert [drawing.name for drawing in drawings] == list(DATASET.figures)
    assert list(tables) == list(DATASET.tables)
    for drawing in drawings:
        assert_fit_for_a_slide(drawing, tables)


def test_counts_stay_within_their_cells():
    X, labels = blobs([110] * 4)
    tables, metrics = run_study(labelled(X, [label * 12 for label in labels]), splits=5)
    figure = next(each for each in draw_dataset(tables, metrics) if each.name == "confusion").figure
    figure.draw_without_rendering()
    for axes in figure.axes:
        assert max(text.get_window_extent().width for text in axes.texts) < axes.bbox.width / 4


@pytest.mark.parametrize(("named", "positive"), [(None, "b"), ("a", "a")])
def test_curves_follow_the_positive_class(named, positive):
    tables, metrics = run_study(labelled(*blobs([60, 40], gap=1), positive=named), splits=5)
    assert metrics["positive"] == positive
    for model, curve in tables["curves"].groupby("model"):
        area = auc(curve["false_positive_rate"], curve["recall"])
        assert area == pytest.approx(metrics["models"][model]["roc_auc"], abs=0.05) and area > 0.6
        assert np.isclose(curve["precision"].iloc[-1], metrics["classes"][positive] / 100)


def test_every_figure_exists_when_only_one_class_is_tested():
    X, labels = blobs([30, 20])
    tables, metrics = run_study(labelled(X, labels, is_test=np.arange(50) < 5))
    assert tables["curves"].empty and metrics["models"]["knn"]["roc_auc"] is None
    for drawing in draw_dataset(tables, metrics):
        assert_fit_for_a_slide(drawing, tables)
