"""With nothing but a new seed, about one metric in twenty is beyond noise."""

import json
from dataclasses import replace
from itertools import combinations
from unittest.mock import patch

import pytest
from made_tables import small_forest
from sklearn.datasets import make_classification

import knnlab
from knnlab.io.bundled import load_bundled
from knnlab.studies.curse.settings import CurseSettings
from knnlab.studies.curse.study import study_curse
from knnlab.studies.lecture.experiments import examples, real_data
from knnlab.studies.lecture.settings import Circles, Iris, IrisTree
from knnlab.studies.multiscale.settings import MultiscaleSettings
from knnlab.studies.multiscale.study import study_multiscale
from knnlab.studies.sections.settings import SectionSettings
from knnlab.studies.sections.study import study_section
from knnlab.versions.diff import compare_metrics
from knnlab.versions.noise import seed_sd
from knnlab.versions.version import flatten


def lecture(seed):
    flowers = real_data.iris(Iris(seed=seed), IrisTree(seed=seed, max_leaves=8), splits=10)[1]
    return flowers | examples.circles(Circles(split_seed=seed), splits=10)[1]


def section(seed):
    table = load_bundled("breast_cancer")
    table = replace(table, features=table.features.iloc[:, :10], positive="malignant")
    settings = SectionSettings(dataset="breast_cancer", positive="malignant", seed=seed)
    with patch("knnlab.studies.sections.study._noise_over_splits"):  # a slow table, and no metric
        return study_section("A1", table, settings)[1]


def curse(seed):
    settings = CurseSettings(
        dataset="wine", noise_columns=[30], splits=6, stacked_splits=2, seed=seed
    )
    return study_curse(load_bundled("wine"), settings)[1]


def multiscale(seed):
    tables = {name: load_bundled(name) for name in ("iris", "wine")}
    return study_multiscale(tables, MultiscaleSettings(splits=6, seed=seed))[1]


def dataset(seed):
    X, y = make_classification(120, 5, flip_y=0.2, random_state=0)
    with small_forest():
        return knnlab.compare(X, y, splits=15, seed=seed).metrics


@pytest.mark.parametrize(
    ("file", "study", "seeds"),
    [
        ("lecture", lecture, 24),
        ("section_A1", section, 10),
        ("curse", curse, 8),
        ("multiscale", multiscale, 12),
        ("dataset_table", dataset, 6),
    ],
)
def test_about_one_metric_in_twenty_passes_the_mark(file, study, seeds):
    stored = (json.dumps(study(seed), default=lambda v: v.tolist()) for seed in range(seeds))
    versions = [{file: json.loads(text)} for text in stored]
    beyond = judged = 0
    for old, new in combinations(versions, 2):
        beyond += sum(change.verdict == "real" for change in compare_metrics(old, new)[0])
        metrics = flatten(old)
        judged += sum(bool(seed_sd(key, metrics, {})) for key in metrics)
    print(f"{file}: {beyond / judged:.1%} of {judged}")
    assert 0.015 < beyond / judged < 0.1
