"""The one validator of what users pass to the estimators and to `sweep_k`.

Plain arrays of numbers are checked without loading pandas or scikit-learn. Some messages quote
scikit-learn's wording, because its estimator checks look for it.
"""

from collections.abc import Mapping, Sequence
from numbers import Integral
from typing import Any

import numpy as np

from knnlab.errors import InputError, suggest

ClassWeight = Mapping[Any, float] | str | None

MAX_VALUES = 500_000_000  # in one dense matrix: 4 GB of float64

# What counts="auto" takes for word counts: a table with at most this share of nonzero values.
_SPARSE_COUNTS_NONZERO = 0.9
_DENSE_COUNTS_NONZERO = 0.1
_DENSE_COUNTS_FEATURES = 100  # a dense table must also be at least this wide


def read_table(X: Any) -> Any:
    """`X` as a DataFrame, a 2-D array or a sparse matrix, with at least one row and feature.

    Each value in a list keeps its own type, and masked values become NaN.
    """
    if hasattr(X, "to_pandas"):  # Polars and Arrow
        X = X.to_pandas()
    if not (hasattr(X, "iloc") or is_sparse(X)):
        X = _as_array(X)
    if X.ndim != 2:
        raise InputError(f"X has the shape {X.shape}. Reshape your data to (rows, features)")
    if not all(X.shape):
        absent = "feature" if X.shape[0] else "sample"
        raise InputError(
            f"X has 0 {absent}(s) (shape={X.shape}) while a minimum of 1 is required; "
            "give a table of (rows, features)"
        )
    if not hasattr(X, "iloc") and X.dtype.kind == "c":
        raise InputError("Complex data not supported; give real numbers")
    return X


def is_sparse(X: Any) -> bool:
    return hasattr(X, "toarray")


def dense(X: Any) -> Any:
    """A sparse matrix as a float array; anything else as it is."""
    if not is_sparse(X):
        return X
    if X.shape[0] * X.shape[1] > MAX_VALUES:
        raise InputError(f"a sparse table of shape {X.shape} is too large; keep fewer features")
    return X.astype(float, copy=False).toarray(order="C")


