"""The k that leave-one-out chooses against the blends of many k, on the same splits."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from knnlab.classifiers.blend import fit_blend, largest_k
from knnlab.classifiers.criteria import Scorer
from knnlab.evaluation.significance import (
    corrected_standard_error,
    corrected_t_test,
    seed_deviation,
)
from knnlab.evaluation.splits import random_splits
from knnlab.io.labelled import LabelledTable
from knnlab.neighbors.neighborhoods import Neighborhoods
from knnlab.neighbors.search import Split, split_neighbors
from knnlab.neighbors.votes import vote
from knnlab.results.store import Metrics, Tables
from knnlab.studies.multiscale import ripley
from knnlab.studies.multiscale.settings import MultiscaleSettings

BASELINE = "leave-one-out k"
_TEST_SHARE = 0.33
_TEST_TO_TRAIN = _TEST_SHARE / (1 - _TEST_SHARE)
_LEVEL = 0.05


@dataclass(frozen=True)
class Trial:
    """One split's test errors."""

    by_method: dict[str, float]
    by_k: np.ndarray
    chosen_k: int
    test_rows: int


def study_multiscale(
    datasets: Mapping[str, LabelledTable], settings: MultiscaleSettings
) -> tuple[Tables, Metrics]:
    """The worked examples, and the benchmark on Ripley's mixture and the numeric `datasets`."""
    run = partial(run_trials, max_k=settings.max_k, scale=settings.scale, stacked=settings.stacked)
    random, rows = np.random.RandomState(settings.seed), ripley.TRAINING_ROWS + ripley.TEST_ROWS
    split = np.arange(ripley.TRAINING_ROWS), np.arange(ripley.TRAINING_ROWS, rows)
    samples = (ripley.sample(rows, random) for _ in range(settings.splits))
    trials = {"ripley": [next(run(X, y, [split])) for X, y in samples]}
    for name, table in datasets.items():
        labels, _ = pd.factorize(table.labels, sort=True)
        splits = stratified_splits(labels, settings.splits, settings.seed)
        trials[name] = list(run(table.features.to_numpy(), labels, splits))

    verdicts = {
        name: compare_methods(of_set, 0 if name == "ripley" else _TEST_TO_TRAIN)
        for name, of_set in trials.items()
    }
    metrics = {name: _metrics(trials[name], verdicts[name]) for name in trials}
    metrics["ripley"] |= {"bayes_error": ripley.bayes_error(), "bayes_error_seed_sd": 0.0}
    by_k = {name: _errors_by_k(of_set) for name, of_set in trials.items()}
    tables = {"benchmark": _joined(verdicts), "single_k": _joined(by_k)}
    return ripley.worked_examples(settings.queries, settings.seed) | tables, metrics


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


def compare_methods(trials: Iterable[Trial], test_to_train: float = _TEST_TO_TRAIN) -> pd.DataFrame:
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


def _errors_by_k(trials: Sequence[Trial]) -> pd.DataFrame:
    """Each single k's mean test error, and the number of splits in which it was chosen."""
    errors = pd.DataFrame([trial.by_k for trial in trials])
    chosen = np.bincount([trial.chosen_k - 1 for trial in trials], minlength=errors.shape[1])
    table = pd.DataFrame({"k": errors.columns + 1, "error": errors.mean()})
    return table.assign(error_se=errors.sem(), chosen=chosen)


def _metrics(trials: list[Trial], verdicts: pd.DataFrame) -> Metrics:
    errors = pd.DataFrame([trial.by_method for trial in trials])
    by_k = pd.DataFrame([trial.by_k for trial in trials])
    best = int(by_k.mean().round(12).argmin())
    metrics = {"leave_one_out_k": _error_rate(errors[BASELINE])}
    for method, said in verdicts.dropna()[["method", "verdict"]].to_numpy():
        metrics[method] = _error_rate(errors[method]) | {"verdict": said}
    return metrics | {"best_single_k": {"k": best + 1} | _error_rate(by_k[best])}


def _error_rate(errors: pd.Series) -> Metrics:
    """DVC would take a metric named `error` for its own failure to read the file."""
    return {
        "error_rate": errors.mean(),
        "error_rate_se": errors.sem(),
        "error_rate_seed_sd": float(seed_deviation(errors.to_numpy(), len(errors))),
    }


def _joined(by_dataset: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(by_dataset, names=["dataset"]).reset_index("dataset").reset_index(drop=True)
