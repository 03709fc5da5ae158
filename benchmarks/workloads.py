"""The tables that the neighbour benchmarks run on, and how a call is timed."""

import argparse
import gzip
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn import datasets

FASHION = Path("/usr/share/datasets/fashion-mnist")  # Debian's dataset-fashion-mnist
PUBLIC = ["satimage", "spambase", "letter", "shuttle", "sms_words"]
REAL = ["breast_cancer", "digits", *PUBLIC, "fashion"]


def table_options(description: str, names: list[str]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description.splitlines()[0])
    parser.add_argument("data", type=Path, help=f"a folder with {', '.join(PUBLIC)} as .csv.gz")
    parser.add_argument("--fashion", type=Path, default=FASHION, help="Fashion-MNIST's folder")
    parser.add_argument(
        "--tables", nargs="+", default=names, help="names, or shapes to generate such as 9000x30"
    )
    return parser


def load(name: str, options: argparse.Namespace) -> tuple[np.ndarray, np.ndarray]:
    """A table (rows, columns) and its class codes."""
    if name in PUBLIC:
        table = pd.read_csv(options.data / f"{name}.csv.gz").drop(columns="split", errors="ignore")
        y, X = table.pop("class").to_numpy(str), table
    elif name == "fashion":
        X, y = fashion(options.fashion, ["t10k"])
    elif name in REAL:
        X, y = getattr(datasets, f"load_{name}")(return_X_y=True)
    else:
        X, y = generated(*map(int, name.split("x")))
    return np.ascontiguousarray(X, dtype=float), np.unique(y, return_inverse=True)[1]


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
    time.sleep(0.05)  # the last library's idle threads spin for a while
    times: list[float] = []
    while len(times) < 7 and sum(times) < budget:
        start = time.perf_counter()
        result = call()
        times.append(time.perf_counter() - start)
    return min(times), result


def geometric_mean(ratios: Iterable[float]) -> float:
    return float(np.exp(np.mean(np.log(list(ratios)))))


def print_row(*cells: Any) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_header(*titles: str) -> None:
    print()
    print_row(*titles)
    print_row(*["---"] * len(titles))
