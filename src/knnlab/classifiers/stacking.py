"""Weights over k that are fitted together, with an offset for each class.

This is logistic regression on the training rows' leave-one-out evidence, in which all classes
share the weights and no weight is negative.
"""

import numpy as np

_MOST_K = 24
_MOST_CELLS = 2**24
_PENALTY = 1.0
_LBFGS_OPTIONS = {"ftol": 1e-11, "maxcor": 30}


def stacked_k(largest: int) -> np.ndarray:
    """The k to weigh, evenly spaced in log k: large k that are close say almost the same.

    >>> stacked_k(8)
    array([1, 2, 3, 4, 5, 6, 7, 8])
    """
    return np.unique(np.geomspace(1, largest, _MOST_K).round().astype(np.intp))


def stacked_rows(labels: np.ndarray, classes: int) -> np.ndarray:
    """Which rows to fit on: all, or of a huge table every n-th row of each class."""
    every = -(-len(labels) * classes * _MOST_K // _MOST_CELLS)
    chosen = np.zeros(len(labels), dtype=bool)
    chosen[np.argsort(labels, kind="stable")[::every]] = True
    return chosen


def stack(evidence: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """From evidence (rows, k, classes) and true classes (rows,): weights (k,), offsets (classes,).

    They minimise the log loss of softmax(weighted evidence + offsets), plus half their squares.
    """
    # Loaded here because most fits never stack, and the import is slower than a small fit.
    from scipy.optimize import minimize
    from scipy.special import log_softmax

    _, scales, classes = evidence.shape
    by_k = np.ascontiguousarray(evidence.transpose(1, 2, 0))
    truth = np.arange(classes)[:, None] == labels

    def loss_and_slope(fitted: np.ndarray) -> tuple[float, np.ndarray]:
        # einsum, unlike a matrix product, adds in the same order on any number of threads.
        scores = np.einsum("k,kcr->cr", fitted[:scales], by_k) + fitted[scales:, None]
        log_proba = log_softmax(scores, axis=0)
        excess = np.exp(log_proba) - truth
        slope = np.concatenate([np.einsum("kcr,cr->k", by_k, excess), excess.sum(axis=1)])
        loss = _PENALTY * (fitted**2).sum() / 2 - log_proba[truth].sum()
        return loss, slope + _PENALTY * fitted

    bounds = [(0, None)] * scales + [(None, None)] * classes
    fitted, least = np.zeros(scales + classes), np.inf
    # L-BFGS-B can stall against a bound and report success, so restart it until it gains nothing.
    while True:
        found = minimize(loss_and_slope, fitted, jac=True, bounds=bounds, options=_LBFGS_OPTIONS)
        if not found.fun < least * (1 - 1e-9):
            return fitted[:scales], fitted[scales:]
        fitted, least = found.x, found.fun
