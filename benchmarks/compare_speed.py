"""Time and peak memory of the whole `knnlab compare` command, as a Markdown table.

    python benchmarks/compare_speed.py FOLDER [CASE ...]

FOLDER holds NAME.csv or NAME.csv.gz, with the label in the column `class`. Cases with a shape
are generated. Each first runs with nothing compiled, then again. By default it runs penguins and
letter; `all` takes many minutes.
"""

import argparse
import os
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

# case -> (dataset or generated shape, options, the most yardsticks allowed)
CASES = {
    "penguins": ("penguins", [], 2),
    "spambase": ("spambase", [], None),
    "letter": ("letter", [], 15),
    "letter-folds": ("letter", ["--ignore", "split"], 15),
    "mushroom": ("mushroom", [], None),
    "sms_words": ("sms_words", [], None),
    "shuttle": ("shuttle", [], None),
    "shuttle-folds": ("shuttle", ["--ignore", "split"], None),
    "one-feature": ((20_000, 1), [], None),
    "ten-features": ((20_000, 10), [], None),
    "tall": ((200_000, 20), [], None),
    "wide": ((200, 20_000), [], None),
}


def generate(path: Path, rows: int, columns: int) -> None:
    import pandas as pd
    from sklearn.datasets import make_classification

    X, y = make_classification(rows, max(columns, 10), n_informative=8, n_classes=3, random_state=0)
    pd.DataFrame(X[:, :columns]).add_prefix("x").assign(**{"class": y}).round(4).to_csv(
        path, index=False
    )


def run(file: Path, options: list[str], compiled: Path) -> tuple[float, float]:
    """Seconds, and peak memory in MB."""
    command = [sys.executable, "-m", "knnlab", "compare", file, "--target", "class", *options]
    start = time.perf_counter()
    with subprocess.Popen(
        command,
        env=os.environ | {"NUMBA_CACHE_DIR": str(compiled)},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
    ) as process:
        messages = process.stderr.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(messages.decode())
    return time.perf_counter() - start, usage.ru_maxrss / (
        2**20 if sys.platform == "darwin" else 2**10
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("cases", nargs="*", default=["penguins", "letter"])
    arguments = parser.parse_args()
    # A child's peak memory starts from its parent's, so heavy work stays out of this process.
    with ProcessPoolExecutor(1) as pool, TemporaryDirectory() as scratch:
        unit = pool.submit(measure_yardstick).result()
        print(f"One yardstick: {unit:.2f} s\n")
        print(
            "| case | first run | later runs | allowed | peak MB |\n| --- | --- | --- | --- | --- |"
        )
        for case in CASES if arguments.cases == ["all"] else arguments.cases:
            source, options, allowed = CASES[case]
            if isinstance(source, tuple):
                file = Path(scratch, f"{case}.csv")
                pool.submit(generate, file, *source).result()
            else:
                file = next(arguments.folder.glob(f"{source}.csv*"), Path(f"{source}.csv"))
            runs = [run(file, options, Path(scratch, case)) for _ in range(2)]
            (first, later), memory = (
                (seconds / unit for seconds, _ in runs),
                max(mb for _, mb in runs),
            )
            print(
                f"| {case} | {first:.1f} | {later:.1f} | {allowed or ''} | {memory:.0f} |",
                flush=True,
            )


def measure_yardstick() -> float:
    from yardstick import yardstick

    return yardstick()


if __name__ == "__main__":
    main()
