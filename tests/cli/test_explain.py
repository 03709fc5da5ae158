import re

import numpy as np
import pandas as pd
import pytest
from made_tables import blobs, clinic, labelled
from typer.testing import CliRunner

from knnlab import MultiscaleKNNClassifier, NaiveBayesClassifier, PrototypeClassifier
from knnlab.cli.app import app
from knnlab.errors import InputError
from knnlab.studies.dataset.explain import Explainer
from knnlab.studies.dataset.settings import ComparisonSettings


def explain(*options):
    arguments = ["explain", "clinic.csv", "--target", "class", *map(str, options)]
    return CliRunner().invoke(app, arguments, catch_exceptions=False).stdout


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    clinic().to_csv("clinic.csv", index=False)
    clinic(30, seed=1).drop(columns="class").iloc[:, ::-1].to_csv("new.csv", index=False)


def test_a_row_of_the_table_is_left_out_and_every_model_gives_its_reason():
    said = explain("--row", 7)
    assert "Row 7 (class a), by models trained on 89 other rows" in said
    for model in ("k-NN", "Multiscale k-NN", "Prototypes", "Naive Bayes", "Tree"):
        assert re.search(f"^{model}: [ab]$", said, re.MULTILINE)
    voters = re.findall(r"^ +(\d+) +([ab]) +\d\.\d{3}", said, re.MULTILINE)
    assert len(voters) == int(re.search(r"k = (\d+) nearest", said)[1])
    assert all(row != "7" and clinic()["class"][int(row) - 2] == label for row, label in voters)
    assert "█" in said and "posterior" in said


def test_new_rows_get_the_public_estimators_answers_as_csv():
    said = explain("--new", "new.csv", "--csv", "answers.csv")
    answers, known = pd.read_csv("answers.csv"), clinic()
    assert answers["row"].tolist() == list(range(2, 32)) and "and 10 more" in said
    labels, new = known.pop("class"), clinic(30, seed=1).drop(columns="class")
    for model, estimator in [
        ("multiscale", MultiscaleKNNClassifier()),
        ("prototype", PrototypeClassifier(weighted="cv")),
        ("naive_bayes", NaiveBayesClassifier()),
    ]:
        assert answers[model].tolist() == estimator.fit(known, labels).predict(new).tolist()


def test_a_new_category_and_a_gap_are_named_and_labels_cannot_run_as_formulas():
    clinic().replace({"class": {"a": "=1+1", "b": "@é"}}).to_csv("clinic.csv", index=False)
    pd.DataFrame({"age": [40], "dose": [None], "ward": ["south"]}).to_csv("new.csv", index=False)
    said = explain("--new", "new.csv", "--csv", "answers.csv")
    assert "Skipped dose (missing) and ward (not seen in training)" in said
    assert set(pd.read_csv("answers.csv").iloc[0, 1:]) <= {"'=1+1", "'@é"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], "give --row N"),
        (["--row", 1], "rows 2 to 91"),
        (["--new", "new.csv", "--row", 40], "rows 2 to 31"),
        (["--row", 2, "--csv", "clinic.csv"], "a table being read"),
        (["--new", "new.csv", "--csv", "./new.csv"], "a table being read"),
    ],
)
def test_refusals_name_the_cure(options, message):
    with pytest.raises(InputError, match=message):
        explain(*options)


def test_a_row_is_judged_without_its_group_or_its_fellow_test_rows():
    groups = np.arange(40) // 2
    table = labelled(*blobs([20, 20]), groups, is_test=groups % 5 == 0)
    for row, unseen in [(2, {2, 3}), (0, set(np.flatnonzero(table.is_test)))]:
        trained_on = Explainer.fit(table, ComparisonSettings(), without=row).trained_on
        assert set(range(40)) - set(trained_on) == unseen


def test_the_trees_path_is_in_the_tables_units_and_leads_to_its_leaf():
    known = clinic(200).dropna().reset_index(drop=True)
    table = labelled(known.drop(columns="class"), known["class"])
    explainer = Explainer.fit(table, ComparisonSettings())
    for row in range(0, len(known), 20):
        reasons = explainer.reasons(table.features.iloc[[row]])
        query = " and ".join(reasons.path).replace("≤", "<=").replace(" is not ", " != ")
        leaf = known.query(re.sub("(east|north|west)", r"'\1'", query.replace(" is ", " == ")))
        assert row in leaf.index and len(leaf) == reasons.leaf_rows
