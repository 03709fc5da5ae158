"""Any number of distinct worksheets, each with a Naive Bayes problem and one on prototypes."""

from collections.abc import Callable, Hashable, Iterator
from itertools import islice, product, repeat
from typing import NamedTuple, TypeVar

import numpy as np

from knnlab.studies.exercise.problem import Problem
from knnlab.studies.exercise.solving import Solution, solve_exercise
from knnlab.studies.worksheets.bayes import BayesProblem, bayes_problem

_CLEAR_WIN = 1.05  # a ratio of squared distances that rounding by hand cannot overturn
# Each number takes six evenly spaced levels, so normalised values are fifths. A class's three
# levels have a whole mean.
_LEVELS = 6
_TRIPLES = np.array([t for t in product(range(_LEVELS), repeat=3) if sum(t) % 3 == 0])
# The larger number is the scattered one, so it dominates at first and then gets the least weight.
_TIGHT, _SCATTERED = (
    _TRIPLES[np.isin(np.ptp(_TRIPLES, axis=1), ends)] for ends in ((0, 2, 3), (3, 4, 5))
)
T = TypeVar("T")

_SMOOTHING_CHANGES_THE_ANSWER = 2 / 3  # not always, or students could guess it


class _Theme(NamedTuple):
    subject: str
    columns: tuple[str, str, str, str]  # a category, a small number, a larger number, the class
    categories: tuple[str, str]
    classes: tuple[str, str]


_THEMES = (
    _Theme("flat", ("balcony", "rooms", "area", "market"), ("no", "yes"), ("slow", "quick")),
    _Theme("hike", ("terrain", "hours", "climb", "grade"), ("forest", "rock"), ("blue", "red")),
    _Theme("dog", ("coat", "age", "height", "breed"), ("long", "short"), ("herder", "hunter")),
    _Theme("film", ("sequel", "stars", "budget", "result"), ("no", "yes"), ("flop", "hit")),
    _Theme("tree", ("bark", "girth", "age", "species"), ("rough", "smooth"), ("ash", "elm")),
)


class PrototypeProblem(NamedTuple):
    subject: str  # what a row is, such as "dog"
    exercise: Problem
    solution: Solution


def prototype_problem(seed: int | np.random.Generator) -> PrototypeProblem:
    """Six rows and a query, with no tie in any part. Part e needs both of its steps.

    >>> winners = prototype_problem(701).solution.winners
    >>> winners["d"] != winners["e"]
    True
    """
    random = np.random.default_rng(seed)
    theme = _THEMES[random.integers(len(_THEMES))]
    small = range(start := int(random.integers(1, 5)), start + _LEVELS)
    large = range(start := 10 * int(random.integers(2, 6)), start + 10 * _LEVELS, 10)
    queries = list(product(theme.categories, small, large))
    while True:
        categories = random.integers(2, size=6)
        levels = np.array([random.choice(pool, size=2).ravel() for pool in (_TIGHT, _SCATTERED)])
        if (np.ptp(levels, axis=1) < _LEVELS - 1).any() or not np.ptp(categories):
            continue
        in_order = [
            (theme.categories[code], small[low], large[high], theme.classes[n // 3])
            for n, (code, low, high) in enumerate(zip(categories, *levels, strict=True))
        ]
        rows = [in_order[n] for n in random.permutation(6)]
        taken = {row[:-1] for row in rows}
        if len(taken) < len(rows):
            continue
        table = Problem(columns=theme.columns, rows=tuple(rows), query=queries[0])
        for index in random.permutation(_telling(solve_exercise(table), queries)):
            exercise = table.model_copy(update={"query": queries[index]})
            solution = solve_exercise(exercise)
            if exercise.query not in taken and not any(
                len(solution.to_rows.nearest(k)[1]) for k in (1, 3)
            ):
                return PrototypeProblem(theme.subject, exercise, solution)


def _telling(solved: Solution, queries: list[tuple[str, int, int]]) -> np.ndarray:
    """The queries that stay with one prototype when normalised, and leave it when weighted too."""
    values = solved.features.read(queries)
    raw, normalised = (
        np.array([space.differences(values, prototype) ** 2 for prototype in solved.prototypes])
        for space in (solved.raw_space, solved.space)
    )
    before, between, after = (
        terms.sum(axis=2) for terms in (raw, normalised, normalised * solved.space.column_weights)
    )
    # Reversed, each array holds the squared distances to the other prototype.
    is_telling = (
        (before * _CLEAR_WIN < before[::-1])
        & (between.round(9) < between[::-1].round(9))
        & (after > after[::-1] * _CLEAR_WIN)
    )
    return np.flatnonzero(is_telling.any(axis=0))


class Worksheet(NamedTuple):
    seed: int
    bayes: BayesProblem
    prototypes: PrototypeProblem


def make_worksheets(seed: int, name: str, count: int) -> list[Worksheet]:
    """No two sheets share a table, in any row order. Asking for more leaves the first as they are.

    >>> first, second = make_worksheets(701, "A1", count=2)
    >>> first.bayes.table.equals(second.bayes.table)
    False
    """
    for_bayes, for_prototypes = np.random.default_rng([seed, *name.encode()]).spawn(2)
    bayes = _distinct(
        lambda: bayes_problem(for_bayes, for_bayes.random() < _SMOOTHING_CHANGES_THE_ANSWER),
        lambda problem: tuple(sorted(problem.table.itertuples(index=False, name=None))),
    )
    prototypes = _distinct(
        lambda: prototype_problem(for_prototypes), lambda problem: frozenset(problem.exercise.rows)
    )
    return list(islice(map(Worksheet, repeat(seed), bayes, prototypes), count))


def _distinct(draw: Callable[[], T], key: Callable[[T], Hashable]) -> Iterator[T]:
    seen = set()
    while True:
        problem = draw()
        if (identity := key(problem)) not in seen:
            seen.add(identity)
            yield problem
