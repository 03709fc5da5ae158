"""Leave-one-out, with each row's scaling fitted on all the other rows.

Those scalings differ little, so one search under the whole table's lists each row's candidates.
They are measured under an estimate of the row's own scaling, and under the exact one, which
takes a pass over the table, only if their order could depend on the last digits.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from knnlab.neighbors import plain
from knnlab.neighbors.bounds import least_chord, lengths
from knnlab.neighbors.neighborhoods import Neighborhoods
from knnlab.neighbors.rule import COSINE, EUCLIDEAN
from knnlab.neighbors.scaling import Scaling, fit_scaling, is_sound
from knnlab.neighbors.space import Space, Table
from knnlab.neighbors.threads import Progress, blocks, run_all, stage
from knnlab.neighbors.tiers import Backend, choose_backend
from knnlab.neighbors.voters import Queries, Voters, find_copies, thinned


class LeaveOneOut(Sequence[tuple[np.ndarray, np.ndarray]]):
    """The splits that each test one row, made on demand: stored, they would be n by n."""

    def __init__(self, rows: int) -> None:
        self._rows = np.arange(rows)

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, row: Any) -> Any:
        return np.delete(self._rows, row), self._rows[[row]]


def leave_one_out(
    table: Table,
    voters: Voters,
    k: int,
    scale: str,
    exempt: np.ndarray | None,
    progress: Progress | None,
) -> Neighborhoods:
    """Each row's neighbours among the others."""
    everyone, voters = voters.rows, voters.each_alone()
    seconds = plain.seconds(table, table.rows, table.rows, k)
    backend = choose_backend(seconds + 1e-9 * table.rows * table.X.size)
    own = OwnScalings(table, scale, exempt, backend)
    copies = own.copies(k)
    voters, own_groups = thinned(voters, copies, k)
    index = backend.points(own.whole).index(voters._replace(share=False), table.rows)
    found = Neighborhoods.empty(table.rows, k, voters.classes)

    def settle(length: int, rows: np.ndarray) -> np.ndarray:
        """Find these rows' neighbours on lists of this length. Returns those that need longer."""
        queries, short = Queries(table.X, rows, own_groups[rows]), []
        lists = index.search(queries, length, None).indices
        for fit in (own.estimate, own.exact):
            scaling, error = fit(queries.rows)
            sums = backend.distances(own.whole, queries, lists, scaling)
            found[queries.rows], listed, sums = plain.rank(voters, queries, lists, sums, k)
            kth, kinds = sums[:, k - 1], listed if copies is None else copies[listed]
            close = np.diff(sums) < 3 * error[:, None] * (sums[:, 1:] + 1)
            close &= (sums[:, :-1] <= kth[:, None]) & (np.diff(kinds) != 0)  # copies always tie
            doubtful = close.any(axis=1) | np.isinf(error)
            if length < len(voters.rows) - 1:
                reach = kth + (2 * error + own.rounding) * (kth + 1)
                unproved = ~(reach < own.bounds(queries, lists[:, -1:], scaling)) & (error < np.inf)
                short.append(queries.rows[unproved])
                doubtful &= ~unproved
            if not doubtful.any():
                break
            queries, lists = queries.take(doubtful), lists[doubtful]
        return np.concatenate([rows[:0], *short])

    pending, length, span = everyone, k + k // 4 + 6, stage(progress, 0, 0.95)
    while len(pending):
        length = min(length, len(voters.rows) - 1)
        size = min(1024, 2**24 / (length * table.columns), max(32, 2**31 / table.X.size))
        parts = [pending[part] for part in blocks(len(pending), size)]
        pending = np.concatenate(run_all(partial(settle, length), parts, span))
        length, span = 4 * length, None
    if progress:
        progress(1)
    return found


class OwnScalings:
    """For each row, the scaling that is fitted on the others. Results have a line for each row."""

    def __init__(
        self, table: Table, scale: str, exempt: np.ndarray | None, backend: Backend
    ) -> None:
        self.table, self.scale, self.exempt, self.backend = table, scale, exempt, backend
        self.whole = Space(
            table, fit_scaling(table.X, scale, None, exempt, moments=backend.moments)
        )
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

    def copies(self, k: int) -> np.ndarray | None:
        """As `find_copies`, for rows that are equally far under every one of the scalings."""
        table, center = self.table, self.whole.scaling.center[0]
        if not table.only_signs_count:
            return find_copies(self.whole, k)
        values = table.X[:, 0]
        drift = np.ptp(values) / (table.rows - 1) + 1e-9 * abs(center)
        if self.scale == "minmax":
            drift = np.partition(values, 1)[1] - center
        keeps_its_sign = abs(values - center) > 2 * drift
        return np.where(keeps_its_sign, values > center, 2 + table.originals)

    def estimate(self, rows: np.ndarray) -> tuple[Scaling, np.ndarray]:
        """Nearly the scalings, and what that can do to a distance, as a share of it plus 1."""
        whole, values, count = self.whole.scaling, self.table.X[rows], self.table.rows
        center, spread = (np.tile(line, (len(rows), 1)) for line in (whole.center, whole.spread))
        error = np.zeros(len(rows))
        if self.scale == "minmax":
            unlike = (values[:, None] == self.lone_extremes).any(axis=(1, 2))
        else:
            z = np.where(self.varying, whole.apply(values), 0)
            variance = count / (count - 1) * (1 - z * z / (count - 1))
            unlike = (variance < 0.25).any(axis=1)  # the subtraction has lost too many digits
            center -= z * whole.spread / (count - 1)
            spread *= np.sqrt(np.where(self.varying, np.maximum(variance, 0.25), 1))
            # A sum of n values is off by at most n rounding errors of their typical size.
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
                mean, deviation = self.backend.moments_without(X, rows)
            center = np.where(self.varying, mean, whole.center)
            spread = np.where(self.varying, deviation, whole.spread)
            awkward = (self.varying & ~is_sound(mean, deviation, len(X))).any(axis=1)
        for line in np.flatnonzero(awkward):
            others = np.delete(np.arange(len(X)), rows[line])
            fitted = fit_scaling(X, self.scale, None, self.exempt, rows=others)
            center[line], spread[line] = fitted.center, fitted.spread
        return Scaling(center, spread), np.zeros(len(rows))

    def bounds(self, queries: Queries, lasts: np.ndarray, scaling: Scaling) -> np.ndarray:
        """Under its own scaling, a lower bound on a row's sum to any listed after `lasts`."""
        length = lengths(self.backend.distances(self.whole, queries, lasts), self.whole)
        stretch = self.whole.scaling.spread / scaling.spread
        least = stretch.min(axis=1)
        if self.table.metric != COSINE:
            return (least * length[:, 0]) ** (2 if self.table.metric == EUCLIDEAN else 1)
        drift, smallest = self.whole.sizes(scaling.center), max(self.sizes.min(), 1e-100)
        shrink = least / stretch.max(axis=1) * smallest / (smallest + drift)
        shift = drift / np.maximum(smallest - drift, 1e-100)  # the most, which is the worst
        return least_chord(length[:, 0], shrink, shrink, shift, (0, shift)) ** 2 / 2
