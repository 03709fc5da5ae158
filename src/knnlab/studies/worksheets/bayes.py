"""Small Naive Bayes problems, to work by hand, whose query meets an empty bin."""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np
import pandas as pd

from knnlab.classifiers.bayes_working import BayesWorking, work_bayes

ROWS = 12
_CLEAR_WIN = Fraction(55, 100)  # a posterior that rounding by hand cannot overturn

# What a row is, and each column's values. The last column is the class.
_THEMES = {
    "patient": {
        "fever": ("no", "yes"),
        "cough": ("dry", "none", "wet"),
        "aches": ("mild", "strong"),
        "illness": ("cold", "flu"),
    },
    "email": {
        "sender": ("known", "unknown"),
        "links": ("many", "none", "one"),
        "greeting": ("by name", "generic"),
        "folder": ("inbox", "spam"),
    },
    "flight": {
        "weather": ("clear", "fog", "snow"),
        "leaves": ("evening", "morning"),
        "route": ("long", "short"),
        "arrival": ("late", "on time"),
    },
    "customer": {
        "plan": ("basic", "family", "student"),
        "billing": ("monthly", "yearly"),
        "complained": ("no", "yes"),
        "outcome": ("left", "stayed"),
    },
    "seedling": {
        "soil": ("clay", "loam", "sand"),
        "light": ("shade", "sun"),
        "watered": ("daily", "weekly"),
        "result": ("thrived", "wilted"),
    },
}


@dataclass(frozen=True)
class BayesProblem:
    """Without smoothing, `empty_term` (such as "cough = dry") rules out `empty_class`."""

    subject: str  # what a row is, such as "patient"
    table: pd.DataFrame  # 12 rows of text; the last column is the class
    query: dict[str, str]
    empty_term: str
    empty_class: str
    unsmoothed: BayesWorking
    smoothed: BayesWorking  # alpha = 1


def bayes_problem(seed: int | np.random.Generator, answer_changes: bool = True) -> BayesProblem:
    """A problem with exactly one empty bin and no tie, where smoothing changes the answer or not.

    >>> problem = bayes_problem(701)
    >>> problem.table.shape, problem.unsmoothed.products[problem.empty_class]
    ((12, 4), Fraction(0, 1))
    >>> problem.smoothed.prediction == problem.empty_class
    True
    """
    random = np.random.default_rng(seed)
    subject = list(_THEMES)[random.integers(len(_THEMES))]
    theme = _THEMES[subject]
    sizes = np.array([len(values) for values in theme.values()])
    while True:
        codes = random.integers(sizes, size=(ROWS + 1, len(sizes)))
        if not (empty := _only_empty_bin(codes[:-1], codes[-1, :-1], sizes)):
            continue
        *rows, asked = [
            [values[code] for values, code in zip(theme.values(), row, strict=True)]
            for row in codes
        ]
        cells = pd.DataFrame(rows, columns=list(theme))
        query = dict(zip(list(theme)[:-1], asked[:-1], strict=True))
        features, labels = cells.iloc[:, :-1], cells.iloc[:, -1]
        smoothed = work_bayes(features, labels, query, alpha=1)
        column, label = cells.columns[empty[1]], theme[str(labels.name)][empty[0]]
        is_clear = max(smoothed.posteriors.values()) >= _CLEAR_WIN
        if is_clear and (smoothed.prediction == label) == answer_changes:
            unsmoothed = work_bayes(features, labels, query, alpha=0)
            term = f"{column} = {query[column]}"
            return BayesProblem(subject, cells, query, term, label, unsmoothed, smoothed)


def _only_empty_bin(rows: np.ndarray, query: np.ndarray, sizes: np.ndarray) -> list[int] | None:
    """The class and the column of the query's empty bin, if it meets just one.

    Each class must also have four rows or more, every value must occur, and no row be the query.
    """
    matches, labels = rows[:, :-1] == query, rows[:, -1]
    empty = np.argwhere([~matches[labels == label].any(axis=0) for label in (0, 1)])
    is_fit = (
        len(empty) == 1
        and 4 <= labels.sum() <= ROWS - 4
        and not matches.all(axis=1).any()
        and all(len(set(column)) == size for column, size in zip(rows.T, sizes, strict=True))
    )
    return empty[0].tolist() if is_fit else None
