"""Append columns to a table, and follow the classifiers over many splits as it grows."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from sklearn import config_context
from sklearn.naive_bayes import GaussianNB
from sklearn.tree import DecisionTreeClassifier

from knnlab.classifiers.features import Features
from knnlab.classifiers.space import Space, fit_space
from knnlab.evaluation.significance import corrected_standard_error
from knnlab.neighbors.search import Split, nearest
from knnlab.neighbors.votes import vote_counts
from knnlab.studies.activity import FIRST_K, TEST_SHARE, TREE_DEPTH

TEST_TO_TRAIN = TEST_SHARE / (1 - TEST_SHARE)
# scikit-learn's checks take longer than these small fits do.
UNCHECKED = {"assume_finite": True, "skip_parameter_validation": True}


@dataclass(frozen=True)
class Trial:
    """What a model may see of one split: everything but the test rows' classes."""

    train: np.ndarray
    labels: np.ndarray
    test: np.ndarray
    seed: int

    def keep(self, columns: slice | np.ndarray) -> "Trial":
        """Copied once here, and not by each model that needs its rows in one block."""
        train, test = (np.ascontiguousarray(rows[:, columns]) for rows in (self.train, self.test))
        return replace(self, train=train, test=test)


Model = Callable[[Trial], np.ndarray]
# (the table, how many columns, a random generator) -> that many new columns
ColumnSource = Callable[[np.ndarray, int, np.random.Generator], np.ndarray]


def knn(trial: Trial, metric: str = "euclidean", weighting: str | None = None) -> np.ndarray:
    k, weights = min(FIRST_K, len(trial.train)), None
    if weighting:
        features = Features.numeric(trial.train.shape[1])
        space, _ = fit_space(features, trial.train, trial.labels, None, weighting, k=k, copy=False)
        weights = space.weights
    found = nearest(trial.train, trial.test, k, metric, weights)
    return vote_counts(trial.labels[found.indices], trial.labels.max() + 1).argmax(axis=1)


def naive_bayes(trial: Trial) -> np.ndarray:
    return GaussianNB().fit(trial.train, trial.labels).predict(trial.test)


def tree(trial: Trial) -> np.ndarray:
    model = DecisionTreeClassifier(max_depth=TREE_DEPTH, random_state=trial.seed)
    return model.fit(trial.train, trial.labels).predict(trial.test)


def majority(trial: Trial) -> np.ndarray:
    return np.full(len(trial.test), np.bincount(trial.labels).argmax())


MODELS: dict[str, Model] = {
    "knn": knn,
    "naive_bayes": naive_bayes,
    "tree": tree,
    "majority": majority,
}


def normal_noise(table: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    return rng.standard_normal((count, len(table))).T


def standardize(train: np.ndarray, labels: np.ndarray) -> tuple[Space, np.ndarray]:
    """How to fill and scale rows as the training rows are, and those rows so scaled."""
    return fit_space(Features.numeric(train.shape[1]), train, labels, "standard")


@config_context(**UNCHECKED)
def follow_models(
    X: np.ndarray,
    labels: np.ndarray,
    splits: Sequence[Split],
    seed: int,
    counts: Sequence[int],
    models: Mapping[str, Model] = MODELS,
    source: ColumnSource = normal_noise,
) -> pd.DataFrame:
    """Each model's accuracy on each split, with each of `counts` columns appended to `X`.

    `X` is (rows, columns) and may hold NaN; `labels` are class codes. Every split draws its own
    new columns, and all models and counts share them. Columns: split, added, model, accuracy.
    """
    scores = []
    for split, (train, test) in enumerate(splits):
        wide = np.hstack([X, source(X, max(counts), np.random.default_rng([seed, split]))])
        space, points = standardize(wide[train], labels[train])
        widest = Trial(points, labels[train], space.points(wide[test]), seed)
        for added in sorted(set(counts)):
            trial = widest.keep(slice(X.shape[1] + added))
            for name, model in models.items():
                scores.append((split, added, name, (model(trial) == labels[test]).mean()))
    return pd.DataFrame(scores, columns=["split", "added", "model", "accuracy"])


def standard_error(scores: np.ndarray | pd.Series) -> float:
    return float(corrected_standard_error(scores, TEST_TO_TRAIN))


def summarise(
    scores: pd.DataFrame, error: Callable[[pd.Series], float] = standard_error
) -> pd.DataFrame:
    """The mean over splits and its standard error. Columns: model, added, accuracy, accuracy_se."""
    by_setting = scores.groupby(["model", "added"], sort=False)["accuracy"]
    return by_setting.agg(accuracy="mean", accuracy_se=error).reset_index()
