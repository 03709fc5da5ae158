"""Tables whose right verdict is known, from their rows to the sentences."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from made_tables import blobs, labelled, run_study

from knnlab.classifiers.criteria import CRITERIA
from knnlab.errors import InputError
from knnlab.studies.dataset.problem import Problem
from knnlab.studies.dataset.score_table import scores_table
from knnlab.studies.dataset.scoring import Results
from knnlab.studies.dataset.settings import ComparisonSettings
from knnlab.studies.dataset.verdict import cautions, verdict


def judged(table, **settings):
    _, metrics = run_study(table, **settings)
    return metrics, " ".join([*verdict(metrics).values(), *cautions(metrics)])


@pytest.mark.parametrize(
    ("sizes", "columns"), [([50, 50], 3), ([90, 10], 3), ([25, 25, 25], 3), ([20, 20], 300)]
)
@pytest.mark.parametrize("fixed", [False, True])
def test_no_model_beats_chance_on_shuffled_labels(sizes, columns, fixed):
    X, labels = blobs(sizes, columns=columns)
    is_test = np.arange(len(X)) % 3 == 0 if fixed else None
    table = labelled(X, np.random.default_rng(1).permutation(labels), None, is_test)
    metrics, said = judged(table, splits=5)
    assert metrics["verdict"]["beat_chance"] == [] and metrics["verdict"]["winner"] is None
    assert metrics["curse"]["helped_by"] == []
    assert "no model clearly beats chance" in said and "Use k" not in said


def test_equally_good_models_give_no_clear_winner():
    metrics, said = judged(labelled(*blobs([60, 60])), splits=10)
    assert metrics["verdict"]["winner"] is None and len(metrics["verdict"]["beat_chance"]) == 8
    assert metrics["k"]["best"] in metrics["k"]["ties_for_best"]
    assert said.startswith("No clear winner") and " No. " in said


def test_models_that_tie_ahead_of_the_rest_are_recommended_together():
    X = np.random.default_rng(0).uniform(size=(500, 16))
    metrics, said = judged(labelled(X, (X[:, 0] * 6).astype(int) % 2), splits=10)
    assert metrics["verdict"]["winner"] is None and metrics["verdict"]["leaders_beat_the_rest"]
    advice, reason = said.split("There is no clear winner between them")
    assert advice.startswith("Use ") and "the tree" in advice and "Naive Bayes" in reason


def test_two_splits_are_said_to_be_too_few():
    _, said = judged(labelled(*blobs([30, 30], gap=1)), splits=2)
    assert said.startswith("Too few splits to tell")


def test_a_model_that_suits_the_table_wins():
    X = np.random.default_rng(0).normal(size=(400, 12))
    labels = np.arange(400) % 2
    X[labels == 1] *= 1.8  # the classes differ in spread alone, as Naive Bayes assumes they may
    metrics, said = judged(labelled(X, labels), splits=10)
    assert metrics["verdict"]["winner"] == "naive_bayes" and "Bayes, the clear winner" in said
    assert not metrics["verdict"]["reference_is_better"] and "as a reference" not in said


def test_a_reference_that_is_better_is_said_to_be():
    rng = np.random.default_rng(0)
    shared, signal = rng.normal(size=(2, 300, 3))
    X = np.hstack([shared + 0.1 * signal, shared])  # only the columns' differences tell
    metrics, said = judged(labelled(X, signal.sum(axis=1) > 0), splits=10)
    assert (
        metrics["verdict"]["leader"] == "logistic"
        and "knn" not in metrics["verdict"]["beat_chance"]
    )
    assert "Logistic regression is here as a reference, and" in said and "better than" in said


def test_a_rare_class_ranks_models_and_not_thresholds():
    metrics, said = judged(labelled(*blobs([720, 40], gap=1.4, columns=2)), splits=10)
    models = metrics["models"]
    scores = {model: models[model]["balanced_accuracy"] for model in models if model != "majority"}
    assert metrics["verdict"]["winner"] is None and min(scores.values()) > 0.7
    assert abs(scores["naive_bayes"] - scores["prototype"]) < 0.03
    leader = models[metrics["verdict"]["leader"]]
    assert f"a recall of {leader['recall']['b']:.1%} and a precision of" in said
    assert f"{leader['precision']['b']:.1%}" in said and "majority gets 94.7%" in said
    assert models["majority"]["precision"]["b"] is None


def test_a_table_of_ties_that_is_sorted_by_class_scores_as_any_other():
    labels = np.repeat(["no", "yes"], 200)
    dose = np.where((np.arange(400) % 25 < 4) == (labels == "no"), "high", "low")
    metrics, _ = judged(labelled({"dose": dose, "site": ["n", "s"] * 200}, labels), splits=5)
    assert (
        metrics["models"]["knn"]["accuracy"] == metrics["models"]["multiscale"]["accuracy"] == 0.84
    )


def test_a_cursed_table_is_told_its_cure():
    X, labels = blobs([60, 60], gap=3, columns=2)
    noise = np.random.default_rng(1).normal(size=(120, 600))
    metrics, said = judged(labelled(np.hstack([noise, X]), labels), splits=10)
    assert "selection" in metrics["curse"]["helped_by"] and metrics["curse"]["signs"]
    assert " Yes. " in said and "columns takes Euclidean k-NN" in said


def test_copies_stay_on_one_side_unless_that_is_turned_off():
    X, labels = blobs([75, 75], gap=0)
    table = labelled(X.repeat(2, axis=0), labels.repeat(2))
    metrics, said = judged(table, splits=5)
    assert metrics["protocol"]["copies_kept_together"] == 150 and metrics["repeats"]["rows"] == 0
    assert metrics["k"]["training_score"] < 0.65 and metrics["verdict"]["beat_chance"] == []

    metrics, said = judged(table, splits=10, split_copies=True)
    knn = metrics["models"]["knn"]
    assert knn["accuracy"] > 0.85 and knn["accuracy_without_repeats"] < 0.65
    assert metrics["verdict"]["rests_on_repeats"] and metrics["verdict"]["winner"] is None
    assert "Without them no model clearly beats chance" in said and "Use k" not in said


def test_a_table_of_few_categories_is_neither_a_leak_nor_cursed():
    X, labels = blobs([100, 100], columns=2)
    metrics, said = judged(labelled(np.where(X > 1, "high", "low"), labels), splits=10)
    assert metrics["repeats"]["rows"] == 200 and not metrics["verdict"]["rests_on_repeats"]
    assert "Use k" in said and "No. There are too few columns" in said


def test_repeats_are_counted_on_a_fixed_split():
    X, labels = blobs([40, 40])
    is_test = np.arange(80) % 2 == 1
    X[[1, 3, 5]], X[7] = X[0], X[9]  # three copy a training row; one copies a test row
    metrics, said = judged(labelled(X, labels, is_test=is_test))
    assert metrics["repeats"]["rows"] == 3 and not metrics["verdict"]["rests_on_repeats"]
    assert (
        "3 of the 40 rows tested had the same features" in said and "One fixed split shows" in said
    )


def test_groups_take_away_what_was_only_recognising_the_patient():
    X, labels = blobs([15, 15], gap=0)
    visits = X.repeat(5, axis=0) + np.random.default_rng(1).normal(0, 0.01, (150, 3))
    apart, _ = judged(labelled(visits, labels.repeat(5)), splits=5)
    whole, _ = judged(labelled(visits, labels.repeat(5), np.arange(30).repeat(5)), splits=5)
    assert apart["models"]["knn"]["accuracy"] == 1 and whole["verdict"]["beat_chance"] == []


@pytest.mark.parametrize("sizes", [[48, 2], [20, 20, 1], [2, 2]])
def test_a_tiny_class_is_tested_and_named(sizes):
    metrics, said = judged(labelled(*blobs(sizes)), splits=5)
    tiny = list(metrics["classes"])[-1]
    assert metrics["models"]["knn"]["recall"][tiny] is not None
    assert f"{tiny!r} ({sizes[-1]})" in said


@pytest.mark.parametrize("criterion", ["balanced_accuracy", "f1", "roc_auc"])
def test_two_rows_that_lie_together_prove_nothing(criterion):
    X, labels = blobs([48, 2], gap=0)
    X[-2:] = [[3, 3, 0], [3, 2.9, 0]]
    metrics, _ = judged(labelled(X, labels), criterion=criterion, splits=10)
    assert metrics["models"][metrics["verdict"]["leader"]][criterion] > 0.75
    assert metrics["verdict"]["beat_chance"] == []


def test_two_patients_that_lie_together_prove_nothing():
    metrics, said = judged(labelled(*blobs([100, 20], gap=4), np.arange(120) // 10), splits=10)
    assert metrics["verdict"]["beat_chance"] == [] and "Too few groups have class 'b' (2)" in said


def test_setting_a_tiny_class_aside_cannot_turn_a_lead_into_a_real_one():
    problem = Problem.of(
        labelled(*blobs([60, 60, 4]), is_test=np.arange(124) % 2 == 0), ComparisonSettings()
    )
    row = problem.plan.splits[0][1]
    truth = problem.rows.labels[row]
    answers = pd.DataFrame({"split": 0, "row": row, "majority_roc_auc": 0.5})
    answers["knn"] = np.where(row == 120, 0, truth)  # misses one of the two rows of c
    answers["tree"] = np.where(row < 40, 1, truth)  # misses 20 of the 30 rows of a
    (pair,) = Results(answers, problem).compare([("knn", "tree")]).itertuples()
    assert pair.lead > 0 and not pair.real


def test_many_tiny_classes_together_are_evidence():
    metrics, _ = judged(labelled(*blobs([3] * 12, gap=5)), splits=10)
    assert "knn" in metrics["verdict"]["beat_chance"]


def test_a_lone_row_of_the_second_class_is_refused_by_name():
    with pytest.raises(InputError, match="'b' needs more rows"):
        run_study(labelled(*blobs([20, 1])))


def test_a_class_on_one_side_of_a_fixed_split_is_reported():
    X, labels = blobs([20, 20, 20, 20])
    is_test = (labels == "a") | (labels != "d") & (np.arange(80) % 2 == 0)
    metrics, said = judged(labelled(X, labels, is_test=is_test))
    recall = metrics["models"]["knn"]["recall"]
    assert recall["a"] == 0 and recall["b"] > 0.5 and recall["d"] is None
    assert "No training row had class 'a'" in said and "'d' (none)" in said


@pytest.mark.filterwarnings("error::RuntimeWarning")
@settings(max_examples=25)
@given(
    st.integers(4, 24),
    st.sampled_from([None, "groups", "is_test"]),
    st.sampled_from(CRITERIA),
    st.integers(0, 10**6),
)
def test_any_scrap_of_a_table_gets_a_verdict_or_a_plain_refusal(rows, role, criterion, seed):
    rng = np.random.default_rng(seed)
    kinds = {
        "number": pd.Series(rng.choice([0, 0, 1, 2.5, np.nan], rows)),
        "flag": pd.Series(np.arange(rows) == 0, dtype=float),
        "word": pd.Series(rng.choice(["x", "y", "z", None], rows), dtype="str"),
    }
    features = pd.DataFrame(kinds).sample(rng.integers(1, 4), axis="columns", random_state=rng)
    labels = [0, 1, *rng.integers(rng.integers(2, 5), size=rows - 2)]
    roles = {"groups": rng.integers(5, size=rows), "is_test": rng.permutation(rows) % 4 == 0}
    try:
        metrics, said = judged(
            labelled(features, labels, **({role: roles[role]} if role else {})),
            splits=2,
            criterion=criterion,
        )
    except InputError as error:
        assert any(cause in str(error) for cause in ("needs more", "one group", "no ROC area"))
    else:
        assert "nan" not in f"{said} {scores_table(metrics).cells}"
