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


def cosine_floor(
    chords: np.ndarray,
    shrink: np.ndarray,
    least_shrink: np.ndarray | float,
    tilt: np.ndarray,
    tilt_range: tuple[np.ndarray | float, np.ndarray | float],
) -> np.ndarray:
    """A floor under the chord between a query and a row, once columns are stretched and moved.

    Before, their chord was at least `chords`. A vector's shrink is its old size over its new one,
    and its tilt is the origin's move over its new size. The row's lie within the given bounds.
    """
    lowest, highest = tilt_range
    acute, scale = np.minimum(chords, np.sqrt(2)), 1 - MARGIN
    sine = scale * shrink * acute * np.sqrt(1 - acute**2 / 4)
    sine = np.clip(sine - np.maximum(highest - tilt, tilt) - MARGIN * (1 + highest + tilt), 0, 1)
    direct = scale * np.sqrt(shrink * least_shrink) * chords
    direct -= np.maximum(highest - tilt, tilt - lowest) + MARGIN * (1 + highest + tilt)
    return np.maximum(sine * np.sqrt(2 / (1 + np.sqrt(1 - sine**2))), direct)
