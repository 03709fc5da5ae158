"""Ripley's two-class mixture (Pattern Recognition and Neural Networks, 1996), seen at every k.

Its densities are known, so the least error that any classifier can have is known too.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from knnlab.classifiers.blend import evidence_at
from knnlab.classifiers.multiscale import MultiscaleKNNClassifier
from knnlab.neighbors.neighborhoods import Neighborhoods
from knnlab.neighbors.search import nearest
from knnlab.results.store import Tables

CLASSES = np.array(["A", "B"])
TRAINING_ROWS, TEST_ROWS = 250, 1000
_CENTRES = np.array([[[-0.7, 0.3], [0.3, 0.3]], [[-0.3, 0.7], [0.4, 0.7]]])  # class, bump, axis
_VARIANCE = 0.03
_CANDIDATES = 500  # random queries, of which the most telling are drawn
_MAP_X, _MAP_Y = np.linspace(-1.3, 1.0, 70), np.linspace(-0.3, 1.3, 49)


def sample(rows: int, random: np.random.RandomState) -> tuple[np.ndarray, np.ndarray]:
    """Points (rows, 2) and their class codes (rows,), half of each class."""
    labels = np.arange(rows) % 2
    centres = _CENTRES[labels, random.randint(2, size=rows)]
    return random.normal(centres, _VARIANCE**0.5), labels


def densities(points: np.ndarray) -> np.ndarray:
    """The joint density of each point (rows, 2) with each class: (rows, 2)."""
    squared = ((points[:, None, None] - _CENTRES) ** 2).sum(axis=-1)
    return np.exp(-squared / (2 * _VARIANCE)).sum(axis=-1) / (4 * 2 * np.pi * _VARIANCE)


def grid(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Every pair as a point (len(y) × len(x), 2), with x changing fastest."""
    return np.stack(np.meshgrid(x, y), axis=-1).reshape(-1, 2)


def bayes_error() -> float:
    """The chance that a point is not of its likelier class, by integration over the plane.

    >>> round(bayes_error(), 3)
    0.089
    """
    step = 0.01
    points = grid(np.arange(-1.6, 1.3, step), np.arange(-0.5, 1.5, step))
    return float(densities(points).min(axis=1).sum() * step**2)


def worked_examples(own_queries: Sequence[tuple[float, float]], seed: int) -> Tables:
    """One sample's weights over k, the strips of some queries, and a map of the strength."""
    random = np.random.RandomState(seed)
    points, labels = sample(TRAINING_ROWS, random)
    # Both axes have one unit, and unscaled, the k nearest fill a circle that can be drawn.
    model = MultiscaleKNNClassifier("strength", "all", scale=None)
    model.fit(points, CLASSES[labels])

    candidates, _ = sample(_CANDIDATES, random)
    neighbors = labels[nearest(points, candidates, model.blend_.largest_weighted_k).indices]
    queries = {case: candidates[row] for case, row in _telling_cases(neighbors, model.weights_)}
    queries |= {f"query_{n}": np.array(point) for n, point in enumerate(own_queries, start=1)}
    asked = np.array(list(queries.values()))
    answers = _located(asked).assign(
        answer=model.predict(asked), strength=model.predict_proba(asked).max(axis=1)
    )

    plane = grid(_MAP_X, _MAP_Y)
    density = densities(plane)
    k = np.arange(1, len(points))
    return {
        "sample": _located(points).assign(**{"class": CLASSES[labels]}),
        "weights": pd.DataFrame({"k": k, "error": model.loo_error_, "weight": model.weights_}),
        "queries": pd.concat([pd.Series(list(queries), name="case"), answers], axis="columns"),
        "strength_map": _located(plane).assign(
            strength_of_B=model.predict_proba(plane)[:, 1].round(6),
            true_probability_of_B=(density[:, 1] / density.sum(axis=1)).round(6),
        ),
    } | {
        f"strips_{case}": model.strips(query).assign(
            radius=nearest(points, query[None], k[-1]).distances.repeat(len(CLASSES))
        )
        for case, query in queries.items()
    }


def _telling_cases(neighbors: np.ndarray, weights: np.ndarray) -> list[tuple[str, int]]:
    """Of the candidates, the surest, the least sure, and the one most sure of both classes."""
    k = np.flatnonzero(weights) + 1
    lean = evidence_at(Neighborhoods.of_labels(neighbors, 2), k, "strength")[:, :, 0] - 0.5
    sureness = (abs(lean) * weights[k - 1]).sum(axis=1).round(9)
    swing = np.minimum(lean.max(axis=1), -lean.min(axis=1)).round(9)
    return [
        ("clear", sureness.argmax()),
        ("borderline", sureness.argmin()),
        ("changing", swing.argmax()),
    ]


def _located(points: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame(points, columns=["x", "y"])
