"""KNNClassifier against scikit-learn's KNeighborsClassifier, both with k = 5 and warm.

    python benchmarks/classifier_speed.py [--avx2] [--seed N] [--data DATA --tables letter 9000x30]

The shapes are drawn at random, beside a tiny and a very wide one. Each cell is scikit-learn's time
over knnlab's. Two thirds of the rows train. Standardised, scikit-learn's classifier follows a
StandardScaler.
"""

from functools import partial
from typing import Any

import numpy as np
from sklearn.model_selection import train_test_split
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from workloads import (
    best_time,
    geometric_mean,
    print_header,
    print_row,
    start,
    table_options,
    tables,
)

from knnlab import KNNClassifier
from knnlab.neighbors.compiled.__main__ import run_every_kernel

CASES = {
    "raw": ("euclidean", None),
    "standardised": ("euclidean", "standard"),
    "Manhattan": ("manhattan", "standard"),
    "cosine": ("cosine", "standard"),
}
SHAPES = ["150x4", "1000x2000"]


def models(metric: str, scale: str | None) -> tuple[Any, Any]:
    theirs, ours = KNeighborsClassifier(metric=metric), KNNClassifier(5, metric, scale)
    return make_pipeline(StandardScaler(), theirs) if scale else theirs, ours


def fit_predict(model: Any, train: np.ndarray, labels: np.ndarray, test: np.ndarray) -> np.ndarray:
    return model.fit(train, labels).predict(test)


def compare(theirs: Any, ours: Any) -> tuple[float, float]:
    """The ratio of the two calls' times, and the share of predictions on which they agree."""
    ours()
    (their_time, expected), (our_time, predicted) = best_time(theirs, 0.2), best_time(ours, 0.2)
    return their_time / our_time, float(np.mean(expected == predicted))


def main() -> None:
    options = start(table_options(__doc__))
    options.tables += SHAPES
    run_every_kernel()  # loads the compiled code
    few = ["raw, fit and 10 rows", "raw, fitted, 1 row"]
    print_header("fit and predict", *CASES, *few, "same predictions")
    ratios = []
    for name, X, y in tables(options):
        train, test, labels, _ = train_test_split(X, y, test_size=0.33, random_state=0)
        row = [
            compare(*(partial(fit_predict, model, train, labels, test) for model in models(*case)))
            for case in CASES.values()
        ]
        agreement, raw = min(same for _, same in row), models(*CASES["raw"])
        row.append(
            compare(*(partial(fit_predict, model, train, labels, test[:10]) for model in raw))
        )
        row.append(compare(*(partial(model.predict, test[:1]) for model in raw)))
        print_row(name, *(f"{ratio:.1f}×" for ratio, _ in row), f"{agreement:.1%}")
        ratios += [ratio for ratio, _ in row]
    print(f"\nGeometric mean {geometric_mean(ratios):.1f}×; worst {min(ratios):.1f}×.")


if __name__ == "__main__":
    main()
