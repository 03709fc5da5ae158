"""k-nearest-neighbour classification under the exact neighbour rule."""

from typing import Any, Self

import numpy as np
from sklearn.utils.validation import check_is_fitted

from knnlab.classifiers.base import TableClassifier
from knnlab.classifiers.columns import Categorical
from knnlab.classifiers.space import Weighting, fit_space
from knnlab.errors import InputError
from knnlab.evaluation.choice import choose_k
from knnlab.evaluation.sweep import sweep_k
from knnlab.neighbors.rule import check_k, check_metric
from knnlab.neighbors.search import Searcher
from knnlab.neighbors.votes import check_ties, vote, vote_counts

_USUAL_K = 5  # what column weights are cross-validated for, while k is still to be chosen


class NeighborClassifier(TableClassifier):
    """A classifier that keeps its training rows, as `points_` in `space_` with `labels_`."""

    metric: str = "euclidean"
    scale: str | None = "standard"
    column_weights: Weighting = None

    def _fit_points(self, X: Any, y: Any, k: int = _USUAL_K) -> None:
        check_metric(self.metric)
        cells, self.labels_ = self._read_training(X, y)
        if len(cells) == 1:
            raise InputError("there is only one sample to learn from; give at least two rows")
        self.space_, self.points_ = fit_space(
            self.columns_,
            cells,
            self.labels_,
            self.scale,
            self.column_weights,
            k=k,
            metric=self.metric,
        )
        self.column_weights_ = self.space_.column_weights
        self.searcher_ = Searcher(self.points_, self.metric, self.space_.weights)


class KNNClassifier(NeighborClassifier):
    """The vote of the k nearest training rows, ordered by distance and then by row number.

    Numbers are scaled, two symbols are 0 or 1 apart, and a missing cell takes the training
    rows' mean or mode.

    Parameters
    ----------
    n_neighbors : k, or "auto" for the k up to 25 with the best leave-one-out accuracy.
    metric : "euclidean", "manhattan" or "cosine".
    scale : "standard", "minmax", "pooled" or None.
    ties : a tied vote goes to the "first_label", or to the class with the "nearest" neighbour.
    column_weights : None, a weight for each column, "spread" (from within-class spread), or
        chosen by cross-validation: "cv" grades the columns, and "select" keeps the best.
    categorical : names or positions of numeric columns that hold codes, or "all".

    Attributes
    ----------
    n_neighbors_ : the k in use.
    choice_ : with "auto", the best `k`, its `accuracy`, the `k_range` that the data cannot tell
        from it, and how many predictions were `tie_decided`. Otherwise None.
    column_weights_ : shape (columns,).

    Examples
    --------
    >>> X, y = [[0], [1], [2], [10], [11], [12]], ["low"] * 3 + ["high"] * 3
    >>> KNNClassifier(n_neighbors=3).fit(X, y).predict([[3], [9]]).tolist()
    ['low', 'high']
    >>> KNNClassifier(n_neighbors="auto").fit(X, y).choice_.k_range
    (1, 3)
    """

    def __init__(
        self,
        n_neighbors: int | str = 5,
        metric: str = "euclidean",
        scale: str | None = "standard",
        ties: str = "first_label",
        *,
        column_weights: Weighting = None,
        categorical: Categorical = None,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.metric = metric
        self.scale = scale
        self.ties = ties
        self.column_weights = column_weights
        self.categorical = categorical

    def fit(self, X: Any, y: Any) -> Self:
        """Keep a table (rows, columns) and its labels (rows,)."""
        check_ties(self.ties)
        if self.n_neighbors == "auto":
            self._fit_points(X, y)
            sweep = sweep_k(
                self.points_,
                self.labels_,
                cv="loo",
                metric=self.metric,
                scale=None,
                ties=self.ties,
                weights=self.space_.weights,
            )
            choice = choose_k(sweep)
            k = choice.k
        elif isinstance(self.n_neighbors, int | np.integer):
            choice, k = None, int(self.n_neighbors)
            self._fit_points(X, y, k)
            check_k(k, len(self.points_))
        else:
            raise InputError(f"n_neighbors is {self.n_neighbors!r}; give a whole number or 'auto'")
        self.choice_, self.n_neighbors_ = choice, k
        return self

    def kneighbors(
        self, X: Any = None, n_neighbors: int | None = None, return_distance: bool = True
    ) -> Any:
        """Distances to the nearest training rows, and their row numbers: both (rows, k).

        With no X, each training row's neighbours among the others.
        """
        check_is_fitted(self)
        queries = None if X is None else self.space_.points(self._read(X))
        k = self.n_neighbors_ if n_neighbors is None else n_neighbors
        found = self.searcher_.nearest(queries, k)
        return (found.distances, found.indices) if return_distance else found.indices

    def predict_proba(self, X: Any) -> np.ndarray:
        """Each class's share of the vote, shape (rows, classes)."""
        return vote_counts(self._neighbor_labels(X), len(self.classes_)) / self.n_neighbors_

    def predict(self, X: Any) -> np.ndarray:
        """The winning label for each row."""
        labels = self._neighbor_labels(X)
        return self.classes_[vote(labels, len(self.classes_), self.ties).winners[:, -1]]

    def _neighbor_labels(self, X: Any) -> np.ndarray:
        indices = self.kneighbors(X, return_distance=False)
        return self.labels_[indices]
