"""Steps 2, 3, 4 and 6 of the activity, on one split."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist
from sklearn.naive_bayes import GaussianNB
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

from knnlab.evaluation.choice import Choice, choose_among
from knnlab.evaluation.scores import confusion_counts
from knnlab.evaluation.sweep import Sweep, sweep_k
from knnlab.neighbors.search import Split, split_neighbors
from knnlab.neighbors.votes import vote
from knnlab.studies.activity import FIRST_K, METRICS, NOISE_COLUMNS, NOISE_ROWS, TREE_DEPTH
from knnlab.studies.sections.split import Problem


@dataclass(frozen=True)
class Attempt:
    """What steps 2 to 4 give. Confusion counts are [[TN, FP], [FN, TP]]."""

    problem: Problem
    scaled: np.ndarray
    accuracy_raw: float
    accuracy_scaled: float
    sweeps: dict[str, Sweep]
    metric: str
    choice: Choice
    confusion: dict[str, np.ndarray]


def standardise(X: np.ndarray, fitted_on: np.ndarray | slice) -> np.ndarray:
    # scikit-learn's own scaler, so that the tree meets the very numbers that a student's does.
    return StandardScaler().fit(X[fitted_on]).transform(X)


def attempt(problem: Problem, scaled: np.ndarray, choose_on: list[Split]) -> Attempt:
    """Work from the `scaled` features, and choose k and the metric on the splits `choose_on`."""
    sweeps = sweep_metrics(problem, scaled, choose_on)
    metric, choice = choose_among(sweeps)
    predicted = {"knn": predict_knn(problem, scaled, choice.k, metric)}
    for name, model in fit_rivals(problem, scaled).items():
        predicted[name] = model.predict(scaled[problem.test])
    truth = problem.y[problem.test]
    confusion = {name: confusion_counts(truth, labels, 2) for name, labels in predicted.items()}
    first = first_accuracy(problem, problem.X), first_accuracy(problem, scaled)
    return Attempt(problem, scaled, *first, sweeps, metric, choice, confusion)


def sweep_metrics(
    problem: Problem, X: np.ndarray, splits: list[Split], scale: str | None = None
) -> dict[str, Sweep]:
    ks = range(1, problem.max_k + 1)
    return {
        metric: sweep_k(X, problem.y, ks, splits, metric, scale, distance_ties="row_order")
        for metric in METRICS
    }


def predict_knn(problem: Problem, X: np.ndarray, k: int, metric: str) -> np.ndarray:
    (neighbours,) = split_neighbors(X, [(problem.train, problem.test)], k, metric)
    return vote(problem.y[neighbours], classes=2).winners[:, -1]


def first_accuracy(problem: Problem, X: np.ndarray) -> float:
    predicted = predict_knn(problem, X, FIRST_K, "euclidean")
    return float(np.mean(predicted == problem.y[problem.test]))


def fit_rivals(problem: Problem, X: np.ndarray) -> dict[str, Any]:
    tree = DecisionTreeClassifier(max_depth=TREE_DEPTH, random_state=problem.seed)
    rows = X[problem.train], problem.y[problem.train]
    return {"naive_bayes": GaussianNB().fit(*rows), "tree": tree.fit(*rows)}


def rows_under_noise(problem: Problem) -> list[np.ndarray]:
    """The training and the test rows of step 6, drawn as the notebook draws them."""
    return [
        rows[np.random.RandomState(problem.seed).permutation(len(rows))[:most]]
        for rows, most in zip((problem.train, problem.test), NOISE_ROWS, strict=True)
    ]


def noisy_problems(problem: Problem) -> Iterator[tuple[int, Problem]]:
    """The standardised slice with each number of noise columns appended."""
    train, test = rows_under_noise(problem)
    rows = np.concatenate([train, test])
    scaled = standardise(problem.X, problem.train)[rows]
    split = np.split(np.arange(len(rows)), [len(train)])
    for count in NOISE_COLUMNS:
        noise = np.random.RandomState(problem.seed).normal(size=(len(rows), count))
        X = np.hstack([scaled, noise])
        yield count, Problem(X, problem.y[rows], split[0], split[1], [], FIRST_K, problem.seed)


def under_noise(problem: Problem) -> pd.DataFrame:
    """Step 6: test accuracy, and the test rows' mean ratio of nearest to farthest distance."""
    measured = []
    for count, noisy in noisy_problems(problem):
        train, test = noisy.X[noisy.train], noisy.X[noisy.test]
        bayes = GaussianNB().fit(train, noisy.y[noisy.train])
        distances = cdist(test, train)
        nearest, farthest = distances.min(axis=1), distances.max(axis=1)
        measured.append(
            {
                "noise_columns": count,
                "knn": first_accuracy(noisy, noisy.X),
                "naive_bayes": bayes.score(test, noisy.y[noisy.test]),
                "distance_ratio": np.mean(nearest / np.where(farthest > 0, farthest, 1)),
            }
        )
    return pd.DataFrame(measured)
