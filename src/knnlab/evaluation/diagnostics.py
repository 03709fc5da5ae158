"""Two signs that "nearest" is losing its meaning."""

import numpy as np
from numpy.typing import NDArray

_MOST_QUERIES = 200
_MOST_ROWS = 5_000


def _spread_sample(points: NDArray[np.float64], most: int) -> NDArray[np.float64]:
    return points[:: -(-len(points) // most)]


def distance_contrast(points: NDArray[np.float64]) -> float:
    """The mean over rows of nearest / farthest Euclidean distance: near 1, all are equally far.

    `points` is (rows, columns), already scaled. Copies of a row do not count as its nearest, and
    a large table is thinned evenly to 200 rows measured against 5,000.

    >>> distance_contrast(np.eye(3))
    1.0
    """
    others = _spread_sample(points, _MOST_ROWS)
    others = others - others.mean(axis=0)
    queries = _spread_sample(others, _MOST_QUERIES)
    lengths = (queries**2).sum(axis=1)[:, None] + (others**2).sum(axis=1)
    squared = lengths - 2 * queries @ others.T
    distinct = squared > 1e-10 * lengths  # below this, the difference is rounding
    has_other = distinct.any(axis=1)
    if not has_other.any():
        return float("nan")
    nearest = np.where(distinct, squared, np.inf).min(axis=1)[has_other]
    return float(np.sqrt(nearest / squared.max(axis=1)[has_other]).mean())


def times_a_neighbour(neighbors: NDArray[np.integer]) -> NDArray[np.intp]:
    """How often each row appears in `neighbors`, the (rows, k) leave-one-out row numbers."""
    return np.bincount(neighbors.ravel(), minlength=len(neighbors))


def hubness(neighbors: NDArray[np.integer]) -> float:
    """The skew of how often each row is a neighbour: above 1 or so, a few hubs do the voting.

    >>> hubness(np.array([[1], [0], [3], [2]]))
    0.0
    """
    counts = times_a_neighbour(neighbors)
    excess = counts - counts.mean()
    return float((excess**3).mean() / counts.std() ** 3) if excess.any() else 0.0
