"""Whether a job runs in plain NumPy or compiled. Both give the same answers."""

from types import ModuleType

from knnlab.neighbors import plain
from knnlab.neighbors.rule import MANHATTAN
from knnlab.neighbors.space import Table

WORTH_COMPILING = 0.3


def plain_seconds(table: Table, train: int, queries: int, k: int) -> float:
    """A rough time for one search in plain NumPy, on one core."""
    pair = 0.4 + table.columns * (0.2 if table.metric == MANHATTAN else 0.018)
    screen = train * pair
    if plain.uses_tree(train, table.columns):
        screen = min(screen, 150 * (k + 4) * 2 ** (table.columns / 4))
    return 1e-9 * (queries * (screen + 40 * min(k, 50)) + 4 * (train + queries) * table.columns)


def choose_tier(seconds: float) -> ModuleType:
    if seconds < WORTH_COMPILING:
        return plain
    from knnlab.neighbors.compiled import index

    return index
