"""CPU time and memory of `read_table`, as multiples of `pandas.read_csv`, which checks nothing.

Prints a Markdown table. Each figure is the best of three runs, each in a fresh process.
"""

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
    "tall": (200_000, 20),
    "tall, mixed": (200_000, 20),  # an identifier, categories, whole numbers and missing values
    "wide": (200, 20_000),
    "word counts": (5_000, 1_000),
}
RUNS = 3


def write(path: Path, name: str) -> None:
    random, (rows, columns) = np.random.default_rng(0), SHAPES[name]
    values = random.normal(size=(rows, columns)).round(6)
    table = pd.DataFrame((values > 2).astype(int) if name == "word counts" else values)
    if name == "tall, mixed":
        table[0] = [f"P{row}" for row in range(rows)]
        for column in (1, 2, 3, 4):
            table[column] = random.choice(["north", "east", "south", "west"], rows)
            table[column + 4] = random.integers(18, 90, rows)
            table[column + 8] = table[column + 8].mask(random.random(rows) < 0.05)
    table = table.add_prefix("x").assign(label=random.choice(list("abc"), rows))
    table.to_csv(path, index=False, na_rep="NA")


def measure(path: Path, ours: bool) -> tuple[float, int]:
    """CPU seconds, and the peak memory in MB on Linux."""
    start = time.process_time()
    if ours:
        read_table(path, TableSettings(path=str(path), target="label"))
    else:
        pd.read_csv(path)
    return time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1000


def main() -> None:
    print("| table | rows × columns | seconds | times pandas | peak MB | times pandas |")
    print("| --- | --- | --- | --- | --- | --- |")
    fresh = ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1)
    with fresh, tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        for name, (rows, columns) in SHAPES.items():
            fresh.submit(write, path, name).result()
            (seconds, peak), (plain_seconds, plain_peak) = (
                min(fresh.submit(measure, path, ours).result() for _ in range(RUNS))
                for ours in (True, False)
            )
            print(
                f"| {name} | {rows:,} × {columns:,} | {seconds:.2f} "
                f"| {seconds / plain_seconds:.1f} | {peak} | {peak / plain_peak:.1f} |"
            )


if __name__ == "__main__":
    main()
