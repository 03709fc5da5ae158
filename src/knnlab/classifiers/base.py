"""What every estimator shares: scikit-learn's conventions for reading tables and labels."""

from collections.abc import Callable
from functools import wraps
from typing import Any, Self, TypeVar, cast

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from knnlab.classifiers.criteria import CRITERIA, Scorer
from knnlab.classifiers.features import Selection, read_features
from knnlab.classifiers.inputs import check_option, read_groups, read_labels, read_table
from knnlab.errors import InputError, suggest

Fit = TypeVar("Fit", bound=Callable[..., Any])


def all_or_nothing(fit: Fit) -> Fit:
    """Make a `fit` that fails, or is interrupted, leave the estimator as it was."""

    @wraps(fit)
    def guarded(self: Any, *args: Any, **kwargs: Any) -> Any:
        before = dict(vars(self))
        try:
            return fit(self, *args, **kwargs)
        except BaseException:
            self.__dict__ = before
            raise

    return cast(Fit, guarded)


class TableClassifier(ClassifierMixin, BaseEstimator):
    """A classifier of tables with numeric, categorical and missing values."""

    categorical: Selection = None
    counts: Selection = None
    criterion: str = "accuracy"
    pos_label: Any = None
    _keeps_sparse = False  # whether the model can work on a sparse matrix of counts

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.sparse = True
        return tags

    def predict(self, X: Any) -> np.ndarray:
        """The best class for each query; the first in `classes_`, in a tie.

        Parameters
        ----------
        X : DataFrame, array-like or sparse matrix of shape (n_queries, n_features)
            The queries.

        Returns
        -------
        ndarray of shape (n_queries,)
            Labels.
        """
        winners = self._winners(X)  # first, so that an unfitted model says that it is
        return self.classes_[winners]

    def _winners(self, X: Any) -> np.ndarray:
        return self.predict_proba(X).argmax(axis=1)

    def _counts(self) -> Selection:
        return self.counts

    def _read_training(
        self, X: Any, y: Any, check_finite: bool = True
    ) -> tuple[np.ndarray, np.ndarray]:
        """The values, and each row's position in `classes_`. Sets `features_` too."""
        table = read_table(X)
        validate_data(self, table, y, skip_check_array=True)
        self.features_, values = read_features(
            table,
            self.categorical,
            self._counts(),
            keep_sparse=self._keeps_sparse,
            check_finite=check_finite,
        )
        self.classes_, labels = read_labels(y, values.shape[0])
        if np.asarray(y).ndim == 2:
            column_or_1d(labels[:, None], warn=True)  # scikit-learn's warning about a column
        return values, labels

    def _read(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        table = read_table(X)
        validate_data(self, table, reset=False, skip_check_array=True)
        return self.features_.read(table, self._keeps_sparse)

    def _scorer(self, labels: np.ndarray, groups: Any, weights: np.ndarray | None = None) -> Scorer:
        """What judges the choices made within the training rows. `weights` are the classes'."""
        check_option("criterion", self.criterion, CRITERIA)
        names, positive = self.classes_.tolist(), None
        if self.pos_label is not None:
            if self.pos_label not in names:
                hint = suggest(str(self.pos_label), map(str, names))
                raise InputError(f"pos_label names no class {self.pos_label!r}; {hint}")
            positive = names.index(self.pos_label)
        elif len(names) == 2:
            positive = int(2 * labels.sum() <= len(labels))  # the rarer class
        if self.criterion not in ("accuracy", "log_loss"):
            weights = None  # the other criteria say for themselves what each class is worth
        return Scorer(self.criterion, labels, read_groups(groups, len(labels)), weights, positive)


class GroupAwareClassifier(TableClassifier):
    """A classifier that holds out training rows to make its choices, and keeps groups together."""

    @all_or_nothing
    def fit(self, X: Any, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Learn from the training rows, and make any choices within them.

        Parameters
        ----------
        X : DataFrame, array-like or sparse matrix of shape (n_samples, n_features)
            The training rows.
        y : array-like of shape (n_samples,)
            Their labels.
        groups : array-like of shape (n_samples,), default=None
            Rows of one group, such as a patient, are held out together when a choice is made.

        Returns
        -------
        self : object
            The fitted estimator.
        """
        self._fit(X, y, groups)
        return self

    def _fit(self, X: Any, y: Any, groups: Any) -> None:
        raise NotImplementedError
