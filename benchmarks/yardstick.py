"""The unit for whole-command times: a plain scikit-learn search for the best k on iris.

Seconds differ from machine to machine; multiples of this figure differ much less.
"""

from timeit import repeat

from sklearn.datasets import load_iris
from sklearn.model_selection import GridSearchCV, ShuffleSplit
from sklearn.neighbors import KNeighborsClassifier


def yardstick(repeats: int = 2) -> float:
    """Seconds for k = 2..19 over 50 splits, with training scores; the best of `repeats`."""
    iris = load_iris()
    splits = ShuffleSplit(50, test_size=0.33, random_state=0)
    grid = {"n_neighbors": range(2, 20)}
    search = GridSearchCV(KNeighborsClassifier(), grid, cv=splits, return_train_score=True)
    return min(repeat(lambda: search.fit(iris.data, iris.target), number=1, repeat=repeats))


if __name__ == "__main__":
    print(f"{yardstick():.2f} s")
