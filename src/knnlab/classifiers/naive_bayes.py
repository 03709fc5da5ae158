"""Naive Bayes for categories, binary features, numbers and word counts in one model."""

from dataclasses import KW_ONLY, dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted

from knnlab.classifiers.base import TableClassifier, all_or_nothing
from knnlab.classifiers.bayes_model import fit_bayes
from knnlab.classifiers.bayes_working import BayesWorking, explain_bayes
from knnlab.classifiers.features import Selection
from knnlab.classifiers.inputs import check_option, is_sparse, read_weights
from knnlab.errors import InputError


@dataclass(eq=False, repr=False)
class NaiveBayesClassifier(TableClassifier):
    """Naive Bayes that takes each feature as it comes, and can show its work.

    Categories, and numeric features with just two values, are counted. Word counts are
    multinomial. Other numbers get a normal curve for each class. A missing value, or a category
    first seen at prediction, is skipped.

    Parameters
    ----------
    alpha : float, default=1.0
        Added to every count; 1 is Laplace smoothing and 0 is none. Priors are not smoothed.
    priors : array-like of shape (n_classes,), "uniform" or None, default=None
        The classes' probabilities, in the order of `classes_`. By default their shares of the
        training rows.
    categorical : list of str or int, "all" or None, default=None
        Numeric features that hold codes. Text and booleans are always categorical.
    counts : list of str or int, "all", "auto" or None, default="auto"
        Features that hold word counts or TF-IDF, which together form one multinomial. "auto"
        takes all the numeric features if they look so: sparse or nearly all 0, and none negative.
        It leaves a dense table of only 0 and 1 binary.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The sorted labels.
    class_prior_ : ndarray of shape (n_classes,)
        The priors in use.
    n_features_in_ : int
        The number of features seen in `fit`.
    feature_names_in_ : ndarray of shape (n_features,)
        Their names, if they were all strings.

    Examples
    --------
    >>> X = [["sun", 24.0], ["sun", 21.5], ["rain", 12.0], ["rain", None], ["sun", 9.5]]
    >>> model = NaiveBayesClassifier().fit(X, ["go", "go", "stay", "stay", "stay"])
    >>> model.predict([["sun", 20.0]]).tolist()
    ['go']
    >>> model.explain(["rain", None]).posteriors
    {'go': Fraction(5, 23), 'stay': Fraction(18, 23)}
    """

    _keeps_sparse = True

    alpha: float = 1.0
    _: KW_ONLY
    priors: ArrayLike | str | None = None
    categorical: Selection = None
    counts: Selection = "auto"

    @all_or_nothing
    def fit(self, X: Any, y: ArrayLike) -> Self:
        """Fit each feature's distribution within each class.

        Parameters
        ----------
        X : DataFrame, array-like or sparse matrix of shape (n_samples, n_features)
            The training rows.
        y : array-like of shape (n_samples,)
            Their labels.

        Returns
        -------
        self : NaiveBayesClassifier
            The fitted estimator.
        """
        values, labels = self._read_training(X, y)
        was_guessed = isinstance(self.counts, str) and self.counts == "auto"
        if was_guessed and self.features_.is_count.any() and not is_sparse(values):
            is_binary = ((values == 0) | (values == 1)).all(axis=0)
            if is_binary[self.features_.is_count].all():
                self.features_ = replace(self.features_, counts=())
        classes, priors = len(self.classes_), self._read_priors()
        self.model_ = fit_bayes(self.features_, values, labels, classes, self.alpha, priors)
        self.class_prior_ = self.model_.priors
        return self

    def predict_log_proba(self, X: Any) -> np.ndarray:
        """The logarithm of each class's posterior probability.

        Parameters
        ----------
        X : DataFrame, array-like or sparse matrix of shape (n_queries, n_features)
            The queries.

        Returns
        -------
        ndarray of shape (n_queries, n_classes)
            In the order of `classes_`.
        """
        values = self._read(X)
        return self.model_.log_posteriors(values)

    def predict_proba(self, X: Any) -> np.ndarray:
        """Each class's posterior probability.

        Parameters
        ----------
        X : DataFrame, array-like or sparse matrix of shape (n_queries, n_features)
            The queries.

        Returns
        -------
        ndarray of shape (n_queries, n_classes)
            In the order of `classes_`.
        """
        return np.exp(self.predict_log_proba(X))

    def explain(self, query: Any) -> BayesWorking:
        """Work out one answer as on paper.

        Parameters
        ----------
        query : list, Series, mapping or one-row table
            One row. A mapping's absent features are missing.

        Returns
        -------
        BayesWorking
            The prior, each factor, the product and the posterior, for each class.
        """
        check_is_fitted(self)
        values = self.features_.read_query(query)
        return explain_bayes(self.model_, self.features_, self.classes_.tolist(), values)

    def _read_priors(self) -> np.ndarray | None:
        classes = len(self.classes_)
        if self.priors is None:
            return None
        if isinstance(self.priors, str):
            check_option("priors", self.priors, ["uniform"])
            return np.full(classes, 1 / classes)
        priors = read_weights(self.priors, classes, "priors")
        if not np.isclose(priors.sum(), 1):
            raise InputError(f"the priors sum to {priors.sum():g}; make them sum to 1")
        return priors
