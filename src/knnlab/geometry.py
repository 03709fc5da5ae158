"""The formulas behind the curse of dimensionality.

Each takes one dimension or an array of them, and returns the same shape.
"""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

# SciPy has this too, but takes longer to import than the lecture's geometry takes to compute.
_log_gamma = np.vectorize(math.lgamma, otypes=[float])


def log_ball_volume(dimensions: ArrayLike, radius: float = 1.0) -> NDArray[np.float64]:
    """The natural logarithm of a ball's volume, which stays finite where gamma overflows.

    >>> print(log_ball_volume(1000).round(1))
    -2039.0
    """
    half = np.asarray(dimensions, dtype=float) / 2
    return half * math.log(math.pi * radius**2) - _log_gamma(half + 1)


def ball_volume(dimensions: ArrayLike, radius: float = 1.0) -> NDArray[np.float64]:
    """
    >>> ball_volume([1, 2, 5]).round(3)
    array([2.   , 3.142, 5.264])
    """
    return np.exp(log_ball_volume(dimensions, radius))


def ball_share_of_cube(dimensions: ArrayLike) -> NDArray[np.float64]:
    """The share of a cube's volume that the largest ball inside it takes.

    >>> ball_share_of_cube([1, 2, 3]).round(3)
    array([1.   , 0.785, 0.524])
    """
    return ball_volume(dimensions, radius=0.5)


def shell_fraction(dimensions: ArrayLike, thickness: float) -> NDArray[np.float64]:
    """The share of the unit ball within `thickness` (below 1) of its surface.

    >>> shell_fraction([100, 300], thickness=0.01).round(3)
    array([0.634, 0.951])
    """
    return -np.expm1(np.asarray(dimensions, dtype=float) * math.log1p(-thickness))


def points_per_bin(dimensions: ArrayLike, points: int, bins: int) -> NDArray[np.float64]:
    """The mean number of points in a cell, when each feature is cut into `bins` bins.

    >>> points_per_bin([2, 4], points=10_000, bins=10)
    array([100.,   1.])
    """
    return points * float(bins) ** -np.asarray(dimensions, dtype=float)
