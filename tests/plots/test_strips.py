import numpy as np
import pytest
from figure_checks import assert_fit_for_a_slide
from numpy.testing import assert_allclose

from knnlab.classifiers.blend import Blend
from knnlab.neighbors.neighborhoods import Neighborhoods
from knnlab.plots.strips import MOST_CLASSES, describe_strips, strips_drawing


def strips(neighbors, names, weights=None):
    even = np.full(len(neighbors), 1 / len(neighbors))
    error = np.linspace(0.1, 0.2, len(neighbors))
    blend = Blend("posterior", error, even if weights is None else np.array(weights))
    return blend.strips(Neighborhoods.of_labels(np.array([neighbors]), len(names)), names)


@pytest.mark.parametrize(
    ("neighbors", "weights", "expected"),
    [
        ([1, 0, 1, 1], None, "no k with weight puts a class ahead of yes"),
        ([1, 0, 0, 0], None, "yes leads at k = 1, but no at k = 4"),
        ([1, 0, 0, 0], [0, 0, 1, 0], "no k with weight puts a class ahead of no"),
        ([1, 0], [0, 1], "every k with weight is a tie"),
    ],
)
def test_the_description(neighbors, weights, expected):
    assert describe_strips(strips(neighbors, ["no", "yes"], weights)) == expected


def test_each_strip_is_shaded_by_its_own_numbers():
    axes = strips_drawing(strips([1, 0, 0], ["z", "a"])).figure.axes[0]
    posterior, strength, accuracy = (mesh.get_array() for mesh in axes.collections)
    assert_allclose(posterior, [[0, 1 / 2, 2 / 3], [1, 1 / 2, 1 / 3]])
    assert_allclose(strength, [[1 / 4, 1 / 2, 11 / 16], [3 / 4, 1 / 2, 5 / 16]])
    assert_allclose(accuracy, [[1, 0.5, 0]], atol=1e-12)
    assert [label.get_text() for label in axes.get_yticklabels()] == [
        *("posterior: z", "posterior: a", "strength: z", "strength: a", "accuracy:\n80% to 90%")
    ]


@pytest.mark.parametrize(("k", "classes"), [(1, 1), (7, 3), (3000, 40)])
def test_any_number_of_k_and_classes_fits(k, classes):
    names = [f"cost_$_per_$ of a very long name {number}" for number in range(classes)]
    drawing = strips_drawing(strips(np.arange(k) % classes, names))
    assert_fit_for_a_slide(drawing, {"strips"})
    assert len(drawing.figure.axes[0].get_yticks()) == 2 * min(classes, MOST_CLASSES) + 1
