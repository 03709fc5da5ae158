"""Naive Bayes for symbols, flags and numbers in one model."""

from typing import Any, Self

import numpy as np
from sklearn.utils.validation import check_is_fitted

from knnlab.classifiers.base import TableClassifier
from knnlab.classifiers.bayes_model import fit_bayes
from knnlab.classifiers.bayes_working import BayesWorking, explain_bayes
from knnlab.classifiers.columns import Categorical
from knnlab.classifiers.queries import query_cells


class NaiveBayesClassifier(TableClassifier):
    """Naive Bayes that takes each column as it comes, and can show its work.

    Symbols, and numeric columns with just two values, are counted; other numbers get a normal
    curve for each class. A missing cell, or a symbol first seen at prediction, is skipped.

    Parameters
    ----------
    alpha : added to every count; 1 is Laplace smoothing and 0 is none. Priors are not smoothed.
    categorical : names or positions of numeric columns that hold codes, or "all".

    Examples
    --------
    >>> X = [["sun", 24.0], ["sun", 21.5], ["rain", 12.0], ["rain", None], ["sun", 9.5]]
    >>> model = NaiveBayesClassifier().fit(X, ["go", "go", "stay", "stay", "stay"])
    >>> model.predict([["sun", 20.0]]).tolist()
    ['go']
    >>> model.explain(["rain", None]).posteriors
    {'go': Fraction(5, 23), 'stay': Fraction(18, 23)}
    """

    def __init__(self, alpha: float = 1.0, *, categorical: Categorical = None) -> None:
        self.alpha = alpha
        self.categorical = categorical

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from a table (rows, columns) and its labels (rows,)."""
        cells, labels = self._read_training(X, y)
        self.model_ = fit_bayes(self.columns_, cells, labels, len(self.classes_), self.alpha)
        return self

    def predict_log_proba(self, X: Any) -> np.ndarray:
        """Log posteriors, shape (rows, classes)."""
        cells = self._read(X)
        return self.model_.log_posteriors(cells)

    def predict_proba(self, X: Any) -> np.ndarray:
        """Posteriors, shape (rows, classes)."""
        return np.exp(self.predict_log_proba(X))

    def predict(self, X: Any) -> np.ndarray:
        """The likeliest class of each row; the first label, in a tie."""
        winners = self.predict_log_proba(X).argmax(axis=1)
        return self.classes_[winners]

    def explain(self, query: Any) -> BayesWorking:
        """The prior, each factor, the product and the posterior for one row.

        The row is a list, a one-row table, or a mapping whose absent columns are missing.
        """
        check_is_fitted(self)
        cells = query_cells(self.columns_, query)
        return explain_bayes(self.model_, self.columns_, self.classes_.tolist(), cells)
