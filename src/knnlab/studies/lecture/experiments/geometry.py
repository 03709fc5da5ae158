"""The rule, scaling, and the geometry of many dimensions."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist

from knnlab.geometry import ball_share_of_cube, ball_volume, points_per_bin, shell_fraction
from knnlab.neighbors.scaling import fit_scaling
from knnlab.neighbors.search import nearest
from knnlab.neighbors.votes import running_counts
from knnlab.results.store import Metrics, Tables
from knnlab.studies.lecture import settings as lecture
from knnlab.studies.lecture.experiments.pieces import gathered, point_table

_A = [(2.4, 2.6), (1.0, 1.9), (0.9, 3.5), (1.6, 4.9), (2.3, 0.5), (0.9, 0.7)]
_B = [(3.9, 3.3), (3.7, 1.7), (5.1, 2.6), (4.8, 4.8), (3.3, 5.2), (4.9, 0.6)]
_QUERY = (3.0, 2.8)
_NEW_CUSTOMER = (62.0, 96_000.0)  # age, income
# The ratio wavers from one dimension to the next, so its climb is judged in these strides.
_STRIDES = (1, 3, 10, 30, 100, 300)


def run(settings: lecture.GeometrySettings) -> tuple[Tables, Metrics]:
    return gathered(
        rule_and_scaling(settings.rule, settings.scaling),
        volumes(settings.bins, settings.ball, settings.shell),
        distances(settings.distances, settings.concentration),
    )


def rule_and_scaling(rule: lecture.Rule, scaling: lecture.Scaling) -> tuple[Tables, Metrics]:
    """The rule on a dozen points, and what a column in dollars does to it."""
    points, votes = _votes_of_a_dozen(np.array(rule.ks))
    customers, neighborhoods = _dollars_against_years(scaling)
    tables = {
        "rule_points": points,
        "rule": votes,
        "scaling_points": customers,
        "scaling": neighborhoods,
    }
    return tables, {
        "rule": {f"k{row.k}": row.answer for row in votes.itertuples()},
        "scaling": {row.units: row.answer for row in neighborhoods.itertuples()},
    }


def _votes_of_a_dozen(ks: np.ndarray) -> tuple[pd.DataFrame, pd.DataFrame]:
    X, y = np.array(_A + _B), np.repeat([0, 1], [len(_A), len(_B)])
    found = nearest(X, np.array([_QUERY]), len(X))
    for_a, for_b = running_counts(y[found.indices], 2)[0, ks - 1].T
    points = point_table(X, y, ["A", "B"]).assign(rank=found.indices[0].argsort() + 1)
    return points, pd.DataFrame(
        {
            "k": ks,
            "query_x": _QUERY[0],
            "query_y": _QUERY[1],
            "radius": found.distances[0, ks - 1],
            "votes_A": for_a,
            "votes_B": for_b,
            "answer": np.select([for_a > for_b, for_a < for_b], ["A", "B"], "tie"),
        }
    )


def _dollars_against_years(settings: lecture.Scaling) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Made-up customers who buy from the age of 50 on, whatever their income."""
    random = np.random.RandomState(settings.seed)
    X = random.uniform((20, 20_000), (70, 120_000), (settings.points, 2)).round()
    y, classes = (X[:, 0] >= 50).astype(int), np.array(["does not buy", "buys"])
    points = pd.DataFrame({"age": X[:, 0], "income": X[:, 1], "class": classes[y]})
    rows = []
    for units, scale in {"raw": None, "standardised": "standard"}.items():
        scaling = fit_scaling(X, scale)
        found = nearest(scaling.apply(X), scaling.apply(np.array([_NEW_CUSTOMER])), settings.k)
        points[f"neighbour_{units}"] = np.isin(np.arange(len(X)), found.indices)
        counts = np.bincount(y[found.indices[0]])
        reach_age, reach_income = found.distances[0, -1] * scaling.spread
        rows.append(
            {
                "units": units,
                "k": settings.k,
                "query_age": _NEW_CUSTOMER[0],
                "query_income": _NEW_CUSTOMER[1],
                "reach_age": reach_age,
                "reach_income": reach_income,
                "answer": str(classes[counts.argmax()]),
                "votes": counts.max(),
            }
        )
    return points, pd.DataFrame(rows)


def volumes(bins: lecture.Bins, ball: lecture.Ball, shell: lecture.Shell) -> tuple[Tables, Metrics]:
    """How space empties as dimensions are added."""
    d = np.arange(1, bins.max_dimensions + 1)
    filling = pd.DataFrame(
        {
            "dimensions": d,
            "points": bins.points,
            "bins": float(bins.per_feature) ** d,
            "points_per_bin": points_per_bin(d, bins.points, bins.per_feature),
        }
    )
    d = np.arange(1, ball.max_dimensions + 1)
    balls = pd.DataFrame(
        {"dimensions": d, "volume": ball_volume(d), "share_of_cube": ball_share_of_cube(d)}
    )
    d, thickness = np.arange(1, shell.max_dimensions + 1), shell.thickness
    shells = pd.DataFrame(
        {"dimensions": d, "thickness": thickness, "fraction": shell_fraction(d, thickness)}
    )
    peak = balls["volume"].idxmax()
    # Claims are about d = 40, 100 and 300, so those are reported whatever is drawn.
    return {"bins": filling, "ball": balls, "shell": shells}, {
        "bins": {
            f"per_point_d{d}": 1 / points_per_bin(d, bins.points, bins.per_feature)
            for d in (40, bins.max_dimensions)
        },
        "ball": {
            "peak_dimensions": balls["dimensions"][peak],
            "peak_volume": balls["volume"][peak],
        },
        "shell": {f"d{d}": shell_fraction(d, thickness) for d in (100, 300, shell.max_dimensions)},
    }


def distances(normal: lecture.Distances, uniform: lecture.Concentration) -> tuple[Tables, Metrics]:
    """How the distances between random points become alike as dimensions are added."""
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


def cosine_concentrates_less(settings: lecture.Distances, seed: int) -> bool:
    cloud = np.random.RandomState(seed).normal(size=(settings.points, settings.dimensions[0]))
    return _cosine_above_euclidean(_distance_ratios([cloud], ["euclidean", "cosine"]), settings)


def min_over_average_climbs(settings: lecture.Concentration, seed: int) -> bool:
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


def _cosine_above_euclidean(ratios: pd.DataFrame, settings: lecture.Distances) -> bool:
    ratio = ratios[ratios["dimensions"] == settings.dimensions[0]].set_index("metric")["ratio"]
    return bool(ratio["cosine"] > ratio["euclidean"])


def _judged_at(settings: lecture.Concentration) -> list[int]:
    most = settings.max_dimensions
    return [*(d for d in _STRIDES if 2 * d <= most), most]


def _climbs(concentration: pd.DataFrame, settings: lecture.Concentration) -> bool:
    judged = concentration[concentration["dimensions"].isin(_judged_at(settings))]
    return bool((np.diff(judged["ratio"]) > 0).all())
