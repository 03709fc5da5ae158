"""Test error of the leave-one-out k and of each blend on public datasets, as a Markdown table.

    python benchmarks/multiscale_sets.py FOLDER [NAME ...]

FOLDER holds NAME.csv or NAME.csv.gz, with the label in the column `class`.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

from knnlab.classifiers.encoding import fit_encoding
from knnlab.classifiers.features import read_features
from knnlab.io.bundled import BUNDLED, load_bundled
from knnlab.studies.multiscale.benchmark import BASELINE, judge, run_trials, stratified_splits

# The stacked weights were designed without the second half, and then run on it unchanged.
HALVES = {
    "development": [
        *("ionosphere", "sonar", "crabs", "digits", "iris"),
        *("mushroom", "satimage", "shuttle", "spambase", "vowel"),
    ],
    "held out": [
        *("breast_cancer", "credit_approval", "heart_cleveland", "letter", "penguins"),
        *("segmentation", "sms_words", "synth", "wine"),
    ],
}
SPLITS, SEED, MOST_ROWS, SMALLEST_CLASS = 30, 0, 2000, 3


def load(folder: Path, name: str) -> tuple[pd.DataFrame, pd.Series]:
    if name in BUNDLED:
        bundled = load_bundled(name)
        return bundled.features, bundled.labels
    file = next(folder.glob(f"{name}.csv*"), None)
    if file is None:
        raise SystemExit(f"no {name}.csv in {folder}; add it, or name the datasets that you have")
    table = pd.read_csv(file).drop(columns="split", errors="ignore")
    if len(table) > MOST_ROWS:
        table = table.sample(MOST_ROWS, random_state=SEED)
    table = table[table.groupby("class")["class"].transform("size") >= SMALLEST_CLASS]
    return table.drop(columns="class"), table["class"]


def compare(features: pd.DataFrame, names: pd.Series, max_k: str) -> pd.DataFrame:
    columns, cells = read_features(features)
    labels, _ = pd.factorize(names, sort=True)
    splits = stratified_splits(labels, SPLITS, SEED)
    # Gaps are filled from each split's own training rows; without any, the splits share a search.
    batches = [[split] for split in splits] if np.isnan(cells).any() else [splits]
    trials = []
    for batch in batches:
        encoding = fit_encoding(columns, cells[batch[0][0]] if len(batch) == 1 else cells)
        mixed = {"weights": encoding.weights, "exempt": encoding.is_categorical}
        trials += run_trials(
            encoding.apply(cells), labels, batch, max_k, "standard", stacked=True, **mixed
        )
    return judge(trials).set_index("method")


def print_row(name: str, errors: pd.Series, clear: pd.Series | None = None) -> None:
    """Errors in percent; the blends' as differences, starred where they are beyond noise."""
    cells = [
        f"{100 * difference:+.2f}" + (" *" if clear is not None and clear[method] else "")
        for method, difference in (errors.drop(BASELINE) - errors[BASELINE]).round(12).items()
    ]
    print(f"| {name} | {100 * errors[BASELINE]:.2f} | {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--max-k", choices=["sqrt", "all"], default="sqrt")
    options = parser.parse_args()
    for half, names in ({"dataset": options.names} if options.names else HALVES).items():
        print(f"\n| {half} | {BASELINE} | posterior | strength | stacked |\n{'| --- ' * 5}|")
        errors = []
        for name in names:
            result = compare(*load(options.folder, name), options.max_k)
            errors.append(result["error"])
            print_row(name, result["error"], result["verdict"].isin(["wins", "loses"]))
        print_row("mean", pd.DataFrame(errors).mean())


if __name__ == "__main__":
    main()
