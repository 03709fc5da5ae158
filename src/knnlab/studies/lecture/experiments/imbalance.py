"""Nine common rows to each rare one: accuracy flatters a model that finds nothing."""

import numpy as np
import pandas as pd

from knnlab.results.store import Metrics, Tables
from knnlab.studies.lecture.experiments.voting import all_neighbours_give_majority, predict
from knnlab.studies.outcomes import outcome

_CLASS_SIZES = (180, 20)
_SHIFT = 2.0  # between the classes' centres, along each of two features
_K = 5


def run() -> tuple[Tables, Metrics]:
    y = np.repeat([0, 1], _CLASS_SIZES)
    train, test = np.random.RandomState(0).normal(_SHIFT * y[:, None], size=(2, len(y), 2))
    majority = outcome(y, np.full(len(y), np.bincount(y).argmax()))
    knn = outcome(y, predict(train, y, test, _K)[:, -1])
    rows = [{"model": "Always the majority"} | majority, {"model": f"k-NN, k = {_K}"} | knn]
    return {"imbalance": pd.DataFrame(rows)}, {
        "imbalance": {
            "majority": majority,
            "knn": knn,
            "all_neighbours_give_majority": all_neighbours_give_majority(train, y),
        }
    }
