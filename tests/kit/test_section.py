import io
import json
import re
import sys
import zipfile
from dataclasses import replace
from types import ModuleType, SimpleNamespace

import pytest
from section_kits import ODD_LABEL, kit, run_cells, section

pytest.importorskip("otter")

import nbformat
from nbconvert.filters import markdown2html_mistune

from knnlab.studies.sections.settings import KitSettings


def test_the_kit_is_the_same_bytes_each_time():
    assert section("own").kit() == kit("own")
    with zipfile.ZipFile(io.BytesIO(kit("own")["staff/autograder.zip"])) as archive:
        assert {entry.date_time[0] for entry in archive.infolist()} == {1980}


def test_gradescope_marks_under_colabs_versions_unless_told_otherwise():
    def environment(files):
        with zipfile.ZipFile(io.BytesIO(files["staff/autograder.zip"])) as archive:
            return set(archive.read("environment.yml").decode().split())

    colab = {"python=3.13", "pandas==2.2.3", "scikit-learn==1.6.1", "seaborn==0.13.2"}
    assert colab <= environment(kit("own"))
    chosen = KitSettings(python=3.12, libraries=["Scikit_Learn==1.9.1", "xgboost"])
    own = environment(section("own").kit(chosen))
    assert colab - own == {"python=3.13", "scikit-learn==1.6.1"}
    assert {"python=3.12", "Scikit_Learn==1.9.1", "xgboost"} <= own


@pytest.mark.parametrize("given", [{"python": 3.1}, {"libraries": ["--index-url=x"]}])
def test_a_bad_version_is_refused(given):
    with pytest.raises(ValueError, match=r"give a Python|is not a library"):
        KitSettings(**given)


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
    swapped = replace(own, tables=tables, metrics=other.metrics | given).kit()
    for path, content in kit("A1").items():
        if path.startswith("student/"):
            assert swapped[path] == content
    assert swapped["staff/solution.ipynb"] != kit("A1")["staff/solution.ipynb"]


def test_the_students_notebook_holds_no_solution_and_needs_no_knnlab():
    text = kit("A1")["student/activity.ipynb"]
    notebook = nbformat.reads(text, as_version=4)
    nbformat.validate(notebook)
    assert not any(cell.get("outputs") for cell in notebook.cells)
    assert not re.search(r"\.fit\(|knnlab|otter|stores the rows", text)


def test_a_users_text_stays_text(tmp_path):
    plain, odd = (json.loads(kit(name)["staff/solution.ipynb"])["cells"] for name in ("A1", "own"))
    assert [cell["cell_type"] for cell in odd] == [cell["cell_type"] for cell in plain]
    page = markdown2html_mistune("".join(odd[0]["source"]))
    assert "<b>" not in page and "cost_$_per_$ &lt;b&gt;" in page
    page = markdown2html_mistune(
        "".join(line for cell in odd for line in cell["source"] if cell["cell_type"] == "markdown")
    )
    assert "<b>" not in page and re.search(r"<td><code>\$5 `or` \$6</code></td>\s*<td>2</td>", page)
    assert page.count("<th>") == 3
    files = kit("own")
    variables = run_cells(files["student/activity.ipynb"], files["student/data.csv"], tmp_path)
    assert variables["POSITIVE"] == f"'{ODD_LABEL}"  # as a spreadsheet must see it
    assert (variables["labels"] == "None").any()


def test_a_group_column_stays_with_the_staff():
    header = kit("grouped")["student/data.csv"].split('\n# %%"')[1].partition("\n")[0]
    assert header == ",fold_"


def test_self_checks_judge_the_form_and_not_the_value(tmp_path, capsys):
    files = kit("A1")
    variables = run_cells(files["student/activity.ipynb"], files["student/data.csv"], tmp_path)
    assert "✗ step3: best_k has no value yet" in capsys.readouterr().out
    variables |= {"best_k": 1, "best_metric": "manhattan", "best_cv_accuracy": 0.5}
    variables["grader"].check("step3")
    variables["grader"].check("q3")
    passed, unknown = capsys.readouterr().out.splitlines()
    assert passed.startswith("✓ step3") and "the steps are step1, step2" in unknown


def test_on_colab_the_notebook_asks_for_its_data(tmp_path, monkeypatch):
    files, colab = kit("A1"), ModuleType("google.colab")
    colab.files = SimpleNamespace(
        upload=lambda: {"data (1).csv": files["student/data.csv"].encode()}
    )
    monkeypatch.setitem(sys.modules, "google.colab", colab)
    monkeypatch.chdir(tmp_path)
    exec("".join(json.loads(files["student/activity.ipynb"])["cells"][1]["source"]), {})
    assert (tmp_path / "data.csv").read_text() == files["student/data.csv"]
