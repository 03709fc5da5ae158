"""The whole multiscale study."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from knnlab.io.labelled import LabelledTable
from knnlab.results.store import Metrics, Tables
from knnlab.studies.multiscale import ripley
from knnlab.studies.multiscale.benchmark import (
    TEST_TO_TRAIN,
    Trial,
    errors_by_k,
    judge,
    run_trials,
    stratified_splits,
)
from knnlab.studies.multiscale.examples import worked_examples
from knnlab.studies.multiscale.settings import MultiscaleSettings


def study_multiscale(
    datasets: Mapping[str, LabelledTable], settings: MultiscaleSettings
) -> tuple[Tables, Metrics]:
    """The worked examples, and the benchmark on Ripley's mixture and the numeric `datasets`."""
    trials = {"ripley": list(_on_fresh_samples(settings))}
    trials |= {name: list(_on_splits(table, settings)) for name, table in datasets.items()}
    verdicts = {
        name: judge(of_set, 0 if name == "ripley" else TEST_TO_TRAIN)
        for name, of_set in trials.items()
    }
    by_k = {name: errors_by_k(of_set) for name, of_set in trials.items()}
    metrics = {name: _metrics(verdicts[name], by_k[name]) for name in trials}
    metrics["ripley"]["bayes_error"] = ripley.bayes_error()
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


def _metrics(verdicts: pd.DataFrame, by_k: pd.DataFrame) -> Metrics:
    # DVC takes a metric named `error` for its own failure to read the file.
    rates = {"error": "error_rate", "error_se": "error_rate_se"}
    best = by_k.loc[by_k["error"].round(12).idxmin()]
    methods = verdicts.set_index("method")[[*rates, "verdict"]].rename(columns=rates)
    metrics = {
        method.replace("-", "_").replace(" ", "_"): row.dropna().to_dict()
        for method, row in methods.iterrows()
    }
    return metrics | {"best_single_k": {"k": int(best["k"]), **best[list(rates)].rename(rates)}}


def _joined(by_dataset: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(by_dataset, names=["dataset"]).reset_index("dataset").reset_index(drop=True)
