"""Many common rows to each rare one: accuracy flatters a model that finds nothing."""

import numpy as np
import pandas as pd

from knnlab.results.store import Metrics, Tables
from knnlab.studies.lecture.experiments.voting import all_neighbors_give_majority, predict
from knnlab.studies.lecture.settings import Imbalance
from knnlab.studies.outcomes import outcome


def run(settings: Imbalance) -> tuple[Tables, Metrics]:
    y = np.repeat([0, 1], [settings.common, settings.rare])
    centers = settings.separation * y[:, None]
    train, test = np.random.RandomState(settings.seed).normal(centers, size=(2, len(y), 2))
    majority = outcome(y, np.full(len(y), np.bincount(y).argmax()))
    knn = outcome(y, predict(train, y, test, settings.k)[0])
    rows = [{"model": "Always the majority"} | majority, {"model": f"k-NN, k = {settings.k}"} | knn]
    return {"imbalance": pd.DataFrame(rows)}, {
        "imbalance": {
            "majority": majority,
            "knn": knn,
            "all_neighbours_give_majority": all_neighbors_give_majority(train, y),
        }
    }
