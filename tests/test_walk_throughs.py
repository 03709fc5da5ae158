"""The instructor's and the TA's walk-throughs, as they are printed."""

import html
import re
import sys

import numpy as np
import pandas as pd
from PIL import Image
from section_kits import rewritten, with_cells
from studies_on_disk import ENVIRONMENT, REPOSITORY

from knnlab.kit.grading import PLACEHOLDER
from knnlab.kit.questions import QUESTIONS

WRITTEN = "=SUM(1) <b>area</b>"


def follow(study, page):
    text = (REPOSITORY / "docs" / page).read_text(encoding="utf-8")
    commands = "".join(re.findall(r"(?ms)^```sh\n(.*?)^```", text))
    return study.run("bash", "-euc", commands.replace("./run ", ""))


def hand_in_a_class(study):
    """A notebook that is right only under Colab's libraries, a blank one and a broken one."""
    solution, blank = (
        (study.root / "reports/kit/A1" / path).read_text(encoding="utf-8")
        for path in ("staff/solution.ipynb", "student/activity.ipynb")
    )
    coding = {"(labels == POSITIVE).astype(int)": "labels.replace({'malignant': 1, 'benign': 0})"}
    on_colab = with_cells(
        rewritten(solution, coding),
        "%matplotlib inline\nimport seaborn, statsmodels, sklearn, tqdm.notebook\n"
        "for version in tqdm.notebook.tqdm([sklearn.__version__]): pass",
        "if globals().get('version') != '1.6.1' or pd.__version__ != '2.2.3': del y",
    )
    study.write("submissions/colab/activity.ipynb", on_colab)
    study.write("submissions/colab/.ipynb_checkpoints/activity.ipynb", "")
    study.write("submissions/=blank.ipynb", blank.replace(PLACEHOLDER, WRITTEN, 1))
    study.write("submissions/broken.ipynb", solution[:500])
    study.write("submissions/essay.pdf", "")


def test_a_restyled_lecture_is_published_and_a_class_is_marked(study, monkeypatch):
    def read(path):
        return (study.root / path).read_text(encoding="utf-8")

    study.set("sections.B1", None)  # one short activity is enough
    study.set("sections.A1.max_k", 2)
    study.set("lecture.shell.thickness", 0.001)
    study.write("reports/slides/mine.qmd", "{{< var shell.d100 >}}")
    told = follow(study, "instructor.md").stderr
    assert "false claim: shell_fraction_at_100_dimensions" in told
    for figure in study.root.glob("figures/**/*.png"):
        assert np.asarray(Image.open(figure).convert("L"))[0, 0] == 0, figure
    assert "d100: 9.5%" in read("reports/slides/_variables.yml")
    assert read("reports/slides/mine.qmd") == "{{< var shell.d100 >}}"
    assert "k = 1, 3, 9, 27, 81 and 150" in read("reports/public/index.html")

    hand_in_a_class(study)
    monkeypatch.setitem(ENVIRONMENT, "VIRTUAL_ENV", sys.prefix)  # as ./run sets it
    result = follow(study, "ta.md")
    assert "runs students' code" in result.stderr and "3/5  broken.ipynb: 0" in result.stderr
    assert "broken.ipynb: It cannot be read" in result.stdout and "essay.pdf" in result.stdout
    marks = pd.read_csv(study.root / "marks.csv")
    assert list(marks) == ["file", "total", *(question.title for question in QUESTIONS)]
    assert dict(marks[["file", "total"]].to_numpy()) == {
        **dict.fromkeys(["'=blank.ipynb", "activity.ipynb", "broken.ipynb"], 0),
        **dict.fromkeys(["colab/activity.ipynb", "solution.ipynb"], 23),
    }
    answers = pd.read_csv(study.root / "marks_answers.csv", index_col="file")
    written = answers.loc["'=blank.ipynb"].drop("feedback").dropna()
    assert written.tolist() == [f"'{WRITTEN}"] and written.index[0].startswith("Discuss. Which")
    page = read("marks_answers.html")
    assert WRITTEN not in page and WRITTEN in html.unescape(page)
