import io
import json
import re
import subprocess
import sys
import zipfile
from types import ModuleType, SimpleNamespace

import pytest
from section_kits import ODD_LABEL, kit, run_cells, section

pytest.importorskip("otter")

import nbformat
from nbconvert.filters import markdown2html_mistune

from knnlab.kit.section import section_kit


def test_the_kit_is_the_same_bytes_each_time():
    built = section("own")
    assert section_kit(built.table, built.tables, built.metrics, built.settings) == kit("own")
    with zipfile.ZipFile(io.BytesIO(kit("own")["staff/autograder.zip"])) as archive:
        assert {entry.date_time[0] for entry in archive.infolist()} == {1980}
        environment = archive.read("environment.yml").decode()
    assert "python=3.12" in environment and "scikit-learn==" in environment


def test_no_result_reaches_the_students_files():
    """With every answer swapped for another section's, the student's files stay as they were."""
    own, other = section("A1"), section("B1")
    given = {name: own.metrics[name] for name in ("section", "by_hand")}
    given["by_hand"] = own.metrics["by_hand"] | {
        "empty_term": "?",
        "empty_class": "?",
        "smoothed": other.metrics["by_hand"]["smoothed"],
        "unsmoothed": other.metrics["by_hand"]["unsmoothed"],
    }
    tables = other.tables | {"bayes_rows": own.tables["bayes_rows"]}
    swapped = section_kit(own.table, tables, other.metrics | given, own.settings)
    for path, content in kit("A1").items():
        if path.startswith("student/"):
            assert swapped[path] == content
    assert swapped["staff/solution.ipynb"] != kit("A1")["staff/solution.ipynb"]


def test_the_students_notebook_holds_no_solution_and_needs_no_knnlab():
    text = kit("A1")["student/activity.ipynb"]
    notebook = nbformat.reads(text, as_version=4)
    nbformat.validate(notebook)
    assert not any(cell.get("outputs") for cell in notebook.cells)
    assert not re.search(r"\.fit\(|knnlab|stores the rows", text)


def test_a_users_text_stays_text(tmp_path):
    plain, odd = (json.loads(kit(name)["staff/solution.ipynb"])["cells"] for name in ("A1", "own"))
    assert [cell["cell_type"] for cell in odd] == [cell["cell_type"] for cell in plain]
    page = markdown2html_mistune("".join(odd[0]["source"]))
    assert "<b>" not in page and "cost_$_per_$ &lt;b&gt;" in page
    files = kit("own")
    variables = run_cells(files["student/activity.ipynb"], files["student/data.csv"], tmp_path)
    assert variables["POSITIVE"] == f"'{ODD_LABEL}"  # as a spreadsheet must see it
    assert (variables["labels"] == "None").any()


def test_a_group_column_stays_with_the_staff():
    header = kit("grouped")["student/data.csv"].split('\n# %%"')[1].partition("\n")[0]
    assert header == ",fold_"


def test_self_checks_judge_the_form_and_not_the_value(tmp_path, monkeypatch):
    files = kit("A1")
    variables = run_cells(files["student/activity.ipynb"], files["student/data.csv"], tmp_path)
    monkeypatch.chdir(tmp_path)
    assert "has no value yet" in repr(variables["grader"].check("step3", variables))
    guesses = {"best_k": 1, "best_metric": "manhattan", "best_cv_accuracy": 0.5}
    assert variables["grader"].check("step3", guesses).passed_all


def test_the_notebook_runs_without_otter(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "otter", None)
    files = kit("A1")
    variables = run_cells(files["student/activity.ipynb"], files["student/data.csv"], tmp_path)
    assert "pip install otter-grader" in variables["grader"].check("step1")


def test_on_colab_the_notebook_asks_for_its_data(tmp_path, monkeypatch):
    files, commands = kit("A1"), []
    colab = ModuleType("google.colab")
    colab.files = SimpleNamespace(
        upload=lambda: {"data (1).csv": files["student/data.csv"].encode()}
    )
    monkeypatch.setitem(sys.modules, "google.colab", colab)
    monkeypatch.setattr(subprocess, "run", commands.append)
    monkeypatch.chdir(tmp_path)
    exec("".join(json.loads(files["student/activity.ipynb"])["cells"][1]["source"]), {})
    assert commands[0][-1].startswith("otter-grader==")
    assert (tmp_path / "data.csv").read_text() == files["student/data.csv"]
    assert (tmp_path / "self_checks/step6.py").exists()  # otter reads only test files on Colab
