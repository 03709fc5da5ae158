"""`python -m knnlab.neighbors.compiled` fills Numba's cache, so that no search waits for it."""

import numpy as np

from knnlab.neighbors import tiers
from knnlab.neighbors.leave_one_out import LeaveOneOut
from knnlab.neighbors.search import Searcher, split_neighbors


def run_every_kernel() -> None:
    """In the order in which a comparison of models needs them."""
    rng = np.random.default_rng(0)
    wide, narrow = rng.normal(size=(600, 130)), rng.integers(9, size=(600, 2))
    splits = [(np.arange(300), np.arange(300, 600))] * 10
    with tiers.repeated(1e12):
        for X in (wide, narrow, rng.random((600, 200)) < 0.01):
            found = Searcher(X, labels=np.arange(600) % 2).left_out(3)
            found.winners(class_weights=np.ones(2), by_distance=True)
        for scale in (None, "standard"):
            list(split_neighbors(wide, splits, 3, scale=scale))
        list(split_neighbors(narrow, LeaveOneOut(600), 3, scale="standard"))


if __name__ == "__main__":
    run_every_kernel()
