"""What every estimator shares: scikit-learn's conventions for reading tables and labels."""

from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_is_fitted, column_or_1d, validate_data

from knnlab.classifiers.columns import Categorical, as_table, read_columns
from knnlab.classifiers.encoding import MOST_CELLS
from knnlab.errors import InputError


class TableClassifier(ClassifierMixin, BaseEstimator):
    """A classifier of tables with numeric, symbolic and missing cells."""

    categorical: Categorical = None

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.sparse = True
        return tags

    def _read_training(self, X: Any, y: Any) -> tuple[np.ndarray, np.ndarray]:
        """The cells, and each row's position in `classes_`."""
        table = _checked(X)
        validate_data(self, table, y, skip_check_array=True)
        self.columns_, cells = read_columns(table, self.categorical)
        self.classes_, labels = _read_labels(y)
        if len(labels) != len(cells):
            raise InputError(f"{len(cells)} rows but {len(labels)} labels; give each row one label")
        return cells, labels

    def _read(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        table = _checked(X)
        validate_data(self, table, reset=False, skip_check_array=True)
        return self.columns_.read(table)


def _checked(X: Any) -> Any:
    if issparse(X):
        if X.shape[0] * X.shape[-1] > MOST_CELLS:
            raise InputError(f"a sparse table of shape {X.shape} is too large; keep fewer columns")
        X = X.toarray()
    if isinstance(X, pd.DataFrame) and X.size:
        return X
    X = as_table(X)
    if type(X) is np.ndarray and X.ndim == 2 and X.size and X.dtype.kind in "fiubOU":
        return X  # check_array would pass it, in more time than a small prediction takes
    if hasattr(X, "to_pandas"):  # Polars and Arrow tables
        return X.to_pandas()
    return check_array(X, dtype=None, ensure_all_finite=False)


def _read_labels(y: Any) -> tuple[np.ndarray, np.ndarray]:
    """The sorted classes, and each row's position among them."""
    labels = np.asarray(as_table(y))  # as objects, or a NaN among words would become "nan"
    if labels.ndim != 1:
        labels = column_or_1d(labels, warn=True)
    codes, distinct = pd.factorize(labels)
    if codes.min(initial=0) < 0:
        raise InputError(f"the label of row {codes.argmin()} is NaN; drop the row or label it")
    if distinct.dtype == object:
        if len({isinstance(label, str) for label in distinct}) > 1:
            raise InputError("the labels mix text and numbers; make them all one or the other")
        if isinstance(y, list | tuple) or infer_dtype(distinct) != "string":
            distinct = np.array(distinct.tolist())
    if distinct.dtype.kind not in "iubU" and infer_dtype(distinct) != "string":
        check_classification_targets(distinct[codes])
    classes, position = np.unique(distinct, return_inverse=True)
    dtype = distinct.dtype if labels.dtype == object else labels.dtype
    return classes.astype(dtype), position[codes]
