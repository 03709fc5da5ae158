"""The k that leave-one-out chooses against the blends of many k, on the same splits."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from knnlab.classifiers.blend import fit_blend, largest_k
from knnlab.classifiers.criteria import Scorer
from knnlab.evaluation.significance import corrected_standard_error, corrected_t_test
from knnlab.evaluation.splits import random_splits
from knnlab.neighbors.neighborhoods import Neighborhoods
from knnlab.neighbors.search import Split, split_neighbors
from knnlab.neighbors.votes import vote

BASELINE = "leave-one-out k"
_TEST_SHARE = 0.33
TEST_TO_TRAIN = _TEST_SHARE / (1 - _TEST_SHARE)
_LEVEL = 0.05


@dataclass(frozen=True)
class Trial:
    """One split's test errors."""

    by_method: dict[str, float]
    by_k: np.ndarray
    chosen_k: int
    test_rows: int


def stratified_splits(labels: np.ndarray, count: int, seed: int) -> list[Split]:
    """Random splits that each test a third of every class."""
    return [(np.sort(a), b) for a, b in random_splits(labels, count, _TEST_SHARE, seed)]


def run_trials(
    X: np.ndarray,
    labels: np.ndarray,
    splits: Sequence[Split],
    max_k: str,
    scale: str | None,
    stacked: bool,
) -> Iterator[Trial]:
    """Score every method from one search. The splits must have training sets of one size."""
    classes = labels.max() + 1
    asked = [(train, np.concatenate([train, test])) for train, test in splits]
    k = largest_k(max_k, len(splits[0][0]))
    found = split_neighbors(X, asked, k, scale=scale, y=labels, omit_self=True)
    for (train, test), rows in zip(splits, found, strict=True):
        left_out, neighbors = np.split(labels[rows], [len(train)])
        inner, found_for_test = (
            Neighborhoods.of_labels(part, classes) for part in (left_out, neighbors)
        )
        scorer = Scorer("accuracy", labels[train])
        posterior = fit_blend([inner], scorer)
        blends = {"posterior": posterior, "strength": replace(posterior, evidence="strength")}
        if stacked:
            blends["stacked"] = fit_blend([inner], scorer, k_weights="stacked")
        by_k = (vote(neighbors, classes).winners != labels[test, None]).mean(axis=0)
        by_method = {BASELINE: by_k[posterior.best_k - 1]} | {
            name: (blend.predict(found_for_test) != labels[test]).mean()
            for name, blend in blends.items()
        }
        yield Trial(by_method, by_k, posterior.best_k, len(test))


def compare_methods(trials: Iterable[Trial], test_to_train: float = TEST_TO_TRAIN) -> pd.DataFrame:
    """A row for each method: its mean error, and how it differs from the leave-one-out k's.

    `test_to_train` corrects the t-test for splits that share rows; give 0 for fresh samples.
    `margin` is half the difference's 95% interval. It and `p` have Bonferroni's adjustment for
    the number of blends, so an interval excludes 0 just when the verdict is a win or a loss.
    """
    trials = list(trials)
    errors = pd.DataFrame([trial.by_method for trial in trials])
    step = 1 / trials[0].test_rows
    excess = errors.drop(columns=BASELINE).sub(errors[BASELINE], axis="index")
    blends = len(excess.columns)
    quantile = stdtrit(len(errors) - 1, 1 - _LEVEL / blends / 2)
    against = pd.DataFrame(
        {
            "difference": excess.mean().round(12) + 0.0,
            "margin": quantile * corrected_standard_error(excess, test_to_train, step),
            "p": np.minimum(blends * corrected_t_test(excess, test_to_train, step), 1),
            "splits_won": (excess < 0).sum().astype("Int64"),
            "splits_lost": (excess > 0).sum().astype("Int64"),
        }
    )
    against["verdict"] = list(map(verdict, against["difference"], against["p"]))
    table = pd.DataFrame({"error": errors.mean(), "error_se": errors.sem()}).join(against)
    return table.reset_index(names="method")


def verdict(difference: float, p: float) -> str:
    """
    >>> verdict(-0.02, p=0.01), verdict(0.02, p=0.01), verdict(0.02, p=0.3), verdict(0, p=1)
    ('wins', 'loses', 'behind, within noise', 'level')
    """
    if difference == 0:
        return "level"
    if p < _LEVEL:
        return "wins" if difference < 0 else "loses"
    return f"{'ahead' if difference < 0 else 'behind'}, within noise"


def errors_by_k(trials: Sequence[Trial]) -> pd.DataFrame:
    """Each single k's mean test error, and the number of splits in which it was chosen."""
    errors = pd.DataFrame([trial.by_k for trial in trials])
    chosen = np.bincount([trial.chosen_k - 1 for trial in trials], minlength=errors.shape[1])
    return pd.DataFrame(
        {
            "k": errors.columns + 1,
            "error": errors.mean(),
            "error_se": errors.sem(),
            "chosen": chosen,
        }
    )
