"""Whether a job runs in plain NumPy or compiled. Both give the same answers.

Only the size of a job decides whether the compiled code is loaded, so the same build always loads
the same code.
"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from types import ModuleType

from knnlab.neighbors.plain import index as plain
from knnlab.neighbors.rule import MANHATTAN
from knnlab.neighbors.table import Table

WORTH_COMPILING = 0.3  # seconds in plain NumPy: about what loading the compiled code takes
_HEAD_START = 30  # how much smaller an eager job may be, once that time has been spent

_repeats = ContextVar("repeats", default=1.0)


@contextmanager
def repeated(times: float) -> Iterator[None]:
    """Say that each search in the block is one of `times` like it, so that they count together."""
    token = _repeats.set(_repeats.get() * times)
    try:
        yield
    finally:
        _repeats.reset(token)


def plain_seconds(table: Table, train: float, queries: float, k: int) -> float:
    """A rough time for one search in plain NumPy, on one core, as a reason to compile."""
    screening = min(plain.screen_nanoseconds(table, train, queries, k))
    if table.metric == MANHATTAN:  # NumPy has no matrix product for it, and falls far behind
        screening *= 8
    # Sorting a long list takes about as long compiled, so it is no reason to compile.
    ranking = queries * min(k, 50) * (40 + 20 * table.columns * table.is_sparse)  # many ties
    return 1e-9 * (screening + ranking + 4 * (train + queries) * table.columns)


def choose_tier(seconds: float, eager: bool = False) -> ModuleType:
    """The module to search with, for a job of so many `plain_seconds`.

    Shared and Manhattan searches gain from compiled code even when small, so they are `eager`.
    """
    if eager and "knnlab.neighbors.compiled.index" in sys.modules:
        seconds *= _HEAD_START
    if seconds * _repeats.get() < WORTH_COMPILING:
        return plain
    from knnlab.neighbors.compiled import index as compiled

    return compiled
