"""The models that are compared, and how each is set up and fitted on training rows."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sklearn.dummy import DummyClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils.validation import has_fit_parameter

from knnlab.classifiers.features import Selection
from knnlab.classifiers.knn import KNNClassifier
from knnlab.classifiers.multiscale import MultiscaleKNNClassifier
from knnlab.classifiers.naive_bayes import NaiveBayesClassifier
from knnlab.classifiers.stacked.model import StackedKNNClassifier
from knnlab.studies.dataset.estimators import (
    CalibratedPrototypes,
    Forest,
    Logistic,
    TunedTree,
    WordCounts,
)
from knnlab.studies.dataset.metrics import DatasetMetrics
from knnlab.studies.dataset.problem import Rows
from knnlab.studies.dataset.settings import Recipe

Choices = dict[str, int | str]
"""An estimator's parameters that are already settled, such as k-NN's k and metric."""

_MOST_LEFT_OUT = 5_000  # rows; as many as k-NN's own default


@dataclass(frozen=True)
class Training:
    """All that a model may see: the training rows, with their texts as word counts."""

    X: Any
    y: np.ndarray
    groups: np.ndarray | None
    recipe: Recipe
    words: WordCounts
    positive: Any  # the positive class as `y` has it, or None
    categorical: Selection

    @classmethod
    def of(
        cls,
        X: Any,
        y: np.ndarray,
        groups: np.ndarray | None,
        recipe: Recipe,
        categorical: Selection,
    ) -> "Training":
        words = WordCounts(recipe.text).fit(X)
        positive = next((label for label in set(y.tolist()) if str(label) == recipe.positive), None)
        return cls(words.transform(X), y, groups, recipe, words, positive, categorical)

    @classmethod
    def on(cls, rows: Rows, chosen: np.ndarray, recipe: Recipe) -> "Training":
        """The rows at the `chosen` positions, with the table's own labels."""
        rows.check_trainable(chosen)
        X, y = rows.inputs.iloc[chosen], rows.table.labels.to_numpy()[chosen]
        return cls.of(X, y, rows.groups_of(chosen), recipe, rows.table.categorical)

    def renumbered(self) -> "Training":
        """With the classes numbered as they first appear, so that no name decides a tied vote."""
        _, first, codes = np.unique(self.y, return_index=True, return_inverse=True)
        y = first.argsort().argsort()[codes]
        positive = None if self.positive is None else int(y[(self.y == self.positive).argmax()])
        return replace(self, y=y, positive=positive)

    def fit(self, model: str, choices: Choices | None = None) -> Any:
        """The fitted estimator. Further rows must pass through `words.transform`."""
        estimator = _new_estimator(model)
        is_balanced = self.recipe.criterion == "balanced_accuracy"
        wanted = {
            "criterion": self.recipe.criterion,
            "pos_label": self.positive,
            "class_weight": "balanced" if is_balanced else None,
            "priors": "uniform" if is_balanced else None,
            "scale": None if self.recipe.scale == "none" else self.recipe.scale,
            "random_state": self.recipe.seed,
            "categorical": self.categorical,
            **({"counts": self.words.names_} if self.words.names_ else {}),
        }
        offered = estimator.get_params()
        estimator.set_params(**{key: wanted[key] for key in wanted.keys() & offered.keys()})
        return fit_with_groups(estimator.set_params(**choices or {}), self.X, self.y, self.groups)

    def for_raw_rows(self, estimator: Any, prepare: Callable[[Any], Any] | None = None) -> Any:
        """A fitted estimator that prepares new rows and counts their words itself."""
        steps = [FunctionTransformer(prepare)] if prepare else []
        steps += [self.words] if self.recipe.text else []
        return make_pipeline(*steps, estimator) if steps else estimator


def fit_with_groups(estimator: Any, X: Any, y: Any, groups: np.ndarray | None) -> Any:
    takes_groups = groups is not None and has_fit_parameter(estimator, "groups")
    return estimator.fit(X, y, groups=groups) if takes_groups else estimator.fit(X, y)


def table_choices(model: str, metrics: DatasetMetrics) -> Choices:
    """What the verdict has already chosen for a model, so that a table has one k."""
    k = metrics["k"]
    return {"n_neighbors": k["best"], "metric": k["metric"]} if model == k["model"] else {}


def _new_estimator(model: str) -> Any:
    return {
        "knn": KNNClassifier("auto", metric="auto"),
        "multiscale": MultiscaleKNNClassifier(max_left_out=_MOST_LEFT_OUT),
        "stacked_knn": StackedKNNClassifier(),
        "prototype": CalibratedPrototypes(weighted="cv"),
        "naive_bayes": NaiveBayesClassifier(),
        "tree": TunedTree(),
        "logistic": Logistic(),
        "forest": Forest(),
        "majority": DummyClassifier(),
    }[model]
