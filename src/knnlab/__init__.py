"""Exact nearest-neighbour and Naive Bayes classification, and the studies built on them."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from knnlab.classifiers.knn import KNNClassifier as KNNClassifier
    from knnlab.classifiers.multiscale import MultiscaleKNNClassifier as MultiscaleKNNClassifier
    from knnlab.classifiers.naive_bayes import NaiveBayesClassifier as NaiveBayesClassifier
    from knnlab.classifiers.prototype import PrototypeClassifier as PrototypeClassifier
    from knnlab.classifiers.stacked.model import StackedKNNClassifier as StackedKNNClassifier
    from knnlab.classifiers.strength import bayesian_strength as bayesian_strength
    from knnlab.evaluation.sweep import sweep_k as sweep_k
    from knnlab.studies.dataset.api import compare as compare

__version__ = "0.2.0"

# Loaded on first use: scikit-learn takes a second to import, and most commands never need it.
_HOMES = {
    "KNNClassifier": "classifiers.knn",
    "MultiscaleKNNClassifier": "classifiers.multiscale",
    "NaiveBayesClassifier": "classifiers.naive_bayes",
    "PrototypeClassifier": "classifiers.prototype",
    "StackedKNNClassifier": "classifiers.stacked.model",
    "bayesian_strength": "classifiers.strength",
    "compare": "studies.dataset.api",
    "sweep_k": "evaluation.sweep",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'knnlab' has no attribute {name!r}")
    return getattr(import_module(f"knnlab.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
