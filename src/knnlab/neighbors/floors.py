"""Floors under the distances of one scaling, from those of another.

They are stated for lengths, which obey the triangle inequality: the Euclidean or Manhattan
distance and, for cosine, the chord between two directions. docs/engine.md has the proofs.
"""

import numpy as np

from knnlab.neighbors.rule import COSINE, EUCLIDEAN
from knnlab.neighbors.space import Space

MARGIN = 1e-9  # far more than float64's relative error in a sum of a million terms


def lengths(distances: np.ndarray, space: Space) -> np.ndarray:
    """Lengths that are certainly not above those behind the rule's distances."""
    if space.metric == COSINE:
        return np.sqrt(np.maximum(2 * distances - space.blur, 0)) * (1 - MARGIN)
    plain = np.sqrt(distances) if space.metric == EUCLIDEAN else distances
    return plain / space.gain * (1 - MARGIN)


def turn(sizes: np.ndarray, drift: np.ndarray | float) -> np.ndarray:
    """The longest chord by which a vector's direction moves when the origin drifts."""
    room = 2 * sizes - drift
    return np.divide(2 * drift, room, out=np.full(room.shape, 2.0), where=room > drift) + MARGIN


def cosine_floor(
    chords: np.ndarray, shrink: np.ndarray, least_shrink: np.ndarray | float
) -> np.ndarray:
    """A floor under the chord between two directions after no column has been compressed.

    Before, their chord was at least `chords`, the query's size was at least `shrink` times its
    new one, and the other row's at least `least_shrink` times.
    """
    chords = np.maximum(chords, 0)
    acute = np.minimum(chords, np.sqrt(2))
    sine = acute * np.sqrt(1 - acute**2 / 4)
    return np.maximum(shrink * sine, np.sqrt(shrink * least_shrink) * chords) * (1 - MARGIN)
