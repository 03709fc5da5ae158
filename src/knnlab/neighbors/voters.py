"""The training rows of a search, in which a few copies of a row stand for all of them."""

from typing import NamedTuple

import numpy as np

from knnlab.neighbors.space import Space

NO_GROUP = -1
FEW_QUERIES = 64  # fewer do not repay any preparation; see benchmarks/search_constants.py


class Queries(NamedTuple):
    """The rows `X[rows]`. Each passes over the training rows of its own group."""

    X: np.ndarray
    rows: np.ndarray
    groups: np.ndarray  # (queries,) int32

    @classmethod
    def of(cls, X: np.ndarray, rows: np.ndarray) -> "Queries":
        return cls(X, rows, np.full(len(rows), NO_GROUP, dtype=np.int32))

    def take(self, which: np.ndarray | slice) -> "Queries":
        return Queries(self.X, self.rows[which], self.groups[which])


class Voters(NamedTuple):
    """The training `rows` of a table, in increasing order. The other arrays cover the table."""

    rows: np.ndarray
    counts: np.ndarray  # int32: how many training rows a row stands for; 0 if it does not train
    labels: np.ndarray  # int32 class codes
    groups: np.ndarray  # int32 codes from 0
    classes: int
    share: bool  # whether ties are reported; if not, row order decides

    @classmethod
    def all(
        cls, rows: int, labels: np.ndarray | None = None, classes: int = 0, share: bool = False
    ) -> "Voters":
        zeros = np.zeros(rows, dtype=np.int32)
        codes = zeros if labels is None else np.array(labels, dtype=np.int32)
        classes = max(int(classes), int(codes.max(initial=0)) + 1)
        return cls(np.arange(rows), zeros + 1, codes, zeros, classes, share)

    def only(self, rows: np.ndarray) -> "Voters":
        """With these training rows, in any order. A row that is named twice votes twice."""
        counts = np.zeros_like(self.counts)
        counts[rows] = 1
        distinct = np.flatnonzero(counts.astype(bool))
        rows = distinct if len(distinct) == len(rows) else np.sort(rows)
        return self._replace(rows=rows, counts=counts)

    def each_alone(self) -> "Voters":
        """With each row in a group of its own, for leave-one-out."""
        return self._replace(groups=np.arange(len(self.groups), dtype=np.int32))

    @property
    def has_repeats(self) -> bool:
        return bool(np.count_nonzero(self.counts) < len(self.rows))


def find_copies(space: Space, k: int) -> np.ndarray | None:
    """A code that equally distant rows share, if copies are common or one row has many."""
    table, many = space.table, 2 * k + 8
    if table.only_signs_count:
        return np.sign(space.coordinates(table.X)[:, 0]).astype(np.intp) + 1
    ordered = table.hashes[1]
    are_common = 2 * np.count_nonzero(ordered[1:] == ordered[:-1]) > table.rows
    return table.originals if are_common or (ordered[many:] == ordered[:-many]).any() else None


def thinned(voters: Voters, copies: np.ndarray | None, k: int) -> tuple[Voters, np.ndarray]:
    """The same voters in fewer rows, and the group with which each row leaves itself out.

    Copies tie, so one that follows k others is never listed. Such spare copies only add to the
    count of their class, and two rows stand for them: one for a single row, which is the one to
    leave out, and one for the rest.
    """
    if copies is None or voters.has_repeats:
        return voters, voters.groups
    rows, size = voters.rows, len(voters.counts)
    kind, group = copies[rows], voters.groups[rows]
    with_group = _codes(kind * size + group) if group.any() else kind
    in_group = _earlier(with_group)
    spare = in_group >= k
    if group.any():  # whichever group is left out, copies in k others remain
        spare |= _earlier(kind, in_group == 0) > k
    alone = np.bincount(group).max() == 1
    rows = rows[spare]
    key = (kind if alone else with_group)[spare] * voters.classes + voters.labels[rows]
    _, first, key, total = np.unique(key, True, True, True)
    place, counts, own_groups = _earlier(key), voters.counts.copy(), voters.groups.copy()
    counts[rows] = (place == 0) + (place == 1) * (total[key] - 1)
    own_groups[rows] = voters.groups[rows[first[key]]]
    return voters._replace(rows=np.flatnonzero(counts), counts=counts), own_groups


def _codes(keys: np.ndarray) -> np.ndarray:
    return np.unique(keys, return_inverse=True)[1]


def _earlier(keys: np.ndarray, counted: np.ndarray | None = None) -> np.ndarray:
    """For each entry, how many `counted` ones before it have its key."""
    order = np.argsort(keys.astype(np.min_scalar_type(keys.max(initial=0))), kind="stable")
    before = np.arange(len(keys))
    if counted is not None:
        before = np.cumsum(counted[order]) - counted[order]
    opens = np.diff(keys[order], prepend=-1) != 0
    earlier = np.empty_like(before)
    earlier[order] = before - np.maximum.accumulate(before * opens)
    return earlier
