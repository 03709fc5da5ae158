"""A classifier's answers over a plane, as a table small enough to open."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd


@dataclass(frozen=True)
class Plane:
    """A grid of cells, centred at each pair of `x` and `y`."""

    x: np.ndarray
    y: np.ndarray

    @classmethod
    def around(cls, points: np.ndarray, cells: int = 160) -> "Plane":
        """The grid that holds `points` (rows, 2), with a margin."""
        margin = 0.06 * np.ptp(points, axis=0)
        return cls(*np.linspace(points.min(axis=0) - margin, points.max(axis=0) + margin, cells).T)

    @property
    def centres(self) -> np.ndarray:
        """(cells, 2), one line of the grid after another."""
        return np.stack(np.meshgrid(self.x, self.y), axis=-1).reshape(-1, 2)

    def to_runs(self, winners: np.ndarray, classes: Sequence[str]) -> pd.DataFrame:
        """The class number at each of `centres`, as a row for each stretch of one class.

        >>> Plane(np.arange(3), np.arange(1)).to_runs(np.array([1, 1, 0]), ["A", "B"])
           y  x_from  x_to  cells class
        0  0       0     1      2     B
        1  0       2     2      1     A
        """
        changes = np.diff(winners.reshape(-1, len(self.x)), prepend=-1)
        starts = np.flatnonzero(changes)
        cells = np.diff(starts, append=len(winners))
        line, column = np.divmod(starts, len(self.x))
        return pd.DataFrame(
            {
                "y": self.y[line],
                "x_from": self.x[column],
                "x_to": self.x[column + cells - 1],
                "cells": cells,
                "class": np.asarray(classes)[winners[starts]],
            }
        )


def from_runs(
    runs: pd.DataFrame, classes: Sequence[str]
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """What `Plane.to_runs` was given: x, y, and the class numbers as (len(y), len(x))."""
    y = runs["y"].unique()
    codes = pd.Index(classes).get_indexer(runs["class"])
    winners = np.repeat(codes, runs["cells"]).reshape(len(y), -1)
    return np.linspace(runs["x_from"].min(), runs["x_to"].max(), winners.shape[1]), y, winners
