"""The rule on a dozen points, and what a column in dollars does to it."""

import numpy as np
import pandas as pd

from knnlab.neighbors.scaling import fit_scaling
from knnlab.neighbors.search import nearest
from knnlab.neighbors.votes import running_counts
from knnlab.results.store import Metrics, Tables
from knnlab.studies.lecture.experiments.voting import point_table
from knnlab.studies.lecture.settings import Rule, Scaling

_A = [(2.4, 2.6), (1.0, 1.9), (0.9, 3.5), (1.6, 4.9), (2.3, 0.5), (0.9, 0.7)]
_B = [(3.9, 3.3), (3.7, 1.7), (5.1, 2.6), (4.8, 4.8), (3.3, 5.2), (4.9, 0.6)]
_QUERY = (3.0, 2.8)

_NEW_CUSTOMER = (62.0, 96_000.0)


def run(rule: Rule, scaling: Scaling) -> tuple[Tables, Metrics]:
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


def _dollars_against_years(settings: Scaling) -> tuple[pd.DataFrame, pd.DataFrame]:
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
