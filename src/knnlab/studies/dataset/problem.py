"""A labelled table made ready for study: its rows, how to fit models to them, and its splits."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from knnlab.classifiers.features import read_features
from knnlab.errors import InputError
from knnlab.evaluation.copies import find_copies, join_groups, number_patterns
from knnlab.evaluation.plan import FOLDS, Plan, default_split_count, repeated_folds
from knnlab.io.labelled import LabelledTable, NewRows
from knnlab.io.limits import MAX_CELLS
from knnlab.studies.dataset.settings import MOST_WORDS, ComparisonSettings, Criterion, Recipe

_IMBALANCE = 2  # the largest class is more than this many times the smallest


@dataclass(frozen=True)
class Rows:
    """A table's rows, in its order. Subsets are lists of positions, taken from `order`."""

    table: LabelledTable
    inputs: pd.DataFrame  # the features and the texts
    labels: np.ndarray  # positions in `classes`
    classes: np.ndarray  # the sorted labels, as text
    patterns: np.ndarray  # a number that rows with equal inputs share
    is_copy: np.ndarray  # equal to another row by more than coincidence
    units: np.ndarray  # a number that rows share if they must stay on one side of a split
    order: np.ndarray  # all positions, in an order that only the rows' values decide

    @classmethod
    def of(cls, table: LabelledTable, split_copies: bool = False) -> "Rows":
        inputs = with_texts(table)
        features, values = read_features(inputs, table.categorical + table.text)
        _check_width(table)
        labels, classes = pd.factorize(table.labels, sort=True)
        patterns, words = number_patterns(values), np.ones((1, len(features.names)))
        if table.texts is not None:
            words = words.repeat(len(values), axis=0)
            words[:, -len(table.text) :] = table.texts.map(lambda text: len(text.split()) or 1)
        is_copy = find_copies(values, patterns, labels, words)

        groups = np.arange(len(labels))
        if table.groups is not None:
            groups = pd.factorize(table.groups, sort=True)[0]
        order = np.lexsort((groups, labels, np.bincount(labels)[labels], patterns))
        joined = join_groups(groups, patterns, is_copy)
        if table.groups is not None and 2 * len(np.unique(joined)) < groups.max() + 1:
            is_copy[:] = False  # rows that so many subjects share are common, not copied
        elif not split_copies:
            groups = joined
        units = pd.factorize(groups[order])[0][order.argsort()]
        names = np.array([str(label) for label in classes], dtype=object)
        return cls(table, inputs, labels, names, patterns, is_copy, units, order)

    @cached_property
    def known(self) -> np.ndarray:
        """The rows on which choices may be made: all but those marked as test rows."""
        is_test = self.table.is_test
        return self.order if is_test is None else self.order[~is_test.to_numpy()[self.order]]

    @cached_property
    def class_sizes(self) -> pd.Series:
        """Among the known rows, rarest first; of two equals, the later label first."""
        present, sizes = np.unique(self.labels[self.known], return_counts=True)
        return pd.Series(sizes, self.classes[present])[::-1].sort_values(kind="stable")

    @property
    def is_imbalanced(self) -> bool:
        return bool(self.class_sizes.max() > _IMBALANCE * self.class_sizes.min())

    @property
    def is_split_by_seed(self) -> bool:
        """False if there is just one way to split: a fixed one, or a fold for each group."""
        return self.table.is_test is None and self.units.max() >= FOLDS

    def groups_of(self, chosen: np.ndarray) -> np.ndarray | None:
        """None if each row is alone, or if there is no second group to check a choice on."""
        groups, distinct = pd.factorize(self.units[chosen])
        return groups if 1 < len(distinct) < len(chosen) else None

    def check_trainable(self, chosen: np.ndarray) -> None:
        sizes = np.bincount(self.labels[chosen], minlength=len(self.classes))
        if np.count_nonzero(sizes) < 2:
            absent, cure = self.classes[sizes.argmin()], "rows"
            if self.table.groups is not None:
                cure = "groups, or pass --no-group"
            elif self.groups_of(self.order) is not None:
                cure = "distinct rows, or pass --split-copies"
            raise InputError(
                f"with class {absent!r} set aside for testing, there are not two classes left to "
                f"train on; {absent!r} needs more {cure}"
            )

    def recipe(self, settings: ComparisonSettings) -> Recipe:
        """The settings, with what they leave to the table filled in."""
        sizes = self.class_sizes
        by_sizes: Criterion = "balanced_accuracy" if self.is_imbalanced else "accuracy"
        return Recipe(
            criterion=settings.criterion or by_sizes,
            positive=(self.table.positive or sizes.index[0]) if len(sizes) == 2 else None,
            scale=settings.scale,
            # Where no seed can move the splits, none moves a result, so any change is real.
            seed=settings.seed if self.is_split_by_seed else 0,
            text=tuple(self.table.text),
        )


@dataclass(frozen=True)
class Problem:
    """A table, and the splits on which to study it."""

    rows: Rows
    recipe: Recipe
    plan: Plan

    @classmethod
    def of(cls, table: LabelledTable, settings: ComparisonSettings) -> "Problem":
        rows = Rows.of(table, settings.split_copies)
        rows.check_trainable(rows.known)
        recipe, order = rows.recipe(settings), rows.order
        if table.is_test is None:
            width = table.features.shape[1] + (MOST_WORDS if table.text else 0)
            count = settings.splits or default_split_count(len(order), width)
            labels = pd.factorize(rows.labels[order])[0]  # so that their names deal no fold
            plan = repeated_folds(labels, rows.units[order], count, recipe.seed)
            plan = replace(
                plan, splits=[(order[train], order[test]) for train, test in plan.splits]
            )
        else:
            plan = Plan([(rows.known, order[table.is_test.to_numpy()[order]])], folds=None)
        for train, _ in plan.splits:
            rows.check_trainable(train)
        has_area = any(np.ptp(rows.labels[test]) for _, test in plan.splits)
        if recipe.criterion == "roc_auc" and not has_area:
            raise InputError(
                "no split tests two classes, so there is no ROC area; rank by accuracy"
            )
        return cls(rows, recipe, plan)


def with_texts(read: LabelledTable | NewRows) -> pd.DataFrame:
    """The features, and then the texts."""
    if read.texts is None:
        return read.features
    return pd.concat([read.features, read.texts], axis="columns")


def _check_width(table: LabelledTable) -> None:
    widths = table.features[table.categorical].nunique()
    cells = len(table.labels) * (len(table.numeric) + widths.sum())
    if len(widths) and cells > MAX_CELLS:
        raise InputError(
            f"with a column for each category the table has {cells:,} cells, and the limit is "
            f"{MAX_CELLS:,}; ignore {widths.idxmax()!r}, or merge some of its {widths.max():,} "
            "categories"
        )
