import json
import re
import shlex
import signal
import subprocess
import sys
from contextlib import nullcontext

import numpy as np
import pandas as pd
import pytest
from made_tables import blobs, clinic, labelled, run_study, small_forest
from studies_on_disk import REPOSITORY, Study
from typer.testing import CliRunner

from knnlab.cli.app import app
from knnlab.errors import InputError
from knnlab.results.store import Store
from knnlab.studies.dataset.chapter import chapters
from knnlab.studies.dataset.metrics import from_stored
from knnlab.studies.params import load_params


def compare(file, *options, forest=small_forest):
    arguments = ["compare", file, "--target", "class", "--splits", 2, *options]
    with forest():
        return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture
def file(tmp_path):
    clinic().to_csv(tmp_path / "clinic.csv", index=False)
    return tmp_path / "clinic.csv"


def test_it_says_what_was_read_then_the_scores_and_the_verdict(file):
    result = compare(file)
    parts = ["90 rows", "ward", "Majority guess", "Which classifier?", "Which k?", "Is it cursed?"]
    places = [result.stdout.index(part) for part in parts]
    assert places == sorted(places) and "Testing the models" in result.stderr


def test_json_is_alone_on_stdout_and_ignores_the_order_of_columns(file):
    printed = compare(file, "--json").stdout
    metrics = json.loads(printed)
    assert (metrics["dataset"], metrics["rows"]) == ("clinic", 90)
    assert (metrics["numeric"], metrics["categorical"]) == (["age", "dose"], ["ward"])
    assert metrics["classes"] == {"a": 45, "b": 45} and metrics["dropped"] == {}
    assert all(0 < scores["accuracy"] < 1 for scores in metrics["models"].values())
    clinic().iloc[:, ::-1].to_csv(file, index=False)
    assert compare(file, "--json").stdout == printed
    assert compare(file, "--json", "--seed", 1).stdout != printed


