"""Notebooks really run, by `knnlab grade` and by otter. The TA's walk-through uses Colab's."""

import sys
from pathlib import Path

import pandas as pd
import psutil
import pytest
from section_kits import kit, otter_results, rewritten, with_cells
from studies_on_disk import Study

from knnlab.kit.grading import mark_notebooks
from knnlab.kit.marks import FULL_MARKS

pytest.importorskip("otter")


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    """A study with a short activity, and no results but its kit."""
    study = Study.unbuilt(tmp_path_factory.mktemp("course") / "étude 1")
    study.set("sections.A1.max_k", 3)
    study.build("reports/kit/A1/staff/solution.ipynb")
    return study


def from_the_kit(course, path):
    return (course.root / "reports/kit/A1" / path).read_text(encoding="utf-8")


def grade(course, *arguments, check=True):
    return course.run("knnlab", "grade", *arguments, check=check)


def careless(solution):
    """Right on Colab in the end, but checked too early, mended in a check, with one bad cell."""
    return rewritten(
        solution,
        {
            "SEED = ": "from google.colab import files\nfiles.upload()\nSEED = ",
            "accuracy_raw = first": 'accuracy_raw = 0.1; grader.check("step2"); later = first',
            'grader.check("step3")': 'accuracy_raw = later; grader.check("step3")',
            "shell_fractions = [": "import no_such_library; shell_fractions = [",
        },
    )


def test_the_installed_libraries_can_mark_instead(course):
    solution = from_the_kit(course, "staff/solution.ipynb")
    version = f"if pd.__version__ != '{pd.__version__}': del y"
    course.write("late/careless.ipynb", with_cells(careless(solution), version))
    grade(course, "A1", "late", "--out", "late.csv", "--installed")
    marks = pd.read_csv(course.root / "late.csv").iloc[0]
    assert marks["total"] == FULL_MARKS - 1 and marks["shell volumes"] == 0
    feedback = pd.read_csv(course.root / "late_answers.csv")["feedback"][0]
    assert "ModuleNotFoundError: No module named 'no_such_library'" in feedback


def test_otter_counts_the_last_answer_and_quotes_an_error(tmp_path):
    files = kit("own")
    notebook = careless(files["staff/solution.ipynb"])
    notebook = with_cells(notebook, "import otter\notter.Notebook().check('step1')", at=2)
    steps = otter_results(notebook, files["staff/autograder.zip"], tmp_path)
    assert sum(step["max_score"] for step in steps) == FULL_MARKS
    [short] = [step for step in steps if step["score"] < step["max_score"]]
    assert short["name"] == "step6" and short["max_score"] - short["score"] == 1
    assert "`import no_such_library;" in short["output"]
    assert "No module named 'no_such_library" in short["output"]


def test_a_notebook_that_hangs_or_crashes_keeps_its_earlier_marks(course, tmp_path):
    blank = from_the_kit(course, "student/activity.ipynb")
    products = "products_unsmoothed = [1/98, 0]"
    child = tmp_path / "child"
    hanging = (
        "import subprocess, time\n"
        f"open({str(child)!r}, 'w').write(str(subprocess.Popen(['sleep', '99']).pid))"
    )
    paths = [tmp_path / "hangs.ipynb", tmp_path / "crashes.ipynb"]
    paths[0].write_text(with_cells('{"cells": []}', products, hanging, "time.sleep(99)"))
    greedy = "import numpy; numpy.empty(5 * 10**9, 'b'); del products_unsmoothed"
    greedy = greedy if sys.platform == "linux" else ""  # elsewhere memory has no limit
    paths[1].write_text(with_cells(blank, products, greedy, "import os; os._exit(1)", at=0))
    kit_folder = course.root / "reports/kit/A1"
    hung, crashed = mark_notebooks(paths, kit_folder, Path(sys.executable), seconds=8)
    assert (hung.total, crashed.total) == (1, 1)
    assert "limit of 8 s in the cell that starts `time.sleep(99)`" in hung.trouble
    assert "crashed Python" in crashed.trouble
    pid = int(child.read_text())
    assert not psutil.pid_exists(pid) or psutil.Process(pid).status() == psutil.STATUS_ZOMBIE


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["a1", "one", "--out", "m.csv"], "did you mean 'A1'"),
        (["A1", "nowhere", "--out", "m.csv"], "no .ipynb file in nowhere"),
        (["A1", "one", "--out", "one/a.ipynb"], "is not a .csv file"),
    ],
)
def test_bad_arguments_are_refused(course, arguments, words):
    course.write("one/a.ipynb", "{}")
    result = grade(course, *arguments, check=False)
    assert result.returncode == 2 and words in result.stderr
    assert not (course.root / "m.csv").exists()


def test_a_stale_kit_is_rebuilt_and_its_solution_must_be_right(course, tmp_path):
    study = course.copy(tmp_path / "study")
    study.write("one/a.ipynb", "{}")
    study.edit("src/knnlab/kit/templates/activity.md.jinja", "import numpy", "import no_numpy")
    result = grade(study, "A1", "one", "--out", "m.csv", "--installed", check=False)
    assert result.returncode == 2 and "the solution itself earns" in result.stderr
    assert "No module named 'no_numpy'" in result.stderr
    assert not (study.root / "m.csv").exists()
