"""Decision trees by the thousand. scikit-learn's checks of its input cost more than these fits."""

from collections.abc import Sequence

import numpy as np
from sklearn import config_context
from sklearn.tree import DecisionTreeClassifier

from knnlab.neighbors.search import Split
from knnlab.studies.lecture.experiments.splits import Curve, draw_splits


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
    with config_context(skip_parameter_validation=True):
        model = DecisionTreeClassifier(max_leaf_nodes=leaves, random_state=random)
        return model.fit(X, y, check_input=False)
