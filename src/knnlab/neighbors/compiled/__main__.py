"""`python -m knnlab.neighbors.compiled` fills Numba's cache, so that no search waits for it."""

import numpy as np

from knnlab.neighbors import tiers
from knnlab.neighbors.leave_one_out import LeaveOneOut
from knnlab.neighbors.search import Searcher, split_neighbors


def run_every_kernel() -> None:
    """In the order in which a comparison of models needs them."""
    rng = np.random.default_rng(0)
    wide, narrow = rng.normal(size=(300, 60)), rng.integers(9, size=(300, 2))
    splits = [(np.arange(200), np.arange(200, 300))] * 10
    with tiers.repeated(1e12):
        for X in (wide, rng.random((300, 200)) < 0.01):
            found = Searcher(X, labels=np.arange(300) % 2).left_out(3)
            found.winners(class_weights=np.ones(2))
            found.inverse_distances()
        list(split_neighbors(wide, splits, 3))
        list(split_neighbors(narrow, LeaveOneOut(300), 3, scale="standard"))


if __name__ == "__main__":
    run_every_kernel()
