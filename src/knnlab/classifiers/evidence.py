"""What the k nearest neighbours say for each class, for many k at once.

Everywhere here, `neighbors` is (queries, k): the neighbours' class codes, nearest first.
"""

import numpy as np

from knnlab.classifiers.strength import bayesian_strength
from knnlab.neighbors.threads import blocks
from knnlab.neighbors.votes import vote_counts

EVIDENCE = ("posterior", "strength")
CELLS_AT_ONCE = 2**21


def evidence_at(neighbors: np.ndarray, classes: int, k: np.ndarray, evidence: str) -> np.ndarray:
    """The posterior estimates or the strengths at each of the rising `k`: (queries, k, classes).

    >>> evidence_at(np.array([[0, 1, 0, 0]]), 2, np.array([1, 4]), "strength").tolist()
    [[[0.75, 0.25], [0.8125, 0.1875]]]
    """
    first_k_to_count = np.searchsorted(k, np.arange(1, k[-1] + 1))
    newcomers = vote_counts(neighbors[:, : k[-1]] + classes * first_k_to_count, classes * len(k))
    counts = newcomers.reshape(len(neighbors), len(k), classes).cumsum(axis=1)
    return counts / k[:, None] if evidence == "posterior" else bayesian_strength(counts)


def weighted_evidence(
    neighbors: np.ndarray, classes: int, weights: np.ndarray, evidence: str
) -> np.ndarray:
    """The sum over k of `weights[k - 1]` times the evidence at k: (queries, classes).

    >>> weighted_evidence(np.array([[0, 1]]), 2, np.array([0.5, 0.5]), "posterior")
    array([[0.75, 0.25]])
    """
    k = np.flatnonzero(weights) + 1
    total = np.zeros((len(neighbors), classes))
    if not len(k):
        return total
    if evidence == "posterior":
        # A neighbour has a share of 1/k in every k that reaches it, so no k need be counted.
        shares = np.cumsum((weights / np.arange(1, len(weights) + 1))[: k[-1]][::-1])[::-1]
        for rows in blocks(len(neighbors), CELLS_AT_ONCE / k[-1]):
            block = total[rows]
            cells = neighbors[rows, : k[-1]] + classes * np.arange(len(block))[:, None]
            sums = np.bincount(cells.ravel(), np.tile(shares, len(block)), block.size)
            block[:] = sums.reshape(block.shape)
    else:
        for rows in blocks(len(neighbors), CELLS_AT_ONCE / (k[-1] + len(k) * classes)):
            strengths = evidence_at(neighbors[rows], classes, k, evidence)
            total[rows] = (strengths * weights[k - 1, None]).sum(axis=1)
    return total