def are_counts(numbers: Any) -> bool:
    """Whether an array or a sparse matrix looks like word counts or TF-IDF.

    Many values must be 0 and none negative. Half of the total may lie neither in one feature nor
    in those that are never 0, as it does when an age or an income stands beside one-hot columns.
    """
    rows, width = numbers.shape
    if is_sparse(numbers):
        numbers = numbers.tocsr()
        stored, most = numbers.data, _SPARSE_COUNTS_NONZERO * rows * width
        nonzero = np.bincount(numbers.indices[stored != 0], minlength=width)
    else:
        stored, most = numbers, _DENSE_COUNTS_NONZERO * rows * width
        # The first eighth of the rows rules out most tables, without a pass over the rest.
        if width < _DENSE_COUNTS_FEATURES or np.count_nonzero(numbers[: rows // 8] != 0) > most:
            return False
        nonzero = np.count_nonzero(numbers, axis=0)
    if nonzero.sum() > most or not stored.min(initial=0) >= 0:
        return False
    totals = np.ravel(numbers.sum(axis=0, dtype=float))
    never_zero = nonzero == rows
    # In long texts the commonest words are never 0 either, but there the rest are no indicators.
    is_text = np.count_nonzero(totals != nonzero) > 5 * never_zero.sum()
    return bool(max(totals.max(), 0 if is_text else totals[never_zero].sum()) <= totals.sum() / 2)


def default_metric(matrix: np.ndarray, is_count: np.ndarray) -> str:
    """Euclidean, but cosine for TF-IDF, whose rows all have length 1 or are empty.

    The two then list the same neighbours, except that Euclidean puts empty rows near to all.
    """
    if not is_count.all():
        return "euclidean"
    squares = np.einsum("ij,ij->i", matrix, matrix, dtype=float)
    is_unit = np.allclose(squares[squares > 0], 1)  # so are indicators, which have one 1 in a row
    return "cosine" if is_unit and np.count_nonzero(matrix) > squares.sum() + 0.5 else "euclidean"


def read_labels(y: Any, rows: int) -> tuple[np.ndarray, np.ndarray]:
    """The sorted classes, and each row's position among them.

    >>> read_labels(["b", "a", "b"], rows=3)
    (array(['a', 'b'], dtype='<U1'), array([1, 0, 1]))
    """
    classes, codes = _factorize(y, rows, "label")
    if classes.dtype == object:
        are_text = {isinstance(label, str) for label in classes}
        if len(are_text) > 1:
            raise InputError("the labels mix text and numbers; make them all one or the other")
        if isinstance(y, list | tuple) or are_text == {False}:
            classes = np.array(classes.tolist())
        if classes.dtype == object and are_text == {False}:
            raise InputError(f"Unknown label type: {classes[0]!r}; give text or whole numbers")
    if classes.dtype.kind in "fc":
        is_whole = np.isfinite(classes) & (classes == classes.real.round())
        if not is_whole.all():
            raise InputError(
                f"Unknown label type: continuous, such as {classes[~is_whole][0]}; a classifier "
                "needs classes, so cut the numbers into ranges or give them as text"
            )
    classes, position = np.unique(classes, return_inverse=True)
    return classes, position[codes]


def read_groups(groups: Any, rows: int) -> np.ndarray | None:
    """Each row's group as a number from 0, or None if there are no groups."""
    if groups is None:
        return None
    distinct, codes = _factorize(groups, rows, "group")
    if len(distinct) == 1:
        raise InputError("all rows are in one group, so none can be left out; omit `groups`")
    return codes


def class_weights(
    class_weight: ClassWeight, classes: np.ndarray, labels: np.ndarray
) -> np.ndarray | None:
    """scikit-learn's `class_weight` as one number for each class, or None if it is None.

    >>> class_weights("balanced", np.array(["a", "b"]), np.array([0, 1, 1, 1, 1])).tolist()
    [2.5, 0.625]
    """
    if class_weight is None:
        return None
    if not isinstance(class_weight, Mapping):
        check_option("class_weight", class_weight, ["balanced"])
        return len(labels) / (len(classes) * np.bincount(labels))
    names = classes.tolist()
    # A fold may lack a class that is named, so a stray name matters only if a class has none.
    stray = [name for name in class_weight if name not in names]
    if stray and not all(name in class_weight for name in names):
        raise InputError(
            f"class_weight names no class {stray[0]!r}; {suggest(str(stray[0]), map(str, names))}"
        )
    given = [class_weight.get(name, 1) for name in names]
    weights = read_weights(given, len(names), "class weights")
    return np.maximum(weights, 1e-100 * weights.max())  # not quite 0, which has no logarithm


def read_weights(given: Any, count: int, what: str) -> np.ndarray:
    weights = np.array(given)
    if not (
        weights.shape == (count,)
        and weights.dtype.kind in "fiub"
        and np.isfinite(weights).all()
        and weights.min() >= 0
        and weights.any()
    ):
        raise InputError(f"give {count} {what}, none negative and not all 0")
    return weights.astype(float)


def check_option(name: str, value: Any, options: Sequence[str | None]) -> None:
    if not (isinstance(value, str | None) and value in options):
        raise InputError(f"unknown {name} {value!r}; {suggest(str(value), filter(None, options))}")


def check_whole_number(name: str, value: Any, options: Sequence[str | None] = ()) -> None:
    """Accept a whole number from 1, or one of the `options`. True is not a number here."""
    if isinstance(value, str | None):
        is_valid = value in options
    else:
        is_valid = isinstance(value, Integral) and not isinstance(value, bool) and int(value) >= 1
    if not is_valid:
        choices = " or ".join(["a positive whole number", *map(repr, options)])
        raise InputError(f"{name} cannot be {value!r}; give {choices}")


def _as_array(data: Any) -> np.ndarray:
    if isinstance(data, np.ma.MaskedArray):
        return np.ma.filled(data.astype(float if data.dtype.kind in "fiu" else object), np.nan)
    # As objects, or NumPy would turn a NaN or a number among words into one more word.
    return np.array(data, dtype=object) if isinstance(data, list | tuple) else np.asarray(data)


def _factorize(given: Any, rows: int, what: str) -> tuple[np.ndarray, np.ndarray]:
    """The distinct values of one per row, in any order, and each row's position among them."""
    values = _as_array(given)
    if values.shape not in {(rows,), (rows, 1)}:
        found = f"{len(values)} {what}s" if values.ndim == 1 else f"{what}s of shape {values.shape}"
        raise InputError(f"{rows} rows but {found}; give each row one {what}")
    values = values.ravel()
    if values.dtype.kind in "iu" and values.min() >= 0 and values.max() < rows:
        is_present = np.bincount(values.astype(np.intp, copy=False)) > 0  # quicker than sorting
        return np.flatnonzero(is_present).astype(values.dtype), (is_present.cumsum() - 1)[values]
    if values.dtype == object:
        from pandas import factorize

        codes, distinct = factorize(values)
        is_missing = codes < 0
    else:
        distinct, codes = np.unique(values, return_inverse=True)
        is_missing = values != values
    if is_missing.any():
        raise InputError(
            f"the {what} of row {is_missing.argmax()} is missing (NaN); drop the row or give it one"
        )
    return distinct, codes
