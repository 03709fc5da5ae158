"""k-NN and multiscale k-NN, which share one search for each metric."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from knnlab.classifiers.blend import Blend, fit_blend, largest_k
from knnlab.classifiers.criteria import Scorer
from knnlab.classifiers.space import Space, fit_space
from knnlab.neighbors.neighborhoods import Neighborhoods
from knnlab.neighbors.search import Searcher
from knnlab.neighbors.votes import vote
from knnlab.results.wording import METRICS
from knnlab.studies.dataset.rows import Training, thinned

MOST_K = 25

_MOST_LEFT_OUT = 5_000
_MOST_LEFT_OUT_IF_LARGE = 2_000
_LARGE_CELLS = 2_000_000


@dataclass(frozen=True)
class NeighbourModels:
    """`sweep` has a row for each k and metric, with its `score` and `score_se` in training."""

    space: Space
    points: np.ndarray
    sweep: pd.DataFrame
    k: int
    metric: str
    euclidean_k: int
    blend: Blend

    def search(self, cells: np.ndarray, whole_blend: bool = False) -> dict[str, Neighborhoods]:
        """By metric, the neighbours that the models need; `whole_blend` adds unweighted k."""
        reach = len(self.blend.weights) if whole_blend else self.blend.reach
        needed = {self.metric: self.k, "euclidean": max(reach, self.euclidean_k)}
        queries = self.space.points(cells)
        return {
            metric: self.space.nearest(self.points, queries, k, metric)
            for metric, k in needed.items()
        }


def fit_neighbours(training: Training) -> NeighbourModels:
    """Choose k and the metric, and weigh the multiscale k, on held-out training rows."""
    rows = training.rows
    space, points = fit_space(rows.columns, rows.cells, rows.labels, training.scale)
    scales = largest_k("sqrt", len(points))
    sweeps = []
    for metric in METRICS:
        k = max(MOST_K, scales) if metric == "euclidean" else MOST_K
        held, found = _held_out_neighbours(training, space, points, k, metric)
        near = rows.labels[found]
        if metric == "euclidean":
            left_out = Neighborhoods.of_labels(near[:, :scales], len(rows.classes))
            blend = fit_blend([left_out], Scorer("accuracy", rows.labels[held]))
        right = vote(near[:, :MOST_K], len(rows.classes)).winners == rows.labels[held, None]
        judge = training.judge(held)
        sweeps.append([judge.scores(right), judge.standard_errors(right).round(9)])
    scores, errors = np.transpose(sweeps, (1, 2, 0))  # each (k, metrics)
    sweep = pd.DataFrame(
        {
            "k": np.arange(1, len(scores) + 1).repeat(len(METRICS)),
            "metric": [*METRICS] * len(scores),
            "score": scores.ravel(),
            "score_se": errors.ravel(),
        }
    )
    k, metric = best_setting(sweep)
    return NeighbourModels(space, points, sweep, k, metric, int(scores[:, 0].argmax()) + 1, blend)


def best_setting(sweep: pd.DataFrame) -> tuple[int, str]:
    """The best k and metric. Among equals the smaller k wins, then the earlier metric."""
    best = sweep["score"].argmax()
    return int(sweep["k"].iloc[best]), sweep["metric"].iloc[best]


def weighted(space: Space, points: np.ndarray) -> np.ndarray:
    """The points stretched so that their plain Euclidean distance is the space's."""
    return points if space.weights is None else points * np.sqrt(space.weights)


def _held_out_neighbours(
    training: Training, space: Space, points: np.ndarray, k: int, metric: str
) -> tuple[np.ndarray, np.ndarray]:
    """Some training rows, and up to k neighbours of each, other than itself and its group."""
    if training.rows.groups is not None:
        k = min(k, *(len(fitted) for fitted, _ in training.inner_splits))
        found = [
            fitted[space.nearest(points[fitted], points[held], k, metric).indices]
            for fitted, held in training.inner_splits
        ]
        return training.inner_held, np.concatenate(found)
    k = min(k, len(points) - 1)
    most = _MOST_LEFT_OUT if points.size <= _LARGE_CELLS else _MOST_LEFT_OUT_IF_LARGE
    if len(points) <= most:
        return np.arange(len(points)), space.nearest(points, None, k, metric).indices
    held = thinned(training.rows.labels, most, np.random.default_rng(training.seed))
    return held, Searcher(points, metric, space.weights).left_out(k, held).indices
