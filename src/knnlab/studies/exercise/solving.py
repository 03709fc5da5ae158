"""The prototype exercise, parts a to e, worked for any small table and query."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations_with_replacement
from typing import Any

import numpy as np

from knnlab.classifiers.features import Features, read_features, show_value
from knnlab.classifiers.space import Space, fit_space
from knnlab.classifiers.weights import class_prototypes, class_spreads
from knnlab.studies.exercise.problem import Problem, is_number

_ROUNDING = 1e-14  # the most that a difference is out by, as a share of the numbers subtracted


@dataclass(frozen=True)
class Distances:
    """From the query to some rows or prototypes, which have the class numbers `labels`."""

    differences: np.ndarray  # (rows, columns)
    weights: np.ndarray  # (columns,)
    labels: np.ndarray
    magnitudes: np.ndarray  # (columns,) the size of the numbers that were subtracted

    @property
    def terms(self) -> np.ndarray:
        return self.weights * self.differences**2

    @property
    def squared(self) -> np.ndarray:
        return self.terms.sum(axis=1)

    def nearest(self, k: int) -> tuple[np.ndarray, np.ndarray]:
        """The rows surely among the k nearest, and those that tie for the places left."""
        squared = self.squared
        slack = _ROUNDING * (
            self.weights * self.differences * (self.differences + self.magnitudes)
        ).sum(axis=1)
        last = np.argsort(squared)[k - 1]
        on_edge = np.abs(squared - squared[last]) <= slack + slack[last]
        inside = (squared < squared[last]) & ~on_edge
        if inside.sum() + on_edge.sum() == k:
            inside, on_edge = inside | on_edge, np.zeros_like(on_edge)
        return np.flatnonzero(inside), np.flatnonzero(on_edge)

    def winners(self, k: int = 1) -> list[int]:
        """Every class that wins the vote under some way of breaking ties."""
        inside, on_edge = self.nearest(k)
        sure, open_to = (Counter(self.labels[rows].tolist()) for rows in (inside, on_edge))
        winners: set[int] = set()
        for picks in map(Counter, combinations_with_replacement(open_to, k - len(inside))):
            if picks <= open_to:
                votes = sure + picks
                winners |= {label for label in votes if votes[label] == max(votes.values())}
        return sorted(winners)


@dataclass(frozen=True)
class Solution:
    features: Features
    target: str
    classes: list[str]
    values: np.ndarray  # (rows, columns)
    query: np.ndarray  # (columns,)
    prototypes: np.ndarray  # (classes, columns)
    spreads: np.ndarray  # (classes, columns)
    raw_space: Space
    space: Space  # normalised and weighted
    to_rows: Distances
    to_prototypes: Distances
    weighted: Distances

    @property
    def winners(self) -> dict[str, list[str]]:
        """The answer to each part that asks for a class: several classes, in a tie."""
        by_part = {
            "a": self.to_rows.winners(1),
            "b": self.to_rows.winners(3),
            "d": self.to_prototypes.winners(),
            "e": self.weighted.winners(),
        }
        return {part: [self.classes[n] for n in numbers] for part, numbers in by_part.items()}


def solve_exercise(exercise: Problem) -> Solution:
    """
    >>> from knnlab.studies.exercise.settings import ExerciseSettings
    >>> solve_exercise(ExerciseSettings()).winners
    {'a': ['+'], 'b': ['+'], 'd': ['+'], 'e': ['-']}
    """
    rows = [_numbers_and_words(row[:-1]) for row in exercise.rows]
    of_words = [
        any(isinstance(value, str) for value in column) for column in zip(*rows, strict=True)
    ]
    unnamed, values = read_features(rows, categorical=of_words)
    features = Features(exercise.columns[:-1], unnamed.categories)
    query = features.read_query(_numbers_and_words(exercise.query))
    classes, labels = np.unique([show_value(row[-1]) for row in exercise.rows], return_inverse=True)

    raw, _ = fit_space(features, values, labels, scale=None)
    space, _ = fit_space(features, values, labels, scale="minmax", weighting="spread")
    prototypes, each_class = class_prototypes(features, values, labels), np.arange(len(classes))

    def measure(space: Space, rows: np.ndarray, their_labels: np.ndarray) -> Distances:
        magnitudes = np.nanmax(np.abs(values), axis=0) / space.scaling.spread[space.encoding.starts]
        return Distances(
            space.differences(rows, query), space.column_weights, their_labels, magnitudes
        )

    return Solution(
        features,
        exercise.columns[-1],
        classes.tolist(),
        values,
        query,
        prototypes,
        class_spreads(features, values, labels),
        raw,
        space,
        to_rows=measure(raw, values, labels),
        to_prototypes=measure(raw, prototypes, each_class),
        weighted=measure(space, prototypes, each_class),
    )


def _numbers_and_words(values: Sequence[Any]) -> list[Any]:
    return [value if value is None or is_number(value) else show_value(value) for value in values]
