import numpy as np
import pandas as pd
import pytest
from figure_checks import assert_fit_for_a_slide
from sklearn.datasets import load_wine
from sklearn.impute import SimpleImputer
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from knnlab.errors import InputError
from knnlab.evaluation.splits import random_splits
from knnlab.io.labelled import LabelledTable
from knnlab.studies import noise
from knnlab.studies.curse.figures import curse_drawings
from knnlab.studies.curse.settings import CurseSettings
from knnlab.studies.curse.simulations import CLOUDS, POINTS, ball_tables
from knnlab.studies.curse.study import RESCUES, SLOW_RESCUES, study_curse
from knnlab.studies.params import parse_params

SMALL = CurseSettings(noise_columns=[5], splits=2)


def test_sampled_points_agree_with_the_formulas():
    tables = ball_tables(seed=3)
    ratios, shells = tables["concentration"], tables["shells"]
    assert (abs(ratios["sampled"] - ratios["formula"]) < 4 * ratios["sampled_se"]).all()
    largest_error = 0.5 / np.sqrt(CLOUDS * POINTS)
    assert (abs(shells["sampled"] - shells["formula"]) < 4 * largest_error).all()


@pytest.mark.parametrize(
    ("name", "model"), [("knn", KNeighborsClassifier()), ("naive_bayes", GaussianNB())]
)
def test_scores_equal_a_scikit_learn_pipeline(name, model):
    X, y = load_wine(return_X_y=True)
    X[::17, 2] = np.nan
    extra = np.random.default_rng(0).normal(size=(len(X), 40))
    splits = random_splits(y, 3, 0.3, seed=0)
    scores = noise.follow_models(X, y, splits, 0, [40], source=lambda *_: extra)
    wide, pipeline = np.hstack([X, extra]), make_pipeline(SimpleImputer(), StandardScaler(), model)
    expected = [pipeline.fit(wide[a], y[a]).score(wide[b], y[b]) for a, b in splits]
    assert scores.loc[scores["model"] == name, "accuracy"].tolist() == pytest.approx(expected)


@pytest.mark.parametrize("rescue", (RESCUES | SLOW_RESCUES).values())
def test_no_rescue_is_fitted_on_test_rows(rescue):
    rng = np.random.default_rng(0)
    labels = np.arange(60) % 2
    train, test = rng.normal(size=(60, 20)) + labels[:, None] * 0.5, rng.normal(size=(20, 20))
    alone = rescue(noise.Trial(train, labels, test, 0))
    with_outliers = np.vstack([test, 100 * rng.normal(size=(200, 20))])
    assert (rescue(noise.Trial(train, labels, with_outliers, 0))[:20] == alone).all()


def test_a_group_is_never_on_both_sides():
    groups = np.arange(40) // 4
    for train, test in random_splits(np.arange(40) % 2, 5, 0.3, 0, groups):
        assert not set(groups[train]) & set(groups[test])


def mixed_table(labels):
    rng = np.random.default_rng(0)
    features = pd.DataFrame(
        {"dose": rng.normal(size=len(labels)), "ward": rng.choice(["a", "b"], len(labels))}
    )
    return LabelledTable(features.mask(rng.random(features.shape) < 0.1), pd.Series(labels))


def test_a_table_with_categories_and_missing_values_can_be_studied():
    tables, metrics = study_curse(mixed_table(["x", "y", "z"] * 20), SMALL)
    assert (metrics["rows"], metrics["columns"]) == (60, 3)
    assert tables["rescues"]["accuracy"].between(0, 1).all()


def test_stacked_knn_is_set_against_knn_on_the_splits_that_it_had():
    table = mixed_table(["x", "y"] * 30)
    few, all_four = (
        study_curse(table, CurseSettings(noise_columns=[5], splits=splits, stacked_splits=2))[0]
        for splits in (2, 4)
    )
    few, all_four = (tables["rescue_gains"].set_index("rescue") for tables in (few, all_four))
    assert all_four["splits"][["stacked_knn", "pca"]].tolist() == [2, 4]
    assert all_four["gain"]["stacked_knn"] == few["gain"]["stacked_knn"]


def test_a_seed_moves_more_when_it_also_samples_the_rows(monkeypatch):
    table = mixed_table(["x", "y"] * 40)
    whole = study_curse(table, SMALL)[1]["clean"]
    monkeypatch.setattr("knnlab.studies.curse.study.MOST_ROWS", 40)
    sampled = study_curse(table, SMALL)[1]["clean"]
    assert whole["skew_seed_sd"] == whole["majority"]["accuracy_seed_sd"] == 0
    assert sampled["skew_seed_sd"] > 0
    whole, sampled = (
        each["tree"]["accuracy_seed_sd"] / each["tree"]["accuracy_se"] for each in (whole, sampled)
    )
    assert sampled > whole


def test_a_class_too_small_to_split_is_named():
    with pytest.raises(InputError, match="class 'rare' has 1 of the 41 rows"):
        study_curse(mixed_table(["x", "y"] * 20 + ["rare"]), SMALL)


def test_a_study_without_noise_is_refused():
    with pytest.raises(InputError, match=r"curse\.noise_columns: no noise would be added"):
        parse_params("curse: {noise_columns: [0]}")


def test_the_default_study_shows_the_curse(results):
    metrics = results.read_metrics("curse")

    def loss(case, model):
        return metrics["clean"][model]["accuracy"] - metrics[case][model]["accuracy"]

    assert loss("noisy", "knn") > 0.15
    assert loss("noisy", "naive_bayes") < 0.02 < loss("copied", "naive_bayes")
    assert metrics["noisy"]["skew"] > metrics["clean"]["skew"]
    assert metrics["words"]["naive_bayes"]["accuracy"] > metrics["words"]["knn"]["accuracy"]


def test_figures_are_fit_for_a_slide(results):
    tables = results.read_tables("curse")
    for drawing in curse_drawings(tables):
        assert_fit_for_a_slide(drawing, tables)
