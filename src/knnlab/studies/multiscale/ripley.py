"""Ripley's two-class mixture (Pattern Recognition and Neural Networks, 1996).

Its densities are known, so the least error that any classifier can have is known too.
"""

import numpy as np

CLASSES = np.array(["A", "B"])
TRAINING_ROWS, TEST_ROWS = 250, 1000
_CENTRES = np.array([[[-0.7, 0.3], [0.3, 0.3]], [[-0.3, 0.7], [0.4, 0.7]]])  # class, bump, axis
_VARIANCE = 0.03


def sample(rows: int, random: np.random.RandomState) -> tuple[np.ndarray, np.ndarray]:
    """Points (rows, 2) and their class codes (rows,), half of each class."""
    labels = np.arange(rows) % 2
    centres = _CENTRES[labels, random.randint(2, size=rows)]
    return random.normal(centres, _VARIANCE**0.5), labels


def densities(points: np.ndarray) -> np.ndarray:
    """The joint density of each point (rows, 2) with each class: (rows, 2)."""
    squared = ((points[:, None, None] - _CENTRES) ** 2).sum(axis=-1)
    return np.exp(-squared / (2 * _VARIANCE)).sum(axis=-1) / (4 * 2 * np.pi * _VARIANCE)


def grid(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Every pair as a point (len(y) × len(x), 2), with x changing fastest."""
    return np.stack(np.meshgrid(x, y), axis=-1).reshape(-1, 2)


def bayes_error() -> float:
    """The chance that a point is not of its likelier class, by integration over the plane.

    >>> round(bayes_error(), 3)
    0.089
    """
    step = 0.01
    points = grid(np.arange(-1.6, 1.3, step), np.arange(-0.5, 1.5, step))
    return float(densities(points).min(axis=1).sum() * step**2)
