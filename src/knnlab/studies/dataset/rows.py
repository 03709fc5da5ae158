"""A labelled table as arrays, and the splits that are made of it."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from knnlab.classifiers.features import Features, read_features
from knnlab.errors import InputError
from knnlab.evaluation.comparison import Judge
from knnlab.evaluation.plan import (
    Plan,
    Split,
    deal_folds,
    default_split_count,
    fixed_split,
    repeated_folds,
)
from knnlab.io.labelled import LabelledTable
from knnlab.io.limits import MAX_CELLS
from knnlab.studies.dataset.settings import ComparisonSettings

_IMBALANCE = 2  # the largest class is more than this many times the smallest
_INNER_FOLDS = 3
_ONE_INNER_FOLD_ABOVE = 3_000
_MOST_IN_INNER_FOLD = 2_000
_KEPT_OF_EACH_CLASS = 20


@dataclass(frozen=True)
class Rows:
    """`labels` index `classes`, which lists only the classes that these rows have."""

    columns: Features
    cells: np.ndarray
    labels: np.ndarray
    classes: np.ndarray
    groups: np.ndarray | None

    @classmethod
    def of(cls, table: LabelledTable) -> "Rows":
        columns, cells = read_features(table.features, table.categorical)
        labels, classes = pd.factorize(table.labels, sort=True)
        groups = None if table.groups is None else pd.factorize(table.groups, sort=True)[0]
        rows = cls(columns, cells, labels, np.asarray(classes, dtype=object), groups)
        _check_width(rows)
        return rows

    def take(self, chosen: np.ndarray) -> "Rows":
        present, labels = np.unique(self.labels[chosen], return_inverse=True)
        groups = None if self.groups is None else self.groups[chosen]
        # Without two groups there is no other group to check a choice on.
        groups = groups if groups is not None and np.ptp(groups) else None
        return replace(
            self,
            cells=self.cells[chosen],
            labels=labels,
            classes=self.classes[present],
            groups=groups,
        )

    def check_trainable(self, chosen: np.ndarray) -> None:
        sizes = np.bincount(self.labels[chosen], minlength=len(self.classes))
        if np.count_nonzero(sizes) < 2:
            absent = self.classes[sizes.argmin()]
            raise InputError(
                f"with class {absent!r} set aside for testing, there are not two classes left to "
                f"train on; {absent!r} needs more {'rows' if self.groups is None else 'groups'}"
            )

    @property
    def is_imbalanced(self) -> bool:
        sizes = np.bincount(self.labels)
        return bool(sizes.max() > _IMBALANCE * sizes.min())

    @property
    def widths(self) -> np.ndarray:
        """How many numbers each column becomes: one, or one for each category."""
        return np.array([len(symbols or [None]) for symbols in self.columns.categories])

    @property
    def units(self) -> np.ndarray:
        """A number for each row, which rows share if they are not independent."""
        return np.arange(len(self.labels)) if self.groups is None else self.groups


@dataclass(frozen=True)
class Problem:
    """A table, and the splits on which to study it."""

    table: LabelledTable
    settings: ComparisonSettings
    rows: Rows
    plan: Plan

    @classmethod
    def of(cls, table: LabelledTable, settings: ComparisonSettings) -> "Problem":
        rows = Rows.of(table)
        if table.is_test is None:
            count = settings.splits or default_split_count(*rows.cells.shape)
            plan = repeated_folds(rows.labels, rows.groups, count, settings.seed)
        else:
            plan = fixed_split(table.is_test.to_numpy())
        for train, _ in plan.splits:
            rows.check_trainable(train)
        return cls(table, settings, rows, plan)


@dataclass(frozen=True)
class Training:
    """All that a model may see: the training rows, and how to make choices within them."""

    rows: Rows
    inner_splits: list[Split]
    balanced: bool
    scale: str | None
    seed: int

    @classmethod
    def of(cls, rows: Rows, chosen: np.ndarray, settings: ComparisonSettings) -> "Training":
        """The `chosen` rows, with three inner folds or, if they are many, a part of one."""
        rows.check_trainable(chosen)
        training, rng = rows.take(chosen), np.random.default_rng(settings.seed)
        inner = deal_folds(training.labels, training.groups, _INNER_FOLDS, rng)
        if len(chosen) > _ONE_INNER_FOLD_ABOVE:
            fitted, held = inner[0]
            inner = [(fitted, held[thinned(training.labels[held], _MOST_IN_INNER_FOLD, rng)])]
        # One criterion serves every split, so it goes by the class sizes of the whole table.
        return cls(training, inner, rows.is_imbalanced, settings.scaling, settings.seed)

    @property
    def inner_held(self) -> np.ndarray:
        return np.concatenate([held for _, held in self.inner_splits])

    def judge(self, held: np.ndarray) -> Judge:
        return Judge(self.rows.labels[held], self.rows.units[held], self.balanced)

    def scores(self, held: np.ndarray, answers: np.ndarray) -> np.ndarray:
        """The score of each column of `answers`, (held rows, candidates)."""
        return self.judge(held).scores(answers == self.rows.labels[held, None])


def thinned(labels: np.ndarray, most: int, rng: np.random.Generator) -> np.ndarray:
    """The positions of `most` random rows, with more where a class would have under 20."""
    order = rng.permutation(len(labels))
    place_in_class = pd.Series(labels[order]).groupby(labels[order]).cumcount().to_numpy()
    return np.union1d(order[:most], order[place_in_class < _KEPT_OF_EACH_CLASS])


def _check_width(rows: Rows) -> None:
    widths = rows.widths
    if (cells := len(rows.labels) * widths.sum()) > MAX_CELLS:
        raise InputError(
            f"with a column for each category the table has {cells:,} cells, and "
            f"the limit is {MAX_CELLS:,}; ignore {rows.columns.names[widths.argmax()]!r}, or merge "
            f"some of its {widths.max():,} categories"
        )
