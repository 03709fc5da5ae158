"""The neighbours in many splits of one table, sharing a search where that saves time."""

from collections.abc import Iterator, Sequence

import numpy as np

from knnlab.neighbors.copies import Copies
from knnlab.neighbors.rule import check_k
from knnlab.neighbors.scaling import check_scale, fit_scaling
from knnlab.neighbors.space import Space, Table
from knnlab.neighbors.threads import Progress, blocks, run_all, stage, thread_count
from knnlab.neighbors.tiers import choose_tier, plain_seconds

Split = tuple[np.ndarray, np.ndarray]

_MOST_LISTED = 2**26


def split_neighbors(
    X: np.ndarray,
    splits: Sequence[Split],
    k: int,
    metric: str = "euclidean",
    scale: str | None = None,
    *,
    y: np.ndarray | None = None,
    weights: np.ndarray | None = None,
    exempt: np.ndarray | None = None,
    omit_self: bool = False,
    progress: Progress | None = None,
) -> Iterator[np.ndarray]:
    """For each (train, test) in turn, the row numbers of the test rows' neighbours: (test, k)."""
    check_scale(scale)
    k = int(k)
    splits = [(np.asarray(train), np.asarray(test)) for train, test in splits]
    fewest = min(len(train) for train, _ in splits)
    check_k(k, fewest - omit_self)
    k += omit_self
    table = Table(X, metric, weights)
    copies = Copies(table, k)
    seconds = sum(plain_seconds(table, len(train), len(test), k) for train, test in splits)
    share = min(fewest / table.rows, 1)
    length = min(int((k + 4.5 * np.sqrt(k * (1 - share))) / share) + 4, table.rows)
    shared_seconds = plain_seconds(table, table.rows, table.rows, length)
    sharing = scale is None and shared_seconds < 1.5 * seconds and len(splits) > 1
    sharing = sharing and length * table.rows <= _MOST_LISTED
    tier = choose_tier(shared_seconds if sharing else seconds)
    everyone = np.arange(table.rows)
    if sharing:
        index = tier.Index(Space(table), Copies(table, length).first_k(everyone))
        lists = index.search(table.X, everyone, length, stage(progress, 0, 0.8))
        progress = stage(progress, 0.8, 1)

    def alone(train: np.ndarray, test: np.ndarray) -> np.ndarray:
        scaling = fit_scaling(table.X, scale, y, exempt, rows=train, moments=tier.moments)
        if scaling.whitening is not None:
            space = Space(Table(scaling.apply(table.X), metric, weights))
        else:
            space = Space(table, scaling if scale else None)
        return tier.Index(space, copies.first_k(np.sort(train))).search(space.table.X, test, k)

    def filtered(train: np.ndarray, test: np.ndarray) -> np.ndarray:
        trains = np.zeros(table.rows, dtype=bool)
        trains[train] = True
        if np.count_nonzero(trains) < len(train):
            return alone(train, test)
        listed = lists[test].ravel()
        kept = np.flatnonzero(trains[listed])
        starts = np.searchsorted(kept, np.arange(len(test) + 1) * length)
        short = np.diff(starts) < k
        if short.all():
            return alone(train, test)
        found = listed[kept.take(starts[:-1, None] + np.arange(k), mode="clip")]
        if short.any():
            found[short] = alone(train, test[short])
        return found

    def one(split: Split) -> np.ndarray:
        found = (filtered if sharing else alone)(*split)
        return without_self(found, split[1]) if omit_self else found

    each = seconds / len(splits)
    most = max(len(test) for _, test in splits)
    for part in blocks(len(splits), max(thread_count(), 2**21 / (most * k + 1))):
        span = stage(progress, part.start / len(splits), min(part.stop / len(splits), 1))
        yield from run_all(one, splits[part], span, threaded=most * k > 8000 and each < 1)


def without_self(found: np.ndarray, asking: np.ndarray) -> np.ndarray:
    """Drop each row from its own k + 1 nearest; or the last, if its copies crowded it out."""
    past_self = np.logical_or.accumulate(found[:, :-1] == asking[:, None], axis=1)
    return np.where(past_self, found[:, 1:], found[:, :-1])