def test_a_subject_column_is_the_group_unless_that_is_turned_off(file):
    rng = np.random.default_rng(0)
    visits = rng.normal(size=(30, 3)).repeat(5, axis=0) + rng.normal(0, 0.02, (150, 3))
    frame = pd.DataFrame(visits.round(3), columns=list("abc")).assign(patient=np.arange(150) // 5)
    frame.assign(**{"class": np.array(["p", "q"] * 15).repeat(5)}).to_csv(file, index=False)
    assert "no model clearly beats chance" in compare(file, "--splits", 5).stdout
    said = compare(file, "--no-group").stdout
    assert "100.0%" in said and "flatters scores" in said.split("Keep in mind")[1]


def test_what_was_left_out_stands_beside_the_verdict(file, tmp_path):
    assert "What was left out?\nNothing: no column was dropped" in compare(file).stdout
    frame = clinic().assign(sample_id=range(90))
    frame.loc[::9, "dose"], frame.loc[4, "class"] = -999, None
    frame.to_csv(file, index=False)
    said = compare(file, "--report", tmp_path / "report.html").stdout.split("What was left out?")[1]
    opening = (tmp_path / "report.html").read_text().split("<img ")[0]
    for change in ("Dropped sample_id", "Left out row 6", "Read as missing"):
        assert change in said and change in opening


def test_a_missing_code_does_not_spoil_naive_bayes(file):
    X, labels = blobs([100, 100], gap=2.5, columns=2)
    frame = pd.DataFrame({"glucose": (100 + 15 * X[:, 0]).round(1), "class": labels})
    frame.loc[::12, "glucose"] = -999
    frame.assign(age=(40 + X[::-1, 1]).round()).to_csv(file, index=False)
    assert json.loads(compare(file, "--json").stdout)["models"]["naive_bayes"]["accuracy"] > 0.85


def test_cells_that_are_ticked_or_empty_are_present_or_absent(file):
    is_high = np.arange(120) % 2 == 0
    ticks = np.random.default_rng(0).random((120, 6)) < np.where(is_high, 0.75, 0.2)[:, None]
    frame = pd.DataFrame(np.where(ticks, "t", ""), columns=list("abcdef"))
    frame.assign(**{"class": is_high}).to_csv(file, index=False)
    assert json.loads(compare(file, "--json").stdout)["models"]["naive_bayes"]["accuracy"] > 0.8


def test_one_feature_is_not_searched_by_cosine_where_all_rows_tie():
    tables, _ = run_study(labelled(*blobs([30, 30], columns=1)), splits=2)
    assert set(tables["sweep"]["metric"]) == set(tables["choices"]["metric"]) == {"euclidean"}


def test_the_manuals_commands_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for seed, name in enumerate(["clinic", "later", "today"]):
        rows = clinic(40, seed).rename(columns={"class": "diagnosis"})
        rows.to_csv(f"{name}.csv", index=False)
    manual = (REPOSITORY / "docs/your-table.md").read_text(encoding="utf-8")
    commands = re.findall(r"^knnlab (.+)", manual, re.MULTILINE)
    for command in commands:
        arguments = shlex.split(command, comments=True)
        arguments += ["--splits", "2"] if arguments[0] == "compare" else []
        with small_forest():
            assert CliRunner().invoke(app, arguments, catch_exceptions=False).exit_code == 0
    assert len(pd.read_csv("predictions.csv")) == len(pd.read_csv("answers.csv")) == 40


def test_a_class_named_error_is_no_error_to_dvc(file):
    from dvc.utils import errored_revisions

    clinic(14).replace({"class": {"a": "error", "b": "error_"}}).to_csv(file, index=False)
    stored = json.loads(compare(file, "--json").stdout)
    assert not errored_revisions({"workspace": stored})
    assert from_stored(stored)["classes"] == {"error": 7, "error_": 7}


def test_the_scores_export_in_each_format(file, tmp_path):
    files = [tmp_path / f"scores.{suffix}" for suffix in ("csv", "md", "tex")]
    compare(file, *(part for each in files for part in ("--scores", each)))
    assert [each.read_text()[:7] for each in files] == ["model,a", "| Model", "\\begin{"]


def test_a_test_file_needs_labels_and_says_what_it_shares_and_lacks(file, tmp_path):
    frame, test = clinic().assign(patient=np.arange(90) // 3), tmp_path / "test.csv"
    frame[::2].to_csv(file, index=False)
    frame[1::2].assign(**{"class": lambda rows: rows["class"].mask(rows.index == 1)}).to_csv(
        test, index=False
    )
    said = compare(file, "--test", test, "--group", "patient").stdout
    assert "the 44 rows set aside" in said and "Left out row 2: no label" in said
    assert "The two files share 29 groups" in said
    frame.drop(columns="class").to_csv(test, index=False)
    with pytest.raises(InputError, match="has no labels"):
        compare(file, "--test", test)


def test_ctrl_c_stops_it_in_the_middle_of_a_long_fit(file):
    slow = (
        "import hashlib, signal; from knnlab.cli import app, comparing;"
        "signal.signal(signal.SIGINT, signal.default_int_handler);"  # a background job ignores it
        "comparing.run_comparison = lambda *_: "
        "[print(flush=True), hashlib.pbkdf2_hmac('sha256', b'', b'', 10**9)]; app.main()"
    )
    command = [sys.executable, "-c", slow, "compare", file, "--target", "class"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        try:
            process.stdout.readline()
            process.send_signal(signal.SIGINT)
            assert process.wait(30) == 130 and b"Traceback" not in process.stderr.read()
        finally:
            process.kill()


def test_labels_stay_text_in_the_terminal_and_the_report(file, tmp_path):
    labels = {"a": "[/b]<script>", "b": "\x1b[2Jx"}
    clinic().replace({"class": labels}).to_csv(file, index=False)
    result = compare(file, "--report", tmp_path / "report.html")
    assert "[/b]<script>" in result.stdout and "\x1b" not in result.output
    page = (tmp_path / "report.html").read_text()
    assert "]<script>" not in page and "&lt;script&gt;" in page and page.count("<figure") == 6


def test_the_report_never_replaces_the_table(file, tmp_path):
    before = file.read_bytes()
    (tmp_path / "link.html").symlink_to(file)
    for place in (file, tmp_path / "link.html", tmp_path, tmp_path / "absent" / "report.html"):
        with pytest.raises(InputError, match="write"):
            compare(file, "--report", place)
    assert file.read_bytes() == before


def test_the_pipeline_gives_the_same_metrics_from_several_jobs_and_a_test_file(tmp_path):
    study = Study.unbuilt(tmp_path / "study")
    store, path = Store(study.root), "data/raw/clinic.csv"
    clinic().to_csv(store.destination(path), index=False)
    study.set("datasets.clinic", {"path": path, "target": "class", "splits": 2, "jobs": 2})
    clinic(30, seed=1).to_csv(later := store.destination("data/raw/later.csv"), index=False)
    study.set("datasets.tested", {"path": path, "target": "class", "test": "data/raw/later.csv"})
    assert "evaluate_dataset/clinic/2-of-2" in study.build(
        "reports/metrics/dataset_tested.json", "figures/datasets/clinic/scores.png"
    )
    printed = compare(store.source(path), "--json", "--test", later, "--name", "tested").stdout
    assert printed == store.source("reports/metrics/dataset_tested.json").read_text()
    saved = store.source("reports/metrics/dataset_clinic.json").read_text()
    assert saved == compare(store.source(path), "--json", forest=nullcontext).stdout
    (chapter,) = chapters(
        store, {"clinic": load_params(store.source("params.yaml")).datasets["clinic"]}
    )
    said = compare(store.source(path), forest=nullcontext).stdout
    assert chapter.findings[0].removeprefix("Which classifier? ") in said
