"""Three classes, and the regions that a small and a large k give them."""

import numpy as np
import pandas as pd
from sklearn.datasets import make_blobs

from knnlab.results.planes import Plane
from knnlab.results.store import Metrics, Tables
from knnlab.studies.lecture.experiments.voting import (
    all_neighbors_give_majority,
    point_table,
    predict,
    region_table,
)
from knnlab.studies.lecture.settings import VaryingK

_CLASSES = ["A", "B", "C"]
_CENTERS, _SPREADS = [[-2, 0], [1, 5], [2.5, 1.5]], np.array([1, 1, 1.5])


def run(settings: VaryingK) -> tuple[Tables, Metrics]:
    n, spreads = settings.points, settings.noise * _SPREADS
    X, y = make_blobs(n, centers=_CENTERS, cluster_std=spreads, random_state=settings.seed)
    drawn = sorted({*settings.ks, n})
    scored = sorted({1, *drawn})  # a claim is about k = 1
    on_rows = predict(X, y, X, *scored)
    accuracy = dict(zip(scored, (on_rows == y).mean(axis=1), strict=True))
    plane = Plane.around(X)
    # With k = n every query has the same voters, so one query answers for the plane.
    on_plane = [
        *(predict(X, y, plane.centres, *drawn[:-1]) if drawn[:-1] else []),
        np.full(len(plane.centres), on_rows[-1, 0]),
    ]
    winners = {f"k = {k}": cells for k, cells in zip(drawn, on_plane, strict=True)}
    scores = {"model": list(winners), "training_accuracy": [accuracy[k] for k in drawn], "k": drawn}
    tables = {
        "blobs": point_table(X, y, _CLASSES),
        "varying_k": pd.DataFrame(scores),
        "varying_k_regions": region_table(plane, winners, _CLASSES),
    }
    return tables, {
        "varying_k": {
            "training_accuracy": {f"k{k}": share for k, share in accuracy.items()},
            "all_neighbours_give_majority": all_neighbors_give_majority(X, y),
        }
    }
