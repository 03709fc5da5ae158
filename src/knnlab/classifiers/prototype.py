"""Classification by the nearest class prototype."""

from typing import Any, Self

import numpy as np
import pandas as pd

from knnlab.classifiers.base import TableClassifier
from knnlab.classifiers.columns import Categorical
from knnlab.classifiers.space import Weighting, fit_space
from knnlab.classifiers.weights import class_prototypes
from knnlab.neighbors.neighborhoods import Neighborhoods


class PrototypeClassifier(TableClassifier):
    """Each class is one typical row, of means and modes, and the nearest of them wins.

    The distance is sqrt(sum of w d²), where d is the gap between two numbers, or 0 or 1 for two
    symbols. A query's missing cell takes the training rows' mean or mode.

    Parameters
    ----------
    normalize : map each numeric column's training range to 0..1.
    weighted : True (or "spread") weights a column by 1 minus its spread within the classes.
        By cross-validation, "cv" grades the columns and "select" keeps the best. False weights
        them equally. Or give a weight for each column.
    categorical : names or positions of numeric columns that hold codes, or "all".

    Attributes
    ----------
    prototypes_ : a DataFrame with a row for each class, in the table's own units.
    column_weights_ : shape (columns,).

    Examples
    --------
    >>> X, y = [[True, 1], [False, 3], [True, 5], [False, 2]], ["+", "+", "+", "-"]
    >>> model = PrototypeClassifier().fit(X, y)
    >>> model.prototypes_.to_numpy().tolist()
    [[True, 3.0], [False, 2.0]]
    >>> model.distances([[False, 4]]).round(3).tolist(), model.predict([[False, 4]]).tolist()
    ([[0.941, 0.456]], ['-'])
    """

    def __init__(
        self,
        normalize: bool = True,
        weighted: bool | Weighting = True,
        *,
        categorical: Categorical = None,
    ) -> None:
        self.normalize = normalize
        self.weighted = weighted
        self.categorical = categorical

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from a table (rows, columns) and its labels (rows,)."""
        cells, labels = self._read_training(X, y)
        weighting = self.weighted
        if isinstance(weighting, bool | np.bool_):
            weighting = "spread" if weighting else None
        scale = "minmax" if self.normalize else None
        self.space_, _ = fit_space(self.columns_, cells, labels, scale, weighting, k=None)
        self.column_weights_ = self.space_.column_weights
        self.prototype_cells_ = class_prototypes(self.columns_, cells, labels)
        return self

    @property
    def prototypes_(self) -> pd.DataFrame:
        rows = [self.columns_.values(cells) for cells in self.prototype_cells_]
        return pd.DataFrame(rows, index=self.classes_, columns=self.columns_.names)

    def distances(self, X: Any) -> np.ndarray:
        """The distance from each row to each class's prototype, shape (rows, classes)."""
        found = self._nearest(self._read(X), len(self.classes_))
        return np.take_along_axis(found.distances, found.indices.argsort(axis=1), axis=1)

    def decision_function(self, X: Any) -> np.ndarray:
        """Minus the distances; for two classes, how much nearer the second is, shape (rows,)."""
        distances = self.distances(X)
        return distances[:, 0] - distances[:, 1] if len(self.classes_) == 2 else -distances

    def predict(self, X: Any) -> np.ndarray:
        """The label of each row's nearest prototype; the first, in a tie."""
        found = self._nearest(self._read(X), 1)
        return self.classes_[found.indices[:, 0]]

    def _nearest(self, cells: np.ndarray, k: int) -> Neighborhoods:
        space = self.space_
        return space.nearest(space.points(self.prototype_cells_), space.points(cells), k)
