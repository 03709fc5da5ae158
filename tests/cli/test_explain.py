import json
import re

import numpy as np
import pandas as pd
import pytest
from made_tables import blobs, clinic, labelled
from typer.testing import CliRunner

from knnlab import KNNClassifier, MultiscaleKNNClassifier, NaiveBayesClassifier, PrototypeClassifier
from knnlab.cli.app import app
from knnlab.cli.explaining import rows_to_train_on
from knnlab.errors import InputError
from knnlab.studies.dataset.problem import Rows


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
    for model in ("k-NN", "Multiscale k-NN", "Stacked k-NN", "Prototypes", "Naive Bayes", "Tree"):
        assert re.search(f"^{model}: [ab]$", said, re.MULTILINE)
    voters = re.findall(r"^ +(\d+) +([ab]) +\d\.\d{3} ", said, re.MULTILINE)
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
        assert set(range(40)) - set(rows_to_train_on(Rows.of(table), row)) == unseen


def test_the_stacked_models_shares_add_up_to_its_scores():
    section = explain("--row", 7).split("Stacked k-NN: ")[1].split("Prototypes: ")[0]
    *parts, first, second = map(float, re.findall(r"[+-]\d+\.\d{3}", section))
    assert len(parts) > 12 and sum(parts) == pytest.approx(first + second, abs=0.01)


def test_one_table_gives_one_k():
    arguments = ["compare", "clinic.csv", "--target", "class", "--splits", "2", "--json"]
    advised = json.loads(CliRunner().invoke(app, arguments).stdout)["k"]
    known = clinic()
    auto = KNNClassifier("auto", advised["metric"]).fit(known.drop(columns="class"), known["class"])
    assert advised["best"] == auto.n_neighbors_
    for options in (["--row", 7], ["--row", 60], ["--new", "new.csv", "--row", 2]):
        assert f"k = {advised['best']} nearest" in explain(*options)
