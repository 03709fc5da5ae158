"""Small Naive Bayes problems, to work by hand, whose query meets an empty bin."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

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
    """A table of categories and a row to classify, worked without and with smoothing."""

    subject: str  # what a row is, such as "patient"
    table: pd.DataFrame  # text; the last column is the class
    query: dict[str, str]

    @cached_property
    def unsmoothed(self) -> BayesWorking:
        return work_bayes(self.table.iloc[:, :-1], self.table.iloc[:, -1], self.query, alpha=0)

    @cached_property
    def smoothed(self) -> BayesWorking:
        return work_bayes(self.table.iloc[:, :-1], self.table.iloc[:, -1], self.query, alpha=1)

    @property
    def empty_bin(self) -> tuple[str, str] | None:
        """The first term, such as "cough = dry", that no row of some class has; and that class."""
        factors = self.unsmoothed.factors
        zeros = ((f.term, label) for f in factors for label, share in f.values.items() if not share)
        return next(zeros, None)


def bayes_problem(seed: int | np.random.Generator, answer_changes: bool = True) -> BayesProblem:
    """A problem with exactly one empty bin and no tie, where smoothing changes the answer or not.

    >>> problem = bayes_problem(701)
    >>> problem.table.shape, problem.empty_bin
    ((12, 4), ('cough = dry', 'flu'))
    >>> problem.unsmoothed.prediction, problem.smoothed.prediction
    ('cold', 'flu')
    """
    random = np.random.default_rng(seed)
    subject = list(_THEMES)[random.integers(len(_THEMES))]
    theme = _THEMES[subject]
    sizes = np.array([len(values) for values in theme.values()])
    while True:
        codes = random.integers(sizes, size=(ROWS + 1, len(sizes)))
        if _is_suitable(codes[:-1], codes[-1, :-1], sizes, answer_changes):
            break
    *rows, asked = [
        [values[code] for values, code in zip(theme.values(), row, strict=True)] for row in codes
    ]
    query = dict(zip(list(theme)[:-1], asked[:-1], strict=True))
    return BayesProblem(subject, pd.DataFrame(rows, columns=list(theme)), query)


def _is_suitable(rows: np.ndarray, query: np.ndarray, sizes: np.ndarray, changes: bool) -> bool:
    """Whether the query meets just one empty bin, and smoothing has a clear winner as asked.

    Each class must also have four rows or more, every value must occur, and no row be the query.
    """
    matches, labels = rows[:, :-1] == query, rows[:, -1]
    counts = np.array([matches[labels == label].sum(axis=0) for label in (0, 1)])
    if not (
        (counts == 0).sum() == 1
        and 4 <= labels.sum() <= ROWS - 4
        and not matches.all(axis=1).any()
        and all(len(set(column)) == size for column, size in zip(rows.T, sizes, strict=True))
    ):
        return False
    products = [
        Fraction(int(members * np.prod(count + 1)), int(np.prod(members + sizes[:-1])))
        for count, members in zip(counts, np.bincount(labels), strict=True)
    ]
    winner_has_empty_bin = not counts[products.index(max(products))].all()
    return max(products) >= _CLEAR_WIN * sum(products) and winner_has_empty_bin == changes
