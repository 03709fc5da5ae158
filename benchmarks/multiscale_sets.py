"""Test error of multiscale k-NN and of the leave-one-out k on public datasets.

    python benchmarks/multiscale_sets.py FOLDER [NAME ...]

FOLDER holds NAME.csv or NAME.csv.gz, with the label in the column `class`.
"""

import argparse
from pathlib import Path

import pandas as pd
from sklearn import datasets
from sklearn.model_selection import StratifiedShuffleSplit

from knnlab import KNNClassifier, MultiscaleKNNClassifier

BUNDLED = ["breast_cancer", "digits", "iris", "wine"]
PUBLIC = [
    *("crabs", "credit_approval", "heart_cleveland", "ionosphere", "letter", "mushroom"),
    *("penguins", "satimage", "segmentation", "shuttle", "sms_words", "sonar", "spambase"),
    *("synth", "vowel"),
]
BASELINE = "leave-one-out k"
BLENDS = {
    "posterior": MultiscaleKNNClassifier(),
    "strength": MultiscaleKNNClassifier("strength"),
    "stacked": MultiscaleKNNClassifier(k_weights="stacked"),
}
SPLITS, MOST_ROWS, SMALLEST_CLASS = 20, 2000, 3


def load(folder: Path, name: str) -> tuple[pd.DataFrame, pd.Series]:
    if name in BUNDLED:
        return getattr(datasets, f"load_{name}")(return_X_y=True, as_frame=True)
    file = next(folder.glob(f"{name}.csv*"), None)
    if file is None:
        raise SystemExit(f"no {name}.csv in {folder}; add it, or name the datasets that you have")
    table = pd.read_csv(file).drop(columns="split", errors="ignore")
    if len(table) > MOST_ROWS:
        table = table.sample(MOST_ROWS, random_state=0)
    table = table[table.groupby("class")["class"].transform("size") >= SMALLEST_CLASS]
    return table.drop(columns="class"), table["class"]


def percent_wrong(X: pd.DataFrame, y: pd.Series) -> pd.Series:
    errors = []
    for train, test in StratifiedShuffleSplit(SPLITS, test_size=0.33, random_state=0).split(X, y):
        known, tested = (X.iloc[train], y.iloc[train]), (X.iloc[test], y.iloc[test])
        models = {name: model.fit(*known) for name, model in BLENDS.items()}
        models[BASELINE] = KNNClassifier(models["posterior"].best_k_).fit(*known)
        errors.append({name: 100 * (1 - model.score(*tested)) for name, model in models.items()})
    return pd.DataFrame(errors).mean()


def print_row(name: str, errors: pd.Series) -> None:
    differences = (f"{round(errors[blend] - errors[BASELINE], 2) + 0:+.2f}" for blend in BLENDS)
    print(f"| {name} | {errors[BASELINE]:.2f} | {' | '.join(differences)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*", default=sorted(BUNDLED + PUBLIC))
    options = parser.parse_args()
    print(f"| dataset | {BASELINE} | {' | '.join(BLENDS)} |\n{'| --- ' * 5}|")
    errors = []
    for name in options.names:
        errors.append(percent_wrong(*load(options.folder, name)))
        print_row(name, errors[-1])
    print_row("mean", pd.DataFrame(errors).mean())


if __name__ == "__main__":
    main()
