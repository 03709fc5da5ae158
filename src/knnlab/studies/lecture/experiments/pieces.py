"""What the lecture's experiments share. Points are unscaled, and classes are numbers from 0."""

from collections.abc import Mapping, Sequence
from functools import reduce
from operator import or_

import numpy as np
import pandas as pd

from knnlab.neighbors.search import nearest
from knnlab.neighbors.votes import vote_counts
from knnlab.results.planes import Plane
from knnlab.results.store import Metrics, Tables

_NEIGHBORS_AT_ONCE = 2_000_000


def gathered(*results: tuple[Tables, Metrics]) -> tuple[Tables, Metrics]:
    """Several experiments' tables together, and their metrics."""
    tables, metrics = (reduce(or_, parts) for parts in zip(*results, strict=True))
    return tables, metrics


def predict(X: np.ndarray, y: np.ndarray, queries: np.ndarray, *ks: int) -> np.ndarray:
    """Each query's class by each number of neighbours: (len(ks), queries)."""
    parts = []
    for part in np.array_split(queries, 1 + len(queries) * max(ks) // _NEIGHBORS_AT_ONCE):
        labels = y[nearest(X, part, max(ks)).indices]
        parts.append([vote_counts(labels[:, :k], y.max() + 1).argmax(axis=1) for k in ks])
    return np.hstack(parts)


def point_table(X: np.ndarray, y: np.ndarray, classes: Sequence[str]) -> pd.DataFrame:
    return pd.DataFrame({"x": X[:, 0], "y": X[:, 1], "class": np.asarray(classes)[y]})


def region_table(
    plane: Plane, winners: Mapping[str, np.ndarray], classes: Sequence[str]
) -> pd.DataFrame:
    """The regions of several models, from each one's class at the plane's centres."""
    runs = {model: plane.to_runs(cells, classes) for model, cells in winners.items()}
    return pd.concat(runs, names=["model"]).reset_index("model")
