"""NaiveBayesClassifier against scikit-learn's model for each kind of feature.

python benchmarks/naive_bayes.py
"""

from collections.abc import Iterator
from timeit import repeat
from typing import Any

import numpy as np
from scipy.sparse import random_array
from sklearn.naive_bayes import BernoulliNB, CategoricalNB, GaussianNB, MultinomialNB

from knnlab import NaiveBayesClassifier


def cases() -> Iterator[tuple[Any, Any]]:
    random = np.random.default_rng(0)
    yield random.normal(size=(150, 4)), GaussianNB()
    yield random.normal(size=(200_000, 20)), GaussianNB()
    yield random.normal(size=(200, 20_000)), GaussianNB()
    yield (random.random((5000, 1000)) < 0.02).astype(float), BernoulliNB()
    yield random.integers(6, size=(200_000, 20)), CategoricalNB()
    yield random_array((20_000, 50_000), density=0.002, format="csr", rng=random), MultinomialNB()


def seconds(model: Any, X: Any) -> float:
    """The best of five runs that fit three classes and predict every row."""
    y = np.arange(X.shape[0]) % 3
    return min(repeat(lambda: model.fit(X, y).predict(X), number=1, repeat=5))


def main() -> None:
    print(f"| table | peer | peer, ms | knnlab, ms | speed-up |\n{'| --- ' * 5}|")
    for X, peer in cases():
        categorical = "all" if isinstance(peer, CategoricalNB) else None
        theirs, ours = seconds(peer, X), seconds(NaiveBayesClassifier(categorical=categorical), X)
        times = f"{theirs * 1e3:.1f} | {ours * 1e3:.1f} | {theirs / ours:.1f}"
        print(f"| {X.shape[0]:,} × {X.shape[1]:,} | {type(peer).__name__} | {times} |", flush=True)


if __name__ == "__main__":
    main()
