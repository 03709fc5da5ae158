"""Leave-one-out, with each row's scaling fitted on all the other rows.

Those scalings differ little, so one search under the whole table's lists each row's candidates.
They are measured under an estimate of the row's own scaling, and under the exact one, which
takes a pass over the table, only if their order could depend on the last digits.
"""

from collections.abc import Callable, Sequence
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

_LIST_TOO_SHORT, _NEEDS_EXACT = -1, -2  # in place of a row's neighbours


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
    found = np.full((table.rows, k), _LIST_TOO_SHORT, dtype=np.int32)
    length = min(k + k // 4 + 6, len(rows))
    while len(pending := np.flatnonzero(found[:, 0] < 0)):
        first_round = progress if len(pending) == table.rows else None
        for batch in blocks(len(pending), 2**22 / length):
            span = stage(first_round, batch.start / table.rows, min(batch.stop / table.rows, 1))
            asking, complete = pending[batch], length == len(rows)
            lists = index.search(table.X, asking, length, stage(span, 0, 0.6))
            found[asking] = _rank_all(scalings, asking, lists, k, complete, stage(span, 0.6, 0.95))
        length = min(4 * length, len(rows))
    if progress:
        progress(1)
    return found


def _rank_all(
    scalings: OwnScalings,
    asking: np.ndarray,
    lists: np.ndarray,
    k: int,
    complete: bool,
    progress: Progress | None,
) -> np.ndarray:
    """Rank the lists under estimated scalings, then those left in doubt under exact ones."""
    size = min(256, 2**24 / (lists.shape[1] * scalings.table.columns))
    rank = partial(_rank, scalings, scalings.estimate, asking, lists, k, complete)
    found = np.vstack(run_all(rank, blocks(len(asking), size), stage(progress, 0, 0.3)))
    if (doubtful := found[:, 0] == _NEEDS_EXACT).any():
        rank = partial(
            _rank, scalings, scalings.exact, asking[doubtful], lists[doubtful], k, complete
        )
        parts = blocks(doubtful.sum(), min(size, max(32, 2**31 / scalings.table.X.size)))
        found[doubtful] = np.vstack(run_all(rank, parts, stage(progress, 0.3, 1)))
    return found


def _rank(
    scalings: OwnScalings,
    fit: Callable[[np.ndarray], tuple[Scaling, np.ndarray]],
    asking: np.ndarray,
    lists: np.ndarray,
    k: int,
    complete: bool,
    part: slice,
) -> np.ndarray:
    """The neighbours of `asking[part]` among their lists, or a code for why they are not sure."""
    asking, lists, whole = asking[part], lists[part], scalings.whole
    scaling, error = fit(asking)
    candidates = np.sort(lists, axis=1)  # so that a stable sort leaves ties in row order
    distances = scalings.tier.distances(whole, whole.table.X, asking, candidates, scaling)
    distances[candidates == asking[:, None]] = np.inf
    order = np.argsort(distances, axis=1, kind="stable")[:, : k + 1]
    nearest = np.take_along_axis(distances, order, axis=1)
    found = np.take_along_axis(candidates, order[:, :k], axis=1)
    leeway = error[:, None] * (nearest[:, :k] + 1)
    found[(np.diff(nearest) < 3 * leeway).any(axis=1)] = _NEEDS_EXACT
    if not complete:
        reach = nearest[:, k - 1] + (2 * error + scalings.rounding) * (nearest[:, k - 1] + 1)
        found[~(reach < scalings.floors(asking, lists[:, -1:], scaling))] = _LIST_TOO_SHORT
    found[error == np.inf] = _NEEDS_EXACT
    return found
