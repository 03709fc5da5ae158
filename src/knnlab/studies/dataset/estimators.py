"""What the study adds to the public estimators: a tuned tree, two references and word counts.

Each takes a table as the public estimators do, with categories and missing values.
"""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.optimize import minimize_scalar
from scipy.sparse import csr_array
from scipy.special import log_softmax, softmax
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.ensemble import RandomForestClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.tree import DecisionTreeClassifier

from knnlab.classifiers.base import TableClassifier
from knnlab.classifiers.encoding import fit_encoding
from knnlab.classifiers.features import Selection, show_value
from knnlab.classifiers.prototype import PrototypeClassifier
from knnlab.evaluation.plan import Split, deal_folds, thinned
from knnlab.neighbors.scaling import Scaling
from knnlab.neighbors.threads import one_blas_thread, thread_count
from knnlab.studies.dataset.settings import MOST_WORDS

LEAVES = sorted(base * 2**power for base in (2, 3) for power in range(12))  # 2, 3, 4, 6, ...

_SPARSE_BELOW = 0.1  # the share of a matrix that is not 0
_INNER_FOLDS = 3
_ONE_INNER_FOLD_ABOVE = 3_000  # rows
_MOST_IN_INNER_FOLD = 2_000  # rows
_TREE_DIGITS = 5  # of a feature's spread; float32 leaves noise beyond them
_MOST_FOR_LOGISTIC = 50_000  # rows
_MOST_FOR_EACH_TREE = 20_000  # rows, in the forest
_THREADED_FROM = 2_000  # rows; for fewer, a tree is grown before a thread can be handed it
_MOST_WORD_CELLS = 20_000_000
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"  # Chinese and Japanese, where a character is a word


def inner_splits(labels: np.ndarray, groups: np.ndarray | None, seed: int) -> list[Split]:
    """Three folds of the training rows or, if they are many, a part of one."""
    rng = np.random.default_rng(seed)
    splits = deal_folds(labels, groups, _INNER_FOLDS, rng)
    if len(labels) <= _ONE_INNER_FOLD_ABOVE:
        return splits
    fitted, held = splits[0]
    return [(fitted, held[thinned(labels[held], _MOST_IN_INNER_FOLD, rng)])]


@dataclass(eq=False, repr=False)
class _Wrapped(TableClassifier):
    """A scikit-learn `model_`, fitted on standardised numbers and one-hot categories."""

    class_weight: str | None = None
    categorical: Selection = None
    counts: Selection = "auto"
    random_state: int = 0

    def predict_proba(self, X: Any) -> np.ndarray:
        return self.model_.predict_proba(self._matrix(self._read(X)))

    def _fit_matrix(self, X: Any, y: Any) -> tuple[Any, np.ndarray]:
        values, labels = self._read_training(X, y)
        self.encoding_ = fit_encoding(self.features_, values)
        matrix, scaled = self.encoding_.apply(values), ~self.encoding_.unscaled
        # Trees work in float32, which huge offsets and tiny units would defeat. Centring on the
        # median keeps a column of mostly zeros sparse.
        center, spread = np.zeros(len(scaled)), np.ones(len(scaled))
        center[scaled], spread[scaled] = np.median(matrix[:, scaled], 0), matrix[:, scaled].std(0)
        self.scaling_ = Scaling(center, np.where(spread > 0, spread, 1))
        self.is_sparse_ = (matrix != center).mean() < _SPARSE_BELOW
        return self._matrix(values), labels

    def _matrix(self, values: np.ndarray) -> Any:
        matrix = self.scaling_.apply(self.encoding_.apply(values))
        matrix.clip(-1e30, 1e30, out=matrix)
        return csr_array(matrix) if self.is_sparse_ else matrix


class Logistic(_Wrapped):
    """Logistic regression with scikit-learn's default penalty, on up to 50,000 rows."""

    def fit(self, X: Any, y: Any) -> Self:
        matrix, labels = self._fit_matrix(X, y)
        rows = thinned(labels, _MOST_FOR_LOGISTIC, np.random.default_rng(self.random_state))
        self.model_ = LogisticRegression(class_weight=self.class_weight, max_iter=200)
        quiet = warnings.catch_warnings(action="ignore", category=ConvergenceWarning)
        with quiet, one_blas_thread():
            self.model_.fit(matrix[rows], labels[rows])
        return self


@dataclass(eq=False, repr=False)
class Forest(_Wrapped):
    """scikit-learn's default random forest, each of whose trees draws up to 20,000 rows."""

    trees: int = 100

    def fit(self, X: Any, y: Any) -> Self:
        matrix, labels = self._fit_matrix(X, y)
        self.model_ = RandomForestClassifier(
            self.trees,
            max_samples=_MOST_FOR_EACH_TREE if len(labels) > _MOST_FOR_EACH_TREE else None,
            n_jobs=thread_count() if len(labels) >= _THREADED_FROM else None,
            random_state=self.random_state,
        ).fit(matrix, labels)
        self.model_.n_jobs = None  # threads would add up the votes in no fixed order
        self.class_sizes_ = np.bincount(labels)
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        proba = super().predict_proba(X)
        if self.class_weight is None:
            return proba
        # Weights on the rows would change next to nothing, since every leaf is pure anyway.
        proba /= self.class_sizes_
        return proba / proba.sum(axis=1, keepdims=True)


