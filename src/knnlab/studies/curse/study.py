"""The whole curse study: its tables, and the metrics that sum them up."""

import numpy as np
import pandas as pd
from sklearn.utils import resample

from knnlab.errors import InputError
from knnlab.evaluation.diagnostics import distance_contrast, hubness, times_a_neighbour
from knnlab.evaluation.significance import corrected_t_test, holm
from knnlab.io.columns import select_columns
from knnlab.io.labelled import LabelledTable
from knnlab.neighbors.search import nearest
from knnlab.results.store import Metrics, Tables
from knnlab.studies import noise
from knnlab.studies.activity import FIRST_K
from knnlab.studies.curse.ball import ball_tables
from knnlab.studies.curse.rescues import RESCUES
from knnlab.studies.curse.settings import FEWEST_OF_A_CLASS, CurseSettings
from knnlab.studies.curse.words import word_scores

MOST_ROWS = 1000
_COPIES = (0, 1, 3, 10, 30, 100)
_SIGNIFICANT = 0.05


def study_curse(table: LabelledTable, settings: CurseSettings) -> tuple[Tables, Metrics]:
    X, labels, groups = _slice(table, settings)
    seed, counts = settings.seed, sorted({0, *settings.noise_columns})
    splits = noise.draw_splits(labels, settings.splits, seed, groups)
    scores = noise.follow_models(X, labels, splits, seed, counts, noise.MODELS | RESCUES)
    copied = noise.follow_models(X, labels, splits, seed, _COPIES, source=_copies_of_one_column)
    summary = noise.summarise(scores)
    tables = {
        **ball_tables(seed),
        **_neighbourhoods(X, labels, counts, seed),
        "collapse": summary[summary["model"].isin(noise.MODELS)],
        "rescues": summary[summary["model"].isin(["knn", *RESCUES, "majority"])],
        "rescue_gains": _gains(scores[scores["added"] == counts[-1]], len(splits[0][1])),
        "copies": noise.summarise(copied),
        "words": word_scores(settings.splits, seed),
    }
    return tables, {"rows": len(X), "columns": X.shape[1]} | _metrics(tables)


def _slice(
    table: LabelledTable, settings: CurseSettings
) -> tuple[np.ndarray, np.ndarray, np.ndarray | None]:
    """Up to MOST_ROWS rows as numbers, with their class codes and groups."""
    rows = np.arange(len(table.labels))
    if len(rows) > MOST_ROWS:
        chosen = resample(
            rows,
            replace=False,
            n_samples=MOST_ROWS,
            stratify=table.labels.to_numpy(),
            random_state=settings.seed,
        )
        rows = np.sort(chosen)
    classes, labels, sizes = np.unique(
        table.labels.iloc[rows], return_inverse=True, return_counts=True
    )
    if sizes.min() < FEWEST_OF_A_CLASS:
        raise InputError(
            f"class {classes[sizes.argmin()]!r} has {sizes.min()} of the {len(rows):,} rows used, "
            f"and {FEWEST_OF_A_CLASS} are needed; choose another dataset"
        )
    features = table.features[select_columns(list(table.features), settings.columns)].iloc[rows]
    groups = None if table.groups is None else table.groups.to_numpy()[rows]
    return pd.get_dummies(features).to_numpy(dtype=float), labels, groups


def _copies_of_one_column(table: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    return table[:, np.full(count, rng.integers(table.shape[1]))]


def _neighbourhoods(X: np.ndarray, labels: np.ndarray, counts: list[int], seed: int) -> Tables:
    """Contrast and hubness of the whole slice; no accuracy is measured, so nothing is held out."""
    extra = noise.normal_noise(X, counts[-1], np.random.default_rng(seed))
    _, widest = noise.standardise(np.hstack([X, extra]), labels)
    measures, histograms = [], []
    for added in counts:
        points = widest[:, : X.shape[1] + added]
        neighbours = nearest(points, None, FIRST_K).indices
        rows = np.bincount(times_a_neighbour(neighbours))
        measures.append((added, distance_contrast(points), hubness(neighbours), len(rows) - 1))
        histograms.append(pd.DataFrame({"added": added, "times": range(len(rows)), "rows": rows}))
    columns = ["added", "nearest_over_farthest", "skew", "largest_hub"]
    return {"contrast": pd.DataFrame(measures, columns=columns), "hubs": pd.concat(histograms)}


def _gains(scores: pd.DataFrame, test_rows: int) -> pd.DataFrame:
    """Each rescue against plain k-NN on the same splits, best first."""
    by_split = scores.pivot(index="split", columns="model", values="accuracy")
    gains = by_split[list(RESCUES)].sub(by_split["knn"], axis="index")
    p_values = holm(corrected_t_test(gains, noise.TEST_TO_TRAIN, step=1 / test_rows))
    verdicts = np.where(gains.mean() > 0, "helps", "hurts")
    table = pd.DataFrame(
        {
            "accuracy": by_split[list(RESCUES)].mean(),
            "gain": gains.mean(),
            "gain_se": gains.apply(noise.standard_error),
            "p_value": p_values,
            "verdict": np.where(p_values < _SIGNIFICANT, verdicts, "no clear effect"),
        }
    )
    return table.sort_values("gain", ascending=False, kind="stable").reset_index(names="rescue")


def _metrics(tables: Tables) -> Metrics:
    def accuracies(name: str, end: str) -> Metrics:
        rows = tables[name][tables[name]["added"] == tables[name]["added"].agg(end)]
        return rows.set_index("model")[["accuracy", "accuracy_se"]].to_dict("index")

    contrast = tables["contrast"].drop(columns="added")
    return {
        "clean": accuracies("collapse", "min") | contrast.iloc[0].to_dict(),
        "noisy": accuracies("collapse", "max")
        | accuracies("rescues", "max")
        | contrast.iloc[-1].to_dict(),
        "copied": accuracies("copies", "max"),
        "words": accuracies("words", "max"),
    }
