import numpy as np
import pytest
from scipy.spatial.distance import pdist, squareform
from scipy.stats import skew

from knnlab.evaluation.diagnostics import distance_contrast, hubness


@pytest.mark.parametrize("offset", [0, 1.7e9])
def test_contrast_equals_its_definition_and_ignores_copies(offset):
    points = np.random.default_rng(0).integers(4, size=(150, 4)) + float(offset)
    distances = squareform(pdist(points))
    nearest = np.where(distances > 0, distances, np.inf).min(axis=1)
    assert distance_contrast(points) == pytest.approx((nearest / distances.max(axis=1)).mean())


def test_contrast_is_undefined_when_all_rows_are_one():
    assert np.isnan(distance_contrast(np.ones((5, 2))))


def test_hubness_is_the_skew_of_the_neighbour_counts():
    neighbours = np.random.default_rng(0).zipf(2, size=(80, 5)) % 80
    counts = [(neighbours == row).sum() for row in range(80)]
    assert hubness(neighbours) == pytest.approx(skew(counts))
