"""From a CSV to a saved model to predictions."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from made_tables import clinic, small_forest
from typer.testing import CliRunner

from knnlab.cli.app import app
from knnlab.errors import InputError
from knnlab.results.names import MODELS
from knnlab.studies.dataset.saved import SavedModel

# Never edit this: it is what format version 1 looks like, and every release must open it.
VERSION_1 = """{"format":"knnlab model","version":1,"model":"knn",
"recipe":{"criterion":"accuracy","positive":"b","scale":"auto","seed":0,"text":[]},
"choices":{"n_neighbors":3,"metric":"manhattan"},
"rules":{"version":1,"target":{"name":"class","kind":"categorical","categories":{"a":"a","b":"b"}},
"features":[{"name":"dose","kind":"numeric"},
{"name":"ward","kind":"categorical","categories":{"east":"east","west":"west"}}]},
"labels":["a","a","a","b","b","b"],"groups":null,"numeric":{"dose":[1.0,2.0,null,7.0,8.0,9.0]},
"categorical":{"ward":["east","east","east","west",null,"west"]}}"""


def run(*arguments):
    with small_forest():
        return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout


def compare(*options):
    return run("compare", "clinic.csv", "--target", "class", "--splits", 2, *options)


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, frame in [("clinic", clinic()), ("new", clinic(40, seed=1).iloc[:, ::-1])]:
        ids = [f"{name}-{row:03}" for row in frame.index]
        frame.assign(sample_id=ids).to_csv(f"{name}.csv", index=False)


def test_a_saved_leader_gives_answers_and_probabilities_beside_the_identifier():
    assert "holds those rows" in compare("--save", "clinic.model")
    said = run("predict", "clinic.model", "new.csv", "--out", "out.csv")
    out, new = pd.read_csv("out.csv"), pd.read_csv("new.csv")
    assert list(out) == ["sample_id", "row", "prediction", "probability_a", "probability_b"]
    assert out["sample_id"].equals(new["sample_id"])
    np.testing.assert_allclose(out["probability_a"] + out["probability_b"], 1)
    assert (out["prediction"] == np.where(out["probability_b"] > 0.5, "b", "a")).all()
    right = (out["prediction"] == new["class"]).mean()
    assert right > 0.7 and f"accuracy {right:.1%}" in said

    new.drop(columns="class").to_csv("new.csv", index=False)
    assert "accuracy" not in run("predict", "clinic.model", "new.csv", "--out", "again.csv")
    assert pd.read_csv("again.csv").equals(out)
    assert "90 of them equal a training row" in run("predict", "clinic.model", "clinic.csv")


@pytest.mark.parametrize("model", MODELS)
def test_a_test_file_scores_the_very_model_that_is_saved(model):
    options = ["--criterion", "log_loss", "--test", "new.csv", "--save", "m", "--model", model]
    metrics = json.loads(compare(*options, "--json"))
    scores, saved = metrics["models"][model], SavedModel.open(Path("m"))
    assert metrics["protocol"]["rows_tested"] == 40 and len(saved.labels) == 90
    assert saved.choices.get("n_neighbors", metrics["k"]["best"]) == metrics["k"]["best"]
    said = run("predict", "m", "new.csv")
    assert f"accuracy {scores['accuracy']:.1%}" in said and f"loss {scores['log_loss']:.3f}" in said


def test_messages_are_saved_and_classified_by_their_words():
    rng, words = np.random.default_rng(0), {"ham": "see you at lunch", "spam": "win cash at once"}
    labels = ["ham", "spam"] * 30
    texts = [" ".join(rng.choice(words[label].split(), 9)) for label in labels]
    pd.DataFrame({"class": labels, "text": texts}).to_csv("clinic.csv", index=False)
    pd.DataFrame({"text": ["Win CASH today!", "lunch, you?"]}).to_csv("new.csv", index=False)
    compare("--save", "m", "--model", "naive_bayes")
    run("predict", "m", "new.csv", "--out", "out.csv")
    assert pd.read_csv("out.csv")["prediction"].tolist() == ["spam", "ham"]
    assert "“cash” in text" in run("explain", "clinic.csv", "--target", "class", "--new", "new.csv")


def test_new_rows_are_read_by_the_training_tables_decimal_mark():
    incomes = np.random.default_rng(0).integers(20, 90, 60) * 1001
    rows = [f"{n:,}\t{n % 5}.5\t{'high' if n > 55_000 else 'low'}" for n in incomes]
    Path("clinic.csv").write_text("\n".join(["income\trate\tclass", *rows]))
    Path("new.csv").write_text("income\trate\n79,672\t\n")
    compare("--save", "m", "--model", "naive_bayes")
    assert "high (1)" in run("predict", "m", "new.csv")


def test_numbers_that_are_declared_as_codes_stay_categories():
    zones = np.random.default_rng(0).integers(100, 115, 120)
    pd.DataFrame({"zone": zones, "class": zones % 2}).to_csv("clinic.csv", index=False)
    compare("--categorical", "zone", "--save", "m", "--model", "naive_bayes")
    assert "accuracy 100.0%" in run("predict", "m", "clinic.csv")


def test_format_version_1_opens():
    Path("m").write_text(VERSION_1)
    Path("new.csv").write_text("ward,dose\neast,1.5\nwest,8.5\n")
    run("predict", "m", "new.csv", "--out", "out.csv")
    assert pd.read_csv("out.csv")["prediction"].tolist() == ["a", "b"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"version":1,"model"', '"version":2,"model"', "newer knnlab"),
        ('"west"]}}', "", "cut short"),
        ("8.0,9.0", "8.0", "damaged"),
        ('"knn"', '"svm"', "damaged"),
        ('"n_neighbors"', '"neighbors"', "damaged"),
    ],
)
def test_a_model_that_cannot_be_opened_says_why(old, new, message):
    Path("m").write_text(VERSION_1.replace(old, new))
    with pytest.raises(InputError, match=message):
        run("predict", "m", "new.csv")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--save", "clinic.csv"], "being read"),
        (["--test", "new.csv", "--save", "./new.csv"], "being read"),
        (["--save", "a.csv", "--scores", "a.csv"], "one file"),
        (["--save", "m", "--model", "stacked"], "stacked_knn"),
        (["--model", "knn"], "add --save"),
        (["--scores", "scores.xlsx"], ".md or .tex"),
    ],
)
def test_saving_refuses_before_any_work(options, message):
    with pytest.raises(InputError, match=message):
        compare(*options)


@pytest.mark.parametrize("out", ["m", "new.csv"])
def test_predictions_never_replace_an_input(out):
    Path("m").write_text(VERSION_1)
    with pytest.raises(InputError, match="being read"):
        run("predict", "m", "new.csv", "--out", out)
