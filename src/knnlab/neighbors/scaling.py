"""Scaling, fitted on training rows."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from knnlab.errors import InputError, suggest
from knnlab.neighbors.threads import one_blas_thread

Scale = Literal["standard", "minmax", "pooled"] | None
SCALES = ("standard", "minmax", "pooled")

Moments = Callable[[np.ndarray, np.ndarray | slice], tuple[np.ndarray, np.ndarray]]

_FLAT = 1e-10  # a direction's share of the largest variance, below which it counts as constant


@dataclass(frozen=True)
class Scaling:
    """The map x -> (x - center) / spread, followed by `whitening` where there is one."""

    center: np.ndarray
    spread: np.ndarray
    whitening: np.ndarray | None = None

    def apply(self, X: np.ndarray) -> np.ndarray:
        """Scale rows: (rows, columns) -> the same shape."""
        scaled = np.subtract(X, self.center, dtype=np.float64, order="C")
        if (self.spread != 1).any():
            scaled /= self.spread
        if self.whitening is None:
            return scaled
        # BLAS may round a row by its place in the table, and then copies would no longer tie.
        return np.einsum("ij,jk->ik", scaled, self.whitening)


def check_scale(scale: str | None) -> None:
    if scale is not None and scale not in SCALES:
        raise InputError(f"unknown scale {scale!r}; {suggest(str(scale), SCALES)} (or None)")


def moments(X: np.ndarray, rows: np.ndarray | slice) -> tuple[np.ndarray, np.ndarray]:
    """Each column's mean and standard deviation over the rows, to the last bit as NumPy's."""
    train = X[rows]
    if X.shape[1] == 1:  # NumPy adds a lone column pairwise, and several row after row
        return train.mean(axis=0), train.std(axis=0)
    mean = np.einsum("ij->j", train) / len(train)  # quicker than sum() along short rows
    gaps = train - mean
    return mean, np.sqrt(np.einsum("ij->j", np.square(gaps, out=gaps)) / len(train))


def fit_scaling(
    X: np.ndarray,
    scale: str | None,
    y: np.ndarray | None = None,
    exempt: np.ndarray | None = None,
    *,
    rows: np.ndarray | slice = slice(None),
    moments: Moments = moments,
) -> Scaling:
    """Fit a scaling to `X` (rows, columns), or to the given `rows` of it.

    "pooled" needs the labels `y`. Columns marked in `exempt` are left as they are, and a
    constant column is only moved to 0.

    >>> fit_scaling(np.array([[1.0, 7.0], [3.0, 7.0]]), "standard").apply([[5.0, 9.0]])
    array([[3., 2.]])
    """
    check_scale(scale)
    if scale is None:
        return Scaling(np.zeros(np.shape(X)[1]), np.ones(np.shape(X)[1]))
    X = np.ascontiguousarray(X, dtype=np.float64)
    if scale == "minmax":
        train = X[rows]
        center = train.min(axis=0)
        spread = train.max(axis=0) - center
    else:
        center, spread = _standardise(X, rows, moments)
    if exempt is not None:
        center, spread = np.where(exempt, 0.0, center), np.where(exempt, 0.0, spread)
    varying = spread > 0
    scaling = Scaling(center, np.where(varying, spread, 1.0))
    if scale != "pooled" or not varying.any():
        return scaling
    if y is None:
        raise InputError('scale="pooled" needs the class of each training row; pass y')
    whitening = np.eye(len(varying))
    standardised = scaling.apply(X[rows])[:, varying]
    whitening[np.ix_(varying, varying)] = _whitening(standardised, np.asarray(y)[rows])
    return Scaling(scaling.center, scaling.spread, whitening)


def is_sound(mean: np.ndarray, deviation: np.ndarray, count: int) -> np.ndarray:
    """Rounding gives a constant column a tiny deviation, and squares can leave float64's range."""
    return (deviation > np.maximum(2.0**-51 * count * abs(mean), 1e-140)) & (deviation < np.inf)


def _standardise(
    X: np.ndarray, rows: np.ndarray | slice, quick_moments: Moments
) -> tuple[np.ndarray, np.ndarray]:
    with np.errstate(all="ignore"):
        mean, deviation = quick_moments(X, rows)
    if not (sound := is_sound(mean, deviation, len(X[:, 0][rows]))).all():
        odd = np.flatnonzero(~sound)
        cells = X[:, odd][rows]
        constant = (cells == cells[0]).all(axis=0)
        mean[odd[constant]], deviation[odd[constant]] = cells[0, constant], 0.0
        if not constant.all():
            unit = np.ldexp(0.5, np.frexp(abs(X[rows]).max(axis=0))[1])  # dividing by it is exact
            again = odd[~constant]
            mean[again], deviation[again] = (np.array(moments(X / unit, rows)) * unit)[:, again]
    return mean, deviation


def _whitening(standardised: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The inverse square root of the pooled within-class covariance."""
    classes, codes = np.unique(y, return_inverse=True)
    means = np.array([standardised[codes == code].mean(axis=0) for code in range(len(classes))])
    within = standardised - means[codes]
    with one_blas_thread():
        variances, axes = np.linalg.eigh(within.T @ within / max(len(within) - len(classes), 1))
        # Like a constant column, a direction in which no class varies is left unscaled.
        flat = variances <= _FLAT * max(variances[-1], 1.0)
        return axes / np.sqrt(np.where(flat, 1.0, variances)) @ axes.T
