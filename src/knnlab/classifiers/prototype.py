"""Classification by the nearest class prototype."""

from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
import pandas as pd

from knnlab.classifiers.base import GroupAwareClassifier
from knnlab.classifiers.choice import Voting
from knnlab.classifiers.features import Selection
from knnlab.classifiers.space import Weighting, fit_space
from knnlab.classifiers.weights import class_prototypes
from knnlab.neighbors.neighborhoods import Neighborhoods
from knnlab.neighbors.search import nearest


@dataclass(eq=False, repr=False)
class PrototypeClassifier(GroupAwareClassifier):
    """Each class is one typical row, of means and modes, and the nearest of them wins.

    The distance is sqrt(sum of w d²), where d is the difference between two numbers, or 0 or 1 for
    two categories. A query's missing value takes the training rows' mean or mode. The classes'
    sizes play no part in a decision, so it already has equal priors.

    Parameters
    ----------
    normalize : bool, default=True
        Map each numeric feature's training range to 0..1, other than `counts`.
    weighted : bool, {"spread", "cv", "select"} or array-like of shape (n_features,), default=True
        The weights w. True or "spread" is 1 minus a feature's spread within the classes. By
        cross-validation, "cv" grades the features and "select" keeps the best. False is all 1.
    criterion : {"accuracy", "balanced_accuracy", "f1", "roc_auc", "log_loss"}, default="accuracy"
        What chooses cross-validated weights. The nearest prototype counts as certain.
    pos_label : label, default=None
        The class whose F1 is the criterion. By default the rarer of two, or the mean over more.
    categorical : list of str or int, "all" or None, default=None
        As in `KNNClassifier`.
    counts : list of str or int, "all" or None, default=None
        As in `KNNClassifier`.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The sorted labels.
    prototypes_ : DataFrame of shape (n_classes, n_features)
        The prototypes, in the table's own units.
    column_weights_ : ndarray of shape (n_features,)
        The feature weights in use.
    n_features_in_ : int
        The number of features seen in `fit`.
    feature_names_in_ : ndarray of shape (n_features,)
        Their names, if they were all strings.

    Examples
    --------
    >>> X, y = [[True, 1], [False, 3], [True, 5], [False, 2]], ["+", "+", "+", "-"]
    >>> model = PrototypeClassifier().fit(X, y)
    >>> model.prototypes_.to_numpy().tolist()
    [[True, 3.0], [False, 2.0]]
    >>> model.distances([[False, 4]]).round(3).tolist(), model.predict([[False, 4]]).tolist()
    ([[0.941, 0.456]], ['-'])
    """

    normalize: bool = True
    weighted: bool | Weighting = True
    _: KW_ONLY
    criterion: str = "accuracy"
    pos_label: Any = None
    categorical: Selection = None
    counts: Selection = None

    def _fit(self, X: Any, y: Any, groups: Any) -> None:
        values, labels = self._read_training(X, y)
        weighting = self.weighted
        if isinstance(weighting, bool | np.bool_):
            weighting = "spread" if weighting else None
        scale, scorer = "minmax" if self.normalize else None, self._scorer(labels, groups)
        self.space_, _ = fit_space(
            self.features_, values, labels, scale, weighting, k=None, voting=Voting(), scorer=scorer
        )
        self.column_weights_ = self.space_.column_weights
        self.prototype_values_ = class_prototypes(self.features_, values, labels)

    @property
    def prototypes_(self) -> pd.DataFrame:
        """The prototypes, in the table's own units."""
        rows = [self.features_.values(row) for row in self.prototype_values_]
        return pd.DataFrame(rows, index=self.classes_, columns=self.features_.names)

    def distances(self, X: Any) -> np.ndarray:
        """The distance from each query to each class's prototype.

        Parameters
        ----------
        X : DataFrame, array-like or sparse matrix of shape (n_queries, n_features)
            The queries.

        Returns
        -------
        ndarray of shape (n_queries, n_classes)
            In the order of `classes_`.
        """
        found = self._nearest(self._read(X), len(self.classes_))
        return np.take_along_axis(found.distances, found.indices.argsort(axis=1), axis=1)

    def decision_function(self, X: Any) -> np.ndarray:
        """Minus the distances to the prototypes.

        Parameters
        ----------
        X : DataFrame, array-like or sparse matrix of shape (n_queries, n_features)
            The queries.

        Returns
        -------
        ndarray of shape (n_queries, n_classes) or (n_queries,)
            For two classes, how much nearer the second is.
        """
        distances = self.distances(X)
        return distances[:, 0] - distances[:, 1] if len(self.classes_) == 2 else -distances

    def _winners(self, X: Any) -> np.ndarray:
        return self._nearest(self._read(X), 1).indices[:, 0]

    def _nearest(self, values: np.ndarray, k: int) -> Neighborhoods:
        space, queries = self.space_, self.space_.points(values)
        found = nearest(space.points(self.prototype_values_), queries, k, weights=space.weights)
        return space.with_unseen(found, queries, "euclidean")
