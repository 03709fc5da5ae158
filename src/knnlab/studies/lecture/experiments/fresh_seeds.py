"""The experiments that rest on a seed, run again on seeds that the lecture does not use.

Here all k, and all sizes of tree, share a seed's splits, which is the fair way to compare them.
"""

import json
import math
from collections.abc import Sequence

import numpy as np
import pandas as pd
from sklearn.datasets import load_iris

from knnlab.evaluation.sweep import sweep_k
from knnlab.params.base import Settings
from knnlab.results.store import Tables
from knnlab.studies.lecture import settings as lecture
from knnlab.studies.lecture.claims import Value, agreed
from knnlab.studies.lecture.experiments import examples, geometry, real_data
from knnlab.studies.lecture.experiments.curves import Curve, draw_splits, tree_accuracy

_FIRST_SEED = 1000
_COSTLY_SHARE = 0.2  # of the seeds, for trees, digits and the distances of 1,000 points


class Repeated(Settings):
    """The part of `lecture` that is run again."""

    splits: int
    fresh_seeds: int
    iris: lecture.Iris
    iris_tree: lecture.IrisTree
    circles: lecture.Circles
    digits: lecture.Digits
    distances: lecture.Distances
    concentration: lecture.Concentration


def run(settings: Repeated) -> Tables:
    """What each seed gives for each claim, and iris over all the seeds' splits together."""
    splits, seeds = settings.splits, range(_FIRST_SEED, _FIRST_SEED + settings.fresh_seeds)
    few = seeds[: math.ceil(_COSTLY_SHARE * len(seeds))]
    (X, y), ks = load_iris(return_X_y=True), settings.iris.k_range
    on_iris = _knn_curves(X, y, ks, [settings.iris.test_share], splits, seeds)
    rings = {seed: examples.make_rings(settings.circles, seed) for seed in seeds}
    outcomes = [examples.outcome_on_second_half(*ring) for ring in rings.values()]
    ring_ks, shares = settings.circles.k_range, [settings.circles.test_share]
    on_rings = [_knn_curves(*rings[seed], ring_ks, shares, splits, [seed])[0] for seed in seeds]
    trees = settings.iris_tree
    found: dict[str, Sequence[Value]] = {
        "iris_best_k": [curve.best for curve in on_iris],
        "iris_error_bar_overlaps": [curve.overlapping for curve in on_iris],
        **{
            f"circles_{score}": [outcome[score] for outcome in outcomes]
            for score in ("accuracy", "precision", "recall")
        },
        "circles_best_k": [curve.best for curve in on_rings],
        "iris_tree_best_leaves": [_best_tree(X, y, trees, splits, seed) for seed in few],
        "digits_best_k": _best_on_digits(settings.digits, splits, few),
        "min_over_average_climbs": [
            geometry.min_over_average_climbs(settings.concentration, seed) for seed in few
        ],
        "cosine_concentrates_less": [
            geometry.cosine_concentrates_less(settings.distances, seed) for seed in few
        ],
    }
    rows = [
        (claim, seed, json.dumps(value))
        for claim, values in found.items()
        for seed, value in zip(seeds, values, strict=False)
    ]
    pooled = Curve("k", ks, np.concatenate([curve.accuracy for curve in on_iris]))
    wins = [found["iris_best_k"].count(k) for k in ks]
    return {
        "fresh_seeds": pd.DataFrame(rows, columns=["claim", "seed", "computed"]),
        "iris_same_splits": pooled.table().assign(seeds_won=wins),
    }


def _knn_curves(
    X: np.ndarray,
    y: np.ndarray,
    ks: Sequence[int],
    test_shares: Sequence[float],
    splits: int,
    seeds: Sequence[int],
) -> list[Curve]:
    """A curve for each seed and, within it, each test share; one search serves them all."""
    drawn = [
        split
        for seed in seeds
        for share in test_shares
        for split in draw_splits(np.random.RandomState(seed), len(X), share, splits)
    ]
    accuracy = sweep_k(X, y, ks, drawn, scale=None, distance_ties="row_order").accuracy
    return [Curve("k", ks, block) for block in accuracy.reshape(-1, splits, len(ks))]


def _best_tree(
    X: np.ndarray, y: np.ndarray, trees: lecture.IrisTree, splits: int, seed: int
) -> int:
    random = np.random.RandomState(seed)
    drawn = draw_splits(random, len(X), trees.test_share, splits)
    return Curve("leaves", trees.leaves, tree_accuracy(X, y, trees.leaves, drawn, random)).best


def _best_on_digits(digits: lecture.Digits, splits: int, seeds: Sequence[int]) -> list[Value]:
    X, y = real_data.shuffled_digits()
    curves = _knn_curves(X, y, digits.k_range, digits.test_shares, splits, seeds)
    bests = np.reshape([curve.best for curve in curves], (len(seeds), -1))
    return [agreed(of_seed) for of_seed in bests.tolist()]
