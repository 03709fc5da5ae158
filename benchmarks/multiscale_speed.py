"""Time and peak memory of multiscale k-NN on a published split, against one GridSearchCV.

    python benchmarks/multiscale_speed.py letter.csv.gz

The file has the columns `class` and `split`. Each model runs once in a process of its own, so
its time includes any compiling, and its memory includes Python and the table.
"""

import argparse
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from typing import Any

MODELS: dict[str, dict[str, Any] | None] = {
    "GridSearchCV, 5 folds, k = 1..25": None,
    "posterior": {},
    "strength": {"evidence": "strength"},
    "stacked": {"k_weights": "stacked"},
}
ALL_K = {"strength, all k": {"evidence": "strength", "max_k": "all"}}


def measure(path: str, settings: dict[str, Any] | None) -> tuple[float, float, float]:
    """Seconds to fit and predict, peak megabytes, and test error."""
    # Imported here, because a child's peak memory starts from its parent's.
    import pandas as pd
    from sklearn.model_selection import GridSearchCV
    from sklearn.neighbors import KNeighborsClassifier
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    from knnlab import MultiscaleKNNClassifier

    table = pd.read_csv(path)
    train, y = (table.pop("split") == "train").to_numpy(), table.pop("class").to_numpy()
    X = table.to_numpy(dtype=float)
    search = GridSearchCV(KNeighborsClassifier(), {"n_neighbors": range(1, 26)}, cv=5)
    peer = make_pipeline(StandardScaler(), search)
    model = peer if settings is None else MultiscaleKNNClassifier(**settings)
    start = time.perf_counter()
    predicted = model.fit(X[train], y[train]).predict(X[~train])
    seconds = time.perf_counter() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    megabytes = peak / (2**20 if sys.platform == "darwin" else 2**10)
    return seconds, megabytes, (predicted != y[~train]).mean()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("file")
    parser.add_argument("--all-k", action="store_true", help="add max_k='all', which is slow")
    options = parser.parse_args()
    print(f"| model | seconds | of GridSearchCV | peak MB | test error |\n{'| --- ' * 5}|")
    times = []
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        for name, settings in (MODELS | ALL_K if options.all_k else MODELS).items():
            seconds, megabytes, error = pool.submit(measure, options.file, settings).result()
            times.append(seconds)
            row = f"{seconds:.2f} | {seconds / times[0]:.3f} | {megabytes:.0f} | {error:.2%}"
            print(f"| {name} | {row} |", flush=True)


if __name__ == "__main__":
    main()
