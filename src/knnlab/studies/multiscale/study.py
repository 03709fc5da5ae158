"""The whole multiscale study."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from knnlab.evaluation.significance import seed_deviation
from knnlab.io.labelled import LabelledTable
from knnlab.results.store import Metrics, Tables
from knnlab.studies.multiscale import ripley
from knnlab.studies.multiscale.benchmark import (
    BASELINE,
    TEST_TO_TRAIN,
    Trial,
    compare_methods,
    errors_by_k,
    run_trials,
    stratified_splits,
)
from knnlab.studies.multiscale.examples import worked_examples
from knnlab.studies.multiscale.outputs import ErrorRate
from knnlab.studies.multiscale.settings import MultiscaleSettings


def study_multiscale(
    datasets: Mapping[str, LabelledTable], settings: MultiscaleSettings
) -> tuple[Tables, Metrics]:
    """The worked examples, and the benchmark on Ripley's mixture and the numeric `datasets`."""
    trials = {"ripley": list(_on_fresh_samples(settings))}
    trials |= {name: list(_on_splits(table, settings)) for name, table in datasets.items()}
    verdicts = {
        name: compare_methods(of_set, 0 if name == "ripley" else TEST_TO_TRAIN)
        for name, of_set in trials.items()
    }
    by_k = {name: errors_by_k(of_set) for name, of_set in trials.items()}
    metrics = {name: _metrics(trials[name], verdicts[name]) for name in trials}
    metrics["ripley"] |= {"bayes_error": ripley.bayes_error(), "bayes_error_seed_sd": 0.0}
    tables = {"benchmark": _joined(verdicts), "single_k": _joined(by_k)}
    return worked_examples(settings.queries, settings.seed) | tables, metrics


def _on_splits(table: LabelledTable, settings: MultiscaleSettings) -> Iterator[Trial]:
    labels, _ = pd.factorize(table.labels, sort=True)
    splits = stratified_splits(labels, settings.splits, settings.seed)
    X = table.features.to_numpy()
    return run_trials(X, labels, splits, settings.max_k, settings.scale, settings.stacked)


def _on_fresh_samples(settings: MultiscaleSettings) -> Iterator[Trial]:
    random = np.random.RandomState(settings.seed)
    rows = np.arange(ripley.TRAINING_ROWS + ripley.TEST_ROWS)
    split = rows[: ripley.TRAINING_ROWS], rows[ripley.TRAINING_ROWS :]
    for _ in range(settings.splits):
        points, labels = ripley.sample(len(rows), random)
        yield from run_trials(
            points, labels, [split], settings.max_k, settings.scale, settings.stacked
        )


def _metrics(trials: list[Trial], verdicts: pd.DataFrame) -> Metrics:
    errors = pd.DataFrame([trial.by_method for trial in trials])
    by_k = pd.DataFrame([trial.by_k for trial in trials])
    best = int(by_k.mean().round(12).argmin())
    blends = verdicts[verdicts["method"] != BASELINE]
    return {
        "leave_one_out_k": _error_rate(errors[BASELINE]),
        **{
            blend.method: {**_error_rate(errors[blend.method]), "verdict": blend.verdict}
            for blend in blends.itertuples()
        },
        "best_single_k": {"k": best + 1, **_error_rate(by_k[best])},
    }


def _error_rate(errors: pd.Series) -> ErrorRate:
    return ErrorRate(
        error_rate=errors.mean(),
        error_rate_se=errors.sem(),
        error_rate_seed_sd=float(seed_deviation(errors.to_numpy(), len(errors))),
    )


def _joined(by_dataset: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(by_dataset, names=["dataset"]).reset_index("dataset").reset_index(drop=True)
