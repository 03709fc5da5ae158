"""Leave-one-out, with each row's scaling fitted on all the other rows.

Those scalings differ little, so one search under the whole table's lists each row's candidates.
They are measured under an estimate of the row's own scaling, and under the exact one, which
takes a pass over the table, only if their order could depend on the last digits.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from knnlab.neighbors.copies import Copies
from knnlab.neighbors.own_scalings import OwnScalings
from knnlab.neighbors.scaling import Scaling
from knnlab.neighbors.space import Space
from knnlab.neighbors.table import Table
from knnlab.neighbors.threads import Progress, blocks, run_all, stage
from knnlab.neighbors.tiers import choose_tier, plain_seconds


class LeaveOneOut(Sequence[tuple[np.ndarray, np.ndarray]]):
    """The splits that each test one row, made on demand: stored, they would be n by n."""

    def __init__(self, rows: int) -> None:
        self._rows = np.arange(rows)

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, row: Any) -> Any:
        return np.delete(self._rows, row), self._rows[[row]]


def without_self(found: np.ndarray, asking: np.ndarray) -> np.ndarray:
    """Drop each row from its own k + 1 nearest; or the last, if its copies crowded it out."""
    past_self = np.logical_or.accumulate(found[:, :-1] == asking[:, None], axis=1)
    return np.where(past_self, found[:, 1:], found[:, :-1])


def leave_one_out(
    table: Table, k: int, scale: str | None, exempt: np.ndarray | None, progress: Progress | None
) -> np.ndarray:
    """Each row's neighbours among the others: (rows, k)."""
    everyone = np.arange(table.rows)
    rows = Copies(table, k + 1).first_k(everyone)
    seconds = plain_seconds(table, table.rows, table.rows, k)
    if not scale:
        index = choose_tier(seconds).make_index(Space(table), rows, table.rows)
        return without_self(index.search(table.X, everyone, k + 1, progress), everyone)
    tier = choose_tier(seconds + 1e-9 * table.rows * table.X.size)
    scalings = OwnScalings(table, scale, exempt, tier)
    index = tier.make_index(scalings.whole, rows, table.rows)
    found = np.full((table.rows, k), -1, dtype=np.int32)
    length = min(k + k // 4 + 6, len(rows))
    while len(pending := np.flatnonzero(found[:, 0] < 0)):
        for batch in blocks(len(pending), 2**22 / length):
            asking = pending[batch]
            done = float(np.mean(found[:, 0] >= 0))
            span = stage(progress, done, done + 0.5 * len(asking) / table.rows)
            lists = index.search(
                table.X, asking, length, span if len(pending) == table.rows else None
            )
            rank = partial(_rank, scalings, asking, lists, k, length == len(rows))
            parts = blocks(
                len(asking), min(256, 2**24 / (length * table.columns), 2**31 / table.X.size)
            )
            found[asking] = np.concatenate(run_all(rank, parts))
        length = min(4 * length, len(rows))
    if progress:
        progress(1)
    return found


def _rank(
    scalings: OwnScalings,
    asking: np.ndarray,
    lists: np.ndarray,
    k: int,
    complete: bool,
    part: slice,
) -> np.ndarray:
    """The neighbours of `asking[part]`, or -1 where the list is too short to be sure."""
    asking, lists, whole = asking[part], lists[part], scalings.whole
    candidates = np.sort(lists, axis=1)

    def measure(which: np.ndarray | slice, scaling: Scaling) -> np.ndarray:
        rows, others = asking[which], candidates[which]
        distances = scalings.tier.distances(whole, whole.table.X, rows, others, scaling)
        return np.where(others == rows[:, None], np.inf, distances)

    scaling, error = scalings.estimate(asking)
    distances = measure(slice(None), scaling)
    nearest = np.sort(distances, axis=1)[:, : k + 1]
    leeway = error[:, None] * (nearest[:, :k] + 1)
    reach = nearest[:, k - 1] + 2 * leeway[:, -1] + scalings.rounding * (nearest[:, k - 1] + 1)
    proved = complete | (reach < scalings.floors(asking, lists[:, -1:], scaling))
    if (doubtful := proved & (np.diff(nearest) < 3 * leeway).any(axis=1)).any():
        distances[doubtful] = measure(doubtful, scalings.exact(asking[doubtful]))
    order = np.argsort(distances, axis=1, kind="stable")[:, :k]
    return np.where(proved[:, None], np.take_along_axis(candidates, order, axis=1), -1)
