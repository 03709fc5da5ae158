"""sweep_k against the fastest peer: accuracy for k = 1..25 over 5 folds, and over 50 splits.

    pip install -e . -r benchmarks/requirements.txt
    python benchmarks/sweep_speed.py [--avx2] [--seed N] [--data DATA --tables letter 9000x30]

The shapes are drawn at random. Each cell is the fastest peer's time over knnlab's, both warm.
Peers get the table in float32. Their splits cost alike and share nothing, so each peer is tried on
part of one split, and the two fastest are timed on whole splits and scaled up to all of them.
knnlab runs them all.
"""

import argparse
from functools import partial
from typing import NamedTuple

import numpy as np
from peers import K, installed_peers, peer_accuracy
from sklearn.model_selection import ShuffleSplit, StratifiedKFold
from workloads import (
    best_time,
    geometric_mean,
    print_header,
    print_row,
    start,
    table_options,
    tables,
)

from knnlab import sweep_k
from knnlab.neighbors.compiled.__main__ import run_every_kernel

SPLITTERS = {
    "5 folds": StratifiedKFold(5),
    "50 splits": ShuffleSplit(50, test_size=0.33, random_state=0),
}
SCALES = {"raw": None, "standardised": "standard"}
LARGEST_GAP = 0.02  # peers break distance ties in their own ways, and whole-number tables have many


class Race(NamedTuple):
    seconds: float
    ratio: float
    peer: str
    gap: float  # the largest difference from the peer in any k's accuracy


def race(X: np.ndarray, y: np.ndarray, splits: list, metric: str, scale: str | None) -> Race:
    seconds, sweep = best_time(partial(sweep_k, X, y, range(1, K + 1), splits, metric, scale), 0.25)
    single, peers, (train, test) = X.astype(np.float32), installed_peers(X.shape[1]), splits[0]

    def run_peer(name: str, rows: int, budget: float) -> tuple[float, np.ndarray]:
        call = partial(peer_accuracy, peers[name], single, y, [(train, test[:rows])], metric, scale)
        return best_time(call, budget)

    trials = {name: run_peer(name, max(len(test) // 8, 200), 0.01)[0] for name in peers}
    close = [
        name for name in sorted(peers, key=trials.get) if trials[name] < 3 * min(trials.values())
    ]
    runs = {name: run_peer(name, len(test), 0.12) for name in close[:2]}
    peer = min(runs, key=lambda name: runs[name][0])
    peer_seconds, accuracy = runs[peer]
    gap = abs(accuracy[0] - sweep.accuracy[0]).max()
    return Race(seconds, peer_seconds * len(splits) / seconds, peer, gap)


def against_peers(protocol: str, options: argparse.Namespace) -> list[Race]:
    cases = [(metric, scale) for metric in options.metrics for scale in SCALES]
    print_header(protocol, *map(", ".join, cases), "knnlab, s", "fastest peers", "accuracy gap")
    races = []
    for name, X, y in tables(options):
        splits = list(SPLITTERS[protocol].split(X, y))
        row = [race(X, y, splits, metric, SCALES[scale]) for metric, scale in cases]
        print_row(
            name,
            *(f"{each.ratio:.1f}×" for each in row),
            f"{min(each.seconds for each in row):.3f} to {max(each.seconds for each in row):.3f}",
            ", ".join(sorted({each.peer for each in row})),
            f"{max(each.gap for each in row):.4f}",
        )
        races += row
    ratios = [each.ratio for each in races]
    print(f"\nGeometric mean {geometric_mean(ratios):.1f}×; worst {min(ratios):.1f}×.")
    return races


def main() -> None:
    parser = table_options(__doc__)
    parser.add_argument("--metrics", nargs="+", default=["euclidean", "manhattan", "cosine"])
    parser.add_argument("--protocols", nargs="+", default=list(SPLITTERS), choices=SPLITTERS)
    options = start(parser)
    print("Peers:", ", ".join(installed_peers(columns=1)))
    run_every_kernel()  # loads the compiled code
    X = np.random.default_rng(0).normal(size=(999, 4)).astype(np.float32)
    for search in installed_peers(columns=1).values():  # and the peers'
        search(X, X, "euclidean")
    races = [each for protocol in options.protocols for each in against_peers(protocol, options)]
    if (gap := max(each.gap for each in races)) > LARGEST_GAP:
        raise SystemExit(f"A peer's accuracy differs by {gap:.3f}, which ties do not explain.")


if __name__ == "__main__":
    main()
