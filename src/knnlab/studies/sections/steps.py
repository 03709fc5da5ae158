"""Steps 2 to 4 of the activity, done rightly and done with each of the usual mistakes."""

from dataclasses import dataclass, replace
from typing import cast

import numpy as np
from sklearn.naive_bayes import GaussianNB
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

from knnlab.evaluation.choice import Choice, choose_among
from knnlab.evaluation.scores import confusion_counts
from knnlab.evaluation.sweep import Sweep, sweep_k
from knnlab.neighbors.search import Split, split_neighbors
from knnlab.neighbors.votes import vote
from knnlab.studies.activity import FIRST_K, METRICS, TREE_DEPTH
from knnlab.studies.outcomes import outcome_of_counts
from knnlab.studies.sections.records import Answers, ChoiceWithScores, Scores
from knnlab.studies.sections.split import Problem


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
