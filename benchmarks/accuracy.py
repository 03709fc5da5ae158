"""Accuracy, log loss and CPU time of stacked k-NN and its peers, on the same folds and one thread.

    python benchmarks/accuracy.py FOLDER_OR_FILE ... [--bundled] [--models NAME ...]

Each table is a .csv or .csv.gz file with its label in the column `class`. A column `split` is
ignored. The peers get categories one-hot, and that encoding is not timed.
"""

import os

os.environ.update(OMP_NUM_THREADS="1", NUMBA_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")

import argparse
import ast
import time
import warnings
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Memory
from sklearn import datasets
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from knnlab import KNNClassifier, StackedKNNClassifier
from knnlab.classifiers.stacked import columns, distances, evidence, model, rows

BUNDLED = ["breast_cancer", "digits", "iris", "wine"]
FOLDS = 5
LEAST_PROBABILITY = 0.001  # or each 0 from a forest or k-NN would cost 36 in log loss
SVM_TUNING_ROWS = 800


class TunedSVM:
    """An RBF SVM with C and gamma chosen by cross-validation, and calibrated probabilities."""

    def fit(self, X, y):
        grid = {"C": [1, 10, 100], "gamma": np.array([0.1, 1 / 3, 1, 3]) / X.shape[1]}
        sample = np.random.default_rng(0).permutation(len(y))[:SVM_TUNING_ROWS]
        best = GridSearchCV(SVC(), grid, cv=3, refit=False).fit(X[sample], y[sample]).best_params_
        folds = list(StratifiedKFold(3).split(X, y))
        calibrated = CalibratedClassifierCV(SVC(**best), cv=folds, ensemble=False).fit(X, y)
        self.predict = calibrated.calibrated_classifiers_[0].estimator.predict
        self.predict_proba = calibrated.predict_proba
        return self


def catboost():
    from catboost import CatBoostClassifier

    # Its defaults, 1,000 trees and 254 bins, take many times as long on wide tables.
    limits = {"iterations": 300, "border_count": 32, "thread_count": 1}
    return CatBoostClassifier(**limits, verbose=False, allow_writing_files=False)


MODELS = {
    "stacked": StackedKNNClassifier,
    "forest": lambda: RandomForestClassifier(random_state=0),
    "k-NN": lambda: KNNClassifier("auto"),
    "logistic": lambda: LogisticRegression(max_iter=1000),
    "SVM": TunedSVM,
    "boosting": lambda: HistGradientBoostingClassifier(random_state=0),
    "CatBoost": catboost,
}


def tables(paths, bundled, most_rows):
    """Each table's name, features and class codes. No class has fewer rows than there are folds."""
    files = [file for path in paths for file in (path.glob("*.csv*") if path.is_dir() else [path])]
    found = {
        file.name.split(".")[0]: pd.read_csv(file, keep_default_na=False, na_values=[""])
        for file in files
    }
    for name in BUNDLED if bundled else []:
        table = getattr(datasets, f"load_{name}")(as_frame=True).frame
        found[name] = table.rename(columns={"target": "class"})
    for name, table in sorted(found.items()):
        if len(table) > most_rows:
            table = table.sample(most_rows, random_state=0)
        table = table[table.groupby("class")["class"].transform("size") >= FOLDS]
        X = table.drop(columns=["class", "split"], errors="ignore")
        yield name, X, pd.factorize(table["class"], sort=True)[0]


def inputs(name, X, train, test):
    """The training and test rows in the form that a model takes."""
    if name in {"stacked", "k-NN"}:
        return X.iloc[train], X.iloc[test]
    matrix = pd.get_dummies(X).to_numpy(dtype=float)
    if name in {"logistic", "SVM"}:
        is_one_hot = ~pd.get_dummies(X).columns.isin(X.columns)
        scaler = make_pipeline(SimpleImputer(keep_empty_features=True), StandardScaler())
        matrix = np.where(is_one_hot, matrix, scaler.fit(matrix[train]).transform(matrix))
    return matrix[train], matrix[test]


def measure(name, X, y):
    """A model's accuracy in percent, its log loss, and its CPU seconds over all the folds."""
    right, given, seconds = np.empty(len(y), bool), np.empty(len(y)), 0.0
    for train, test in StratifiedKFold(FOLDS, shuffle=True, random_state=0).split(X, y):
        known, asked = inputs(name, X, train, test)
        start = time.process_time()
        fitted = MODELS[name]().fit(known, y[train])
        proba = fitted.predict_proba(asked)
        seconds += time.process_time() - start
        right[test] = (fitted.predict(asked) if name == "SVM" else proba.argmax(axis=1)) == y[test]
        given[test] = proba[np.arange(len(test)), y[test]]
    loss = -np.log(np.maximum(given, LEAST_PROBABILITY)).mean()
    return {"accuracy": 100 * right.mean(), "log loss": loss, "CPU seconds": seconds}


def print_table(title, table, digits):
    print(f"\n| {title} | {' | '.join(table.columns)} |\n{'| --- ' * (table.shape[1] + 1)}|")
    for name, row in table.iterrows():
        print(f"| {name} | {' | '.join(f'{value:.{digits}f}' for value in row)} |")


def set_constant(setting):
    name, value = setting.split("=")
    homes = [home for home in (columns, distances, evidence, model, rows) if hasattr(home, name)]
    if not homes:
        raise SystemExit(f"knnlab.classifiers.stacked has no constant {name}")
    for home in homes:
        setattr(home, name, ast.literal_eval(value))


def main():
    installed = [name for name in MODELS if name != "CatBoost" or find_spec("catboost")]
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("paths", type=Path, nargs="*", metavar="FOLDER_OR_FILE")
    parser.add_argument("--bundled", action="store_true", help="add scikit-learn's four tables")
    parser.add_argument("--models", nargs="+", choices=installed, default=installed)
    parser.add_argument("--most-rows", type=int, default=3000, help="sample larger tables")
    parser.add_argument("--cache", help="a folder that keeps the slow peers' results")
    parser.add_argument("--set", action="append", default=[], metavar="NAME=VALUE")
    options = parser.parse_args()
    if not (options.paths or options.bundled):
        parser.error("give a folder of tables, or --bundled")
    for setting in options.set:
        set_constant(setting)
    warnings.filterwarnings("ignore", "The least populated class")
    # Compiled code is loaded once in a process, as libraries are, and neither is timed.
    StackedKNNClassifier().fit(*datasets.make_classification(20_000, random_state=0))

    cached, results = Memory(options.cache, verbose=0).cache(measure), {}
    names = list(dict.fromkeys(["stacked", "forest", *options.models]))
    for table, X, y in tables(options.paths, options.bundled, options.most_rows):
        for name in names:
            run = cached if name in {"SVM", "boosting", "CatBoost"} else measure
            results[table, name] = run(name, X, y)
    results = pd.DataFrame(results).T
    accuracy, loss, seconds = (results[column].unstack()[names] for column in results)
    for title, table, digits in zip(results, (accuracy, loss, seconds), (1, 3, 2), strict=True):
        print_table(title, pd.concat([table, table.mean().to_frame("mean").T]), digits)
    lead = accuracy.sub(accuracy["forest"], axis=0)
    summary = {
        "accuracy less the forest's, points": lead.mean(),
        "its standard error": lead.sem(),
        "log loss over the forest's": loss.mean() / loss["forest"].mean(),
        "CPU over the forest's": seconds.sum() / seconds["forest"].sum(),
    }
    print_table(f"{len(accuracy)} tables", pd.DataFrame(summary), 2)


if __name__ == "__main__":
    main()
