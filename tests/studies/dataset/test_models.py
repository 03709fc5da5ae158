"""The shared search and other shortcuts give what the public estimators give, with no leak."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from made_tables import blobs, clinic, labelled
from sklearn.tree import DecisionTreeClassifier

import knnlab
from knnlab.errors import InputError
from knnlab.results.store import Store
from knnlab.studies.dataset import evaluate, neighbours, rescues, tree
from knnlab.studies.dataset.evaluate import evaluate_splits, gather
from knnlab.studies.dataset.rows import Problem, Rows, Training, thinned
from knnlab.studies.dataset.settings import ComparisonSettings


def problem_of(frame, **settings):
    table = labelled(frame.drop(columns="class"), frame["class"])
    return Problem.of(table, ComparisonSettings(**settings))


def training_of(table):
    return Training.of(Rows.of(table), np.arange(len(table.labels)), ComparisonSettings())


@pytest.mark.parametrize("scale", ["standard", "minmax", "pooled", "none"])
def test_answers_equal_the_public_estimators(scale):
    problem = problem_of(clinic(150), splits=2, scale=scale)
    X, y, scaling = problem.table.features, problem.rows.labels, problem.settings.scaling
    for (train, test), tables in zip(problem.plan.splits, evaluate_splits(problem), strict=True):
        tuned = [
            knnlab.KNNClassifier("auto", metric, scaling).fit(X.iloc[train], y[train])
            for metric in ("euclidean", "manhattan", "cosine")
        ]
        estimators = {
            "knn": max(tuned, key=lambda knn: (knn.choice_.accuracy, -knn.n_neighbors_)),
            "all_columns": tuned[0],
            "multiscale": knnlab.MultiscaleKNNClassifier(scale=scaling),
            "prototype": knnlab.PrototypeClassifier(weighted="cv"),
            "naive_bayes": knnlab.NaiveBayesClassifier(),
        }
        for model, estimator in estimators.items():
            expected = estimator.fit(X.iloc[train], y[train]).predict(X.iloc[test])
            assert tables["answers"][model].tolist() == expected.tolist(), model


def test_one_tree_serves_every_size():
    X, labels = blobs([150, 100, 150], gap=0.5)
    X, y = X.astype(np.float32), np.unique(labels, return_inverse=True)[1]
    answers = tree.answers_by_size(tree.grow(X[::2], y[::2], tree.SIZES[-1], seed=1), X[1::2])
    for column, leaves in enumerate(tree.SIZES[:14]):
        model = DecisionTreeClassifier(max_leaf_nodes=leaves, random_state=1).fit(X[::2], y[::2])
        assert (answers[:, column] == model.predict(X[1::2])).all(), leaves


@pytest.mark.parametrize(("unit", "offset"), [(1e-12, 0), (1, 1.7e12)])
def test_the_tree_is_not_defeated_by_units(unit, offset):
    X, labels = blobs([20, 20], gap=10, columns=1)
    problem = problem_of(pd.DataFrame({"x": X[:, 0] * unit + offset, "class": labels}), splits=2)
    answers = gather(evaluate_splits(problem))["answers"]
    assert (answers["tree"] == problem.rows.labels[answers["row"]]).all()


def test_nothing_is_learnt_from_the_test_rows():
    problem = problem_of(clinic(), splits=2)
    rows, (first, *others) = problem.rows, problem.plan.splits[0][1]
    cells, labels = rows.cells.copy(), rows.labels.copy()
    cells[others, :2] = 1e6
    labels[[first, *others]] ^= 1
    spoilt = replace(problem, rows=replace(rows, cells=cells, labels=labels))
    before, after = next(evaluate_splits(problem)), next(evaluate_splits(spoilt))
    assert before["sweep"].equals(after["sweep"])
    assert before["answers"].iloc[0].equals(after["answers"].iloc[0])
    chosen = before["choices"].columns.drop("tied_votes")
    assert before["choices"][chosen].equals(after["choices"][chosen])


def test_k_is_chosen_without_a_rows_own_group():
    X, labels = blobs([30, 30], gap=0)
    visits = X.repeat(4, axis=0) + np.random.default_rng(1).normal(0, 0.01, (240, 3))
    sweeps = [
        neighbours.fit_neighbours(training_of(labelled(visits, labels.repeat(4), groups))).sweep
        for groups in (None, np.arange(60).repeat(4))
    ]
    assert sweeps[0]["score"].max() == 1 and sweeps[1]["score"].max() < 0.7


def test_a_sample_of_rows_is_left_out_just_as_all_rows_are(monkeypatch):
    X, labels = blobs([20, 20], gap=1, columns=2)
    training = training_of(labelled(X.round(), labels))  # many copies
    whole = neighbours.fit_neighbours(training)
    monkeypatch.setattr(neighbours, "_MOST_LEFT_OUT", 10)  # each class's 20 rows are still kept
    assert neighbours.fit_neighbours(training).sweep.equals(whole.sweep)


def test_too_many_categories_for_the_rows_are_refused_before_any_work():
    rows = np.arange(70_000)
    with pytest.raises(InputError, match="ignore 'town'"):
        Rows.of(labelled({"town": (rows % 1000).astype(str)}, rows % 2))


def test_the_components_of_a_very_wide_table_are_those_of_plain_pca(monkeypatch):
    training = training_of(labelled(*blobs([15, 15], gap=0.15, columns=400)))
    tuned, (queries, _) = neighbours.fit_neighbours(training), blobs([20, 20], 0.15, 400, seed=1)
    size, answers = rescues.rescue_answers(training, tuned, queries)["pca"]
    monkeypatch.setattr(rescues, "KernelPCA", rescues.PCA)
    plain_size, plain_answers = rescues.rescue_answers(training, tuned, queries)["pca"]
    assert size == plain_size and (answers == plain_answers).all() and len(set(answers)) == 2


def test_thinning_keeps_rare_classes():
    labels = np.repeat([0, 1, 2], [10_000, 30, 3])
    counts = np.bincount(labels[thinned(labels, 500, np.random.default_rng(0))])
    assert 490 <= counts[0] <= 500 and counts[1:].tolist() == [20, 3]


def test_splits_side_by_side_give_the_same_tables(monkeypatch):
    problem = problem_of(clinic(), splits=3)
    in_turn = gather(evaluate_splits(problem))
    monkeypatch.setattr(evaluate, "_splits_at_once", lambda rows: 2)
    assert all(gather(evaluate_splits(problem))[name].equals(in_turn[name]) for name in in_turn)


def test_any_number_of_jobs_gathers_to_the_same_tables(tmp_path):
    problem, store = problem_of(clinic(), splits=3), Store(tmp_path)
    at_once = gather(evaluate_splits(problem))
    for jobs in (2, 4):
        for job in range(jobs):
            store.write_tables(f"{jobs}/{job}", gather(evaluate_splits(problem, job, jobs)))
        shared = gather(store.read_tables(f"{jobs}/{job}") for job in range(jobs))
        for name, table in at_once.items():
            pd.testing.assert_frame_equal(shared[name], table, check_exact=True)
