import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from knnlab.geometry import ball_share_of_cube, log_ball_volume, shell_fraction


@given(st.integers(3, 100_000))
def test_volume_obeys_its_recurrence_far_past_the_overflow_of_gamma(d):
    step = log_ball_volume(d) - log_ball_volume(d - 2)
    assert step == pytest.approx(np.log(2 * np.pi / d), abs=1e-8)


def test_formulas_agree_with_sampling():
    radii = np.linalg.norm(np.random.default_rng(0).uniform(-1, 1, (200_000, 4)), axis=1)
    assert (radii < 1).mean() == pytest.approx(ball_share_of_cube(4), abs=0.005)
    assert (radii[radii < 1] > 0.9).mean() == pytest.approx(shell_fraction(4, 0.1), abs=0.01)
