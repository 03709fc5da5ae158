"""How the distances between random points become alike as dimensions are added."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist

from knnlab.results.store import Metrics, Tables
from knnlab.studies.lecture.settings import (
    Concentration,
    ConcentrationTrials,
    Distances,
    DistanceTrials,
)

# The ratio wavers from one dimension to the next, so its climb is judged in these strides.
_STRIDES = (1, 3, 10, 30, 100, 300)


def run(normal: Distances, uniform: Concentration) -> tuple[Tables, Metrics]:
    random, most = np.random.RandomState(normal.seed), uniform.max_dimensions
    clouds = {d: random.normal(size=(normal.points, d)) for d in (2, 3, *normal.dimensions)}
    ratios = _distance_ratios(clouds.values(), ["euclidean", "manhattan", "cosine"])
    concentration = _concentration(uniform.points, range(1, most + 1), uniform.seed)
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
        | {"cosine_above_euclidean": _cosine_above_euclidean(ratios, normal)},
        "concentration": {
            f"ratio_d{most}": concentration["ratio"].iloc[-1],
            "climbs": _climbs(concentration, uniform),
        },
    }


def cosine_concentrates_less(settings: DistanceTrials, seed: int) -> bool:
    cloud = np.random.RandomState(seed).normal(size=(settings.points, settings.dimensions[0]))
    return _cosine_above_euclidean(_distance_ratios([cloud], ["euclidean", "cosine"]), settings)


def min_over_average_climbs(settings: ConcentrationTrials, seed: int) -> bool:
    return _climbs(_concentration(settings.points, _judged_at(settings), seed), settings)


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


def _concentration(count: int, dimensions: Sequence[int], seed: int) -> pd.DataFrame:
    """The same uniform points gain coordinates, so each dimension adds to the sums so far."""
    points = np.random.RandomState(seed).uniform(size=(count, dimensions[-1]))
    squared = np.zeros(count * (count - 1) // 2)
    scratch, rows = np.empty_like(squared), []
    for done, d in pairwise([0, *dimensions]):
        squared += pdist(points[:, done:d], "sqeuclidean", out=scratch)
        pairs = np.sqrt(squared, out=scratch)
        minimum, average = pairs.min(), pairs.mean()
        rows.append((d, minimum, average, minimum / average))
    return pd.DataFrame(rows, columns=["dimensions", "minimum", "average", "ratio"])


def _cosine_above_euclidean(ratios: pd.DataFrame, settings: DistanceTrials) -> bool:
    ratio = ratios[ratios["dimensions"] == settings.dimensions[0]].set_index("metric")["ratio"]
    return bool(ratio["cosine"] > ratio["euclidean"])


def _judged_at(settings: ConcentrationTrials) -> list[int]:
    most = settings.max_dimensions
    return [*(d for d in _STRIDES if 2 * d <= most), most]


def _climbs(concentration: pd.DataFrame, settings: ConcentrationTrials) -> bool:
    judged = concentration[concentration["dimensions"].isin(_judged_at(settings))]
    return bool((np.diff(judged["ratio"]) > 0).all())
