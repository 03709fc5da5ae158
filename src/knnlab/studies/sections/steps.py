"""Steps 2 to 4, done rightly and with each usual mistake; then steps 6 and 7, under noise."""

from dataclasses import dataclass, replace
from typing import cast

import numpy as np
from scipy.linalg import eigh
from scipy.spatial.distance import cdist
from sklearn.naive_bayes import GaussianNB
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

from knnlab.evaluation.choice import Choice, choose_among
from knnlab.evaluation.scores import confusion_counts
from knnlab.evaluation.sweep import Sweep, sweep_k
from knnlab.geometry import shell_fraction
from knnlab.neighbors.search import Split, split_neighbors
from knnlab.neighbors.votes import vote
from knnlab.studies.activity import (
    COMPONENTS,
    FIRST_K,
    METRICS,
    NOISE_COLUMNS,
    NOISE_ROWS,
    SELECTED_COLUMNS,
    SHELL_THICKNESS,
    TREE_DEPTH,
)
from knnlab.studies.outcomes import outcome_of_counts
from knnlab.studies.sections.records import Answers, ChoiceWithScores, Scores, UnderNoise
from knnlab.studies.sections.split import Problem

_EQUAL_SCORES = 1e-8  # squared correlations this close may be ranked either way by rounding


@dataclass(frozen=True)
class Attempt:
    """What steps 2 to 4 give. Confusion counts are [[TN, FP], [FN, TP]]."""

    problem: Problem
    scaled: np.ndarray
    sweeps: dict[str, Sweep]
    metric: str
    choice: Choice
    confusion: dict[str, np.ndarray]

    def answers(self) -> Answers:
        return Answers(
            accuracy_raw=first_accuracy(self.problem, self.problem.X),
            accuracy_scaled=first_accuracy(self.problem, self.scaled),
            best_k=self.choice.k,
            best_metric=self.metric,
            cv_accuracy=self.choice.accuracy,
            models={name: _scores(counts) for name, counts in self.confusion.items()},
        )

    def checksums(self, filled: dict[str, list[int]]) -> dict[str, float]:
        """A few numbers for each array that is marked; kit/marking.py has the same sums.

        `filled` holds the places, in the flattened training and test rows, of missing values.
        """
        X, y, train, test = self.problem.X, self.problem.y, self.problem.train, self.problem.test
        labels = {"y": y, "y_train": y[train], "y_test": y[test]}
        return {
            **{name: int(codes @ np.arange(1, len(codes) + 1)) for name, codes in labels.items()},
            **{
                f"{side}_filled.{place}": float(X[rows[place // X.shape[1]], place % X.shape[1]])
                for side, rows in [("train", train), ("test", test)]
                for place in filled[side]
            },
            "train_offset": round(float(np.abs(self.scaled[train].mean(axis=0)).max()), 6),
            "test_spread": float(np.mean(self.scaled[test] ** 2)),
        }


def right_attempt(problem: Problem) -> Attempt:
    return _attempt(problem, standardize(problem.X, problem.train), problem.folds)


def later_mistakes(right: Attempt) -> dict[str, Attempt]:
    """The attempts of students who get step 1 right, and then make one mistake."""
    problem = right.problem
    turned = {name: counts[::-1, ::-1] for name, counts in right.confusion.items()}
    return {
        "no_scaling": _attempt(problem, problem.X, problem.folds),
        "scaler_on_all_rows": _attempt(problem, standardize(problem.X, slice(None)), problem.folds),
        "k_chosen_on_test": _attempt(problem, right.scaled, [(problem.train, problem.test)]),
        "flipped_in_scoring": replace(right, confusion=turned),
    }


def scaled_inside_folds(right: Attempt) -> ChoiceWithScores:
    """What a student gets who scales inside each fold, which is stricter than the activity asks."""
    problem = right.problem
    metric, choice = choose_among(_sweep_metrics(problem, problem.X, problem.folds, "standard"))
    predicted = _predict_knn(problem, right.scaled, choice.k, metric)
    scores = _scores(confusion_counts(problem.y[problem.test], predicted, 2))
    return {
        "best_k": choice.k,
        "best_metric": metric,
        "cv_accuracy": choice.accuracy,
        "knn": scores,
    }


def standardize(X: np.ndarray, fitted_on: np.ndarray | slice) -> np.ndarray:
    # scikit-learn's own scaler, so that the tree meets the very numbers that a student's does.
    return StandardScaler().fit(X[fitted_on]).transform(X)


def first_accuracy(problem: Problem, X: np.ndarray) -> float:
    """The test accuracy of k-NN before any k is chosen."""
    predicted = _predict_knn(problem, X, FIRST_K, "euclidean")
    return float(np.mean(predicted == problem.y[problem.test]))


def fit_rivals(problem: Problem, X: np.ndarray) -> dict[str, GaussianNB | DecisionTreeClassifier]:
    tree = DecisionTreeClassifier(max_depth=TREE_DEPTH, random_state=problem.seed)
    rows = X[problem.train], problem.y[problem.train]
    return {"naive_bayes": GaussianNB().fit(*rows), "tree": tree.fit(*rows)}


def _attempt(problem: Problem, scaled: np.ndarray, choose_on: list[Split]) -> Attempt:
    """Work from the `scaled` features, and choose k and the metric on the splits `choose_on`."""
    sweeps = _sweep_metrics(problem, scaled, choose_on)
    metric, choice = choose_among(sweeps)
    predicted = {"knn": _predict_knn(problem, scaled, choice.k, metric)}
    for name, model in fit_rivals(problem, scaled).items():
        predicted[name] = model.predict(scaled[problem.test])
    truth = problem.y[problem.test]
    confusion = {name: confusion_counts(truth, labels, 2) for name, labels in predicted.items()}
    return Attempt(problem, scaled, sweeps, metric, choice, confusion)


def _sweep_metrics(
    problem: Problem, X: np.ndarray, splits: list[Split], scale: str | None = None
) -> dict[str, Sweep]:
    ks = range(1, problem.max_k + 1)
    return {
        metric: sweep_k(X, problem.y, ks, splits, metric, scale, distance_ties="row_order")
        for metric in METRICS
    }


def _predict_knn(problem: Problem, X: np.ndarray, k: int, metric: str) -> np.ndarray:
    (neighbors,) = split_neighbors(X, [(problem.train, problem.test)], k, metric)
    return vote(problem.y[neighbors], classes=2).winners[:, -1]


def _scores(counts: np.ndarray) -> Scores:
    return cast(Scores, outcome_of_counts(counts))


def rows_under_noise(problem: Problem) -> list[np.ndarray]:
    """The training and the test rows of step 6, drawn as the notebook draws them."""
    return [
        rows[np.random.RandomState(problem.seed).permutation(len(rows))[:most]]
        for rows, most in zip((problem.train, problem.test), NOISE_ROWS, strict=True)
    ]


def noisy_problems(problem: Problem) -> dict[int, Problem]:
    """The standardised slice with each number of noise columns appended."""
    train, test = rows_under_noise(problem)
    rows = np.concatenate([train, test])
    scaled = standardize(problem.X, problem.train)[rows]
    first, second = np.split(np.arange(len(rows)), [len(train)])
    clean = replace(problem, y=problem.y[rows], train=first, test=second, folds=[])
    noise = np.random.RandomState(problem.seed).normal(size=len(rows) * max(NOISE_COLUMNS))
    return {
        count: replace(clean, X=np.hstack([scaled, np.resize(noise, (len(rows), count))]))
        for count in NOISE_COLUMNS
    }


def measure_noise(noisy: Problem) -> UnderNoise:
    """Test accuracy, the mean ratio of nearest to farthest distance, and the shell's volume."""
    train, test = noisy.X[noisy.train], noisy.X[noisy.test]
    distances = cdist(test, train)
    nearest, farthest = distances.min(axis=1), distances.max(axis=1)
    return UnderNoise(
        knn=first_accuracy(noisy, noisy.X),
        naive_bayes=GaussianNB().fit(train, noisy.y[noisy.train]).score(test, noisy.y[noisy.test]),
        distance_ratio=np.mean(nearest / np.where(farthest > 0, farthest, 1)),
        shell_fraction=float(shell_fraction(noisy.X.shape[1], SHELL_THICKNESS)),
    )


def columns_to_select(noisy: Problem, features: int) -> int:
    """How many columns students keep: more than usual if the cut would fall between equals."""
    scores = np.sort(_class_correlations(noisy))[::-1]
    count = min(features, SELECTED_COLUMNS)
    return count + int(np.argmax(-np.diff(scores[count - 1 :]) > _EQUAL_SCORES))


def rescued(noisy: Problem, selected: int) -> dict[str, np.ndarray]:
    """All rows as each rescue leaves them: what `SelectKBest` and `PCA` give, up to a rotation."""
    best = np.argsort(_class_correlations(noisy), kind="stable")[-selected:]
    centered = noisy.X - noisy.X[noisy.train].mean(axis=0)
    train = centered[noisy.train]
    # The rows' products give the same axes as the columns', and there are at most 1,400 rows.
    _, loadings = eigh(train @ train.T, subset_by_index=[len(train) - COMPONENTS, len(train) - 1])
    axes = train.T @ loadings
    return {"selection": noisy.X[:, best], "pca": centered @ (axes / np.linalg.norm(axes, axis=0))}


def _class_correlations(problem: Problem) -> np.ndarray:
    """Each column's squared correlation with the class, which ranks them as the F-test does."""
    X, y = problem.X[problem.train], problem.y[problem.train]
    X, y, varies = X - X.mean(axis=0), y - y.mean(), np.ptp(X, axis=0) > 0
    spreads = (X**2).sum(axis=0) * (y @ y or 1)
    return np.where(varies, (y @ X) ** 2, 0) / np.where(varies, spreads, 1)
