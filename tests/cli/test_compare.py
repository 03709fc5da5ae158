import json

import pytest
from made_tables import clinic
from studies_on_disk import Study
from typer.testing import CliRunner

from knnlab.cli.app import app
from knnlab.errors import InputError
from knnlab.results.store import Store
from knnlab.studies.dataset.chapter import chapters
from knnlab.studies.params import load_params


def compare(file, *options):
    arguments = ["compare", file, "--target", "class", "--splits", 3, *options]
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


def test_patients_that_were_not_named_as_groups_get_a_caution(file):
    clinic().assign(patient=[row // 3 for row in range(90)]).to_csv(file, index=False)
    assert "Several rows share each 'patient'" in compare(file, "--no-group").stdout
    assert "Several rows share" not in compare(file, "--group", "patient").stdout


def test_labels_stay_text_in_the_terminal_and_the_report(file, tmp_path):
    labels = {"a": "[/b]<script>", "b": "\x1b[2Jx"}
    clinic().replace({"class": labels}).to_csv(file, index=False)
    result = compare(file, "--report", tmp_path / "report.html")
    assert "[/b]<script>" in result.stdout and "\x1b" not in result.output
    page = (tmp_path / "report.html").read_text()
    assert "<script>" not in page and "&lt;script&gt;" in page and page.count("<img ") == 6


def test_the_report_never_replaces_the_table(file, tmp_path):
    before = file.read_bytes()
    (tmp_path / "link.html").symlink_to(file)
    for place in (file, tmp_path / "link.html", tmp_path, tmp_path / "absent" / "report.html"):
        with pytest.raises(InputError, match="write"):
            compare(file, "--report", place)
    assert file.read_bytes() == before


def test_the_pipeline_gives_the_same_metrics_from_several_jobs(tmp_path):
    study = Study.unbuilt(tmp_path / "study")
    store, path = Store(study.root), "data/raw/clinic.csv"
    clinic().to_csv(store.destination(path), index=False)
    study.set("datasets.clinic", {"path": path, "target": "class", "splits": 3, "jobs": 2})
    assert "evaluate_dataset/clinic/2-of-2" in study.build("datasets")
    saved = store.source("reports/metrics/dataset_clinic.json").read_text()
    assert saved == compare(store.source(path), "--json").stdout
    (chapter,) = chapters(store, load_params(store.source("params.yaml")))
    assert (
        chapter.findings[0].removeprefix("Which classifier? ") in compare(store.source(path)).stdout
    )
