"""Lower bounds on the distances under one scaling, from those under another.

They are stated for lengths, which obey the triangle inequality: the Euclidean or Manhattan
distance and, for cosine, the chord between two directions. docs/engine-internals.md has the proofs.
"""

from typing import NamedTuple

import numpy as np

from knnlab.neighbors.rule import COSINE
from knnlab.neighbors.space import Space

MARGIN = 1e-9  # far more than float64's relative error in a sum of a million terms


class Lists(NamedTuple):
    """Each row's nearest under a shared scaling, with bounds under the queries' own."""

    rows: np.ndarray  # (table rows, length) int32
    stops: np.ndarray  # the places, in increasing order, at which a query may stop reading
    bounds: np.ndarray  # (queries, stops) a lower bound on the length to any later row


def lengths(sums: np.ndarray, space: Space, above: bool = False) -> np.ndarray:
    """Lengths that are certainly below, or else above, those behind the rule's sums."""
    sign = 1 if above else -1
    if space.metric == COSINE:
        rounding = 2.0**-47 * (space.table.columns + 4)
        return np.sqrt(np.maximum(2 * sums + sign * rounding, 0)) * (1 + sign * MARGIN)
    return space.reported(sums) * (1 + sign * MARGIN) + above * 1e-9


def least_chord(
    chords: np.ndarray,
    shrink: np.ndarray,
    least_shrink: np.ndarray | float,
    shift: np.ndarray,
    shift_range: tuple[np.ndarray | float, np.ndarray | float],
) -> np.ndarray:
    """A lower bound on the chord between a query and a row, once columns are stretched and moved.

    Before, their chord was at least `chords`. A vector's shrink is its old size over its new one,
    and its shift is the origin's move over its new size. The row's lie within the given bounds.
    """
    lowest, highest = shift_range
    acute, scale = np.minimum(chords, np.sqrt(2)), 1 - MARGIN
    rounding = MARGIN * (1 + highest + shift)
    sine = scale * shrink * acute * np.sqrt(1 - acute**2 / 4)
    sine = np.clip(sine - np.maximum(highest - shift, shift) - rounding, 0, 1)
    direct = scale * np.sqrt(shrink * least_shrink) * chords
    direct -= np.maximum(highest - shift, shift - lowest) + rounding
    return np.maximum(sine * np.sqrt(2 / (1 + np.sqrt(1 - sine**2))), direct)
