"""Is the table cursed? The signs in its distances, and Euclidean k-NN in fewer dimensions."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.decomposition import PCA, KernelPCA

from knnlab.classifiers.criteria import Scorer
from knnlab.classifiers.knn import KNNClassifier
from knnlab.classifiers.weights import relevance
from knnlab.evaluation.diagnostics import distance_contrast, hubness, times_a_neighbour
from knnlab.neighbors.choice import DEFAULT_LARGEST_K
from knnlab.neighbors.neighborhoods import Neighborhoods
from knnlab.neighbors.search import Searcher, nearest
from knnlab.neighbors.threads import one_blas_thread
from knnlab.studies.dataset.estimators import inner_splits
from knnlab.studies.dataset.models import Training

_MOST_DIMENSIONS = 128
_SIZES_TRIED = 4
_VERY_WIDE = 10  # columns for each row
_MOST_MEASURED = 2_000  # rows
_HUB_NEIGHBORS = 10
_FEWEST_FEATURES = 6  # with fewer, a few categories would pass for concentrated distances
_SIGNS_FROM = {"distance_contrast": 0.5, "hubness": 2.0}

# (training points, queries, the rank of each of their columns, best first from 0)
Reduced = tuple[np.ndarray, np.ndarray, np.ndarray]
# (training points, their labels, queries) -> the same in the reduced space
Reducer = Callable[[np.ndarray, np.ndarray, np.ndarray], Reduced]


class Rescue(NamedTuple):
    dimensions: int
    proba: np.ndarray


class Signs(NamedTuple):
    """`found` names the measures that are high, and is None if there are too few features."""

    distance_contrast: float
    hubness: float
    found: list[str] | None
    hubs: pd.DataFrame


def measure_signs(knn: KNNClassifier, patterns: np.ndarray) -> Signs:
    """Among the distinct training rows, since repeated ones would pass for hubs."""
    distinct = np.unique(patterns, return_index=True)[1]
    points = _stretched(knn, knn.points_[distinct[:: -(-len(distinct) // _MOST_MEASURED)]])
    found = np.zeros((1, 0), dtype=int)
    if len(points) > 1:
        found = nearest(points, None, min(_HUB_NEIGHBORS, len(points) - 1)).indices
    measures = {"distance_contrast": distance_contrast(points), "hubness": hubness(found)}
    signs = [name for name, value in measures.items() if value >= _SIGNS_FROM[name]]
    times, rows = np.unique(times_a_neighbour(found), return_counts=True)
    return Signs(
        **measures,
        found=signs if knn.n_features_in_ >= _FEWEST_FEATURES else None,
        hubs=pd.DataFrame({"times_a_neighbour": times, "rows": rows}),
    )


def rescues(training: Training, knn: KNNClassifier, X: Any) -> dict[str, Rescue]:
    """Euclidean k-NN on all features, on the best few, and on principal components."""
    assert knn.choice_ is not None
    queries = _stretched(knn, knn.space_.points(knn.features_.read(X)))
    points, sizes = _stretched(knn, knn.points_), sizes_to_try(knn.n_features_in_)
    labels, seed = knn.labels_, training.recipe.seed
    splits = inner_splits(labels, training.groups, seed)
    most_k = min(DEFAULT_LARGEST_K, *(len(fitted) for fitted, _ in splits))
    positive = None if training.positive is None else list(knn.classes_).index(training.positive)
    scorer = Scorer(knn.criterion, labels, positive=positive)
    scorer = scorer.subset(np.hstack([held for _, held in splits]))

    def select(points: np.ndarray, labels: np.ndarray, queries: np.ndarray) -> Reduced:
        source = knn.space_.encoding.source
        rank = (-relevance(points, source, labels)).argsort(kind="stable").argsort()[source]
        kept = rank < sizes[-1]
        return points[:, kept], queries[:, kept], rank[kept]

    def project(points: np.ndarray, _labels: np.ndarray, queries: np.ndarray) -> Reduced:
        # A linear kernel gives the same components from a rows × rows matrix.
        method = KernelPCA if points.shape[1] > _VERY_WIDE * len(points) else PCA
        model = method(min(sizes[-1], *points.shape), random_state=seed)
        with one_blas_thread(), np.errstate(divide="ignore", invalid="ignore"):
            model.fit(points)
            return model.transform(points), model.transform(queries), np.arange(model.n_components)

    def search(reduced: Reduced, labels: np.ndarray, size: int, k: int) -> Neighborhoods:
        known, asked, rank = reduced
        searcher = Searcher(known[:, rank < size], "euclidean", None, labels, len(knn.classes_))
        return searcher.nearest(asked[:, rank < size], k)

    def tuned(reduce: Reducer) -> Rescue:
        """Each inner fold reduces afresh, or noise that fits its held rows would look useful."""
        folds = [(reduce(points[a], labels[a], points[b]), labels[a]) for a, b in splits]
        found = (Neighborhoods.concatenate([search(*f, n, most_k) for f in folds]) for n in sizes)
        scores = [knn.voting_.score_each_k(each, scorer).score for each in found]
        size, k = divmod(int(np.argmax(scores)), most_k)
        nearest_rows = search(reduce(points, labels, queries), labels, sizes[size], k + 1)
        return Rescue(sizes[size], knn.voting_.proba(nearest_rows))

    euclidean = knn.choice_.table.query("metric == 'euclidean'")
    k = int(euclidean["k"].iloc[euclidean["score"].argmax()])
    whole = Searcher(points, "euclidean", None, labels, len(knn.classes_)).nearest(queries, k)
    return {
        "all_columns": Rescue(knn.n_features_in_, knn.voting_.proba(whole)),
        "selection": tuned(select),
        "pca": tuned(project),
    }


def sizes_to_try(columns: int) -> list[int]:
    """
    >>> sizes_to_try(1), sizes_to_try(6), sizes_to_try(57), sizes_to_try(20_000)
    ([1], [2, 3], [2, 5, 12, 29], [2, 8, 32, 128])
    """
    most = min(-(-columns // 2), _MOST_DIMENSIONS)
    return sorted({round(size) for size in np.geomspace(min(2, most), most, _SIZES_TRIED)})


def _stretched(knn: KNNClassifier, points: np.ndarray) -> np.ndarray:
    """The points, such that their plain Euclidean distance is the model's."""
    weights = knn.space_.weights
    return points if weights is None else points * np.sqrt(weights)
