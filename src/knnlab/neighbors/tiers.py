"""The two back ends, plain NumPy and compiled, and which one a job gets. Their answers agree."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from importlib.util import find_spec
from typing import Protocol

import numpy as np

from knnlab.neighbors import plain
from knnlab.neighbors.bounds import Lists
from knnlab.neighbors.neighborhoods import Neighborhoods, Votes
from knnlab.neighbors.scaling import Scaling
from knnlab.neighbors.space import Space
from knnlab.neighbors.threads import Progress
from knnlab.neighbors.voters import Queries, Voters

WORTH_COMPILING = 0.15
"""Seconds that a process spends in NumPy before it loads the compiled code. That takes about three
times as long (see benchmarks/search_constants.py), and more searches usually follow."""

_TOO_SHORT = 0.002  # seconds; compiled code would not shorten a search that takes less


class Index(Protocol):
    """Training rows, ready to be searched."""

    def search(self, queries: Queries, k: int, progress: Progress | None) -> Neighborhoods: ...


class Points(Protocol):
    """The rows of a space, in the form that a back end scores."""

    def index(self, voters: Voters, queries: int) -> Index:
        """An index that suits about so many queries."""

    def search_lists(
        self, voters: Voters, queries: Queries, lists: Lists, k: int
    ) -> tuple[Neighborhoods, np.ndarray]:
        """Search only the listed rows for each query, which is a row of the table.

        Also returns the number of the first stop whose bound proves that no later row is a
        neighbour. Where none does, that is `len(lists.stops)`, and the query's result is void.
        """

    def sizes(self) -> np.ndarray:
        """For cosine, `Space.sizes` of the table's rows."""


class Backend(Protocol):
    """What `plain` and `compiled.backend` both define."""

    PAIRS_PER_LISTED: int
    """How many pairs an index scores in the time that `search_lists` takes for one."""

    def points(self, space: Space) -> Points: ...

    def distances(
        self, space: Space, queries: Queries, rows: np.ndarray, own: Scaling | None = None
    ) -> np.ndarray:
        """The rule's sum from each query to its line of `rows`.

        `own` gives each query a scaling in place of the space's, and leaves out its gain.
        """

    def first_k(
        self,
        lists: Neighborhoods,
        rows: np.ndarray,
        trains: np.ndarray,
        splits: np.ndarray,
        k: int,
        omit_self: bool,
    ) -> tuple[Neighborhoods, np.ndarray]:
        """For each row, the first k in its list that train in its split.

        `trains` is a mask (splits, table rows). Also returns where a list ended too soon.
        """

    def winners(
        self, found: Neighborhoods, ties: str, class_weights: np.ndarray | None, by_distance: bool
    ) -> Votes: ...

    def moments(self, X: np.ndarray, rows: np.ndarray | slice) -> tuple[np.ndarray, np.ndarray]: ...

    def moments_without(self, X: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each of the rows, the `moments` of all the others: both (len(rows), columns)."""


_repeats = ContextVar("repeats", default=1.0)
_spent = 0.0


@contextmanager
def repeated(times: float) -> Iterator[None]:
    """Say that each search in the block is one of `times` like it, so that they count together."""
    token = _repeats.set(_repeats.get() * times)
    try:
        yield
    finally:
        _repeats.reset(token)


def choose_backend(plain_seconds: float) -> Backend:
    """The back end for a job that would take NumPy about so long.

    The seconds are estimated and never measured, so the same program always loads the same code.
    """
    global _spent
    if (repeats := _repeats.get()) * plain_seconds < _TOO_SHORT:
        plain_seconds = 0
    if _spent + plain_seconds * repeats < WORTH_COMPILING:
        _spent += plain_seconds
        return plain
    _spent = max(_spent, WORTH_COMPILING)
    return _compiled()


@cache
def _compiled() -> Backend:
    if find_spec("numba") is None:
        return plain
    from knnlab.neighbors.compiled import backend

    return backend
