"""The tables that the neighbour benchmarks run on, and how a call is timed."""

import argparse
import gzip
import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn import datasets

FASHION = Path("/usr/share/datasets/fashion-mnist")  # Debian's dataset-fashion-mnist
PUBLIC = ["satimage", "spambase", "letter", "shuttle", "sms_words"]
BUNDLED = ["breast_cancer", "digits"]

# A shape is drawn from each of these in turn: (fewest, most) rows, and (fewest, most) columns.
FAMILIES = [
    ((15_000, 60_000), (2, 9)),
    ((2_000, 6_000), (40, 80)),
    ((2_000, 8_000), (200, 500)),
    ((5_000, 20_000), (10, 39)),
    ((1_000, 3_000), (4, 30)),
]

AVX2 = {
    "NUMBA_CPU_NAME": "haswell",
    "NUMBA_CPU_FEATURES": "+avx2,+fma,+bmi,+bmi2,+popcnt",
    "NPY_DISABLE_CPU_FEATURES": "X86_V4 AVX512_ICL AVX512_SPR",
    "OPENBLAS_CORETYPE": "Haswell",
    "MKL_ENABLE_INSTRUCTIONS": "AVX2",
    "FAISS_SIMD_LEVEL": "AVX2",
}
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


def table_options(description: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description.splitlines()[0])
    add = parser.add_argument
    add("--shapes", type=int, default=len(FAMILIES), help="how many shapes to draw at random")
    add("--seed", type=int, help="the seed of an earlier run, to draw its shapes again")
    add("--tables", nargs="+", default=[], help=f"more: 9000x30, {', '.join(BUNDLED + PUBLIC)}")
    add("--data", type=Path, help="a folder with the public tables as .csv.gz")
    add("--avx2", action="store_true", help="hold every library to AVX2")
    add("--one-core", action="store_true", help="one core and CPU time, for a busy machine")
    return parser


def start(parser: argparse.ArgumentParser) -> argparse.Namespace:
    """Read the options. Libraries pick their instructions on loading, so this may start anew."""
    options = parser.parse_args()
    wanted = (AVX2 if options.avx2 else {}) | (ONE_THREAD if options.one_core else {})
    if not wanted.items() <= os.environ.items():
        if options.one_core:
            os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
        os.execve(sys.executable, sys.orig_argv, os.environ | wanted)
    if options.seed is None:
        options.seed = int(np.random.default_rng().integers(10**6))
    print(f"Seed {options.seed}; {'AVX2' if options.avx2 else 'native instructions'}.")
    return options


def tables(options: argparse.Namespace) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    """The name, rows and class codes of each drawn or named table."""
    rng, drawn = np.random.default_rng(options.seed), []
    for number in range(options.shapes):
        low, high = np.log(FAMILIES[number % len(FAMILIES)]).T
        drawn.append("x".join(f"{size:.0f}" for size in np.exp(rng.uniform(low, high))))
    for name in drawn + options.tables:
        if name in PUBLIC:
            table = pd.read_csv(options.data / f"{name}.csv.gz")
            y, X = table.pop("class").to_numpy(str), table.drop(columns="split", errors="ignore")
        elif name in BUNDLED:
            X, y = getattr(datasets, f"load_{name}")(return_X_y=True)
        else:
            X, y = generated(*map(int, name.split("x")))
        yield name, np.ascontiguousarray(X, dtype=float), np.unique(y, return_inverse=True)[1]


def fashion(folder: Path, parts: list[str]) -> tuple[np.ndarray, np.ndarray]:
    def read(kind: str, header: int) -> np.ndarray:
        files = (gzip.decompress((folder / f"{p}-{kind}-ubyte.gz").read_bytes()) for p in parts)
        return np.concatenate([np.frombuffer(file, np.uint8, offset=header) for file in files])

    return read("images-idx3", 16).reshape(-1, 784), read("labels-idx1", 8)


def generated(rows: int, columns: int) -> tuple[np.ndarray, np.ndarray]:
    """Four overlapping classes, in columns of unlike units of which half are noise."""
    rng = np.random.default_rng([rows, columns])
    y = rng.integers(4, size=rows)
    centres = rng.normal(size=(4, columns)) * (np.arange(columns) % 2 == 0) * 3 / columns**0.5
    return (centres[y] + rng.normal(size=(rows, columns))) * rng.uniform(1, 3, columns), y


def best_time(call: Callable[[], Any], budget: float = 0.4) -> tuple[float, Any]:
    """The least seconds of up to seven calls, stopping once `budget` is spent, and the result."""
    clock = time.process_time if ONE_THREAD.items() <= os.environ.items() else time.perf_counter
    time.sleep(0.05)  # the last library's idle threads spin for a while
    times: list[float] = []
    while len(times) < 7 and sum(times) < budget:
        started = clock()
        result = call()
        times.append(clock() - started)
    return min(times), result


def geometric_mean(ratios: Iterable[float]) -> float:
    return float(np.exp(np.mean(np.log(list(ratios)))))


def print_row(*cells: Any) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_header(*titles: str) -> None:
    print()
    print_row(*titles)
    print_row(*["---"] * len(titles))
