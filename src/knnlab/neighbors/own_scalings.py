"""For each row, the scaling that is fitted on all the other rows."""

from types import ModuleType

import numpy as np

from knnlab.neighbors.floors import cosine_floor, lengths
from knnlab.neighbors.rule import COSINE, EUCLIDEAN
from knnlab.neighbors.scaling import Scaling, fit_scaling, is_sound
from knnlab.neighbors.space import Space
from knnlab.neighbors.table import Table


class OwnScalings:
    """The scalings that its methods return hold a line for each row asked about."""

    def __init__(
        self, table: Table, scale: str, exempt: np.ndarray | None, tier: ModuleType
    ) -> None:
        self.table, self.scale, self.exempt, self.tier = table, scale, exempt, tier
        self.whole = Space(table, fit_scaling(table.X, scale, None, exempt, moments=tier.moments))
        self.varying = table.extremes[0] < table.extremes[1]
        if exempt is not None:
            self.varying &= ~np.asarray(exempt, dtype=bool)
        self.weight = max(table.columns, table.weights.sum())
        self.rounding = 2.0**-44 * np.sqrt(table.rows) * self.weight
        """What rounding the scaled coordinates can do to a distance, as a share of it plus 1."""
        if table.metric == COSINE:
            self.sizes = self.whole.sizes(table.X)
        if scale == "minmax":
            lone = [np.count_nonzero(end == table.X, axis=0) == 1 for end in table.extremes]
            self.lone_extremes = np.where(lone & self.varying, table.extremes, np.nan)

    def estimate(self, rows: np.ndarray) -> tuple[Scaling, np.ndarray]:
        """Nearly the scalings, and what that can do to a distance, as a share of it plus 1."""
        whole, cells, count = self.whole.scaling, self.table.X[rows], self.table.rows
        center, spread = (np.tile(line, (len(rows), 1)) for line in (whole.center, whole.spread))
        error = np.zeros(len(rows))
        if self.scale == "minmax":
            unlike = (cells[:, None] == self.lone_extremes).any(axis=(1, 2))
        else:
            z = np.where(self.varying, whole.apply(cells), 0)
            variance = count / (count - 1) * (1 - z * z / (count - 1))
            unlike = (variance < 0.25).any(axis=1)  # the subtraction has lost too many digits
            center -= z * whole.spread / (count - 1)
            spread *= np.sqrt(np.where(self.varying, np.maximum(variance, 0.25), 1))
            # A sum of n cells is off by at most n rounding errors of their typical size.
            offset = abs(whole.center / whole.spread).max(where=self.varying, initial=0)
            error += 2.0**-46 * count * (1 + offset)
            if self.table.metric == COSINE:  # the origin moves, which turns small vectors most
                room = self.sizes.min() - self.whole.sizes(center)
                error *= 1 + np.sqrt(self.weight) / np.maximum(room, 1e-100)
            error += self.rounding
            unlike |= error > 1e-3
        return Scaling(center, spread), np.where(unlike, np.inf, error)

    def exact(self, rows: np.ndarray) -> tuple[Scaling, np.ndarray]:
        """The scalings to the last bit, which takes a pass over the table for each."""
        X, whole = self.table.X, self.whole.scaling
        center, spread = np.empty((2, len(rows), self.table.columns))
        awkward = np.ones(len(rows), dtype=bool)
        if self.scale == "standard":
            with np.errstate(all="ignore"):
                mean, deviation = self.tier.moments_without(X, rows)
            center = np.where(self.varying, mean, whole.center)
            spread = np.where(self.varying, deviation, whole.spread)
            awkward = (self.varying & ~is_sound(mean, deviation, len(X))).any(axis=1)
        for line in np.flatnonzero(awkward):
            others = np.delete(np.arange(len(X)), rows[line])
            fitted = fit_scaling(X, self.scale, None, self.exempt, rows=others)
            center[line], spread[line] = fitted.center, fitted.spread
        return Scaling(center, spread), np.zeros(len(rows))

    def floors(self, rows: np.ndarray, lasts: np.ndarray, scaling: Scaling) -> np.ndarray:
        """Under each row's scaling, a floor under its distance to any row listed after `lasts`."""
        length = lengths(self.tier.distances(self.whole, self.table.X, rows, lasts), self.whole)
        stretch = self.whole.scaling.spread / scaling.spread
        least = stretch.min(axis=1)
        if self.table.metric != COSINE:
            return (least * length[:, 0]) ** (2 if self.table.metric == EUCLIDEAN else 1)
        drift, smallest = self.whole.sizes(scaling.center), max(self.sizes.min(), 1e-100)
        shrink = least / stretch.max(axis=1) * smallest / (smallest + drift)
        tilt = drift / np.maximum(smallest - drift, 1e-100)  # the most, which is the worst
        return cosine_floor(length[:, 0], shrink, shrink, tilt, (0, tilt)) ** 2 / 2
