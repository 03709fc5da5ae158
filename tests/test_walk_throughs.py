"""The instructor's and the TA's walk-throughs, as they are printed."""

import re

import numpy as np
import pandas as pd
from PIL import Image
from studies_on_disk import REPOSITORY


def follow(study, page):
    text = (REPOSITORY / "docs" / page).read_text(encoding="utf-8")
    commands = "".join(re.findall(r"(?ms)^```sh\n(.*?)^```", text))
    study.run("bash", "-euc", commands.replace("./run ", ""))


def test_a_restyled_lecture_is_published_and_a_class_is_marked(study):
    study.set("lecture.shell.thickness", 0.001)
    study.write("reports/slides/mine.qmd", "{{< var shell.d100 >}}")
    follow(study, "instructor.md")
    regions = pd.read_csv(study.root / "reports/tables/lecture/varying_k.csv")
    assert regions["k"].tolist() == [1, 3, 9, 27, 81, 150]
    for figure in study.root.glob("figures/**/*.png"):
        assert np.asarray(Image.open(figure).convert("L"))[0, 0] == 0, figure
    slides = study.root / "reports/slides"
    assert "d100: 9.5%" in (slides / "_variables.yml").read_text(encoding="utf-8")
    assert (slides / "mine.qmd").read_text() == "{{< var shell.d100 >}}"
    public = (study.root / "reports/public/index.html").read_text(encoding="utf-8")
    assert "k = 1, 3, 9, 27, 81 and 150" in public

    follow(study, "ta.md")
    marks = pd.read_csv(study.root / "marks.csv", index_col="file")["total"]
    assert marks.to_dict() == {"activity.ipynb": 0, "solution.ipynb": 23}
    assert study.build("--dry-run") == set()
