"""k-NN that weighs the evidence of every k, in place of choosing one.

The idea is Ghosh, Chaudhuri and Murthy's (IEEE TPAMI 27(10), 2005). The formulas are our
reconstruction, and may differ from theirs.
"""

from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from knnlab.classifiers.blend import EVIDENCE, K_WEIGHTS, fit_blend, largest_k
from knnlab.classifiers.choice import rows_to_leave_out
from knnlab.classifiers.features import Selection
from knnlab.classifiers.inputs import ClassWeight, check_option
from knnlab.classifiers.knn import NeighborClassifier
from knnlab.classifiers.space import Weighting
from knnlab.neighbors.rule import METRICS
from knnlab.neighbors.search import most_left_out
from knnlab.neighbors.threads import blocks

_NEIGHBORS_AT_ONCE = 2**21


@dataclass(eq=False, repr=False)
class MultiscaleKNNClassifier(NeighborClassifier):
    """The class with the most evidence, averaged over k by leave-one-out error.

    Parameters
    ----------
    evidence : {"posterior", "strength"}, default="posterior"
        Each class's share of the k votes, or the probability that it is the likeliest class given
        those votes.
    max_k : int, "sqrt" or "all", default="sqrt"
        The largest k. For N training rows, "sqrt" is √N and "all" is N - 1.
    scale : {"auto", "standard", "minmax", "pooled"} or None, default="auto"
        As in `KNNClassifier`.
    k_weights : {"error", "stacked"}, default="error"
        "error" weighs each k by its own `criterion`. "stacked" fits the weights together for
        log loss, with an offset for each class.
    metric : {"euclidean", "manhattan", "cosine"} or None, default=None
        None is Euclidean, but cosine for TF-IDF.
    distance_ties : {"share", "row_order"}, default="share"
        Rows tied at the k-th distance share the remaining votes, or the first rows take them.
    class_weight : dict, "balanced" or None, default=None
        What each class's votes, and its rows' errors, are multiplied by.
    criterion : {"accuracy", "balanced_accuracy", "f1", "roc_auc", "log_loss"}, default="accuracy"
        What weighs each k, and chooses cross-validated `column_weights`.
    pos_label : label, default=None
        The class whose F1 is the criterion. By default the rarer of two, or the mean over more.
    max_left_out : int or None, default=None
        Leave out only about this many rows, spread evenly through each class.
    column_weights : array-like of shape (n_features,), str or None, default=None
        As in `KNNClassifier`.
    categorical : list of str or int, "all" or None, default=None
        As in `KNNClassifier`.
    counts : list of str or int, "all" or None, default=None
        As in `KNNClassifier`.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The sorted labels.
    weights_ : ndarray of shape (largest k,)
        The weight of k = 1, 2, ... They sum to 1, unless they are stacked.
    loo_error_ : ndarray of shape (largest k,)
        The leave-one-out error of each k, with the classes weighted as the criterion has them.
    best_k_ : int
        The smallest k with the least error.
    column_weights_ : ndarray of shape (n_features,)
        The feature weights in use.
    n_features_in_ : int
        The number of features seen in `fit`.
    feature_names_in_ : ndarray of shape (n_features,)
        Their names, if they were all strings.

    Examples
    --------
    >>> X, y = [[0], [1], [2], [4], [5], [7], [8], [9], [10]], list("aaabababb")
    >>> model = MultiscaleKNNClassifier().fit(X, y)
    >>> model.predict([[1.5], [9.5]]).tolist()
    ['a', 'b']
    >>> model.strips([9.6]).pivot(index="class", columns="k", values="strength").to_numpy()
    array([[0.25  , 0.125 , 0.3125],
           [0.75  , 0.875 , 0.6875]])
    """

    evidence: str = "posterior"
    max_k: int | str = "sqrt"
    scale: str | None = "auto"
    _: KW_ONLY
    k_weights: str = "error"
    metric: str | None = None
    distance_ties: str = "share"
    class_weight: ClassWeight = None
    criterion: str = "accuracy"
    pos_label: Any = None
    max_left_out: int | None = None
    column_weights: Weighting = None
    categorical: Selection = None
    counts: Selection = None

    def _fit(self, X: Any, y: Any, groups: Any) -> None:
        check_option("evidence", self.evidence, EVIDENCE)
        check_option("k_weights", self.k_weights, K_WEIGHTS)
        check_option("metric", self.metric, [*METRICS, None])
        scorer = self._fit_points(X, y, groups)
        self.searcher_, count = self._searcher(self.metric_), len(self.points_)
        k = largest_k(self.max_k, count, most_left_out(count, scorer.groups))
        rows = rows_to_leave_out(self.points_, self.labels_, self.max_left_out)
        left_out = (
            self.searcher_.left_out(k, rows[part], scorer.groups)
            for part in blocks(len(rows), _NEIGHBORS_AT_ONCE / k)
        )
        self.blend_ = fit_blend(
            left_out, scorer.subset(rows), self.evidence, self.k_weights, self.voting_.class_weights
        )
        self.weights_, self.loo_error_ = self.blend_.weights, self.blend_.error
        self.best_k_ = self.blend_.best_k

    def predict_proba(self, X: Any) -> np.ndarray:
        """The weighted evidence for each class.

        Parameters
        ----------
        X : DataFrame, array-like or sparse matrix of shape (n_queries, n_features)
            The queries.

        Returns
        -------
        ndarray of shape (n_queries, n_classes)
            Each row sums to 1.
        """
        values, k = self._read(X), self.blend_.largest_weighted_k
        return np.concatenate(
            [
                self.blend_.proba(self.searcher_.nearest(self.space_.points(values[rows]), k))
                for rows in blocks(len(values), _NEIGHBORS_AT_ONCE / k)
            ]
        )

    def strips(self, query: Any) -> pd.DataFrame:
        """What every k says about one query. `knnlab.plots.strips.strips_drawing` draws it.

        Parameters
        ----------
        query : list, Series, mapping or one-row table
            One row. A mapping's absent features are missing.

        Returns
        -------
        DataFrame
            A row for each `k` and `class`, with its `posterior` and `strength`, and that k's
            leave-one-out `accuracy` and `weight`.
        """
        check_is_fitted(self)
        point = self.space_.points(self.features_.read_query(query)[None])
        return self.blend_.strips(self.searcher_.nearest(point, len(self.weights_)), self.classes_)
