"""The `X`, `y` and `models` that `knnlab.compare` is given, made ready for the study."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import softmax
from sklearn.base import clone
from sklearn.utils import _safe_indexing

from knnlab.classifiers.features import Selection, positions, read_features, show_value
from knnlab.errors import InputError
from knnlab.io.labelled import Caution, LabelledTable
from knnlab.io.reading import read_frame, read_new_frame
from knnlab.io.rules import ReadingRules
from knnlab.io.settings import TableSettings
from knnlab.studies.dataset.evaluate import Answers
from knnlab.studies.dataset.models import fit_with_groups
from knnlab.studies.dataset.problem import Rows, with_texts
from knnlab.studies.dataset.settings import MOST_WORDS

Preparation = Callable[[Any], Any]
"""From rows like those of `X` to what knnlab's own models take."""

_LABELS, _GROUPS = "y (the labels)", "groups (as given)"  # names that no column of X has


@dataclass(frozen=True)
class ReadAsInTraining:
    columns: list[str] = field(repr=False)
    rules: ReadingRules = field(repr=False)

    def __call__(self, X: Any) -> pd.DataFrame:
        if not isinstance(X, pd.DataFrame):
            X = pd.DataFrame(X, columns=self.columns).infer_objects()
        return with_texts(read_new_frame(X, self.rules))


@dataclass(frozen=True)
class CommonestColumns:
    kept: np.ndarray = field(repr=False)

    def __call__(self, X: Any) -> Any:
        return (X.tocsr() if hasattr(X, "tocsr") else np.atleast_2d(X))[:, self.kept]


def from_frame(
    X: pd.DataFrame, labels: pd.Series, groups: pd.Series | None, columns: dict[str, Selection]
) -> tuple[LabelledTable, Preparation]:
    """The table as the reader makes it. `columns` are its `categorical`, `text` and `keep`."""
    names = tuple(map(str, X.columns))
    if len(set(names)) < len(names):
        raise InputError("two columns of X have the same name; rename one")
    roles = {_LABELS: labels} if groups is None else {_LABELS: labels, _GROUPS: groups}
    # As numbers, so that the reader takes no label for a missing one, or for another's spelling.
    codes = {name: pd.Categorical(pd.factorize(each, sort=True)[0]) for name, each in roles.items()}
    frame = pd.concat([X.reset_index(drop=True), pd.DataFrame(codes)], axis="columns")
    options = {"path": "X", "target": _LABELS, "group": None if groups is None else _GROUPS}
    chosen = {key: [names[at] for at in positions(key, columns[key], names)] for key in columns}
    table = read_frame(frame, TableSettings.model_validate(options | chosen))
    assert table.rules is not None
    return replace(table, labels=labels), ReadAsInTraining(list(names), table.rules)


def from_array(
    X: Any, labels: pd.Series, groups: pd.Series | None, categorical: Selection
) -> tuple[LabelledTable, Preparation | None]:
    """Every column is a feature, but a sparse matrix keeps only as many as a text's vocabulary."""
    prepare, cautions = None, []
    if hasattr(X, "tocsr") and X.shape[1] > MOST_WORDS and categorical is None:
        rows_with_it = np.ravel((X != 0).sum(axis=0))
        prepare = CommonestColumns(np.sort(np.argsort(-rows_with_it, kind="stable")[:MOST_WORDS]))
        message = f"knnlab's models use the {MOST_WORDS:,} commonest of the {X.shape[1]:,} columns"
        X, cautions = prepare(X), [Caution([], f"{message}; those in `models` get them all.")]
    features, values = read_features(X, categorical)
    table = pd.DataFrame(values, columns=features.names)
    for name, categories in zip(features.names, features.categories, strict=True):
        if categories is not None:
            table[name] = table[name].map(dict(enumerate(map(show_value, categories))))
            table[name] = table[name].astype(object)
    return LabelledTable(table, labels, groups, cautions=cautions), prepare


@dataclass(frozen=True)
class UsersModel:
    """One of `models`. It takes the rows of `X` as they were given."""

    name: str
    estimator: Any
    X: Any
    rows: Rows

    def fit(self, chosen: np.ndarray) -> Any:
        X, y = _safe_indexing(self.X, chosen), self.rows.table.labels.to_numpy()[chosen]
        try:
            return fit_with_groups(clone(self.estimator), X, y, self.rows.groups_of(chosen))
        except Exception as error:
            error.add_note(f"This came from fitting your model {self.name!r} on X as given.")
            raise

    def __call__(self, train: np.ndarray, test: np.ndarray) -> Answers:
        model, X = self.fit(train), _safe_indexing(self.X, test)
        classes = pd.Index(np.unique(self.rows.table.labels))
        predicted = classes.get_indexer(np.ravel(model.predict(X)))
        if predicted.min() < 0:
            raise InputError(f"{self.name!r} predicts values that are not in y; give a classifier")
        if has_proba := hasattr(model, "predict_proba"):
            support = model.predict_proba(X)
        elif hasattr(model, "decision_function"):
            scores = model.decision_function(X)
            support = softmax(np.c_[0 * scores, scores] if scores.ndim == 1 else scores, axis=1)
        else:
            return Answers(predicted, None)
        proba = np.zeros((len(test), len(classes)))
        proba[:, classes.get_indexer(model.classes_)] = support
        return Answers(predicted, proba, is_only_a_ranking=not has_proba)