@dataclass(eq=False, repr=False)
class TunedTree(_Wrapped):
    """A decision tree with the fewest leaves that do best on inner folds."""

    criterion: str = "accuracy"
    pos_label: Any = None

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        matrix, labels = self._fit_matrix(X, y)
        self.model_ = self._grow(matrix, labels, self._best_leaves(matrix, labels, groups))
        return self

    def path(self, query: Any) -> tuple[list[str], int]:
        """One row's tests in the table's own units and words, and the training rows in its leaf."""
        values, nodes, encoding = self._read(query), self.model_.tree_, self.encoding_
        visited = self.model_.decision_path(self._matrix(values)).indices
        tests = []
        for node, child in pairwise(visited):
            at, above = nodes.feature[node], child == nodes.children_right[node]
            feature, category = encoding.source[at], encoding.category[at]
            if np.isnan(category):
                center, spread = self.scaling_.center[at], self.scaling_.spread[at]
                limit = center + nodes.threshold[node] * spread
                limit = round(float(limit), _TREE_DIGITS - int(np.log10(spread))) + 0.0
                test = f"{'>' if above else '≤'} {show_value(limit)}"
            else:
                test = f"{'is' if above else 'is not'} {self.features_.value(feature, category)}"
            filled = " (filled in)" if np.isnan(values[0, feature]) else ""
            tests.append(f"{self.features_.names[feature]} {test}{filled}")
        return tests, int(nodes.n_node_samples[visited[-1]])

    def _grow(self, matrix: Any, labels: np.ndarray, leaves: int) -> DecisionTreeClassifier:
        return DecisionTreeClassifier(
            max_leaf_nodes=leaves, class_weight=self.class_weight, random_state=self.random_state
        ).fit(matrix, labels)

    def _best_leaves(self, matrix: Any, labels: np.ndarray, groups: Any) -> int:
        scorer = self._scorer(labels, groups)
        splits, parts = inner_splits(labels, scorer.groups, self.random_state), []
        for fitted, held in splits:
            model = self._grow(matrix[fitted], labels[fitted], LEAVES[-1])
            parts.append(np.zeros((len(held), len(LEAVES), len(self.classes_))))
            parts[-1][:, :, model.classes_] = proba_by_size(model, matrix[held])
        held = np.concatenate([held for _, held in splits])
        return LEAVES[scorer.subset(held)(np.concatenate(parts)).score.argmax()]


def proba_by_size(model: DecisionTreeClassifier, matrix: Any) -> np.ndarray:
    """What the tree said when it had each number of `LEAVES`: (rows, sizes, classes).

    It grows best split first and numbers its nodes as they appear, so the tree of n leaves is
    its first 2n - 1 nodes, and one fit serves every size.
    """
    tree = model.tree_
    parent = np.zeros(tree.node_count, dtype=np.intp)
    forks = np.flatnonzero(tree.children_left >= 0)
    parent[tree.children_left[forks]] = parent[tree.children_right[forks]] = forks
    node = model.apply(matrix)
    reached = np.empty((len(node), len(LEAVES)), dtype=np.intp)
    for column in reversed(range(len(LEAVES))):
        while (beyond := node >= 2 * LEAVES[column] - 1).any():
            node[beyond] = parent[node[beyond]]
        reached[:, column] = node
    return tree.value[reached, 0]


class CalibratedPrototypes(PrototypeClassifier):
    """Prototypes with probabilities: a softmax of the squared distances, as sharp as fits best."""

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        super().fit(X, y, groups)
        squares, labels = self.distances(X) ** 2, np.searchsorted(self.classes_, y)
        unit = squares.mean() or 1.0
        # As in Platt's scaling, a little doubt keeps classes that lie apart from certainty.
        targets = np.full(squares.shape, 1 / squares.size)
        targets[np.arange(len(labels)), labels] = 1
        targets /= np.bincount(labels)[labels, None]

        def loss(log_sharpness: float) -> float:
            return -(targets * log_softmax(-np.exp(log_sharpness) * squares / unit, axis=1)).sum()

        self.sharpness_ = np.exp(minimize_scalar(loss, bounds=(-5, 10)).x.round(3)) / unit
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        return softmax(-self.sharpness_ * self.distances(X) ** 2, axis=1)


@dataclass(eq=False, repr=False)
class WordCounts(TransformerMixin, BaseEstimator):
    """Replaces the `text` columns by counts of the training rows' commonest words, `names_`."""

    text: Sequence[str] = ()

    def fit(self, X: Any, y: Any = None) -> Self:
        self.counters_, self.names_ = {}, []
        for column in self.text:
            most = min(MOST_WORDS, _MOST_WORD_CELLS // len(X)) // len(self.text)
            pattern = f"[{_UNSPACED}]|[^\\W{_UNSPACED}]+"
            counter = CountVectorizer(token_pattern=pattern, max_features=max(most, 1))
            texts = X[column].fillna("")
            # It refuses to fit on no words at all, as a fold of a nearly empty column can have.
            counter.fit(texts if any(map(counter.build_analyzer(), texts)) else ["none"])
            self.counters_[column] = counter
            self.names_ += [f"“{word}” in {column}" for word in counter.get_feature_names_out()]
        return self

    def transform(self, X: Any) -> Any:
        if not self.text:
            return X
        counts = [each.transform(X[name].fillna("")) for name, each in self.counters_.items()]
        matrix = np.hstack([part.astype(float).toarray() for part in counts])
        words = pd.DataFrame(matrix, X.index, self.names_, copy=False)
        return pd.concat([X.drop(columns=list(self.text)), words], axis="columns")
