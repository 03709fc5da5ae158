"""Each query's nearest training rows, and their votes.

With m rows nearer than the k-th distance and t rows exactly at it, each of the m has one vote and
each of the t has (k - m) / t. That is the mean over all orders of the tied rows. Multiplied by t
the votes are whole numbers, so they are compared exactly.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from knnlab.errors import InputError, suggest
from knnlab.neighbors.threads import blocks, lazy

TIE_RULES = ("first_label", "nearest")
DISTANCE_TIES = ("share", "row_order")

EQUAL = 1 - 2.0**-46
"""A weighted vote above this share of another differs from it only by rounding."""

VOTE_NANOSECONDS = 20.0  # in NumPy, for each k and class; see benchmarks/search_constants.py

_COUNTS_AT_ONCE = 2**18  # queries x k x classes that stay in the cache


class Votes(NamedTuple):
    """Column j is the vote at k = j + 1. Both arrays are (queries, k)."""

    winners: np.ndarray
    tied: np.ndarray  # whether the tie rule decided


def check_ties(ties: str = "first_label", distance_ties: str = "share") -> None:
    if ties not in TIE_RULES:
        raise InputError(f"unknown tie rule {ties!r}; {suggest(str(ties), TIE_RULES)}")
    if distance_ties not in DISTANCE_TIES:
        hint = suggest(str(distance_ties), DISTANCE_TIES)
        raise InputError(f"unknown distance_ties {distance_ties!r}; {hint}")


def _unmeasured() -> np.ndarray:
    raise InputError("these neighbours come without distances; find them with a Searcher")


@dataclass(frozen=True)
class Neighborhoods:
    """Each query's k nearest training rows, with all that a vote at any smaller k needs.

    Attributes
    ----------
    indices : ndarray of shape (queries, k)
        Row numbers, by distance and then by row number.
    labels : ndarray of shape (queries, k)
        Their class codes.
    ties_next : bool ndarray of shape (queries, k)
        Whether a row is exactly as far as the next, listed or not. With
        `distance_ties="row_order"` no row is said to be.
    unlisted : ndarray of shape (queries, classes)
        How many more rows of each class are exactly as far as the last one listed.

    Examples
    --------
    One row of class 0 is nearest. Three rows tie for second place, and one of them is listed.

    >>> found = Neighborhoods(
    ...     indices=np.array([[4, 2]]),
    ...     labels=np.array([[0, 0]]),
    ...     ties_next=np.array([[False, True]]),
    ...     unlisted=np.array([[0, 2]]),
    ... )
    >>> found.votes().round(2)
    array([[1.33, 0.67]])
    """

    indices: np.ndarray
    labels: np.ndarray
    ties_next: np.ndarray
    unlisted: np.ndarray
    measure: Callable[[], np.ndarray] = field(default=_unmeasured, repr=False)

    @classmethod
    def empty(cls, queries: int, k: int, classes: int) -> "Neighborhoods":
        """Room for a search to fill."""
        indices, labels = np.empty((2, queries, k), dtype=np.int32)
        unlisted = np.zeros((queries, classes), dtype=np.int32)
        return cls(indices, labels, np.zeros((queries, k), dtype=bool), unlisted)

    @classmethod
    def of_labels(cls, labels: np.ndarray, classes: int) -> "Neighborhoods":
        """Neighbours with these class codes (queries, k), taken in the order given."""
        indices = np.broadcast_to(np.arange(labels.shape[1]), labels.shape)
        unlisted = np.zeros((len(labels), classes), dtype=np.int32)
        return cls(indices, labels, np.zeros(labels.shape, dtype=bool), unlisted)

    @classmethod
    def concatenate(cls, parts: Sequence["Neighborhoods"]) -> "Neighborhoods":
        """The queries of several searches for the same k, one after another."""
        if len(parts) == 1:
            return parts[0]
        arrays = zip(*(part.arrays for part in parts), strict=True)
        indices, labels, ties_next, unlisted = map(np.concatenate, arrays)
        return cls(
            indices, labels, ties_next, unlisted, lambda: np.vstack([p.distances for p in parts])
        )

    @property
    def arrays(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        return self.indices, self.labels, self.ties_next, self.unlisted

    @property
    def k(self) -> int:
        return int(self.labels.shape[1])

    @property
    def classes(self) -> int:
        return int(self.unlisted.shape[1])

    @lazy
    def distances(self) -> np.ndarray:
        """(queries, k), measured when first read, since a plain vote does not need them."""
        return self.measure()

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, queries: slice | np.ndarray) -> "Neighborhoods":
        by_number = isinstance(queries, np.ndarray) and queries.dtype != bool  # take() is quicker
        indices, labels, ties_next, unlisted = (
            array.take(np.asarray(queries), axis=0) if by_number else array[queries]
            for array in self.arrays
        )
        return Neighborhoods(indices, labels, ties_next, unlisted, lambda: self.distances[queries])

    def __setitem__(self, queries: slice | np.ndarray, found: "Neighborhoods") -> None:
        for mine, theirs in zip(self.arrays, found.arrays, strict=True):
            mine[queries] = theirs

    def first(self, k: int) -> "Neighborhoods":
        """What a search for this smaller k would have found."""
        if k >= self.k:
            return self
        as_far = np.logical_and.accumulate(self.ties_next[:, k - 1 :], axis=1)
        unlisted = self._by_class(as_far[:, :-1], slice(k, None)) + self.unlisted * as_far[:, -1:]
        return Neighborhoods(
            self.indices[:, :k],
            self.labels[:, :k],
            self.ties_next[:, :k],
            unlisted.astype(np.int32),
            lambda: self.distances[:, :k],
        )

    def shares(self, weights: np.ndarray | float = 1.0) -> np.ndarray:
        """Each listed row's vote, (queries, k). Each unlisted row has the last one's.

        `weights`, of shape (k,) or (queries, k), is what each place in the list is worth. Rows at
        one distance share their places equally.
        """
        weights = np.broadcast_to(np.asarray(weights, dtype=float), self.labels.shape)
        if not self.ties_next.any():
            return weights
        run = np.cumsum(self._opens_run) - 1
        sizes = np.bincount(run)
        sizes[run[self.k - 1 :: self.k]] += self.unlisted.sum(axis=1)
        return (np.bincount(run, weights.ravel()) / sizes)[run].reshape(weights.shape)

    def votes(
        self, weights: np.ndarray | float = 1.0, class_weights: np.ndarray | None = None
    ) -> np.ndarray:
        """Each class's votes at the full k, (queries, classes). Tied classes are exactly equal.

        `weights` is as in `shares`. `class_weights`, of shape (classes,), multiply the result.
        """
        shares = self.shares(weights)
        if self.ties_next.any():
            # Counting the last run keeps rounding from depending on which of its rows are listed.
            last = self._run_starts[:, -1:] <= np.arange(self.k)
            votes = self._by_class(np.where(last, 0, shares))
            votes += (self._by_class(last) + self.unlisted) * shares[:, -1:]
        else:
            votes = self._by_class(shares)
        return _equal_at_top(votes if class_weights is None else votes * class_weights)

    def inverse_distances(self) -> np.ndarray:
        """The `weights` 1 / distance, (queries, k). Rows at distance 0 take the whole vote."""
        nearest = self.distances[:, :1]
        with np.errstate(invalid="ignore"):  # relative to the nearest, so nothing overflows
            return np.where(self.distances == nearest, 1.0, nearest / self.distances)

    def votes_by_k(self, ks: Sequence[int] | np.ndarray, by_distance: bool = False) -> np.ndarray:
        """Each class's votes at each of the `ks`: (queries, len(ks), classes)."""
        ks = np.asarray(ks)
        votes = np.empty((len(self), len(ks), self.classes))
        for part in blocks(len(self), _COUNTS_AT_ONCE / (self.k * self.classes)):
            multiples, sizes = self[part].whole_votes(ks, by_distance)
            votes[part] = (multiples / sizes).transpose(1, 2, 0)
        return votes

    def winner(self, votes: np.ndarray, ties: str = "first_label") -> np.ndarray:
        """The class code with the most `votes` (queries, classes), under the tie rule."""
        check_ties(ties)
        leads = votes >= EQUAL * votes.max(axis=1, keepdims=True)
        return np.where(leads, self.precedence(ties), np.inf).argmin(axis=1)

    def winners(
        self,
        ties: str = "first_label",
        class_weights: np.ndarray | None = None,
        by_distance: bool = False,
    ) -> Votes:
        """The winning class code at every k, and whether the tie rule decided it."""
        from knnlab.neighbors.tiers import choose_backend  # which imports this module

        check_ties(ties)
        if class_weights is not None:
            class_weights = np.array(class_weights, dtype=float).reshape(self.classes)
        shared = class_weights is not None or by_distance or self.ties_next.any()
        seconds = 1e-9 * VOTE_NANOSECONDS * self.labels.size * self.classes * shared
        return choose_backend(seconds).winners(self, ties, class_weights, by_distance)

    @lazy
    def _opens_run(self) -> np.ndarray:
        """A run is the rows at one distance."""
        opens = np.ones(self.labels.shape, dtype=bool)
        opens[:, 1:] = ~self.ties_next[:, :-1]
        return opens

    @lazy
    def _run_starts(self) -> np.ndarray:
        """For each listed row, how many are strictly nearer."""
        return np.maximum.accumulate(self._opens_run * np.arange(self.k), axis=1)

    def _by_class(self, values: np.ndarray, places: slice = slice(None)) -> np.ndarray:
        bins = self.labels[:, places] + self.classes * np.arange(len(self))[:, None]
        sums = np.bincount(bins.ravel(), values.ravel(), len(self) * self.classes)
        return sums.reshape(len(self), self.classes).astype(float, copy=False)

    def whole_votes(self, ks: np.ndarray, by_distance: bool) -> tuple[np.ndarray, np.ndarray]:
        """The votes times t, (classes, queries, len(ks)), and t, (queries, len(ks))."""
        k, queries = self.k, np.arange(len(self))[:, None]
        weights = self.inverse_distances() if by_distance else np.ones((1, 1))
        counts = np.zeros((self.classes, len(self), k + 2))  # among the first 0 to k; then all
        counts[self.labels, queries, np.arange(1, k + 1)] = weights
        counts[:, :, -1] = self.unlisted.T * weights[:, -1]
        running = counts.cumsum(axis=2, out=counts).reshape(self.classes, -1)
        ends = np.where(self.ties_next, k + 1, np.arange(1, k + 1))
        ends = np.minimum.accumulate(ends[:, ::-1], axis=1)[:, ::-1][:, ks - 1]
        starts = self._run_starts[:, ks - 1]
        sizes = ends - starts + (ends > k) * (self.unlisted.sum(axis=1, keepdims=True) - 1)
        nearer, within = (running.take(at + queries * (k + 2), axis=1) for at in (starts, ends))
        return sizes * nearer + (ks - starts) * (within - nearer), sizes

    def precedence(self, ties: str) -> np.ndarray:
        """(queries, classes): of tied classes the least wins. Modulo `classes` it is the code."""
        if ties == "first_label":
            return np.arange(self.classes)[None]
        nearest = np.where(self.unlisted > 0, self._run_starts[:, -1:], self.k)
        np.minimum.at(nearest, (np.arange(len(self))[:, None], self.labels), self._run_starts)
        return nearest * self.classes + np.arange(self.classes)


def _equal_at_top(votes: np.ndarray) -> np.ndarray:
    top = votes.max(axis=1, keepdims=True)
    return np.where(votes >= EQUAL * top, top, votes)
