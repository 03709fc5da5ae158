"""sweep_k against the fastest peer: accuracy for k = 1..25 over 50 splits, and over 10 folds.

    pip install -e . -r benchmarks/requirements.txt
    python benchmarks/sweep_speed.py DATA [--tables digits 9000x30] [--metrics cosine]

Each cell is the fastest peer's time over knnlab's, both warm. Peers get the table in float32.
Their splits cost alike and share nothing, so each peer is tried on one split, and the fastest is
timed on as many as fit in about half a second and scaled up to all of them. knnlab runs them all.
"""

import argparse
from functools import partial
from typing import NamedTuple

import numpy as np
from peers import K, installed_peers, peer_accuracy
from sklearn.model_selection import GridSearchCV, KFold, ShuffleSplit
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from workloads import REAL, best_time, geometric_mean, load, print_header, print_row, table_options

from knnlab import sweep_k

SPLITTERS = {
    "50 splits": ShuffleSplit(50, test_size=0.33, random_state=0),
    "10 folds": KFold(10, shuffle=True, random_state=0),
}
SCALES = {"raw": None, "standardised": "standard"}
LARGEST_GAP = 0.02  # peers break distance ties in their own ways, and whole-number tables have many


class Race(NamedTuple):
    rows: int
    seconds: float
    ratio: float
    peer: str
    gap: float  # the largest difference from the peer in any k's mean accuracy


def race(X: np.ndarray, y: np.ndarray, splits: list, metric: str, scale: str | None) -> Race:
    ours = partial(sweep_k, X, y, range(1, K + 1), splits, metric, scale)
    ours()
    seconds, sweep = best_time(ours)
    single, peers = X.astype(np.float32), installed_peers(X.shape[1])

    def run_peer(name: str, some_splits: list, budget: float) -> tuple[float, np.ndarray]:
        call = partial(peer_accuracy, peers[name], single, y, some_splits, metric, scale)
        return best_time(call, budget)

    train, test = splits[0]
    # On wide tables some peers take many seconds a split for Manhattan, and lose by far.
    tried = test[:100] if metric == "manhattan" and X.shape[1] > 100 else test
    trials = {name: run_peer(name, [(train, tried)], 0.1)[0] for name in peers}
    peer = min(trials, key=trials.__getitem__)
    count = int(np.clip(0.4 / trials[peer] * len(tried) / len(test), 1, len(splits)))
    peer_seconds, accuracy = run_peer(peer, splits[:count], 0.5)
    gap = abs(accuracy.mean(axis=0) - sweep.accuracy[:count].mean(axis=0)).max()
    return Race(len(X), seconds, peer_seconds * len(splits) / count / seconds, peer, gap)


def against_peers(protocol: str, options: argparse.Namespace) -> list[Race]:
    cases = [(metric, scale) for metric in options.metrics for scale in SCALES]
    print_header(protocol, *map(", ".join, cases), "knnlab, s", "fastest peers", "accuracy gap")
    races = []
    for name in options.tables:
        X, y = load(name, options)
        splits = list(SPLITTERS[protocol].split(X))
        row = [race(X, y, splits, metric, SCALES[scale]) for metric, scale in cases]
        print_row(
            name,
            *(f"{each.ratio:.1f}×" for each in row),
            f"{min(each.seconds for each in row):.3f} to {max(each.seconds for each in row):.3f}",
            ", ".join(sorted({each.peer for each in row})),
            f"{max(each.gap for each in row):.4f}",
        )
        races += row
    worst = min((each.ratio for each in races if each.rows >= 1000), default=np.nan)
    mean = geometric_mean(each.ratio for each in races)
    print(f"\nGeometric mean {mean:.1f}×; worst case from 1,000 rows up {worst:.1f}×.")
    return races


def against_grid_search(options: argparse.Namespace, timed_splits: int = 4) -> None:
    print_header(f"GridSearchCV, 50 splits ({timed_splits} timed)", *SCALES)
    for name in sorted({"breast_cancer", "digits", "satimage"}.intersection(options.tables)):
        X, y = load(name, options)
        splits, ratios = list(SPLITTERS["50 splits"].split(X)), []
        for scale in SCALES.values():
            scaler = StandardScaler() if scale else "passthrough"
            model = Pipeline([("scale", scaler), ("knn", KNeighborsClassifier())])
            grid = {"knn__n_neighbors": range(1, K + 1)}
            search = GridSearchCV(model, grid, cv=splits[:timed_splits], refit=False)
            theirs = best_time(partial(search.fit, X, y))[0] * len(splits) / timed_splits
            ratios.append(theirs / best_time(partial(sweep_k, X, y, cv=splits, scale=scale))[0])
        print_row(name, *(f"{ratio:.0f}×" for ratio in ratios))


def main() -> None:
    parser = table_options(__doc__, [*REAL, "3000x8", "12000x40", "4000x300"])
    parser.add_argument("--metrics", nargs="+", default=["euclidean", "manhattan", "cosine"])
    parser.add_argument("--protocols", nargs="+", default=list(SPLITTERS), choices=SPLITTERS)
    options = parser.parse_args()
    print("Peers:", ", ".join(installed_peers(columns=1)))
    races = [each for protocol in options.protocols for each in against_peers(protocol, options)]
    against_grid_search(options)
    if (gap := max(each.gap for each in races)) > LARGEST_GAP:
        raise SystemExit(f"A peer's accuracy differs by {gap:.3f}, which ties do not explain.")


if __name__ == "__main__":
    main()
