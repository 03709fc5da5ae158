"""Time and peak memory of large sweeps, and what a first call costs beside a warm one.

    python benchmarks/large_speed.py [--only fashion generated first]

Every measurement has a process of its own, whose peak memory includes Python and the table.
"""

import argparse
import os
import resource
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.model_selection import KFold, ShuffleSplit
from workloads import FASHION, best_time, fashion, generated, print_header, print_row

from knnlab import sweep_k

FIFTY = ShuffleSplit(50, test_size=0.33, random_state=0)
PROTOCOLS = {
    "50 splits": FIFTY,
    "10 folds": KFold(10, shuffle=True, random_state=0),
    "leave-one-out": "loo",
}


def in_new_process(function: Callable[..., Any], *arguments: Any) -> Any:
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        return pool.submit(function, *arguments).result()


def timed_sweep(X: np.ndarray, y: np.ndarray, cv: Any, scale: str | None) -> tuple[float, str]:
    """Seconds, and the process's peak memory so far."""
    start = time.perf_counter()
    sweep_k(X, y, cv=cv, scale=scale)
    seconds, peak = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return seconds, f"{peak / (2**20 if sys.platform == 'darwin' else 2**10):.0f}"


def sweep_generated(rows: int, columns: int, protocol: str, scale: str | None) -> tuple[float, str]:
    timed_sweep(*generated(10_000, columns), PROTOCOLS[protocol], scale)  # loads the compiled code
    return timed_sweep(*generated(rows, columns), PROTOCOLS[protocol], scale)


def sweep_fashion(folder: Path, scale: str | None) -> tuple[float, str, float]:
    """With the rate, counting 2 n² d, as a share of the float32 matrix product's."""
    square = np.ones((3000, 3000), dtype=np.float32)
    product_rate = 2 * 3000**3 / best_time(lambda: square @ square.copy(), 2)[0]
    X, y = fashion(folder, ["train", "t10k"])
    timed_sweep(X[:5000], y[:5000], "loo", scale)
    seconds, peak = timed_sweep(X.astype(float), y, "loo", scale)
    return seconds, peak, 2 * len(X) * X.size / seconds / product_rate


def first_and_warm(rows: int, columns: int) -> list[float]:
    X, y = generated(rows, columns)
    return [timed_sweep(X, y, FIFTY, "standard")[0] for _ in range(2)]


def main() -> None:
    parts = ["fashion", "generated", "first"]
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--fashion", type=Path, default=FASHION, help="Fashion-MNIST's folder")
    parser.add_argument("--only", nargs="+", default=parts, choices=parts)
    options = parser.parse_args()
    if "fashion" in options.only:
        print_header("leave-one-out, 70,000 × 784", "seconds", "peak MB", "of the product's rate")
        for scale in (None, "standard"):
            seconds, peak, rate = in_new_process(sweep_fashion, options.fashion, scale)
            print_row(scale or "raw", f"{seconds:.1f}", peak, f"{rate:.0%}")
    if "generated" in options.only:
        print_header("standardised", "20,000 × 20, s", "peak MB", "200,000 × 20, s", "peak MB")
        for protocol in PROTOCOLS:
            runs = [
                in_new_process(sweep_generated, rows, 20, protocol, "standard")
                for rows in (20_000, 200_000)
            ]
            print_row(
                protocol, *(cell for seconds, peak in runs for cell in (f"{seconds:.2f}", peak))
            )
    if "first" in options.only:
        print_header(
            "50 splits, standardised, s", "first after install", "first in a process", "warm"
        )
        for rows, columns in ((1500, 30), (20_000, 20)):
            with tempfile.TemporaryDirectory() as os.environ["NUMBA_CACHE_DIR"]:
                compiling, _ = in_new_process(first_and_warm, rows, columns)
                times = compiling, *in_new_process(first_and_warm, rows, columns)
            print_row(f"{rows:,} × {columns}", *(f"{seconds:.2f}" for seconds in times))


if __name__ == "__main__":
    main()
