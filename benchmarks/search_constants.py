"""Measure the constants that steer the neighbour search, and print them beside those in use.

    python benchmarks/search_constants.py [--avx2] [--one-core]

No constant changes an answer, only the time that it takes.
"""

import subprocess
import sys
from collections.abc import Callable
from functools import partial
from types import ModuleType
from unittest import mock

import numpy as np
from scipy.optimize import nnls
from workloads import best_time, generated, print_header, print_row, start, table_options

from knnlab import sweep_k
from knnlab.neighbors import neighborhoods, plain, search, sharing, tiers
from knnlab.neighbors.bounds import Lists
from knnlab.neighbors.compiled import backend as compiled
from knnlab.neighbors.compiled import dense, sketch
from knnlab.neighbors.rule import METRICS
from knnlab.neighbors.space import Space, Table
from knnlab.neighbors.voters import Queries, Voters

LOAD = """
import time, numpy, knnlab.neighbors.search as search, knnlab.neighbors.tiers as tiers
tiers.WORTH_COMPILING, start = 0, time.process_time()
search.nearest(numpy.random.rand(300, 20), None, 1)
print(time.process_time() - start)
"""


def seconds(call: Callable[[], object]) -> float:
    call()
    return best_time(call, 0.05)[0]


def searching(
    rows: int, columns: int, queries: int, k: int = 25, metric: str = "euclidean"
) -> Callable:
    X, _ = generated(rows + queries, columns)
    return partial(search.nearest, X[:rows], X[rows:], k, metric)


def leaving_out(columns: int) -> Callable:
    return partial(search.nearest, np.random.default_rng(0).normal(size=(5000, columns)), None, 25)


def sweeping(scale: str | None, overlap: float) -> Callable:
    """Splits that would score so many pairs for each pair of rows, each testing a fifth."""
    (X, y), rng = generated(5000, 20), np.random.default_rng(0)
    splits = [np.split(rng.permutation(5000), [4000]) for _ in range(round(overlap / 0.16))]
    return partial(sweep_k, X, y, cv=splits, scale=scale)


def crossover(module: ModuleType, name: str, values: list[float], job: Callable) -> None:
    """Print the first value from which a threshold of 0 is quicker than an infinite one."""
    gains = []
    for value in values:
        call, times = job(value), []
        for threshold in (np.inf, 0):
            with mock.patch.object(module, name, threshold):
                times.append(seconds(call))
        gains.append(times[0] / times[1])
    pays = [value for at, value in enumerate(values) if min(gains[at:]) > 1]
    detail = ", ".join(f"{gain:.2f}× at {value}" for value, gain in zip(values, gains, strict=True))
    print_row(name, getattr(module, name), f"{pays[0] if pays else 'more'} ({detail})")


def plain_costs() -> None:
    terms, times = [], []
    for code, metric in enumerate(METRICS):
        for rows, columns, k in [(500, 5, 50), (5000, 5, 5), (2000, 40, 25), (2000, 200, 5)]:
            times.append(1e9 * seconds(searching(rows, columns, 300, k, metric)) / 300)
            terms.append([rows, k, *(rows * columns * (np.arange(3) == code))])
    pair, neighbor, *column = nnls(np.divide(terms, np.c_[times]), np.ones(len(times)))[0]
    print_row("PAIR_NANOSECONDS", plain.PAIR_NANOSECONDS, f"{pair:.1f}")
    print_row("NEIGHBOR_NANOSECONDS", plain.NEIGHBOR_NANOSECONDS, f"{neighbor:.0f}")
    print_row("COLUMN_NANOSECONDS", [*plain.COLUMN_NANOSECONDS.values()], np.round(column, 3))
    found = neighborhoods.Neighborhoods.of_labels(np.arange(50_000).reshape(-1, 25) % 7, 7)
    vote = 1e9 * seconds(partial(found.winners, class_weights=np.ones(7))) / (50_000 * 7)
    print_row("VOTE_NANOSECONDS", neighborhoods.VOTE_NANOSECONDS, f"{vote:.0f}")


def pairs_per_listed(backend: tiers.Backend, rows: int = 5000, length: int = 200) -> None:
    table, voters = Table(generated(rows, 60)[0], "euclidean"), Voters.all(rows)
    points, queries = backend.points(Space(table)), Queries.of(table.X, np.arange(500))
    index = points.index(voters, rows)
    nearest, no_bounds = index.search(queries, length, None).indices, np.zeros((500, 1))
    lists = Lists(nearest, np.array([length]), no_bounds)
    pair = seconds(partial(index.search, queries, 25, None)) / rows
    listed = seconds(partial(points.search_lists, voters, queries, lists, 25)) / length
    name = "plain" if backend is plain else "compiled"
    print_row(f"PAIRS_PER_LISTED, {name}", backend.PAIRS_PER_LISTED, f"{listed / pair:.0f}")


def main() -> None:
    start(table_options(__doc__))
    print_header("constant", "in use", "measured")
    load = min(float(subprocess.check_output([sys.executable, "-c", LOAD])) for _ in range(2))
    print_row("WORTH_COMPILING", tiers.WORTH_COMPILING, f"{load:.2f} to load")
    tiers.WORTH_COMPILING = np.inf
    plain_costs()
    crossover(plain, "TREE_FROM_ROWS", [500, 1500, 3000, 6000], lambda n: searching(n, 5, 999, 5))
    with mock.patch.object(plain, "TREE_FROM_ROWS", 0):
        crossover(plain, "TREE_TO_COLUMNS", [5, 7, 9, 11], lambda d: searching(9000, d, 999, 5))
    tiers.WORTH_COMPILING = 0
    pairs_per_listed(plain)
    pairs_per_listed(compiled)
    crossover(search, "FEW_QUERIES", [8, 16, 32, 64, 128], partial(searching, 5000, 100))
    crossover(dense, "TREE_FROM_QUERIES", [50, 100, 200, 400, 800], partial(searching, 20_000, 6))
    crossover(dense, "ROUNDED_FROM_COLUMNS", [4, 8, 12, 16, 24], lambda d: searching(8000, d, 2000))
    crossover(sketch, "DIFFUSE_FROM_COLUMNS", [50, 80, 120, 200], leaving_out)
    crossover(sharing, "SHARE_RAW_FROM", [0.48, 0.8, 1.12, 1.6], partial(sweeping, None))
    crossover(sharing, "SHARE_SCALED_FROM", [1.12, 1.6, 2.4, 3.2], partial(sweeping, "standard"))


if __name__ == "__main__":
    main()
