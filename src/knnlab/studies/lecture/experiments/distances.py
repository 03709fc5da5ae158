"""How the distances between random points become alike as dimensions are added."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist

from knnlab.results.store import Metrics, Tables

_POINTS = 1000
# The claims are judged at these dimensions, for the lecture's seed and for fresh ones alike.
_COSINE_JUDGED_AT = 100
_CLIMB_JUDGED_AT = (1, 3, 10, 30, 100)


def run() -> tuple[Tables, Metrics]:
    random = np.random.RandomState(0)
    clouds = {d: random.normal(size=(_POINTS, d)) for d in (2, 3, 100, 1000)}
    ratios = _distance_ratios(clouds.values(), ["euclidean", "manhattan", "cosine"])
    concentration = _concentration(0, range(1, 101))
    tables = {
        "clouds": pd.concat([_cloud_table(clouds[d]) for d in (2, 3)]),
        "distance_ratios": ratios,
        "concentration": concentration,
    }
    return tables, {
        "distance_ratio": {
            metric: {f"d{row.dimensions}": row.ratio for row in rows.itertuples()}
            for metric, rows in ratios.groupby("metric", sort=False)
        }
        | {"cosine_above_euclidean": _cosine_above_euclidean(ratios)},
        "concentration": {
            "ratio_d100": concentration["ratio"].iloc[-1],
            "climbs": _climbs(concentration),
        },
    }


def cosine_concentrates_less(seed: int) -> bool:
    cloud = np.random.RandomState(seed).normal(size=(_POINTS, _COSINE_JUDGED_AT))
    return _cosine_above_euclidean(_distance_ratios([cloud], ["euclidean", "cosine"]))


def min_over_average_climbs(seed: int) -> bool:
    return _climbs(_concentration(seed, _CLIMB_JUDGED_AT))


def _distance_ratios(clouds: Iterable[np.ndarray], metrics: Sequence[str]) -> pd.DataFrame:
    rows = []
    for cloud in clouds:
        for metric in metrics:
            pairs = _pair_distances(cloud, metric)
            nearest, farthest = pairs.min(), pairs.max()
            rows.append((metric, cloud.shape[1], nearest, farthest, farthest / nearest))
    return pd.DataFrame(rows, columns=["metric", "dimensions", "nearest", "farthest", "ratio"])


def _pair_distances(cloud: np.ndarray, metric: str) -> np.ndarray:
    if metric == "cosine":
        # 1 − cos would keep only five digits of the nearest pair in a plane; this form keeps ten.
        return pdist(cloud / np.linalg.norm(cloud, axis=1, keepdims=True), "sqeuclidean") / 2
    return pdist(cloud, "cityblock" if metric == "manhattan" else metric)


def _cloud_table(cloud: np.ndarray) -> pd.DataFrame:
    table = pd.DataFrame(cloud, columns=list("xyz")[: cloud.shape[1]]).reindex(columns=list("xyz"))
    pairs, (first, second) = pdist(cloud), np.triu_indices(len(cloud), 1)
    pair = np.full(len(cloud), None)
    for name, place in {"nearest": pairs.argmin(), "farthest": pairs.argmax()}.items():
        pair[[first[place], second[place]]] = name
    return table.assign(dimensions=cloud.shape[1], pair=pair)


def _concentration(seed: int, dimensions: Sequence[int]) -> pd.DataFrame:
    """The same uniform points gain coordinates, so each dimension adds to the sums so far."""
    points = np.random.RandomState(seed).uniform(size=(_POINTS, dimensions[-1]))
    squared = np.zeros(_POINTS * (_POINTS - 1) // 2)
    scratch, rows = np.empty_like(squared), []
    for done, d in pairwise([0, *dimensions]):
        squared += pdist(points[:, done:d], "sqeuclidean", out=scratch)
        pairs = np.sqrt(squared, out=scratch)
        minimum, average = pairs.min(), pairs.mean()
        rows.append((d, minimum, average, minimum / average))
    return pd.DataFrame(rows, columns=["dimensions", "minimum", "average", "ratio"])


def _cosine_above_euclidean(ratios: pd.DataFrame) -> bool:
    ratio = ratios[ratios["dimensions"] == _COSINE_JUDGED_AT].set_index("metric")["ratio"]
    return bool(ratio["cosine"] > ratio["euclidean"])


def _climbs(concentration: pd.DataFrame) -> bool:
    judged = concentration[concentration["dimensions"].isin(_CLIMB_JUDGED_AT)]
    return bool((np.diff(judged["ratio"]) > 0).all())
