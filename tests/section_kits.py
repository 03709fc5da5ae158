"""Sections built in memory, and their notebooks run and marked."""

import io
import json
import os
import subprocess
import sys
import zipfile
from contextlib import chdir
from dataclasses import dataclass
from functools import cache
from unittest import mock

import matplotlib as mpl
import numpy as np
import pandas as pd
from studies_on_disk import ENVIRONMENT

from knnlab.io.bundled import load_bundled
from knnlab.io.labelled import LabelledTable
from knnlab.results.store import metrics_json
from knnlab.studies.sections.settings import SectionSettings
from knnlab.studies.sections.slices import take_slice
from knnlab.studies.sections.study import study_section

ODD_LABEL = "=cost_$_per_$ <b>`\"{{ 7*7 }}'\\"
ODD_TARGET = "=kind\n```\n# %%"


def clinic(rows=150, **roles):
    """Three classes with awkward names, categories, missing cells and very unequal units."""
    random = np.random.default_rng(0)
    codes = random.integers(3, size=rows)
    features = pd.DataFrame(
        {
            "<i>income</i> ($)": random.normal(50_000, 9_000, rows),
            "dose": codes + random.normal(0, 0.8, rows),
            "fold": random.normal(codes == 1, 1),
            "ward": np.where(random.random(rows) < 0.3 + 0.2 * codes, "None", "east"),
        }
    )
    features = features.mask(random.random(features.shape) < [0, 0.05, 0, 0.05])
    labels = pd.Series(np.array(["None", "mild", ODD_LABEL])[codes], name=ODD_TARGET)
    return LabelledTable(features, labels, **roles)


def survey():
    """Small whole numbers, so that most neighbours are tied."""
    random = np.random.default_rng(1)
    features = pd.DataFrame(random.integers(3, size=(120, 4)), columns=list("abcd"), dtype=float)
    agrees = features["a"] + features["b"] + random.normal(0, 0.7, 120) > 2.2
    return LabelledTable(features, agrees.map({True: "1", False: "0"}).rename("agrees"))


def _cancer(columns, seed):
    wanted = {"dataset": "breast_cancer", "columns": columns, "positive": "malignant", "seed": seed}
    return load_bundled("breast_cancer"), wanted


_OWN = {"dataset": "clinic", "positive": ODD_LABEL, "seed": 3, "max_k": 9}
_SECTIONS = {
    "A1": lambda: _cancer("mean *", 701),
    "B1": lambda: _cancer("worst *", 702),
    "own": lambda: (clinic(), _OWN),
    "grouped": lambda: (clinic(groups=pd.Series(np.arange(150) // 3, name="id").astype(str)), _OWN),
    "fixed": lambda: (clinic(is_test=pd.Series(np.arange(150) >= 100, name="split")), _OWN),
    "tied": lambda: (survey(), _OWN | {"positive": "1"}),
}


@dataclass
class Section:
    settings: SectionSettings
    table: LabelledTable
    tables: dict
    metrics: dict


def work_through(name, dataset, wanted):
    settings = SectionSettings(**wanted)
    table = take_slice(dataset, settings)
    tables, metrics = study_section(name, table, settings)
    return Section(settings, table, tables, json.loads(metrics_json(metrics)))


@cache
def section(name):
    return work_through(name, *_SECTIONS[name]())


@cache
def kit(name):
    from knnlab.kit.section import section_kit

    built = section(name)
    return section_kit(built.table, built.tables, built.metrics, built.settings)


def rewritten(notebook, changes):
    """The notebook with each piece of code, which must be there, replaced."""
    for old, new in changes.items():
        old, new = json.dumps(old)[1:-1], json.dumps(new)[1:-1]
        assert old in notebook, old
        notebook = notebook.replace(old, new)
    return notebook


def run_cells(notebook, data, folder):
    """The variables that the notebook leaves. Unlike otter, this lets no error pass."""
    mpl.use("agg")
    (folder / "data.csv").write_text(data, encoding="utf-8")
    variables = {}
    with chdir(folder), mock.patch("matplotlib.pyplot.show", lambda: mpl.pyplot.close("all")):
        for cell in json.loads(notebook)["cells"]:
            if cell["cell_type"] == "code":
                exec("".join(cell["source"]), variables)
    return variables


def marks_lost(variables, autograder):
    """The message of each hidden test that fails, by its title."""
    from otter.test_files import ExceptionTestFile

    lost = {}
    with zipfile.ZipFile(io.BytesIO(autograder)) as archive:
        for path in (path for path in archive.namelist() if path.startswith("tests/")):
            test = ExceptionTestFile.from_string(archive.read(path).decode(), path)
            test.run(variables)
            for result in test.test_case_results:
                if result.test_case.hidden and not result.passed:
                    lost[result.test_case.name] = result.message
    return lost


def otter_score(notebook, autograder, folder):
    """`otter run` exits with 0 whatever the score, so the score is read from its results."""
    (folder / "handed_in.ipynb").write_text(notebook, encoding="utf-8")
    (folder / "autograder.zip").write_bytes(autograder)
    environment = {name: value for name, value in ENVIRONMENT.items() if name != "PYTHONPATH"}
    subprocess.run(
        [sys.executable, "-m", "otter", "run", "handed_in.ipynb"],
        cwd=folder,
        env=environment | {"IPYTHONDIR": os.fspath(folder / "ipython")},
        check=True,
        capture_output=True,
    )
    steps = json.loads((folder / "results.json").read_text())["tests"][1:]
    return sum(step["score"] for step in steps), sum(step["max_score"] for step in steps)
