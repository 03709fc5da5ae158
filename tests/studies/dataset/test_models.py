"""The study's scores are those of the public estimators and of scikit-learn, with no leak."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from made_tables import blobs, clinic, labelled, run_study, small_forest
from sklearn import metrics as sklearn_metrics
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

import knnlab
from knnlab.classifiers.criteria import CRITERIA
from knnlab.errors import InputError
from knnlab.results.store import Store
from knnlab.studies.dataset import curse, estimators
from knnlab.studies.dataset.evaluate import evaluate_splits, gather
from knnlab.studies.dataset.models import Training
from knnlab.studies.dataset.problem import Problem, Rows
from knnlab.studies.dataset.settings import ComparisonSettings


def table_of(frame, **about):
    return labelled(frame.drop(columns="class"), frame["class"], **about)


def answers_of(table, **settings):
    with small_forest():
        return evaluate_splits(Problem.of(table, ComparisonSettings(**settings)))


def training_of(table, **settings):
    rows = Rows.of(table)
    return Training.on(rows, rows.order, rows.recipe(ComparisonSettings(**settings)))


@pytest.mark.parametrize(
    ("criterion", "scale"),
    list(zip(CRITERIA, ["auto", "minmax", "pooled", "none", "standard"], strict=True)),
)
def test_answers_equal_the_public_estimators(criterion, scale):
    is_test = np.arange(150) % 3 == 0
    table = table_of(clinic(150).assign(**{"class": ["a"] * 95 + ["b"] * 55}), is_test=is_test)
    answers = answers_of(table, criterion=criterion, scale=scale)["answers"].sort_values("row")
    known = Rows.of(table).known  # in this order, since whitening rounds by it
    is_balanced = criterion == "balanced_accuracy"
    weights = {"class_weight": "balanced" if is_balanced else None}
    shared = {"criterion": criterion, "scale": None if scale == "none" else scale, **weights}
    for model, estimator in {
        "knn": knnlab.KNNClassifier("auto", "auto", **shared),
        "multiscale": knnlab.MultiscaleKNNClassifier(**shared),
        "stacked_knn": knnlab.StackedKNNClassifier(**weights),
        "prototype": knnlab.PrototypeClassifier(weighted="cv", criterion=criterion),
        "naive_bayes": knnlab.NaiveBayesClassifier(priors="uniform" if is_balanced else None),
    }.items():
        estimator.fit(table.features.iloc[known], table.labels[known])
        expected = estimator.predict(table.features[is_test]) == "b"
        assert answers[model].tolist() == expected.tolist(), model


@pytest.mark.parametrize("sizes", [[60, 45], [40, 35, 30]])
def test_scores_are_scikit_learns(sizes):
    (X, y), is_test = blobs(sizes, gap=0.8), np.arange(105) % 3 == 0
    scores = run_study(labelled(X, y, is_test=is_test)).metrics["models"]["logistic"]
    model = make_pipeline(StandardScaler(), LogisticRegression()).fit(X[~is_test], y[~is_test])
    is_binary = len(sizes) == 2
    for name, scorer in {
        "accuracy": "accuracy",
        "balanced_accuracy": "balanced_accuracy",
        "f1": sklearn_metrics.make_scorer(sklearn_metrics.f1_score, pos_label="b")
        if is_binary
        else "f1_macro",
        "roc_auc": "roc_auc_ovr",
        "log_loss": "neg_log_loss",
    }.items():
        expected = sklearn_metrics.get_scorer(scorer)(model, X[is_test], y[is_test])
        assert scores[name] == pytest.approx(abs(expected), abs=1e-3), name
        assert scores[f"{name}_se"] > 0 and scores[f"{name}_seed_sd"] == 0


def test_the_forest_is_scikit_learns_default():
    X, y = blobs([40, 40], gap=0.8)
    expected = RandomForestClassifier(random_state=0).fit(X[::2], y[::2]).predict_proba(X[1::2])
    np.testing.assert_allclose(
        estimators.Forest().fit(X[::2], y[::2]).predict_proba(X[1::2]), expected, atol=0.011
    )


@settings(max_examples=4)
@given(st.integers(0, 10**6), st.booleans())
def test_neither_row_order_nor_class_names_move_a_score(seed, has_ties):
    rng = np.random.default_rng(seed)
    X, labels = blobs([20, 25, 30], gap=1, seed=seed)
    X, order = X.round() if has_ties else X, rng.permutation(len(X))
    renamed = pd.Series(labels).map(dict(zip("abc", rng.permutation(list("xyz")), strict=True)))
    before = run_study(labelled(X, labels), splits=2).tables["scores"]
    after = run_study(labelled(X[order], renamed.to_numpy()[order]), splits=2).tables["scores"]
    pd.testing.assert_frame_equal(before, after, atol=1e-5)


def test_about_one_score_in_twenty_moves_past_its_seed_noise(monkeypatch):
    quick = ["knn", "multiscale", "naive_bayes", "tree", "logistic", "majority"]
    monkeypatch.setattr("knnlab.studies.dataset.evaluate.MODELS", quick)
    table = labelled(*blobs([35, 25], gap=0.7))
    runs = [run_study(table, splits=15, seed=seed).tables["scores"] for seed in range(8)]
    passed = [
        abs(old[name] - new[name]) > 2 * np.hypot(old[f"{name}_seed_sd"], new[f"{name}_seed_sd"])
        for old, new in combinations([run[run["model"] != "majority"] for run in runs], 2)
        for name in CRITERIA
    ]
    assert 0.01 < np.mean(passed) < 0.12


def test_one_tree_serves_every_size():
    X, labels = blobs([150, 100, 150], gap=0.5)

    def tree(leaves):
        return DecisionTreeClassifier(max_leaf_nodes=leaves, random_state=1).fit(
            X[::2], labels[::2]
        )

    proba = estimators.proba_by_size(tree(estimators.LEAVES[-1]), X[1::2])
    for column, leaves in enumerate(estimators.LEAVES[:14]):
        np.testing.assert_allclose(proba[:, column], tree(leaves).predict_proba(X[1::2]))


@pytest.mark.parametrize(("unit", "offset"), [(1e-12, 0), (1, 1.7e12)])
@pytest.mark.parametrize("model", [estimators.TunedTree, estimators.Logistic])
def test_scikit_learns_models_are_not_defeated_by_units(model, unit, offset):
    X, labels = blobs([20, 20], gap=10, columns=1)
    X = X * unit + offset
    assert model().fit(X[::2], labels[::2]).score(X[1::2], labels[1::2]) == 1


def test_the_trees_path_is_in_the_tables_units_and_leads_to_its_leaf():
    known = clinic(200).dropna().reset_index(drop=True)
    X = known.drop(columns="class")
    tree = estimators.TunedTree().fit(X, known["class"])
    for row in range(0, len(known), 20):
        path, leaf_rows = tree.path(X.iloc[[row]])
        query = " and ".join(path).replace("≤", "<=").replace(" is not ", " != ")
        query = query.replace(" is ", " == ")
        leaf = X.query(query, local_dict={}, resolvers=[{ward: ward for ward in X["ward"]}])
        assert row in leaf.index and len(leaf) == leaf_rows


def test_prototypes_probabilities_are_calibrated_and_agree_with_their_answers():
    (X, y), (new, truth) = blobs([300, 300], gap=1), blobs([500, 500], gap=1, seed=1)
    model = estimators.CalibratedPrototypes(weighted=False).fit(X, y)
    proba = model.predict_proba(new)
    assert (model.classes_[proba.argmax(axis=1)] == model.predict(new)).all()
    assert proba.max(axis=1).mean() == pytest.approx(model.score(new, truth), abs=0.03)


def test_nothing_is_learnt_from_the_test_rows():
    frame, is_test = clinic(), np.arange(90) % 3 == 0
    spoilt, others = frame.copy(), np.flatnonzero(is_test)[1:]
    spoilt.loc[others, "age"] = 1e6 + others
    spoilt.loc[others, "class"] = "a"
    before, after = (answers_of(table_of(each, is_test=is_test)) for each in (frame, spoilt))
    first = [each["answers"].query("row == 0").filter(like="margin") for each in (before, after)]
    assert first[0].to_numpy().tolist() == first[1].to_numpy().tolist()
    assert (
        before["choices"]
        .drop(columns="tied_votes")
        .equals(after["choices"].drop(columns="tied_votes"))
    )


def test_the_vocabulary_comes_from_the_training_rows():
    words = estimators.WordCounts(["note"]).fit(pd.DataFrame({"note": ["Win win 中文", ""]}))
    counts = words.transform(pd.DataFrame({"note": ["win a prize, win 文"]}))
    assert counts.iloc[0].to_dict() == {"“win” in note": 2, "“中” in note": 0, "“文” in note": 1}


def test_k_is_chosen_without_a_rows_own_group():
    X, labels = blobs([30, 30], gap=0)
    visits = X.repeat(4, axis=0) + np.random.default_rng(1).normal(0, 0.01, (240, 3))
    apart, whole = (
        training_of(labelled(visits, labels.repeat(4), groups)).fit("knn").choice_.score
        for groups in (None, np.arange(60).repeat(4))
    )
    assert apart == 1 and whole < 0.7


def test_a_copy_joins_two_groups_but_a_row_that_all_groups_share_does_not():
    (X, labels), groups = blobs([50, 50]), np.arange(100) // 5
    X[5] = X[0]
    assert Rows.of(labelled(X, labels, groups)).units.max() + 1 == 19
    X[:50:5], X[50::5] = X[0], X[50]
    assert Rows.of(labelled(X, labels, groups)).units.max() + 1 == 20


def test_too_many_categories_for_the_rows_are_refused_before_any_work():
    rows = np.arange(70_000)
    with pytest.raises(InputError, match="ignore 'town'"):
        Rows.of(labelled({"town": (rows % 1000).astype(str)}, rows % 2))


def test_the_components_of_a_very_wide_table_are_those_of_plain_pca(monkeypatch):
    training = training_of(labelled(*blobs([15, 15], gap=0.15, columns=400)))
    knn, (queries, _) = training.fit("knn"), blobs([20, 20], 0.15, 400, seed=1)
    size, proba = curse.rescues(training, knn, queries)["pca"]
    monkeypatch.setattr(curse, "KernelPCA", curse.PCA)
    plain_size, plain_proba = curse.rescues(training, knn, queries)["pca"]
    assert size == plain_size and (proba == plain_proba).all() and np.ptp(proba.argmax(axis=1))


@small_forest()
def test_any_number_of_jobs_gathers_to_the_same_tables(tmp_path):
    problem, store = Problem.of(table_of(clinic()), ComparisonSettings(splits=3)), Store(tmp_path)
    for job in range(4):
        store.write_tables(str(job), evaluate_splits(problem, job, 4))
    shared = gather(store.read_tables(str(job)) for job in range(4))
    for name, table in evaluate_splits(problem).items():
        pd.testing.assert_frame_equal(shared[name], table, check_exact=True)
