"""Three overlapping classes, and the regions that a small and a large k give them."""

import numpy as np
import pandas as pd
from sklearn.datasets import make_blobs

from knnlab.results.planes import Plane
from knnlab.results.store import Metrics, Tables
from knnlab.studies.lecture.experiments.voting import (
    all_neighbours_give_majority,
    point_table,
    predict,
    region_table,
)

_CLASSES = ["A", "B", "C"]
_KS = (1, 5, 25)


def run() -> tuple[Tables, Metrics]:
    X, y = make_blobs(
        150, centers=[[-2, 0], [1, 5], [2.5, 1.5]], cluster_std=[2, 2, 3], random_state=0
    )
    plane, ks = Plane.around(X), np.array([*_KS, len(X)])
    on_plane, on_rows = predict(X, y, plane.centres, max(_KS)), predict(X, y, X, len(X))
    winners = {f"k = {k}": on_plane[:, k - 1] for k in _KS}
    # With k = n every query has the same voters, so one query answers for the plane.
    winners[f"k = {len(X)}"] = np.full(len(on_plane), on_rows[0, -1])
    accuracy = (on_rows == y[:, None]).mean(axis=0)[ks - 1]
    tables = {
        "blobs": point_table(X, y, _CLASSES),
        "varying_k": pd.DataFrame({"model": list(winners), "training_accuracy": accuracy}),
        "varying_k_regions": region_table(plane, winners, _CLASSES),
    }
    return tables, {
        "varying_k": {
            "training_accuracy": {f"k{k}": share for k, share in zip(ks, accuracy, strict=True)},
            "all_neighbours_give_majority": all_neighbours_give_majority(X, y),
        }
    }
