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

import numpy as np
import pandas as pd
from studies_on_disk import ENVIRONMENT

from knnlab.io.bundled import load_bundled
from knnlab.io.labelled import LabelledTable
from knnlab.results.store import metrics_json
from knnlab.studies.sections.records import SectionResults
from knnlab.studies.sections.settings import KitSettings, SectionSettings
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


# Three classes, numbers as categories, and text that Markdown and HTML would act on.
BY_HAND = {
    "columns": ["sky|<b>", "wind", "trip"],
    "rows": [
        *(["sun", 1, "go"], ["sun", 2, "go"], ["rain", 1, "go"], ["$5 `or` $6", 2, "stay"]),
        *(["rain", 2, "stay"], ["sun", 1, "stay"], ["rain", 1, "=wait"], ["sun", 3, "=wait"]),
    ],
    "query": ["rain", 2],
}
_OWN = {"dataset": "clinic", "positive": ODD_LABEL, "seed": 3, "max_k": 5}
_SECTIONS = {
    "A1": lambda: _cancer("mean *", 701),
    "B1": lambda: _cancer("worst *", 702),
    "own": lambda: (clinic(), _OWN | {"by_hand": BY_HAND}),
    "grouped": lambda: (clinic(groups=pd.Series(np.arange(150) // 3, name="id").astype(str)), _OWN),
    "fixed": lambda: (clinic(is_test=pd.Series(np.arange(150) >= 100, name="split")), _OWN),
    "tied": lambda: (survey(), _OWN | {"positive": "1", "max_k": 9}),
}


@dataclass
class Section:
    settings: SectionSettings
    table: LabelledTable
    tables: dict
    metrics: dict

    def kit(self, settings=None):
        from knnlab.kit.section import section_kit

        results = SectionResults(self.tables, self.metrics)
        return section_kit(self.table, results, self.settings, settings or KitSettings())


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
    return section(name).kit()


def rewritten(notebook, changes):
    """The notebook with each piece of code, which must be there, replaced."""
    for old, new in changes.items():
        old, new = json.dumps(old)[1:-1], json.dumps(new)[1:-1]
        assert old in notebook, old
        notebook = notebook.replace(old, new)
    return notebook


def with_cells(notebook, *cells, at=None):
    """The notebook with cells of code put in before the cell `at`, or at its end."""
    parsed = json.loads(notebook)
    at = len(parsed["cells"]) if at is None else at
    empty = {"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": None}
    parsed["cells"][at:at] = [
        empty | {"id": f"added-{at}-{number}", "source": cell} for number, cell in enumerate(cells)
    ]
    return json.dumps(parsed)


def run_cells(notebook, data, folder):
    """The variables that the notebook leaves. Unlike otter, this lets no error pass."""
    (folder / "data.csv").write_text(data, encoding="utf-8")
    variables = {}
    with chdir(folder), mock.patch("matplotlib.pyplot.show"), mock.patch("pandas.DataFrame.plot"):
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


def otter_results(notebook, autograder, folder):
    """`otter run` exits with 0 whatever the score, so each step's is read from its results."""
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
    return json.loads((folder / "results.json").read_text())["tests"][1:]
