"""Step 1: the rows that train, the rows that test, and the folds."""

import warnings
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold, train_test_split

from knnlab.errors import InputError
from knnlab.io.labelled import LabelledTable
from knnlab.neighbors.search import Split
from knnlab.studies.activity import DEFAULT_MAX_K, FOLDS, TEST_SHARE
from knnlab.studies.sections.checks import check_max_k
from knnlab.studies.sections.settings import SectionSettings

_FILLED_VALUES_MARKED = 10  # in the training rows, and again in the test rows


@dataclass(frozen=True)
class Problem:
    """A slice, coded and split. `train`, `test` and `folds` hold row numbers of the slice."""

    X: np.ndarray  # missing values are filled
    y: np.ndarray
    train: np.ndarray
    test: np.ndarray
    folds: list[Split]
    max_k: int
    seed: int


def set_problem(table: LabelledTable, section: SectionSettings, flipped: bool = False) -> Problem:
    """With `flipped`, the positive class is coded 0, which also draws a different split."""
    y = (table.labels == table.positive).to_numpy(dtype=int)
    if split_is_given(table):
        train, test, folds = _given_split(table, y, section.seed)
        y = y ^ flipped
    else:
        y = y ^ flipped
        train, test = train_test_split(
            np.arange(len(y)), test_size=TEST_SHARE, stratify=y, random_state=section.seed
        )
        folds = _splits(StratifiedKFold, FOLDS, train, y, None, section.seed)
    fold_rows = min(len(fit) for fit, _ in folds)
    check_max_k(section.max_k, fold_rows)
    X = _filled(table.features, train)
    if not flipped and not np.ptp(X[train], axis=0).any():
        raise InputError("no chosen column varies over the training rows; choose other columns")
    max_k = section.max_k or min(DEFAULT_MAX_K, fold_rows)
    return Problem(X, y, train, test, folds, max_k, section.seed)


def mistaken_problems(
    table: LabelledTable, section: SectionSettings, right: Problem
) -> dict[str, Problem]:
    """What each usual mistake in step 1 sets up, if the slice allows that mistake."""
    problems = {"flipped_in_coding": set_problem(table, section, flipped=True)}
    if table.features.isna().any(axis=None):
        problems["filled_before_split"] = replace(right, X=_filled(table.features, slice(None)))
    return problems


def filled_places(features: pd.DataFrame, roles: pd.DataFrame) -> dict[str, list[int]]:
    """Where to look for a filled value, in the flattened training rows and the test rows.

    These are the first missing values of a few columns. `roles` is from `row_roles`.
    """
    places = {}
    for side, rows in roles["row"].groupby(np.where(roles["fold"] < 0, "test", "train")):
        missing = features.iloc[rows].isna().to_numpy()
        columns = np.flatnonzero(missing.any(axis=0))[:_FILLED_VALUES_MARKED]
        places[side] = (missing[:, columns].argmax(axis=0) * missing.shape[1] + columns).tolist()
    return places


def split_is_given(table: LabelledTable) -> bool:
    """Whether students are handed the split, since a random one would ignore the table's design."""
    return table.groups is not None or table.is_test is not None


def row_roles(problem: Problem) -> pd.DataFrame:
    """Each row's code, and the fold that holds it out (-1: a test row), in the split's order."""
    fold = np.full(len(problem.y), -1)
    for number, (_, held_out) in enumerate(problem.folds):
        fold[held_out] = number
    rows = np.concatenate([problem.train, problem.test])
    return pd.DataFrame({"row": rows, "y": problem.y[rows], "fold": fold[rows]})


def _filled(features: pd.DataFrame, learnt_from: np.ndarray | slice) -> np.ndarray:
    means = features.iloc[learnt_from].mean().fillna(0)  # a column may have no value there
    return np.where(features.isna(), means, features)


def _given_split(
    table: LabelledTable, y: np.ndarray, seed: int
) -> tuple[np.ndarray, np.ndarray, list[Split]]:
    rows = np.arange(len(y))
    groups = None if table.groups is None else pd.factorize(table.groups)[0]
    splitter = StratifiedKFold if groups is None else StratifiedGroupKFold
    if table.is_test is None:
        train, test = _splits(splitter, round(1 / TEST_SHARE), rows, y, groups, seed)[0]
    else:
        train, test = rows[~table.is_test], rows[table.is_test]
    too_few = InputError(
        f"the rows of class {table.positive!r}, or of the others, lie in too few groups to split; "
        "choose another positive class or add rows"
    )
    try:
        folds = _splits(splitter, FOLDS, train, y, groups, seed)
    except ValueError:
        raise too_few from None
    if len(set(y[test])) < 2 or any(len(set(y[fit])) < 2 or not len(held) for fit, held in folds):
        raise too_few
    return train, test, folds


def _splits(
    splitter: type[StratifiedKFold | StratifiedGroupKFold],
    count: int,
    rows: np.ndarray,
    y: np.ndarray,
    groups: np.ndarray | None,
    seed: int,
) -> list[Split]:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The least populated class")
        pairs = splitter(count, shuffle=True, random_state=seed).split(
            rows, y[rows], None if groups is None else groups[rows]
        )
        return [(rows[first], rows[second]) for first, second in pairs]
