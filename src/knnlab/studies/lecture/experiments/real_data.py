"""The examples on published data: iris, digits, and the tax records for Naive Bayes."""

import numpy as np
import pandas as pd
from sklearn.datasets import load_digits, load_iris
from sklearn.utils import shuffle

from knnlab.classifiers.bayes_working import work_bayes
from knnlab.neighbors.search import Split, nearest
from knnlab.neighbors.votes import vote_counts
from knnlab.results.planes import Plane
from knnlab.results.store import Metrics, Tables
from knnlab.studies.lecture import settings as lecture
from knnlab.studies.lecture.experiments.curves import (
    draw_splits,
    knn_curves,
    knn_test_and_training,
    predict_by_tree,
    tree_test_and_training,
)
from knnlab.studies.lecture.experiments.pieces import gathered, point_table, predict, region_table

_SAMPLES_OF_EACH = 5
_SHOWN_RIGHT, _SHOWN_WRONG = 6, 2
# From Tan, Steinbach and Kumar, Introduction to Data Mining. Income is in thousands.
_TAX_RECORDS = [
    ("Yes", "Single", 125, "No"),
    ("No", "Married", 100, "No"),
    ("No", "Single", 70, "No"),
    ("Yes", "Married", 120, "No"),
    ("No", "Divorced", 95, "Yes"),
    ("No", "Married", 60, "No"),
    ("Yes", "Divorced", 220, "No"),
    ("No", "Single", 85, "Yes"),
    ("No", "Married", 75, "No"),
    ("No", "Single", 90, "Yes"),
]
_TAX_QUERY = {"Refund": "No", "Status": "Married"}


def run(settings: lecture.ExampleSettings) -> tuple[Tables, Metrics]:
    return gathered(
        iris(settings.iris, settings.iris_tree, settings.splits),
        digits(settings.digits, settings.splits),
        bayes(settings.bayes, settings.parameter_counts),
    )


def iris(settings: lecture.Iris, trees: lecture.IrisTree, splits: int) -> tuple[Tables, Metrics]:
    """Choosing k, and the size of a tree, on Fisher's irises."""
    flowers = load_iris()
    X, y, classes = flowers.data, flowers.target, list(flowers.target_names)
    random, ks = np.random.RandomState(settings.seed), settings.k_range
    drawn = draw_splits(random, len(X), settings.test_share, splits * len(ks))
    knn, knn_training = knn_test_and_training(X, y, ks, drawn)
    tree, tree_training = tree_test_and_training(
        X, y, trees.leaves, trees.test_share, splits, trees.seed
    )

    names = [f"{feature} (cm)" for feature in settings.features]
    flat = X[:, [flowers.feature_names.index(name) for name in names]]
    plane = Plane.around(flat, cells=200)
    by_knn = {f"k = {knn.best}": predict(flat, y, plane.centres, knn.best)[0]}
    by_tree = {f"{tree.best} leaves": predict_by_tree(flat, y, plane.centres, tree.best)}
    tables = {
        "iris": point_table(flat, y, classes).set_axis([*names, "class"], axis="columns"),
        "iris_accuracy": knn.table().assign(training_accuracy=knn_training.mean),
        "iris_regions": region_table(plane, by_knn, classes),
        "iris_tree_accuracy": tree.table().assign(training_accuracy=tree_training.mean),
        "iris_tree_regions": region_table(plane, by_tree, classes),
    }
    return tables, {"iris": knn.metrics(), "iris_tree": tree.metrics()}


def shuffled_digits() -> tuple[np.ndarray, np.ndarray]:
    return shuffle(*load_digits(return_X_y=True), random_state=1)


def digits(settings: lecture.Digits, splits: int) -> tuple[Tables, Metrics]:
    """Handwritten digits as points in 64 dimensions."""
    (X, y), ks, shares = shuffled_digits(), settings.k_range, settings.test_shares
    draws = [
        draw_splits(np.random.RandomState(settings.seed), len(X), share, splits * len(ks))
        for share in shares
    ]
    curves = dict(zip(shares, knn_curves(X, y, ks, draws), strict=True))
    samples = np.concatenate([np.flatnonzero(y == digit)[:_SAMPLES_OF_EACH] for digit in range(10)])
    tables = {
        "digits_samples": _images(X, y, samples),
        "digits_accuracy": pd.concat(
            [curve.table().assign(test_share=share) for share, curve in curves.items()]
        ),
        "digits_neighbours": _queries(X, y, draws[0][0], settings.k),
    }
    metrics = {f"test_{round(100 * share)}": curve.metrics() for share, curve in curves.items()}
    return tables, {"digits": metrics}


def _queries(X: np.ndarray, y: np.ndarray, split: Split, k: int) -> pd.DataFrame:
    """The first test images read rightly and wrongly, each at rank 0 and then its neighbours."""
    train, test = np.sort(split[0]), split[1]
    found = train[nearest(X[train], X[test], k).indices]
    answers = vote_counts(y[found], 10).argmax(axis=1)
    right = answers == y[test]
    shown = np.r_[np.flatnonzero(right)[:_SHOWN_RIGHT], np.flatnonzero(~right)[:_SHOWN_WRONG]]
    rows = np.column_stack([test, found])[shown]
    query, rank = np.indices(rows.shape).reshape(2, -1)
    about = pd.DataFrame({"query": query, "rank": rank, "answer": answers[shown][query]})
    return about.join(_images(X, y, rows.ravel()))


def _images(X: np.ndarray, y: np.ndarray, rows: np.ndarray) -> pd.DataFrame:
    pixels = [f"pixel_{row}_{column}" for row, column in np.ndindex(8, 8)]
    return pd.DataFrame(np.column_stack([y, X])[rows].astype(int), columns=["digit", *pixels])


def bayes(rule: lecture.Bayes, counts: lecture.ParameterCounts) -> tuple[Tables, Metrics]:
    """Bayes' rule, what the naive assumption saves, and one answer worked by hand."""
    posterior = rule.likelihood * rule.prior / rule.evidence
    records = pd.DataFrame(_TAX_RECORDS, columns=["Refund", "Status", "Income", "Evade"])
    workings = {
        alpha: work_bayes(records[list(_TAX_QUERY)], records["Evade"], _TAX_QUERY, alpha)
        for alpha in (0, 1)
    }
    tables = {
        "bayes_rule": pd.DataFrame([rule.model_dump() | {"posterior": posterior}]),
        "parameter_counts": _parameter_counts(counts),
        "tax_records": records,
        "tax_product": pd.concat([w.table().assign(alpha=alpha) for alpha, w in workings.items()]),
    }
    products = {
        f"alpha_{alpha}": {label: float(product) for label, product in working.products.items()}
        for alpha, working in workings.items()
    }
    return tables, {"bayes": {"meningitis_posterior": posterior, "tax_products": products}}


def _parameter_counts(counts: lecture.ParameterCounts) -> pd.DataFrame:
    """For each class: bins for many-valued features, and free parameters for binary words."""
    features, values = np.arange(1, counts.features + 1), counts.values
    words = np.unique(np.linspace(0, counts.words, 101).round().astype(int).clip(min=1))
    bins = {"features": features, "naive": values * features, "joint": float(values) ** features}
    parameters = {"features": words, "naive": words, "joint": 2.0**words - 1}
    return pd.concat(
        [
            pd.DataFrame({"counted": "bins", "values": values} | bins),
            pd.DataFrame({"counted": "parameters", "values": 2} | parameters),
        ]
    )
