"""Other libraries used as an expert would: one search per split, then cumulative votes."""

from collections.abc import Callable
from functools import partial
from importlib import import_module
from importlib.util import find_spec

import numpy as np

K = 25
Search = Callable[[np.ndarray, np.ndarray, str], np.ndarray]


def _scikit(
    library: str, algorithm: str, train: np.ndarray, test: np.ndarray, metric: str
) -> np.ndarray:
    model = import_module(f"{library}.neighbors").NearestNeighbors(
        n_neighbors=K, algorithm=algorithm, metric=metric, n_jobs=-1
    )
    return model.fit(train).kneighbors(test, return_distance=False)


def _faiss(product_from: int, train: np.ndarray, test: np.ndarray, metric: str) -> np.ndarray:
    import faiss

    faiss.cvar.distance_compute_blas_threshold = product_from
    measure = faiss.METRIC_L1 if metric == "manhattan" else faiss.METRIC_L2
    return faiss.knn(test, train, K, measure)[1]


def installed_peers(columns: int) -> dict[str, Search]:
    """Each library's exact searches; trees only where they have a chance."""
    peers: dict[str, Search] = {}
    if find_spec("faiss"):  # with its matrix product, and without
        peers = {"FAISS": partial(_faiss, 0), "FAISS direct": partial(_faiss, 2**30)}
    for name, library in {"scikit-learn": "sklearn", "intelex": "sklearnex"}.items():
        if find_spec(library):
            peers[name] = partial(_scikit, library, "brute")
            if columns <= 16:
                peers[f"{name} tree"] = partial(_scikit, library, "kd_tree")
    return peers


def peer_accuracy(
    search: Search, X: np.ndarray, y: np.ndarray, splits: list, metric: str, scale: str | None
) -> np.ndarray:
    """The accuracy (splits, K), in the precision of X."""
    accuracy = []
    for train, test in splits:
        known, asked = X[train], X[test]
        if scale:
            mean, deviation = known.mean(axis=0), known.std(axis=0)
            deviation[deviation == 0] = 1
            known, asked = (known - mean) / deviation, (asked - mean) / deviation
        if metric == "cosine":  # Euclidean search of unit vectors is the quicker way
            known, asked = _unit(known), _unit(asked)
        found = search(known, asked, "manhattan" if metric == "manhattan" else "euclidean")
        accuracy.append(_accuracy_by_k(y[train][found], y[test], y.max() + 1))
    return np.array(accuracy)


def _unit(X: np.ndarray) -> np.ndarray:
    """Zero vectors point along a column of their own, so that they are near nothing."""
    sizes = np.sqrt(np.einsum("ij,ij->i", X, X))[:, None]
    return np.hstack([X / (sizes + (sizes == 0)), sizes == 0])


def _accuracy_by_k(labels: np.ndarray, truth: np.ndarray, classes: int) -> list[float]:
    counts, rows = np.zeros((len(labels), classes), dtype=np.int8), np.arange(len(labels))
    accuracy = []
    for column in labels.T:
        counts[rows, column] += 1
        accuracy.append(np.count_nonzero(counts.argmax(axis=1) == truth) / len(truth))
    return accuracy
