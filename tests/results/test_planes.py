import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from knnlab.results.planes import Plane, from_runs


@given(arrays(int, (6, 6), elements=st.integers(0, 2)))
def test_runs_give_the_grid_back(winners):
    plane, classes = Plane.around(np.array([[0, 10], [1, 30]]), cells=6), ["z", "a", "m"]
    x, y, restored = from_runs(plane.to_runs(winners.ravel(), classes), classes)
    np.testing.assert_array_equal(restored, winners)
    np.testing.assert_allclose([x, y], [plane.x, plane.y])
    assert plane.centres[1].tolist() == [plane.x[1], plane.y[0]]
