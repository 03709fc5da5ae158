"""k-NN that stacks the evidence of several neighbourhoods under learnt distances."""

from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import softmax
from sklearn.utils.validation import check_is_fitted

from knnlab.classifiers.base import GroupAwareClassifier
from knnlab.classifiers.features import Selection
from knnlab.classifiers.inputs import ClassWeight, class_weights, read_groups
from knnlab.classifiers.stacked.columns import Columns
from knnlab.classifiers.stacked.distances import learn_distances
from knnlab.classifiers.stacked.evidence import VOTERS, BaseLearner
from knnlab.classifiers.stacked.rows import HELD_OUT, DistinctRows
from knnlab.classifiers.stacking import stack
from knnlab.neighbors.threads import blocks, one_blas_thread

_PRIOR_WEIGHTS = (0.3, 1.0)  # of a vote and of kriging, until held-out rows say otherwise
_PENALTY = 0.3  # log loss for each half of a squared step away from the prior
_VALUES_AT_ONCE = 2**19  # of each array that a block of queries needs


@dataclass(frozen=True)
class Explanation:
    """Why `StackedKNNClassifier` gave one answer.

    Attributes
    ----------
    prediction : label
    scores : DataFrame with a row per class
        Its `offset`, the sum of its rows' `shares`, their total `score`, and the `probability`,
        which is the softmax of the scores.
    rows : DataFrame with a row per training row that took part, largest share first
        The index is its position in the training table. Its signed `share` goes to the score of
        its own `class`. `manhattan` and `euclidean` are its distances, where it is a neighbour.
    features : DataFrame with a row per feature, most important first
        Its share of the `manhattan` and of the `euclidean` distance between training rows, and
        its `importance`, their mean by the stack's weights.
    """

    prediction: Any
    scores: pd.DataFrame
    rows: pd.DataFrame
    features: pd.DataFrame


