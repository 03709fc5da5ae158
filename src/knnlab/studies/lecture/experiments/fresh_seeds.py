"""The experiments that rest on a seed, run again on seeds that the lecture does not use.

Here all k, and all sizes of tree, share a seed's splits, which is the fair way to compare them.
"""

import json
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from sklearn.datasets import load_iris

from knnlab.evaluation.sweep import sweep_k
from knnlab.results.store import Tables
from knnlab.studies.lecture.claims import agreed
from knnlab.studies.lecture.experiments import circles, digits, distances, iris
from knnlab.studies.lecture.experiments.splits import Curve, draw_splits
from knnlab.studies.lecture.experiments.trees import tree_accuracy

_FIRST_SEED = 1000
_COSTLY_SHARE = 0.2  # of the seeds, for trees, digits and the distances of 1,000 points


def run(splits: int, count: int) -> Tables:
    """What each seed gives for each claim, and iris over all the seeds' splits together."""
    seeds = range(_FIRST_SEED, _FIRST_SEED + count)
    few = seeds[: math.ceil(_COSTLY_SHARE * count)]
    X, y = load_iris(return_X_y=True)
    on_iris = _knn_curves(X, y, iris.KS, [iris.TEST_SHARE], splits, seeds)
    rings = {seed: circles.make_rings(seed) for seed in seeds}
    outcomes = [circles.first_half_outcomes(*ring)["k5"] for ring in rings.values()]
    found: dict[str, list[Any]] = {
        "iris_best_k": [curve.best for curve in on_iris],
        "iris_error_bar_overlaps": [curve.overlapping for curve in on_iris],
        "circles_accuracy": [outcome["accuracy"] for outcome in outcomes],
        "circles_precision": [outcome["precision"] for outcome in outcomes],
        "circles_recall": [outcome["recall"] for outcome in outcomes],
        "circles_best_k": [
            _knn_curves(*ring, circles.KS, [circles.TEST_SHARE], splits, [seed])[0].best
            for seed, ring in rings.items()
        ],
        "iris_tree_best_leaves": [_best_tree(X, y, splits, seed) for seed in few],
        "digits_best_k": _best_on_digits(splits, few),
        "min_over_average_climbs": [distances.min_over_average_climbs(seed) for seed in few],
        "cosine_concentrates_less": [distances.cosine_concentrates_less(seed) for seed in few],
    }
    rows = [
        (claim, seed, json.dumps(value))
        for claim, values in found.items()
        for seed, value in zip(seeds, values, strict=False)
    ]
    pooled = Curve("k", iris.KS, np.concatenate([curve.accuracy for curve in on_iris]))
    wins = [found["iris_best_k"].count(k) for k in iris.KS]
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


def _best_tree(X: np.ndarray, y: np.ndarray, splits: int, seed: int) -> int:
    random = np.random.RandomState(seed)
    drawn = draw_splits(random, len(X), iris.TREE_TEST_SHARE, splits)
    return Curve("leaves", iris.LEAVES, tree_accuracy(X, y, iris.LEAVES, drawn, random)).best


def _best_on_digits(splits: int, seeds: Sequence[int]) -> list[int | list[int]]:
    curves = _knn_curves(*digits.load_shuffled(), digits.KS, digits.TEST_SHARES, splits, seeds)
    bests = np.reshape([curve.best for curve in curves], (len(seeds), -1))
    return [agreed(of_seed) for of_seed in bests.tolist()]
