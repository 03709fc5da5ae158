"""k-NN that weighs the evidence of every k, in place of choosing one.

The idea is Ghosh, Chaudhuri and Murthy's (IEEE TPAMI 27(10), 2005). The formulas are our
reconstruction, and may differ from theirs.
"""

from collections.abc import Iterator
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from knnlab.classifiers.blend import check_choices, fit_blend, largest_k
from knnlab.classifiers.columns import Categorical
from knnlab.classifiers.knn import NeighborClassifier
from knnlab.classifiers.queries import query_cells
from knnlab.classifiers.space import Weighting
from knnlab.neighbors.leave_one_out import without_self
from knnlab.neighbors.threads import blocks

_NEIGHBORS_AT_ONCE = 2**22


class MultiscaleKNNClassifier(NeighborClassifier):
    """The class with the most evidence, averaged over k by leave-one-out error.

    Parameters
    ----------
    evidence : "posterior", each class's share of the k votes, or "strength", the probability
        that it is the likeliest class given those votes.
    max_k : the largest k for N training rows: "sqrt" for √N, "all" for N - 1, or a number.
    scale : "standard", "minmax", "pooled" or None.
    k_weights : "error" weighs each k by its own error. "stacked" fits the weights together, with
        an offset for each class.
    metric, column_weights, categorical : as for `KNNClassifier`.

    Attributes
    ----------
    weights_, loo_error_ : the weight and the leave-one-out error of k = 1, 2, ...; shape (max k,).
        The weights sum to 1, unless they are stacked.
    best_k_ : the single k that leave-one-out would choose.

    Examples
    --------
    >>> X, y = [[0], [1], [2], [4], [5], [7], [8], [9], [10]], list("aaabababb")
    >>> model = MultiscaleKNNClassifier().fit(X, y)
    >>> model.predict([[1.5], [9.5]]).tolist()
    ['a', 'b']
    >>> model.strips([9.5]).pivot(index="class", columns="k", values="strength").to_numpy()
    array([[0.25  , 0.125 , 0.3125],
           [0.75  , 0.875 , 0.6875]])
    """

    def __init__(
        self,
        evidence: str = "posterior",
        max_k: int | str = "sqrt",
        scale: str | None = "standard",
        *,
        k_weights: str = "error",
        metric: str = "euclidean",
        column_weights: Weighting = None,
        categorical: Categorical = None,
    ) -> None:
        self.evidence = evidence
        self.max_k = max_k
        self.scale = scale
        self.k_weights = k_weights
        self.metric = metric
        self.column_weights = column_weights
        self.categorical = categorical

    def fit(self, X: Any, y: Any) -> Self:
        """Keep a table (rows, columns) and its labels (rows,), and weigh each k."""
        check_choices(self.evidence, self.k_weights)
        self._fit_points(X, y)
        neighbors = self._left_out_neighbors(largest_k(self.max_k, len(self.points_)))
        self.blend_ = fit_blend(
            neighbors, self.labels_, len(self.classes_), self.evidence, self.k_weights
        )
        self.weights_, self.loo_error_ = self.blend_.weights, self.blend_.error
        self.best_k_ = self.blend_.best_k
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """The weighted evidence for each class, shape (rows, classes). Each row sums to 1."""
        cells = self._read(X)
        k = self.blend_.reach
        return np.concatenate(
            [
                self.blend_.proba(self._neighbor_labels(cells[rows], k))
                for rows in blocks(len(cells), _NEIGHBORS_AT_ONCE / k)
            ]
        )

    def predict(self, X: Any) -> np.ndarray:
        """The label with the most evidence for each row; the first, in a tie."""
        winners = self.predict_proba(X).argmax(axis=1)
        return self.classes_[winners]

    def strips(self, query: Any) -> pd.DataFrame:
        """What every k says about one query: a list, a one-row table or a mapping of its cells.

        There is a row for each `k` and `class`, with its `posterior` and `strength`, and that k's
        leave-one-out `accuracy` and `weight`. `knnlab.plots.strips.strips_drawing` draws it.
        """
        check_is_fitted(self)
        cells = query_cells(self.columns_, query)[None]
        (neighbors,) = self._neighbor_labels(cells, len(self.weights_))
        return self.blend_.strips(neighbors, self.classes_)

    def _neighbor_labels(self, cells: np.ndarray, k: int) -> np.ndarray:
        found = self.searcher_.nearest(self.space_.points(cells), k)
        return self.labels_[found.indices]

    def _left_out_neighbors(self, k: int) -> Iterator[np.ndarray]:
        """The labels of each training row's k nearest others, a block of rows at a time."""
        points = self.points_
        for rows in blocks(len(points), _NEIGHBORS_AT_ONCE / k):
            found = self.searcher_.nearest(points[rows], k + 1).indices
            yield self.labels_[without_self(found, np.arange(len(points))[rows])]
