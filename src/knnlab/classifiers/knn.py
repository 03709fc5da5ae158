"""k-nearest-neighbour classification under the exact neighbour rule."""

from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from knnlab.classifiers.base import GroupAwareClassifier
from knnlab.classifiers.choice import LeftOutChoice, Voting, choose_left_out, rows_to_leave_out
from knnlab.classifiers.criteria import Scorer
from knnlab.classifiers.features import Selection
from knnlab.classifiers.inputs import (
    ClassWeight,
    check_option,
    check_whole_number,
    class_weights,
    default_metric,
    is_sparse,
)
from knnlab.classifiers.space import Weighting, fit_space
from knnlab.errors import InputError
from knnlab.neighbors.neighborhoods import Neighborhoods, check_ties
from knnlab.neighbors.rule import METRICS, check_k
from knnlab.neighbors.search import Searcher

_USUAL_K = 5  # what feature weights are cross-validated for, while k is still to be chosen


class NeighborClassifier(GroupAwareClassifier):
    """A classifier that keeps its training rows, as `points_` in `space_` with `labels_`."""

    metric: str | None = None
    scale: str | None = "auto"
    column_weights: Weighting = None
    class_weight: ClassWeight = None
    distance_ties: str = "share"
    ties: str = "first_label"
    weights: str = "uniform"
    max_left_out: int | None = None

    def _counts(self) -> Selection:
        return "auto" if self.counts is None and self.scale == "auto" else self.counts

    def _fit_points(self, X: Any, y: Any, groups: Any, k: int = _USUAL_K) -> Scorer:
        """Keep the training rows, and return the scorer for choices made within them."""
        check_ties(self.ties, self.distance_ties)
        check_option("weights", self.weights, ["uniform", "distance"])
        check_whole_number("max_left_out", self.max_left_out, [None])
        values, self.labels_ = self._read_training(X, y, check_finite=False)
        if len(values) == 1:
            raise InputError("there is only one sample to learn from; give at least two rows")
        self.metric_ = self.metric or default_metric(values, self.features_.is_count)
        if self.metric_ == "auto":
            self.metric_ = METRICS[0]  # for the feature weights, until it is chosen
        by_class = class_weights(self.class_weight, self.classes_, self.labels_)
        self.voting_ = Voting(self.distance_ties, self.ties, self.weights == "distance", by_class)
        scorer = self._scorer(self.labels_, groups, by_class)
        is_converted = is_sparse(X) or (isinstance(X, np.ndarray) and X.dtype != values.dtype)
        self.space_, self.points_ = fit_space(
            self.features_,
            values,
            self.labels_,
            "standard" if self.scale == "auto" else self.scale,
            self.column_weights,
            k=k,
            metric=self.metric_,
            voting=self.voting_,
            scorer=scorer,
            copy=not is_converted,  # or a later change to X would change the model
        )
        self.column_weights_ = self.space_.column_weights
        return scorer

    def _searcher(self, metric: str) -> Searcher:
        weights, classes = self.space_.weights, len(self.classes_)
        return Searcher(self.points_, metric, weights, self.labels_, classes, self.distance_ties)


