"""k-NN on unscaled points, as the lecture's small examples use it. Classes are numbers from 0."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from knnlab.neighbors.search import nearest
from knnlab.neighbors.votes import vote
from knnlab.results.planes import Plane


def predict(X: np.ndarray, y: np.ndarray, queries: np.ndarray, k: int) -> np.ndarray:
    """Each query's class by 1, 2, ..., k neighbours: (queries, k)."""
    return vote(y[nearest(X, queries, k).indices], y.max() + 1).winners


def all_neighbours_give_majority(X: np.ndarray, y: np.ndarray) -> bool:
    """Whether k = n gives every row one and the same class, than which none is larger."""
    answers, sizes = np.unique(predict(X, y, X, len(X))[:, -1]), np.bincount(y)
    return bool(len(answers) == 1 and sizes[answers[0]] == sizes.max())


def point_table(X: np.ndarray, y: np.ndarray, classes: Sequence[str]) -> pd.DataFrame:
    return pd.DataFrame({"x": X[:, 0], "y": X[:, 1], "class": np.asarray(classes)[y]})


def region_table(
    plane: Plane, winners: Mapping[str, np.ndarray], classes: Sequence[str]
) -> pd.DataFrame:
    """The regions of several models, from each one's class at the plane's centres."""
    runs = {model: plane.to_runs(cells, classes) for model, cells in winners.items()}
    return pd.concat(runs, names=["model"]).reset_index("model")
