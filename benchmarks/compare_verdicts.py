"""How often `knnlab.compare` finds what is not there, and what is, as a Markdown table.

    python benchmarks/compare_verdicts.py [TABLES]

Each case is run on TABLES generated tables (default 10) of 120 rows, with 10 splits.
"""

import sys

import numpy as np

import knnlab

ROWS = 120


def shuffled(rng: np.random.Generator, share: float) -> tuple[np.ndarray, np.ndarray]:
    return rng.normal(size=(ROWS, 4)), np.arange(ROWS) < share * ROWS


def wider(rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Classes that differ in spread alone, for which Naive Bayes is the right model."""
    y = np.arange(ROWS) % 2
    return rng.normal(size=(ROWS, 20)) * (1 + y[:, None]), y


# case -> (the table, the criterion)
CASES = {
    "no signal, accuracy": (lambda rng: shuffled(rng, 0.5), "accuracy"),
    "no signal, 15% rare, balanced accuracy": (
        lambda rng: shuffled(rng, 0.15),
        "balanced_accuracy",
    ),
    "no signal, ROC area": (lambda rng: shuffled(rng, 0.4), "roc_auc"),
    "Naive Bayes is the right model": (wider, "accuracy"),
}


def main() -> None:
    tables = int(sys.argv[1]) if sys.argv[1:] else 10
    print("| case | tables | a model beats chance | a clear winner |\n| --- | --- | --- | --- |")
    for case, (make, criterion) in CASES.items():
        verdicts = [
            knnlab.compare(*make(rng), criterion=criterion, splits=10).metrics["verdict"]
            for rng in map(np.random.default_rng, range(tables))
        ]
        found, winners = (sum(bool(v[key]) for v in verdicts) for key in ("beat_chance", "winner"))
        print(f"| {case} | {tables} | {found} | {winners} |", flush=True)


if __name__ == "__main__":
    main()