@dataclass(eq=False, repr=False)
class KNNClassifier(NeighborClassifier):
    """The vote of the k nearest training rows.

    Numbers are scaled, two categories are 0 or 1 apart, and a missing value takes the training
    rows' mean or mode. Rows that tie at the k-th distance share the remaining votes.

    Parameters
    ----------
    n_neighbors : int or "auto", default=5
        k. "auto" takes the k with the best leave-one-out `criterion`. It tries 1 to 25, and twice
        as many, up to 400, whenever the best is in the top fifth.
    metric : {"euclidean", "manhattan", "cosine", "auto"} or None, default=None
        None is Euclidean, but cosine for TF-IDF. "auto" chooses the metric along with k, and needs
        `n_neighbors="auto"`.
    scale : {"auto", "standard", "minmax", "pooled"} or None, default="auto"
        How numeric features are scaled. "auto" is "standard", unless the table looks like word
        counts or TF-IDF: sparse or nearly all 0, and never negative. Then it is None.
    ties : {"first_label", "nearest"}, default="first_label"
        A tied vote goes to the first label in sorted order, or to the tied class with the
        closest neighbour.
    weights : {"uniform", "distance"}, default="uniform"
        "distance" weights each vote by 1 / distance. Rows at distance 0 then take the whole vote.
    distance_ties : {"share", "row_order"}, default="share"
        Rows tied at the k-th distance share the remaining votes, or the first rows take them.
    class_weight : dict, "balanced" or None, default=None
        What each class's votes are multiplied by. "balanced" decides as if the classes were of one
        size. Rows count by the same weights when accuracy or log loss makes a choice.
    criterion : {"accuracy", "balanced_accuracy", "f1", "roc_auc", "log_loss"}, default="accuracy"
        What chooses k, the metric and cross-validated `column_weights`.
    pos_label : label, default=None
        The class whose F1 is the criterion. By default the rarer of two, or the mean over more.
    max_left_out : int or None, default=5000
        "auto" leaves out only about this many rows, spread evenly through each class.
    column_weights : array-like of shape (n_features,), str or None, default=None
        What each feature's term in the distance is multiplied by. "spread" uses within-class
        spread. By cross-validation, "cv" grades the features and "select" keeps the best.
    categorical : list of str or int, "all" or None, default=None
        Numeric features that hold codes. Text and booleans are always categorical.
    counts : list of str or int, "all" or None, default=None
        Features that hold word counts or TF-IDF, which are never scaled.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The sorted labels.
    n_neighbors_ : int
        The k in use.
    metric_ : str
        The metric in use.
    choice_ : LeftOutChoice or None
        With "auto": the best `k`, its `score` and `accuracy`, the `k_range` that the data cannot
        tell from it, how many predictions were `tie_decided`, and the `table` of all scores.
    column_weights_ : ndarray of shape (n_features,)
        The feature weights in use.
    n_features_in_ : int
        The number of features seen in `fit`.
    feature_names_in_ : ndarray of shape (n_features,)
        Their names, if they were all strings.

    Examples
    --------
    >>> X, y = [[0], [1], [2], [10], [11], [12]], ["low"] * 3 + ["high"] * 3
    >>> KNNClassifier(n_neighbors=3).fit(X, y).predict([[3], [9]]).tolist()
    ['low', 'high']
    >>> KNNClassifier(n_neighbors="auto").fit(X, y).choice_.k_range
    (1, 3)
    """

    n_neighbors: int | str = 5
    metric: str | None = None
    scale: str | None = "auto"
    ties: str = "first_label"
    _: KW_ONLY
    weights: str = "uniform"
    distance_ties: str = "share"
    class_weight: ClassWeight = None
    criterion: str = "accuracy"
    pos_label: Any = None
    max_left_out: int | None = 5000
    column_weights: Weighting = None
    categorical: Selection = None
    counts: Selection = None

    def _fit(self, X: Any, y: Any, groups: Any) -> None:
        check_whole_number("n_neighbors", self.n_neighbors, ["auto"])
        check_option("metric", self.metric, [*METRICS, "auto", None])
        if self.n_neighbors == "auto":
            self._choose(self._fit_points(X, y, groups))
        elif self.metric == "auto":
            raise InputError('metric="auto" is chosen along with k; set n_neighbors="auto" too')
        else:
            self.n_neighbors_ = int(self.n_neighbors)
            self._fit_points(X, y, groups, self.n_neighbors_)
            check_k(self.n_neighbors_, len(self.points_))
            self.searcher_ = self._searcher(self.metric_)
            self.choice_: LeftOutChoice | None = None

    def _choose(self, scorer: Scorer) -> None:
        # With one feature, Manhattan is Euclidean, and cosine is only a sign.
        is_open = self.metric == "auto" and self.points_.shape[1] > 1
        searchers = {
            each: self._searcher(each) for each in (METRICS if is_open else [self.metric_])
        }
        rows = rows_to_leave_out(self.points_, self.labels_, self.max_left_out)
        choice = choose_left_out(searchers, rows, scorer, self.voting_)
        self.choice_, self.n_neighbors_, self.metric_ = choice, choice.k, choice.metric
        self.searcher_ = searchers[choice.metric]

    def kneighbors(
        self, X: Any = None, n_neighbors: int | None = None, return_distance: bool = True
    ) -> Any:
        """Find the nearest training rows, listed by distance and then by row number.

        Parameters
        ----------
        X : DataFrame, array-like or sparse matrix of shape (n_queries, n_features), default=None
            The queries. With None, each training row's neighbours among the others.
        n_neighbors : int, default=None
            How many to list. By default `n_neighbors_`.
        return_distance : bool, default=True
            Whether to return the distances too.

        Returns
        -------
        distances : ndarray of shape (n_queries, n_neighbors)
            Only with `return_distance`.
        indices : ndarray of shape (n_queries, n_neighbors)
            Positions among the training rows.
        """
        found = self.neighborhoods(X, n_neighbors)
        indices = found.indices.astype(np.intp, copy=False)
        return (found.distances, indices) if return_distance else indices

    def neighborhoods(self, X: Any = None, n_neighbors: int | None = None) -> Neighborhoods:
        """Find the nearest training rows, with the ties among and beyond them.

        Parameters
        ----------
        X, n_neighbors
            As in `kneighbors`.

        Returns
        -------
        Neighborhoods
            The rows' `indices` and `distances`, each one's vote from `shares()`, and how many
            `unlisted` rows of each class tie with the last.
        """
        check_is_fitted(self)
        check_whole_number("n_neighbors", n_neighbors, [None])
        k = n_neighbors or self.n_neighbors_
        if X is None:
            return self.searcher_.left_out(k)
        queries = self.space_.points(self._read(X))
        return self.space_.with_unseen(self.searcher_.nearest(queries, k), queries, self.metric_)

    def predict_proba(self, X: Any) -> np.ndarray:
        """Each class's share of the vote.

        Parameters
        ----------
        X : DataFrame, array-like or sparse matrix of shape (n_queries, n_features)
            The queries.

        Returns
        -------
        ndarray of shape (n_queries, n_classes)
            The first highest in a row is the prediction. To keep it so, a class that wins by
            `ties="nearest"` leads in the last binary digit.
        """
        found = self.neighborhoods(X)
        return self.voting_.proba(found)
