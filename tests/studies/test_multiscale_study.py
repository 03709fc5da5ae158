import numpy as np
import pandas as pd
import pytest
from figure_checks import assert_fit_for_a_slide
from scipy.stats import ttest_rel
from sklearn.datasets import load_wine

from knnlab import KNNClassifier, MultiscaleKNNClassifier
from knnlab.io.bundled import load_bundled
from knnlab.results.store import Store
from knnlab.studies.multiscale import ripley
from knnlab.studies.multiscale.chapter import chapters
from knnlab.studies.multiscale.figures import multiscale_drawings
from knnlab.studies.multiscale.ripley import worked_examples
from knnlab.studies.multiscale.settings import MultiscaleSettings
from knnlab.studies.multiscale.study import (
    BASELINE,
    Trial,
    compare_methods,
    run_trials,
    stratified_splits,
    study_multiscale,
)


def test_the_bayes_error_is_what_the_bayes_rule_makes_on_a_large_sample():
    points, labels = ripley.sample(400_000, np.random.RandomState(0))
    error = (ripley.densities(points).argmax(axis=1) != labels).mean()
    assert error == pytest.approx(ripley.bayes_error(), abs=0.0015)


def test_the_bayes_rule_errs_on_8_percent_of_ripleys_own_test_set(public_table):
    test = public_table("synth").query("split == 'test'")
    points = test.drop(columns=["split", "class"]).to_numpy()
    assert (ripley.densities(points).argmax(axis=1) != test["class"]).sum() == 80


@pytest.mark.parametrize(("max_k", "scale"), [("sqrt", "standard"), ("all", "pooled")])
def test_the_shared_search_scores_as_estimators_fitted_on_each_split(max_k, scale):
    X, y = load_wine(return_X_y=True)
    X, splits = X[:, :4], stratified_splits(y, 3, seed=1)
    trials = run_trials(X, y, splits, max_k, scale, stacked=True)
    for (train, test), trial in zip(splits, trials, strict=True):
        models = {
            BASELINE: KNNClassifier(trial.chosen_k, scale=scale),
            "posterior": MultiscaleKNNClassifier("posterior", max_k, scale),
            "strength": MultiscaleKNNClassifier("strength", max_k, scale),
            "stacked": MultiscaleKNNClassifier("posterior", max_k, scale, k_weights="stacked"),
        }
        for name, model in models.items():
            accuracy = model.fit(X[train], y[train]).score(X[test], y[test])
            assert trial.by_method[name] == pytest.approx(1 - accuracy), name
        assert trial.chosen_k == models["posterior"].best_k_


def test_verdicts_name_wins_and_losses_and_allow_for_shared_rows():
    noise = np.random.default_rng(0).normal(0, 0.01, (30, 4))
    errors = pd.DataFrame(noise + np.array([0.2, 0.15, 0.25, 0.215]), columns=[BASELINE, *"abc"])
    trials = [
        Trial(row, np.zeros(1), 1, 1000)
        for row in errors.assign(d=errors[BASELINE]).to_dict("records")
    ]
    shared, fresh = (
        compare_methods(trials, overlap).set_index("method")[1:] for overlap in (0.5, 0)
    )
    assert shared["verdict"].tolist() == ["wins", "loses", "behind, within noise", "level"]
    assert (shared["difference"].abs() > shared["margin"]).tolist() == [True, True, False, False]
    assert fresh.loc["c", "p"] == pytest.approx(4 * ttest_rel(errors["c"], errors[BASELINE]).pvalue)


def test_stacking_recovers_what_the_error_weights_lose_on_ionosphere(public_table):
    X = public_table("ionosphere")
    y, _ = pd.factorize(X.pop("class"), sort=True)
    trials = run_trials(X.to_numpy(), y, stratified_splits(y, 30, 0), "sqrt", "standard", True)
    error = (100 * compare_methods(trials).set_index("method")["error"]).round(2)
    assert (error[BASELINE], error["posterior"]) == (10.83, 15.11)
    assert error["stacked"] < error[BASELINE] + 1


@pytest.mark.parametrize("seed", range(4))
def test_the_worked_cases_are_what_they_are_called(seed):
    tables = worked_examples([], seed)
    strength = tables["queries"].set_index("case")["strength"]
    assert strength["clear"] > 0.95 and strength["borderline"] < 0.65
    peaks = tables["strips_changing"].query("weight > 0").groupby("class")["strength"].max()
    assert peaks.min() > 0.8


def test_two_splits_that_agree_by_luck_are_no_win():
    trial = Trial({BASELINE: 0.04, "posterior": 0.02}, np.zeros(1), 1, test_rows=50)
    assert compare_methods([trial, trial])["verdict"][1] == "ahead, within noise"


def test_other_settings_give_figures_and_a_chapter(tmp_path):
    settings = MultiscaleSettings(
        splits=2, seed=5, max_k="all", scale="pooled", stacked=True, queries=[(-0.7, 0.2)]
    )
    store = Store(tmp_path)
    tables, metrics = study_multiscale({"iris": load_bundled("iris")}, settings)
    store.write_tables("multiscale", tables)
    store.write_metrics("multiscale", metrics)
    tables = store.read_tables("multiscale")
    drawings = list(multiscale_drawings(tables, store.read_metrics("multiscale")))
    for drawing in drawings:
        assert_fit_for_a_slide(drawing, tables)
    assert drawings[3].note.title.startswith("At (-0.70, 0.20): A,")
    store.write_figures("multiscale", drawings, ["png", "svg"])
    (chapter,) = chapters(store, settings)
    assert "reconstruction" in chapter.blocks[0].text
    assert f"{metrics['ripley']['posterior']['error_rate']:.1%}" in chapter.blocks[-3].text
    assert "Stacked" in chapter.blocks[-1].header


def test_the_built_study(results):
    metrics, tables = results.read_metrics("multiscale"), results.read_tables("multiscale")
    assert list(metrics) == ["ripley", "iris", "wine", "breast_cancer", "digits"]
    for name, expected in {"iris": [3.47, 4.13], "digits": [2.54, 2.83]}.items():
        errors = [
            metrics[name][method]["error_rate"] for method in ("posterior", "leave_one_out_k")
        ]
        assert [round(100 * error, 2) for error in errors] == expected
    for drawing in multiscale_drawings(tables, metrics):
        assert_fit_for_a_slide(drawing, tables)
