"""One sample of Ripley's mixture seen at every k: its weights, some strips, and a map."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from knnlab.classifiers.blend import evidence_at
from knnlab.classifiers.multiscale import MultiscaleKNNClassifier
from knnlab.neighbors.neighborhoods import Neighborhoods
from knnlab.neighbors.search import nearest
from knnlab.results.store import Tables
from knnlab.studies.multiscale import ripley

_CANDIDATES = 500
_MAP_X, _MAP_Y = np.linspace(-1.3, 1.0, 70), np.linspace(-0.3, 1.3, 49)


def worked_examples(own_queries: Sequence[tuple[float, float]], seed: int) -> Tables:
    random = np.random.RandomState(seed)
    points, labels = ripley.sample(ripley.TRAINING_ROWS, random)
    # Both axes have one unit, and unscaled, the k nearest fill a circle that can be drawn.
    model = MultiscaleKNNClassifier("strength", "all", scale=None)
    model.fit(points, ripley.CLASSES[labels])

    candidates, _ = ripley.sample(_CANDIDATES, random)
    neighbors = labels[nearest(points, candidates, model.blend_.largest_weighted_k).indices]
    queries = {case: candidates[row] for case, row in _telling_cases(neighbors, model.weights_)}
    queries |= {f"query_{n}": np.array(point) for n, point in enumerate(own_queries, start=1)}

    plane = ripley.grid(_MAP_X, _MAP_Y)
    density = ripley.densities(plane)
    k = np.arange(1, len(points))
    return {
        "sample": _located(points).assign(**{"class": ripley.CLASSES[labels]}),
        "weights": pd.DataFrame({"k": k, "error": model.loo_error_, "weight": model.weights_}),
        "queries": _answers(model, queries),
        "strength_map": _located(plane).assign(
            strength_of_B=model.predict_proba(plane)[:, 1].round(6),
            true_probability_of_B=(density[:, 1] / density.sum(axis=1)).round(6),
        ),
    } | {
        f"strips_{case}": model.strips(query).assign(
            radius=nearest(points, query[None], k[-1]).distances.repeat(len(ripley.CLASSES))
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


def _answers(model: MultiscaleKNNClassifier, queries: dict[str, np.ndarray]) -> pd.DataFrame:
    points = np.array(list(queries.values()))
    answers = _located(points).assign(
        answer=model.predict(points), strength=model.predict_proba(points).max(axis=1)
    )
    answers.insert(0, "case", list(queries))
    return answers


def _located(points: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame(points, columns=["x", "y"])
