"""Accuracy against k, or against a tree's leaves, over many random splits."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
import pandas as pd
from sklearn import config_context
from sklearn.tree import DecisionTreeClassifier

from knnlab.neighbors.search import Split, split_neighbors
from knnlab.neighbors.votes import vote_counts
from knnlab.results.store import Metrics


def draw_splits(
    random: np.random.RandomState, rows: int, test_share: float, count: int
) -> list[Split]:
    """What `count` calls of `train_test_split` draw from `random`, without their overhead.

    >>> draw_splits(np.random.RandomState(0), rows=4, test_share=0.25, count=1)
    [(array([3, 1, 0]), array([2]))]
    """
    tested = math.ceil(test_share * rows)
    orders = (random.permutation(rows) for _ in range(count))
    return [(order[tested:], order[:tested]) for order in orders]


@dataclass(frozen=True)
class Curve:
    """`accuracy` is (splits, len(values)): a column for each value of `setting`."""

    setting: str
    values: Sequence[int]
    accuracy: np.ndarray

    @property
    def mean(self) -> np.ndarray:
        # Rounded, so that the order of the sum cannot decide between equal means.
        return self.accuracy.mean(axis=0).round(12)

    @property
    def error(self) -> np.ndarray:
        """The lecture's error bar, which treats the splits as independent."""
        return self.accuracy.std(axis=0) / math.sqrt(len(self.accuracy))

    @property
    def best(self) -> int:
        """The value with the best mean; among equals, the first."""
        return self.values[int(self.mean.argmax())]

    @property
    def overlapping(self) -> list[int]:
        """The values whose error bar overlaps the best one's, which is itself among them."""
        mean, error = self.mean, self.error
        reaches = mean + error >= (mean - error)[mean.argmax()]
        return np.asarray(self.values)[reaches].tolist()

    def table(self) -> pd.DataFrame:
        return pd.DataFrame(
            {
                self.setting: self.values,
                "splits": len(self.accuracy),
                "test_accuracy": self.mean,
                "standard_error": self.error,
                "is_best": np.equal(self.values, self.best),
                "overlaps_best": np.isin(self.values, self.overlapping),
            }
        )

    def metrics(self) -> Metrics:
        return {
            f"best_{self.setting}": self.best,
            "best_accuracy": self.mean.max(),
            "best_accuracy_se": self.error[self.mean.argmax()],
            f"overlapping_{self.setting}": self.overlapping,
        }


def knn_curves(
    X: np.ndarray, y: np.ndarray, ks: Sequence[int], draws: Sequence[Sequence[Split]]
) -> list[Curve]:
    """A curve for each list of splits, of which each k in turn takes an equal part for itself.

    One search of the table serves them all. `y` holds class numbers from 0.
    """
    found = split_neighbors(X, list(chain(*draws)), max(ks))
    classes, curves = y.max() + 1, []
    for splits in draws:
        turns = np.repeat(ks, len(splits) // len(ks))
        accuracy = [
            np.mean(vote_counts(y[next(found)[:, :k]], classes).argmax(axis=1) == y[test])
            for k, (_, test) in zip(turns, splits, strict=True)
        ]
        curves.append(Curve("k", ks, np.reshape(accuracy, (len(ks), -1)).T))
    return curves


def knn_test_and_training(
    X: np.ndarray, y: np.ndarray, ks: Sequence[int], splits: Sequence[Split]
) -> list[Curve]:
    """The curves on the test rows and on the training rows, where each row is its own neighbour."""
    return knn_curves(X, y, ks, [splits, [(train, train) for train, _ in splits]])


def tree_test_and_training(
    X: np.ndarray, y: np.ndarray, leaves: Sequence[int], test_share: float, splits: int, seed: int
) -> list[Curve]:
    """Each size in turn draws its own splits, and each tree draws from the same generator."""
    random, X = np.random.RandomState(seed), X.astype(np.float32)
    accuracy = np.empty((2, splits, len(leaves)))
    for column, size in enumerate(leaves):
        for row in range(splits):
            ((train, test),) = draw_splits(random, len(X), test_share, 1)
            right = _grow(X[train], y[train], size, random).predict(X, check_input=False) == y
            accuracy[:, row, column] = right[test].mean(), right[train].mean()
    return [Curve("leaves", leaves, side) for side in accuracy]


def tree_accuracy(
    X: np.ndarray,
    y: np.ndarray,
    leaves: Sequence[int],
    splits: Sequence[Split],
    random: np.random.RandomState,
) -> np.ndarray:
    """Test accuracy with the same splits for every size: (splits, len(leaves)).

    A tree grows best leaf first and numbers its nodes as it goes, so the tree with n leaves is
    the first 2n - 1 nodes of any larger one, and one fit serves every size.
    """
    X, accuracy = X.astype(np.float32), []
    for train, test in splits:
        model = _grow(X[train], y[train], max(leaves), random)
        nodes = np.arange(model.tree_.node_count)
        visited = model.tree_.decision_path(X[test]).toarray()
        deepest = np.maximum.accumulate(visited * nodes, axis=1)
        reached = deepest[:, np.minimum(2 * np.array(leaves) - 2, nodes[-1])]
        answers = model.classes_[model.tree_.value[:, 0].argmax(axis=1)]
        accuracy.append((answers[reached] == y[test, None]).mean(axis=0))
    return np.array(accuracy)


def predict_by_tree(X: np.ndarray, y: np.ndarray, queries: np.ndarray, leaves: int) -> np.ndarray:
    return DecisionTreeClassifier(max_leaf_nodes=leaves, random_state=0).fit(X, y).predict(queries)


def _grow(
    X: np.ndarray, y: np.ndarray, leaves: int, random: np.random.RandomState
) -> DecisionTreeClassifier:
    # scikit-learn's checks of its input would cost more than these fits.
    with config_context(skip_parameter_validation=True):
        model = DecisionTreeClassifier(max_leaf_nodes=leaves, random_state=random)
        return model.fit(X, y, check_input=False)
