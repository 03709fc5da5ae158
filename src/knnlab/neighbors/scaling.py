"""Scaling, fitted on training rows."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from knnlab.errors import InputError, suggest

Scale = Literal["standard", "minmax", "pooled"] | None
SCALES = ("standard", "minmax", "pooled")


@dataclass(frozen=True)
class Scaling:
    """The map x -> (x - center) / spread, followed by `whitening` where there is one."""

    center: np.ndarray
    spread: np.ndarray
    whitening: np.ndarray | None = None

    def apply(self, X: np.ndarray) -> np.ndarray:
        """Scale rows: (rows, columns) -> the same shape."""
        scaled = (np.asarray(X, dtype=np.float64) - self.center) / self.spread
        if self.whitening is None:
            return scaled
        return np.einsum("ij,jk->ik", scaled, self.whitening)


def check_scale(scale: str | None) -> None:
    if scale is not None and scale not in SCALES:
        raise InputError(f"unknown scale {scale!r}; {suggest(str(scale), SCALES)} (or None)")


def fit_scaling(
    X: np.ndarray,
    scale: str | None,
    y: np.ndarray | None = None,
    exempt: np.ndarray | None = None,
) -> Scaling:
    """Fit a scaling to the training rows `X` (rows, columns).

    "pooled" needs their labels `y`. Columns marked in `exempt` are left as they are.

    >>> fit_scaling(np.array([[1.0, 7.0], [3.0, 7.0]]), "standard").apply([[5.0, 9.0]])
    array([[3., 2.]])
    """
    check_scale(scale)
    X = np.ascontiguousarray(X, dtype=np.float64)
    columns = X.shape[1]
    if scale is None:
        return Scaling(np.zeros(columns), np.ones(columns))
    exempt = np.zeros(columns, dtype=bool) if exempt is None else np.asarray(exempt, dtype=bool)
    low, high = X.min(axis=0), X.max(axis=0)
    center, spread = (low, high - low) if scale == "minmax" else (X.mean(axis=0), X.std(axis=0))
    # Rounding can give a constant column a tiny deviation, so constancy is judged by the range.
    constant = low == high
    center = np.where(exempt, 0.0, np.where(constant, low, center))
    scaling = Scaling(center, np.where(exempt | constant | (spread == 0), 1.0, spread))
    if scale != "pooled":
        return scaling
    if y is None:
        raise InputError('scale="pooled" needs the class of each training row; pass y')
    whitening = np.eye(columns)
    if (varying := ~(exempt | constant)).any():
        whitening[np.ix_(varying, varying)] = _whitening(scaling.apply(X)[:, varying], y)
    return Scaling(scaling.center, scaling.spread, whitening)


def _whitening(standardised: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The inverse square root of the pooled within-class covariance."""
    classes, codes = np.unique(y, return_inverse=True)
    means = np.array([standardised[codes == code].mean(axis=0) for code in range(len(classes))])
    within = standardised - means[codes]
    variances, axes = np.linalg.eigh(within.T @ within / max(len(within) - len(classes), 1))
    # Like a constant column, a direction in which no class varies is left unscaled.
    flat = variances <= 1e-10 * max(variances[-1], 1.0)
    return axes / np.sqrt(np.where(flat, 1.0, variances)) @ axes.T
