"""Time and memory of `read_table`, beside `pandas.read_csv`, which checks nothing."""

import resource
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pandas as pd

from knnlab.io.reading import read_table
from knnlab.io.settings import TableSettings

SHAPES = {
    "small": (300, 8, "floats"),
    "tall": (200_000, 20, "floats"),
    "wide": (200, 20_000, "floats"),
    "words": (5_000, 1_000, "flags"),
}


def write(path: Path, rows: int, columns: int, kind: str) -> None:
    random = np.random.default_rng(0)
    cells = random.normal(size=(rows, columns))
    table = pd.DataFrame(cells.round(6) if kind == "floats" else (cells > 2).astype(int))
    table.add_prefix("x").assign(label=random.choice(list("abc"), rows)).to_csv(path, index=False)


def measure(path: Path, ours: bool) -> tuple[float, int]:
    """CPU seconds, and the peak memory in MB on Linux."""
    start = time.process_time()
    if ours:
        read_table(path, TableSettings(path=str(path), target="label"))
    else:
        pd.read_csv(path)
    return time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1000


def main() -> None:
    fresh = ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1)
    with fresh, tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        for name, (rows, columns, kind) in SHAPES.items():
            fresh.submit(write, path, rows, columns, kind).result()
            seconds, peak = fresh.submit(measure, path, True).result()
            plain_seconds, plain_peak = fresh.submit(measure, path, False).result()
            print(
                f"{name:6}{rows:8,} x {columns:<7,}{seconds:5.2f} s "
                f"({seconds / plain_seconds:.1f} times pandas), "
                f"{peak} MB ({peak / plain_peak:.1f} times)"
            )


if __name__ == "__main__":
    main()
