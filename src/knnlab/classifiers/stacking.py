"""Weights for several kinds of evidence that are fitted together, with an offset for each class.

This is logistic regression on the evidence for held-out training rows, in which all classes share
the weights and no weight is negative.
"""

import numpy as np

from knnlab.neighbors.threads import one_blas_thread

_MOST_K = 24
_MOST_VALUES = 2**24
_LEAST_GAIN = 1e-7  # in total log loss; a Newton step that promises less is the last


def stacked_k(largest: int) -> np.ndarray:
    """The k to weigh, evenly spaced in log k: large k that are close say almost the same.

    >>> stacked_k(8)
    array([1, 2, 3, 4, 5, 6, 7, 8])
    """
    return np.unique(np.geomspace(1, largest, _MOST_K).round().astype(np.intp))


def stacked_rows(labels: np.ndarray, classes: int) -> np.ndarray:
    """Which rows to fit on: all, or of a huge table every n-th row of each class."""
    every = -(-len(labels) * classes * _MOST_K // _MOST_VALUES)
    chosen = np.zeros(len(labels), dtype=bool)
    chosen[np.argsort(labels, kind="stable")[::every]] = True
    return chosen


@one_blas_thread()
def stack(
    evidence: np.ndarray, truth: np.ndarray, prior: np.ndarray | None = None, penalty: float = 1.0
) -> tuple[np.ndarray, np.ndarray]:
    """From evidence (rows, kinds, classes): weights (kinds,) and offsets (classes,).

    `truth` is each row's class (rows,), or its share in each class (rows, classes). The result
    minimises the log loss of softmax(weighted evidence + offsets), plus `penalty` times half its
    squared distance from the `prior`, which lists weights and then offsets, and is 0 by default.
    """
    # Loaded here because most fits never stack, and the import is slower than a small fit.
    from scipy.optimize import nnls
    from scipy.special import log_softmax

    _, kinds, classes = evidence.shape
    by_kind = np.ascontiguousarray(evidence.transpose(1, 2, 0))
    flat = by_kind.reshape(kinds, -1)
    shares = truth.T if truth.ndim == 2 else np.arange(classes)[:, None] == truth
    prior = np.zeros(kinds + classes) if prior is None else prior

    def loss_and_proba(fitted: np.ndarray) -> tuple[float, np.ndarray]:
        scores = (fitted[:kinds] @ flat).reshape(shares.shape) + fitted[kinds:, None]
        log_proba = log_softmax(scores, axis=0)
        loss = penalty * ((fitted - prior) ** 2).sum() / 2 - (shares * log_proba).sum()
        return loss, np.exp(log_proba)

    fitted = prior
    loss, proba = loss_and_proba(fitted)
    while True:
        excess, weighted = proba - shares, by_kind * proba
        slope = np.concatenate([flat @ excess.ravel(), excess.sum(axis=1)])
        slope += penalty * (fitted - prior)
        across, means = weighted.sum(axis=2), np.vstack([weighted.sum(axis=1), proba])
        moments = [
            [weighted.reshape(kinds, -1) @ flat.T, across],
            [across.T, np.diag(proba.sum(axis=1))],
        ]
        root = np.linalg.cholesky(
            np.block(moments) - means @ means.T + penalty * np.eye(len(slope))
        )
        # Newton's step, as least squares above a floor: 0 for a weight, far below for an offset.
        slack = np.concatenate([fitted[:kinds], np.full(classes, 10.0)])
        step = nnls(root.T, root.T @ slack - np.linalg.solve(root, slope))[0] - slack
        while -slope @ step > _LEAST_GAIN and (trial := loss_and_proba(fitted + step))[0] >= loss:
            step /= 2
        fitted = fitted + step
        if not -slope @ step > _LEAST_GAIN:
            return fitted[:kinds], fitted[kinds:]
        loss, proba = trial
