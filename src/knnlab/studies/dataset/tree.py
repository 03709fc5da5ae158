"""A decision tree whose size is chosen within the training rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from sklearn.tree import DecisionTreeClassifier

from knnlab.classifiers.encoding import Encoding
from knnlab.neighbors.scaling import Scaling
from knnlab.studies.dataset.rows import Training

SIZES = sorted(base * 2**power for base in (2, 3) for power in range(12))  # 2, 3, 4, 6, ... leaves
_SPARSE_BELOW = 0.1


@dataclass(frozen=True)
class Tree:
    encoding: Encoding
    scaling: Scaling
    model: DecisionTreeClassifier

    def inputs(self, cells: np.ndarray) -> np.ndarray:
        return _single_precision(self.scaling.apply(self.encoding.apply(cells)))

    def proba(self, cells: np.ndarray) -> np.ndarray:
        return self.model.predict_proba(self.inputs(cells))


def fit_tree(training: Training, encoding: Encoding) -> Tree:
    """The tree with the best number of leaves on the inner folds; the smallest among equals."""
    labels, matrix = training.rows.labels, encoding.apply(training.rows.cells)
    # scikit-learn's trees work in float32, which huge offsets and tiny units would defeat.
    # Centring on the median keeps a column of mostly zeros sparse.
    spread = matrix.std(axis=0)
    scaling = Scaling(np.median(matrix, axis=0), np.where(spread > 0, spread, 1))
    inputs = _single_precision(scaling.apply(matrix))
    answers = [
        answers_by_size(
            grow(inputs[fitted], labels[fitted], SIZES[-1], training.seed), inputs[held]
        )
        for fitted, held in training.inner_splits
    ]
    leaves = SIZES[training.scores(training.inner_held, np.concatenate(answers)).argmax()]
    return Tree(encoding, scaling, grow(inputs, labels, leaves, training.seed))


def grow(inputs: np.ndarray, labels: np.ndarray, leaves: int, seed: int) -> DecisionTreeClassifier:
    is_sparse = np.count_nonzero(inputs) < _SPARSE_BELOW * inputs.size
    table: Any = csr_array(inputs) if is_sparse else inputs
    return DecisionTreeClassifier(max_leaf_nodes=leaves, random_state=seed).fit(table, labels)


def answers_by_size(model: DecisionTreeClassifier, inputs: np.ndarray) -> np.ndarray:
    """What the tree answered when it had each of `SIZES` leaves: (rows, sizes).

    It grows best split first and numbers its nodes as they appear, so the tree of n leaves is
    its first 2n - 1 nodes, and one fit serves every size.
    """
    tree = model.tree_
    parent = np.zeros(tree.node_count, dtype=np.intp)
    forks = np.flatnonzero(tree.children_left >= 0)
    parent[tree.children_left[forks]] = parent[tree.children_right[forks]] = forks
    node, reached = tree.apply(inputs), np.empty((len(inputs), len(SIZES)), dtype=np.intp)
    for column in reversed(range(len(SIZES))):
        while (beyond := node >= 2 * SIZES[column] - 1).any():
            node[beyond] = parent[node[beyond]]
        reached[:, column] = node
    return model.classes_[tree.value[:, 0].argmax(axis=1)][reached]


def _single_precision(values: np.ndarray) -> np.ndarray:
    return values.clip(-1e30, 1e30).astype(np.float32)
