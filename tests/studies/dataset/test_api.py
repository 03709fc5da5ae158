import io
import json
import pickle

import numpy as np
import pandas as pd
import pytest
from made_tables import blobs, clinic, small_forest
from scipy.sparse import csr_array
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from typer.testing import CliRunner

import knnlab
from knnlab.cli.app import app
from knnlab.errors import InputError

X, LABELS = blobs([30, 25, 20], gap=1.2)
Y = pd.Series(LABELS).map({"a": 2, "b": 10, "c": 1}).to_numpy()


@pytest.fixture(autouse=True)
def quickly():
    with small_forest():
        yield


@pytest.fixture(scope="module")
def result():
    mine = make_pipeline(StandardScaler(), LogisticRegression())
    return knnlab.compare(X, Y, models={"mine": mine, "<b>50%|_svm": SVC()}, splits=5)


def test_a_users_model_meets_the_same_folds(result):
    scores = result.scores
    assert len(scores) == 11 and scores["accuracy"].is_monotonic_decreasing
    pd.testing.assert_series_equal(
        scores.loc["mine"], scores.loc["logistic"], check_names=False, atol=5e-3
    )
    assert (
        np.isnan(scores.loc["<b>50%|_svm", "log_loss"])
        and scores.loc["<b>50%|_svm", "roc_auc"] > 0.8
    )


@pytest.mark.parametrize("model", ["knn", "prototype", "tree", "logistic", "forest", "mine"])
def test_any_model_comes_fitted_and_answers_with_the_given_labels(result, model):
    assert pickle.loads(pickle.dumps(result.fit(model))).score(X, Y) > 0.7


def test_the_best_model_is_the_leader_and_k_is_autos(result):
    assert result.leader == result.scores.index[0]
    assert (result.best_model.predict(X) == result.fit(result.leader).predict(X)).all()
    auto = knnlab.KNNClassifier("auto", "auto").fit(X, Y)
    assert result.fit("knn").n_neighbors_ == auto.n_neighbors_
    assert f"k = {auto.n_neighbors_} " in result.verdict


def test_it_shows_as_a_table_and_a_verdict(result):
    html = result._repr_html_()
    assert "<table" in html and "Which classifier?" in html and "<b>" not in html
    assert "Stacked k-NN" in repr(result) and result.verdict in repr(result)
    assert result.strips(X[0])._repr_png_().startswith(b"\x89PNG")


def test_the_scores_export(result, tmp_path):
    back = pd.read_csv(io.StringIO(result.to_csv(tmp_path / "scores.csv")), index_col="model")
    pd.testing.assert_frame_equal(back, result.scores)
    assert (tmp_path / "scores.csv").read_text() == result.to_csv()
    assert r"| \<b\>50%\|\_svm |" in result.to_markdown()
    assert r"\textless{}b\textgreater{}50\%\textbar{}\_svm & " in result.to_latex()
    assert result.to_latex().isascii()


def test_a_dataframe_with_categories_missing_values_text_and_groups():
    frame = clinic(60).set_axis(range(200, 140, -1))
    y = frame.pop("class")
    frame["note"] = [f"visit {n} was {'fine' if c == 'a' else 'very bad'}" for n, c in enumerate(y)]
    found = knnlab.compare(frame, y, text=["note"], groups=np.arange(60) // 2, splits=2)
    assert found.metrics["protocol"]["groups"] == 30 and found.best_model.score(frame, y) == 1
    assert found.strips(frame.iloc[[0]]).axes


def test_a_dataframe_is_read_as_the_command_reads_a_file(tmp_path):
    frame = clinic(100).assign(patient=np.arange(100) // 4, sample_id=range(100)).iloc[:, ::-1]
    frame.loc[::9, "dose"] = -999
    frame.to_csv(file := tmp_path / "table.csv", index=False)
    arguments = ["compare", str(file), "--target", "class", "--splits", "2", "--json"]
    printed = json.loads(CliRunner().invoke(app, arguments).stdout)
    y = frame.pop("class")
    found = knnlab.compare(frame, y, splits=2)
    assert found.metrics | {"changes": []} == printed | {"changes": []}  # -999, or -999.0
    assert printed["protocol"]["groups"] == 25
    assert "Dropped sample_id" in found.verdict and "Read as missing" in found.verdict

    model = pickle.loads(pickle.dumps(found.fit("naive_bayes")))
    expected = model.predict_proba(frame.replace(-999, np.nan).drop(columns="sample_id"))
    np.testing.assert_array_equal(model.predict_proba(frame.to_numpy()), expected)
    for query in (frame.iloc[0], frame.iloc[0].tolist(), {"dose": 1}):
        assert found.strips(query).axes
    kept = knnlab.compare(frame, y, {"guess": DummyClassifier()}, keep=["sample_id"], splits=2)
    assert kept.metrics["dropped"] == {} and "sample_id" in kept.metrics["numeric"]


def test_a_wide_sparse_matrix_keeps_its_commonest_columns(monkeypatch):
    monkeypatch.setattr("knnlab.studies.dataset.given.MOST_WORDS", 3)
    wide = csr_array(np.hstack([np.eye(len(X)), X]))
    found = knnlab.compare(wide, Y, splits=2)
    assert "the 3 commonest of the 78 columns" in found.verdict
    assert found.best_model.score(wide.tocoo(), Y) > 0.7 and found.strips(wide[[0]]).axes


def test_sparse_word_counts():
    rates = np.where(np.arange(200) % 2 == np.arange(80)[:, None] % 2, 0.1, 0.01)
    counts, y = csr_array(np.random.default_rng(0).poisson(rates)), np.arange(80) % 2
    found = knnlab.compare(counts, y, splits=2)
    assert found.scores.loc["naive_bayes", "accuracy"] > 0.9 < found.best_model.score(counts, y)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"criterion": "auc"}, "roc_auc"),
        ({"models": {"knn": SVC()}}, "my_knn"),
        ({"models": [SVC()]}, "a dict"),
        ({"models": {"svm": SVC()}, "criterion": "log_loss"}, "no predict_proba"),
        ({"models": {"line": LinearRegression()}}, "give a classifier"),
        ({"pos_label": 7}, "no class 7"),
        ({"text": ["note"]}, "as a DataFrame"),
        ({"groups": [1, 2]}, "75 rows but 2 groups"),
    ],
)
def test_refusals_name_the_cure(options, message):
    with pytest.raises(InputError, match=message):
        knnlab.compare(X, Y, splits=2, **options)
