"""The curse on a slice of real data: noise columns, and the ways to rescue k-NN from them."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.decomposition import PCA
from sklearn.feature_selection import SelectFdr
from sklearn.utils import resample

from knnlab.classifiers.stacked.model import StackedKNNClassifier
from knnlab.errors import InputError
from knnlab.evaluation.diagnostics import distance_contrast, hubness, times_a_neighbour
from knnlab.evaluation.significance import corrected_t_test, holm, seed_deviation
from knnlab.evaluation.splits import random_splits
from knnlab.io.labelled import LabelledTable
from knnlab.io.names import select_columns
from knnlab.neighbors.search import nearest
from knnlab.results.store import Tables
from knnlab.studies import noise
from knnlab.studies.activity import COMPONENTS, FIRST_K, TEST_SHARE
from knnlab.studies.curse.outputs import CurseMetrics, Score
from knnlab.studies.curse.settings import FEWEST_OF_A_CLASS, CurseSettings
from knnlab.studies.curse.simulations import ball_tables, word_scores
from knnlab.studies.noise import Model, Trial, knn

MOST_ROWS = 1000
_COPIES = (0, 1, 3, 10, 30, 100)
_SIGNIFICANT = 0.05
_OTHER_SEEDS = 6  # on which contrast and hubness are measured again, for their spread
_SIGNS = ["nearest_over_farthest", "skew", "largest_hub"]


class _Slice(NamedTuple):
    X: np.ndarray
    labels: np.ndarray
    groups: np.ndarray | None


def _selected(trial: Trial) -> np.ndarray:
    """Keep the columns that pass an F-test at a 5% false discovery rate, or all if none does."""
    trial = trial.keep(np.ptp(trial.train, axis=0) > 0)  # the test is undefined on a constant
    passed = SelectFdr().fit(trial.train, trial.labels).get_support()
    return knn(trial.keep(passed) if passed.any() else trial)


def _projected(trial: Trial) -> np.ndarray:
    components = min(COMPONENTS, *trial.train.shape)
    pca = PCA(components, svd_solver="randomized", random_state=trial.seed).fit(trial.train)
    return knn(replace(trial, train=pca.transform(trial.train), test=pca.transform(trial.test)))


def _stacked(trial: Trial) -> np.ndarray:
    return StackedKNNClassifier().fit(trial.train, trial.labels).predict(trial.test)


RESCUES: dict[str, Model] = {
    "selection": _selected,
    "pca": _projected,
    "cosine": partial(knn, metric="cosine"),
    "spread_weights": partial(knn, weighting="spread"),
    "cv_weights": partial(knn, weighting="cv"),
}
# One fit takes longer than all of the above, so it gets a few splits, at the most noise.
SLOW_RESCUES: dict[str, Model] = {"stacked_knn": _stacked}


def study_curse(table: LabelledTable, settings: CurseSettings) -> tuple[Tables, CurseMetrics]:
    seed, counts = settings.seed, sorted({0, *settings.noise_columns})
    X, labels, groups = rows = _slice(table, settings, seed)
    classes = np.unique(table.labels)
    if (sizes := np.bincount(labels, minlength=len(classes))).min() < FEWEST_OF_A_CLASS:
        raise InputError(
            f"class {str(classes[sizes.argmin()])!r} has {sizes.min()} of the {len(labels):,} rows "
            f"used, and {FEWEST_OF_A_CLASS} are needed; choose another dataset"
        )
    splits = random_splits(labels, settings.splits, TEST_SHARE, seed, groups)
    few = splits[: settings.stacked_splits]
    scores = pd.concat(
        [
            noise.follow_models(X, labels, splits, seed, counts, noise.MODELS | RESCUES),
            noise.follow_models(X, labels, few, seed, counts[-1:], SLOW_RESCUES),
        ]
    )
    copied = noise.follow_models(X, labels, splits, seed, _COPIES, source=_copies_of_one_column)
    words, summary = word_scores(settings.splits, seed), noise.summarise(scores)
    tables = {
        **ball_tables(seed),
        **_neighborhoods(rows, counts, seed),
        "collapse": summary[summary["model"].isin(noise.MODELS)],
        "rescues": summary[summary["model"].isin(["knn", *RESCUES, *SLOW_RESCUES, "majority"])],
        "rescue_gains": _gains(scores[scores["added"] == counts[-1]], len(splits[0][1])),
        "copies": noise.summarise(copied),
        "words": noise.summarise(words, pd.Series.sem),
    }
    unused = 1 - len(X) / len(table.labels)
    clean, noisy = _signs(table, settings, tables["contrast"])
    return tables, CurseMetrics(
        rows=len(X),
        columns=X.shape[1],
        clean={**_scores(scores, tables["collapse"], 0, unused), **clean},
        noisy={**_scores(scores, summary, counts[-1], unused), **noisy},
        copied=_scores(copied, tables["copies"], _COPIES[-1], unused),
        words=_scores(words, tables["words"], words["added"].max(), unused=0),
    )


def _slice(table: LabelledTable, settings: CurseSettings, seed: int) -> _Slice:
    """Up to MOST_ROWS rows as numbers, with their class codes and groups."""
    rows, labels = np.arange(len(table.labels)), pd.factorize(table.labels, sort=True)[0]
    if len(rows) > MOST_ROWS:
        rows = np.sort(
            resample(rows, replace=False, n_samples=MOST_ROWS, stratify=labels, random_state=seed)
        )
    features = table.features[select_columns(list(table.features), settings.columns)].iloc[rows]
    groups = None if table.groups is None else table.groups.to_numpy()[rows]
    return _Slice(pd.get_dummies(features).to_numpy(dtype=float), labels[rows], groups)


def _copies_of_one_column(table: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    return table[:, np.full(count, rng.integers(table.shape[1]))]


def _neighborhoods(rows: _Slice, counts: list[int], seed: int) -> Tables:
    """Contrast and hubness of the whole slice; no accuracy is measured, so nothing is held out."""
    extra = noise.normal_noise(rows.X, counts[-1], np.random.default_rng(seed))
    _, widest = noise.standardize(np.hstack([rows.X, extra]), rows.labels)
    measures, histograms = [], []
    for added in counts:
        points = widest[:, : rows.X.shape[1] + added]
        neighbors = nearest(points, None, FIRST_K).indices
        tally = np.bincount(times_a_neighbour(neighbors))
        measures.append((added, distance_contrast(points), hubness(neighbors), len(tally) - 1))
        histograms.append(pd.DataFrame({"added": added, "times": range(len(tally)), "rows": tally}))
    contrast = pd.DataFrame(measures, columns=["added", *_SIGNS])
    return {"contrast": contrast, "hubs": pd.concat(histograms)}


def _signs(
    table: LabelledTable, settings: CurseSettings, contrast: pd.DataFrame
) -> list[dict[str, float]]:
    """Contrast and hubness with no noise and with the most, and how far a seed moves each."""
    ends = contrast.iloc[[0, -1]].set_index("added")
    again = [
        _neighborhoods(_slice(table, settings, seed), list(ends.index), seed)["contrast"][_SIGNS]
        for seed in np.random.SeedSequence(settings.seed).generate_state(_OTHER_SEEDS).tolist()
    ]
    deviations = seed_deviation(np.array([ends, *again], dtype=float), averaged=1).round(12)
    ends[[f"{name}_seed_sd" for name in _SIGNS]] = deviations
    return ends.to_dict("records")


def _gains(scores: pd.DataFrame, test_rows: int) -> pd.DataFrame:
    """Each rescue against plain k-NN on the splits that both had, best first."""
    by_split = scores.pivot(index="split", columns="model", values="accuracy")
    gains = {name: (by_split[name] - by_split["knn"]).dropna() for name in RESCUES | SLOW_RESCUES}
    table = pd.DataFrame(
        {
            "rescue": name,
            "splits": len(gain),
            "accuracy": by_split[name].mean(),
            "gain": gain.mean(),
            "gain_se": noise.standard_error(gain),
            "p_value": float(corrected_t_test(gain, noise.TEST_TO_TRAIN, step=1 / test_rows)),
        }
        for name, gain in gains.items()
    )
    table["p_value"] = holm(table["p_value"])
    verdicts = np.where(table["gain"] > 0, "helps", "hurts")
    table["verdict"] = np.where(table["p_value"] < _SIGNIFICANT, verdicts, "no clear effect")
    return table.sort_values("gain", ascending=False, kind="stable")


def _scores(
    scores: pd.DataFrame, summary: pd.DataFrame, added: int, unused: float
) -> dict[str, Score]:
    """The models of `summary` at one count. `unused` is the share of the table not sampled.

    A new seed samples a long table afresh, which is like drawing that share of new data.
    """
    found = {}
    for row in summary[summary["added"] == added].itertuples():
        each = scores.loc[(scores["added"] == added) & (scores["model"] == row.model), "accuracy"]
        averaged = 1 / (1 / len(each) + unused * noise.TEST_TO_TRAIN)
        found[row.model] = Score(
            accuracy=row.accuracy,
            accuracy_se=row.accuracy_se,
            accuracy_seed_sd=round(float(seed_deviation(each.to_numpy(), averaged)), 12),
        )
    return found
