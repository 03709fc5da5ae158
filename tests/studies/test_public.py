"""The public folder, built by the real workflow with a section on a table of the user's."""

import gzip
import html
import json
import re
from base64 import b64decode

import numpy as np
import pandas as pd
import pytest
from studies_on_disk import jobs_in

from knnlab.results.store import Store
from knnlab.studies.sections.teaching import KNOWLEDGE_CHECKS

SECTIONS = ["A1", "own"]
PRIVATE_VALUE = "7654.321"


def files_in(study):
    folder = study.root / "reports/public"
    return {p.relative_to(folder).as_posix(): p for p in folder.rglob("*") if p.is_file()}


def readable(path):
    """A file's text, without the figures and tables that are packed into it."""
    return html.unescape(re.sub(r'"data:.*?"', "", path.read_text(encoding="utf-8")))


def sentences(path):
    text = re.sub(r"<(style|script)>.*?</\1>", "", readable(path), flags=re.DOTALL)
    return {line for part in re.split(r"<.*?>", text) if len(line := part.strip()) > 40}


def notebook_lines(path):
    cells = json.loads(path.read_bytes())["cells"]
    return {line.strip() for cell in cells for line in cell["source"] if len(line.strip()) > 40}


def shares_in(value):
    if isinstance(value, dict):
        return [share for key, item in value.items() for share in shares_in(item)]
    return [value] if isinstance(value, float) and 0.5 < value < 0.99 else []


@pytest.fixture(scope="module")
def published(built, tmp_path_factory):
    """Published with the table's rows, and then again once they are no longer allowed."""
    study = built.copy(tmp_path_factory.mktemp("public") / "study")
    rng = np.random.default_rng(0)
    ill = rng.random(130) < 0.4
    table = pd.DataFrame(rng.normal(ill[:, None], size=(130, 3)).round(3), columns=list("abc"))
    table.loc[5, "a"] = float(PRIVATE_VALUE)
    table["state"] = np.where(ill, "ill", "well")
    study.write("data/raw/clinic.csv", table.to_csv(index=False))
    study.set("datasets.clinic", {"path": "data/raw/clinic.csv", "target": "state"})
    study.set("sections.own", {"dataset": "clinic", "positive": "ill", "seed": 3})
    study.set("sections.B1", None)
    study.set("public.datasets", ["clinic"])
    jobs = study.build("public", "reports/keys/own.html")
    # A new section reruns nothing of another's, which needs only its kit.
    others = {job for job in jobs if not job.endswith(("/own", "/clinic"))}
    assert others == {"kit_section/A1", "publish"}
    assert built.results().items() <= study.results().items()
    assert PRIVATE_VALUE in readable(files_in(study)["sections/own/data.csv"])

    study.set("public", None)
    study.write("reports/public/mine.txt", "the user's")
    result = study.run("snakemake", "public", "--cores", "2")
    assert jobs_in(result) == {"publish"}
    assert "section own's data.csv is your own data" in result.stderr
    assert re.findall(r"warning: (\S+) is not", result.stderr) == ["reports/public/mine.txt"]
    return study


def test_it_holds_the_handouts_and_its_links_stay_inside_it(published):
    files = files_in(published)
    handouts = {f"sections/{s}/{n}" for s in SECTIONS for n in ("activity.ipynb", "problems.html")}
    assert files.keys() == {"index.html", "mine.txt", "sections/A1/data.csv", *handouts}
    pages = "".join(readable(path) for path in files.values() if path.suffix == ".html")
    assert set(re.findall(r'(?:href|src)="(?!#)(.*?)"', pages)) == {
        "sections/A1/data.csv",
        *handouts,
    }
    assert not any(PRIVATE_VALUE in readable(path) for path in files.values())


def test_only_the_lectures_files_are_packed_into_its_pages(published):
    lecture = [
        *published.root.glob("figures/lecture/*"),
        *published.root.glob("reports/*/lecture/*"),
    ]
    packed = [
        gzip.decompress(b64decode(text)) if kind == "application/gzip" else b64decode(text)
        for path in files_in(published).values()
        for kind, text in re.findall(r'"data:([\w/]+);base64,(.*?)"', path.read_text("utf-8"))
    ]
    assert len(packed) > 60
    assert set(packed) <= {path.read_bytes() for path in lecture}


@pytest.mark.parametrize("section", SECTIONS)
def test_it_holds_none_of_a_sections_answers(published, section):
    reports, files = published.root / "reports", files_in(published)
    # The data's own measurements, and the lecture's results, may equal an answer by chance.
    text = "".join(readable(path) for path in files.values() if path.suffix != ".csv")
    beside_lecture = re.sub(r'(?s)<nav.*?</nav>|<section id="the-lecture">.*?</section>', "", text)
    shares = shares_in(Store(published.root).read_metrics(f"section_{section}"))
    key = readable(reports / f"keys/{section}.html")
    assert sum(f"{share:.4f}" in key for share in shares) > 10  # so the search can find them
    for share in shares:
        assert f"{share:.4f}" not in text
        assert not re.search(rf"{share:.3f}|{share:.1%}|{str(share)[:6]}\d", beside_lecture)

    kit, sheets = reports / f"kit/{section}", reports / f"worksheets/{section}"
    solutions = notebook_lines(kit / "staff/solution.ipynb")
    solutions = {line.removeprefix("> ") for line in solutions if line.startswith("> ")}
    solutions |= sentences(sheets / "solutions.html") | set(KNOWLEDGE_CHECKS.values())
    solutions |= sentences(reports / f"keys/{section}.html")
    solutions -= set(KNOWLEDGE_CHECKS)  # the key repeats the questions
    assert len(solutions) > 40
    assert [line for line in solutions if line in text] == []
    assert ".fit(" not in text and "cross_val_score(" not in text
    assert not re.search(r"\b[0-9a-f]{64}\b|receipt", text)  # a digest would confirm a guess