@dataclass(eq=False, repr=False)
class StackedKNNClassifier(GroupAwareClassifier):
    """Nearest neighbours under two learnt distances, with nothing to tune.

    Each distance gives a wide vote and a kriging estimate for each class. Their weights are
    fitted on training rows that were held out, with their groups or else their exact copies, while
    the distances were learnt. The result does not depend on the order of the rows or on the names
    of the classes.

    Parameters
    ----------
    class_weight : dict, "balanced" or None, default=None
        Multiplies each class's probability, before they are scaled to sum to 1. "balanced" makes
        all classes equally likely beforehand.
    categorical : list of str or int, "all" or None, default=None
        Numeric features that hold codes. Text, and pandas categories, need not be listed.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    weights_ : ndarray of shape (2, 2)
        The stack's weights. The rows are the Manhattan and the Euclidean distance, and the columns
        are the vote and kriging.
    offsets_ : ndarray of shape (n_classes,)
        Each class's score before any neighbour is counted.
    feature_importances_ : ndarray of shape (n_features,)
        Each feature's share of the distances between training rows.
    n_features_in_ : int
    feature_names_in_ : ndarray of shape (n_features,)
        Defined only if `X` has names that are all strings.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> X, y = load_wine(return_X_y=True)
    >>> model = StackedKNNClassifier().fit(X[::2], y[::2])
    >>> model.score(X[1::2], y[1::2]) > 0.95
    True
    """

    counts = "auto"  # so that a wide sparse table is cut to its common words before it is dense
    _keeps_sparse = True

    _: KW_ONLY
    class_weight: ClassWeight = None
    categorical: Selection = None

    @one_blas_thread()
    def _fit(self, X: Any, y: Any, groups: Any) -> None:
        values, labels = self._read_training(X, y)
        groups = read_groups(groups, len(labels))
        class_weight = class_weights(self.class_weight, self.classes_, labels)
        self._columns = Columns(self.features_, values)
        self._rows = rows = DistinctRows(self._columns.apply(values), labels)
        self._learners = self._fit_learners(rows.matrix, rows.counts)
        self._fit_stack(groups)
        with np.errstate(divide="ignore"):
            self._log_class_weight = 0 if class_weight is None else np.log(class_weight)
        self.offsets_ = self._offsets[rows.of_class] + self._log_class_weight

    @one_blas_thread()
    def predict_proba(self, X: Any) -> np.ndarray:
        """Each class's probability.

        Parameters
        ----------
        X : DataFrame, array or sparse matrix of shape (n_queries, n_features)

        Returns
        -------
        proba : ndarray of shape (n_queries, n_classes)
        """
        values = self._read(X)
        size = _VALUES_AT_ONCE / (VOTERS + len(self.classes_) + len(self._columns.source))
        scores = []
        for part in blocks(values.shape[0], size):
            queries = self._columns.apply(values[part])
            copies = self._rows.find(queries)
            scores.append(self._scores(_evidence(self._learners, queries, copies), copies)[0])
        return softmax(np.vstack(scores)[:, self._rows.of_class] + self._log_class_weight, axis=1)

    @one_blas_thread()
    def explain(self, query: Any) -> Explanation:
        """The training rows that decide one answer, and the features that the distances rely on.

        Parameters
        ----------
        query : list, one-row table, or mapping from feature name to value

        Returns
        -------
        explanation : Explanation
            A class's score is its offset plus the shares of its rows.
        """
        check_is_fitted(self)
        rows, queries = self._rows, self._columns.apply(self.features_.read_query(query)[None])
        copies = rows.find(queries)
        found = [learner.evidence(queries, copies) for learner in self._learners]
        scores, from_copies = self._scores(np.hstack([each.values for each in found]), copies)
        parts, distances = np.zeros(rows.counts.shape), {}
        parts[copies] = from_copies  # 0 if there is no copy
        for learner, evidence, weights in zip(self._learners, found, self.weights_, strict=True):
            parts += learner.contributions(evidence, weights)
            distances[learner.distance.metric] = np.full(len(parts), np.nan)
            distances[learner.distance.metric][evidence.rows] = evidence.distances
        shares = parts[rows.of_row, rows.labels] / rows.counts[rows.of_row, rows.labels]
        labels = rows.of_class.argsort()[rows.labels]
        table = pd.DataFrame({"class": self.classes_[labels], "share": shares})
        table = table.assign(**{metric: far[rows.of_row] for metric, far in distances.items()})
        scores = scores[0, rows.of_class] + self._log_class_weight
        totals = {"offset": self.offsets_, "shares": np.bincount(labels, shares), "score": scores}
        return Explanation(
            self.classes_[scores.argmax()],
            pd.DataFrame({**totals, "probability": softmax(scores)}, index=self.classes_),
            table[shares != 0].sort_values("share", key=abs, ascending=False, kind="stable"),
            self._reliance().sort_values("importance", ascending=False, kind="stable"),
        )

    @property
    def feature_importances_(self) -> np.ndarray:
        check_is_fitted(self)
        return np.array(self._reliance()["importance"])

    def _reliance(self) -> pd.DataFrame:
        source, names = self._columns.source, self.features_.names
        shares = {
            distance.metric: np.bincount(source, distance.reliance(self._rows.matrix), len(names))
            for distance in (learner.distance for learner in self._learners)
        }
        table = pd.DataFrame(shares, index=names)
        weights = self.weights_.sum(axis=1) + 1e-12
        return table.assign(importance=table @ weights / weights.sum())

    def _fit_learners(self, matrix: np.ndarray, counts: np.ndarray) -> list[BaseLearner]:
        shares = _shares(counts)
        distances = learn_distances(matrix, shares, self._columns.source)
        return [BaseLearner(distance, matrix, shares) for distance in distances]

    def _hold_out(self, groups: np.ndarray | None) -> Iterator[tuple[np.ndarray, ...]]:
        """Each fold's distinct rows, their evidence from the other folds, and their counts."""
        rows = self._rows
        for counts in rows.folds(groups):
            rest = rows.counts - counts
            kept = rest.any(axis=1)
            counts = counts * rest.any(axis=0)  # no neighbour could name a class that is absent
            if len(held_out := np.flatnonzero(counts.any(axis=1))[:HELD_OUT]):
                copies = np.where(kept, kept.cumsum() - 1, -1)[held_out]  # in other groups
                learners = self._fit_learners(rows.matrix[kept], rest[kept])
                yield held_out, _evidence(learners, rows.matrix[held_out], copies), counts[held_out]

    def _fit_stack(self, groups: np.ndarray | None) -> None:
        """Weigh the evidence on rows that neither shaped the distances nor were searched."""
        weights = np.tile(_PRIOR_WEIGHTS, len(self._learners))
        offsets = np.log(self._learners[0].prior)
        proba = np.full(self._rows.counts.shape, np.nan)
        if folds := list(self._hold_out(groups)):
            held_out, evidence, counts = map(np.concatenate, zip(*folds, strict=True))
            # A class that was never held out keeps its prior, or it would never be predicted.
            seen = counts.any(axis=0)
            prior = np.concatenate([weights, offsets[seen]])
            truth = _shares(counts[:, seen])
            weights, offsets[seen] = stack(evidence[:, :, seen], truth, prior, _PENALTY)
            proba[held_out] = softmax(weights @ evidence + offsets, axis=1)
        self.weights_, self._offsets = weights.reshape(len(self._learners), -1), offsets
        self._copy_prior = self._rows.copy_prior(proba, groups)

    def _scores(self, evidence: np.ndarray, copies: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The scores (queries, classes), and the part of them that exact copies give.

        That part turns the neighbours' probabilities p into copy_prior x p + the copies' counts.
        """
        scores = self.weights_.ravel() @ evidence + self._offsets
        counts = self._rows.counts[copies] * (copies >= 0)[:, None]
        from_copies = np.log1p(counts / (self._copy_prior * softmax(scores, axis=1) + 1e-290))
        return scores + from_copies, from_copies


def _shares(counts: np.ndarray) -> np.ndarray:
    return counts / counts.sum(axis=1, keepdims=True)


def _evidence(learners: list[BaseLearner], queries: np.ndarray, copies: np.ndarray) -> np.ndarray:
    """(queries, kinds, classes), with the vote and the kriging of each learner in turn."""
    return np.hstack([learner.evidence(queries, copies).values for learner in learners])
