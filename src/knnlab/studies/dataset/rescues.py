"""Euclidean k-NN in fewer dimensions: on the best columns, or on principal components."""

from collections.abc import Callable

import numpy as np
from sklearn.decomposition import PCA, KernelPCA

from knnlab.classifiers.weights import relevance
from knnlab.neighbors.search import nearest
from knnlab.neighbors.threads import one_blas_thread
from knnlab.neighbors.votes import vote
from knnlab.studies.dataset.neighbours import MOST_K, NeighbourModels, weighted
from knnlab.studies.dataset.rows import Training

_MOST_DIMENSIONS = 128
_SIZES_TRIED = 4
_VERY_WIDE = 10  # columns for each row

# (training points, queries, the rank of each of their columns, best first from 0)
Reduced = tuple[np.ndarray, np.ndarray, np.ndarray]
# (training points, their labels, queries) -> the same in the reduced space
Reducer = Callable[[np.ndarray, np.ndarray, np.ndarray], Reduced]


def rescue_answers(
    training: Training, neighbours: NeighbourModels, cells: np.ndarray
) -> dict[str, tuple[int, np.ndarray]]:
    """For "selection" and "pca", the dimensions that were kept and the answer for each row."""
    space = neighbours.space
    points, queries = weighted(space, neighbours.points), weighted(space, space.points(cells))
    sizes = sizes_to_try(cells.shape[1])

    def select(points: np.ndarray, labels: np.ndarray, queries: np.ndarray) -> Reduced:
        source = space.encoding.source
        rank = (-relevance(points, source, labels)).argsort(kind="stable").argsort()[source]
        kept = rank < sizes[-1]
        return points[:, kept], queries[:, kept], rank[kept]

    def project(points: np.ndarray, _labels: np.ndarray, queries: np.ndarray) -> Reduced:
        # A linear kernel gives the same components from a rows × rows matrix.
        method = KernelPCA if points.shape[1] > _VERY_WIDE * len(points) else PCA
        model = method(min(sizes[-1], *points.shape), random_state=training.seed)
        with one_blas_thread(), np.errstate(divide="ignore", invalid="ignore"):
            model.fit(points)
            return model.transform(points), model.transform(queries), np.arange(model.n_components)

    return {
        name: _tuned_answers(training, points, queries, reducer, sizes)
        for name, reducer in [("selection", select), ("pca", project)]
    }


def sizes_to_try(columns: int) -> list[int]:
    """
    >>> sizes_to_try(1), sizes_to_try(6), sizes_to_try(57), sizes_to_try(20_000)
    ([1], [2, 3], [2, 5, 12, 29], [2, 8, 32, 128])
    """
    most = min(-(-columns // 2), _MOST_DIMENSIONS)
    return sorted({round(size) for size in np.geomspace(min(2, most), most, _SIZES_TRIED)})


def _tuned_answers(
    training: Training, points: np.ndarray, queries: np.ndarray, reduce: Reducer, sizes: list[int]
) -> tuple[int, np.ndarray]:
    """Each inner fold reduces afresh, or noise that fits the held-out rows would look useful."""
    labels, classes = training.rows.labels, len(training.rows.classes)

    def winners(reduced: Reduced, known_labels: np.ndarray, size: int, k: int) -> np.ndarray:
        known, asked, rank = reduced
        found = nearest(known[:, rank < size], asked[:, rank < size], k)
        return vote(known_labels[found.indices], classes).winners

    most_k = min(MOST_K, *(len(fitted) for fitted, _ in training.inner_splits))
    answers = []
    for fitted, held in training.inner_splits:
        reduced = reduce(points[fitted], labels[fitted], points[held])
        answers.append(np.hstack([winners(reduced, labels[fitted], n, most_k) for n in sizes]))
    best = int(training.scores(training.inner_held, np.concatenate(answers)).argmax())
    size, k = sizes[best // most_k], best % most_k + 1
    return size, winners(reduce(points, labels, queries), labels, size, k)[:, -1]
