"""The splits on which the models of one table are compared."""

from dataclasses import dataclass

import numpy as np

from knnlab.errors import InputError

Split = tuple[np.ndarray, np.ndarray]

FOLDS = 5
_MOST_TEST_ROWS = 5_000
_KEPT_OF_EACH_CLASS = 20


@dataclass(frozen=True)
class Plan:
    """(training rows, test rows) pairs. `folds` is None for a split that the table fixes."""

    splits: list[Split]
    folds: int | None

    @property
    def test_to_train(self) -> float:
        train, test = np.sum([[len(train), len(test)] for train, test in self.splits], axis=0)
        return float(test / train)


def default_split_count(rows: int, columns: int) -> int:
    """Small tables need more splits to tell models apart, and can afford them.

    >>> default_split_count(344, 6), default_split_count(4601, 57), default_split_count(58_000, 9)
    (25, 10, 5)
    """
    if rows <= 1_000 and rows * columns <= 100_000:
        return 25
    return 10 if rows <= FOLDS * _MOST_TEST_ROWS and rows * columns <= 6_000_000 else 5


def repeated_folds(labels: np.ndarray, groups: np.ndarray | None, count: int, seed: int) -> Plan:
    """The first `count` folds of stratified 5-fold cross-validation, repeated as often as needed.

    With 5 groups or fewer each is a fold, and a repeat would only copy the first round. A table
    of over 25,000 rows gets more folds, so that each stays within 5,000 rows.

    >>> plan = repeated_folds(np.array([0, 1] * 5), None, count=7, seed=0)
    >>> plan.folds, [len(test) for _, test in plan.splits]
    (5, [2, 2, 2, 2, 2, 2, 2])
    """
    units = len(labels) if groups is None else len(np.unique(groups))
    if units < 2:
        raise InputError(
            "all rows are in one group, so none can be tested; name another column, or pass "
            "--no-group"
        )
    folds = min(units, max(FOLDS, -(-len(labels) // _MOST_TEST_ROWS)))
    if folds == units:
        count = min(count, folds)
    splits: list[Split] = []
    for repeat in range(-(-count // folds)):
        dealt = deal_folds(labels, groups, folds, np.random.default_rng([seed, repeat]))
        splits += dealt[: count - len(splits)]
    return Plan(splits, folds)


def deal_folds(
    labels: np.ndarray, groups: np.ndarray | None, folds: int, rng: np.random.Generator
) -> list[Split]:
    """Deal the shuffled rows, or whole groups, to the folds one class after another.

    Unlike scikit-learn's splitters this takes classes of any size, and is quick for any number
    of groups. A group of several classes is dealt with its rarest.
    """
    unit = np.arange(len(labels)) if groups is None else np.unique(groups, return_inverse=True)[1]
    rarity = np.bincount(labels).argsort(kind="stable").argsort()
    stratum = np.full(unit.max() + 1, len(rarity))
    np.minimum.at(stratum, unit, rarity[labels])
    order = np.lexsort((rng.permutation(len(stratum)), stratum))
    fold = (order.argsort() % folds)[unit]
    return [
        (np.flatnonzero(fold != number), np.flatnonzero(fold == number))
        for number in range(min(folds, len(stratum)))
    ]


def thinned(labels: np.ndarray, most: int, rng: np.random.Generator) -> np.ndarray:
    """The positions of `most` random rows, with more where a class would have under 20."""
    order = rng.permutation(len(labels))
    by_class = order[np.argsort(labels[order], kind="stable")]
    place_in_class = np.arange(len(labels)) - np.searchsorted(labels[by_class], labels[by_class])
    return np.union1d(order[:most], by_class[place_in_class < _KEPT_OF_EACH_CLASS])
