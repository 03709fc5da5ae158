"""Any number of distinct by-hand problems, from a seed and a name."""

from collections.abc import Callable, Hashable, Iterator
from itertools import islice, repeat
from typing import NamedTuple, TypeVar

import numpy as np

from knnlab.studies.worksheets.bayes import BayesProblem, bayes_problem
from knnlab.studies.worksheets.prototypes import PrototypeProblem, prototype_problem

Problem = TypeVar("Problem")

_SMOOTHING_CHANGES_THE_ANSWER = 2 / 3  # not always, or students could guess it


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


def _distinct(draw: Callable[[], Problem], key: Callable[[Problem], Hashable]) -> Iterator[Problem]:
    seen = set()
    while True:
        problem = draw()
        if (identity := key(problem)) not in seen:
            seen.add(identity)
            yield problem
