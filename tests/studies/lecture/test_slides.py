"""The deck, and its numbers for Quarto and LaTeX."""

import re

import pytest
import yaml
from PIL import Image

from knnlab.plots.settings import FigureSettings
from knnlab.plots.style import load_style
from knnlab.results.store import Store
from knnlab.studies.lecture.settings import LectureSettings, flattened
from knnlab.studies.lecture.slides import slide_files
from knnlab.studies.sections.teaching import KNOWLEDGE_CHECKS


def files_of(results, **figures):
    return slide_files(results, LectureSettings(), load_style(FigureSettings(**figures)))


def test_the_numbers_are_written_as_they_are_said(results):
    files = files_of(results)
    variables = flattened(yaml.safe_load(files["_variables.yml"]))
    assert variables["iris.best_accuracy"] == "96.9%"
    assert variables["iris.runners_up"] == variables["iris.fresh_leaders"] == "9 and 11"
    assert variables["bayes.meningitis_posterior"] == "0.15%"
    assert variables["imbalance.majority.precision"] == "undefined"

    _, *lines = files["numbers.tex"].splitlines()
    macros = dict(re.fullmatch(r"\\newcommand\{\\([A-Za-z]+)\}\{(.+)\}", s).groups() for s in lines)
    assert len(macros) == len(lines) and files["numbers.tex"].isascii()
    assert macros["IrisBestAccuracy"] == r"96.9\%"
    assert macros["BinsPerPointDFourZero"] == r"\ensuremath{10^{36}}"


@pytest.mark.parametrize("titles", [True, False])
def test_the_deck_takes_every_result_from_a_variable(results, titles):
    files = files_of(results, titles=titles)
    deck, variables = files["lecture.qmd"], flattened(yaml.safe_load(files["_variables.yml"]))
    used = set(re.findall(r"\{\{< var (\S+) >\}\}", deck))
    assert "iris.best_accuracy" in used and used <= set(variables)
    assert ("figures.rule.title" in used) is not titles
    assert "%" not in deck and all(question in deck for question in KNOWLEDGE_CHECKS)
    images = re.findall(r"!\[\]\(\.\./\.\./(.+?)\)", deck)
    assert images and all(results.source(image).is_file() for image in images)
    assert all(image.startswith("figures/lecture/") for image in images)


def test_a_style_file_reaches_the_figures_and_the_deck(study, monkeypatch):
    study.write("talk.mplstyle", "figure.facecolor: 102030\n")
    study.set("figures.style", "talk.mplstyle")
    figure = "figures/lecture/iris_same_splits.png"
    assert study.build(figure) == {"draw_lecture/fresh_seeds"}
    assert Image.open(study.root / figure).getpixel((0, 0)) == (0x10, 0x20, 0x30)
    monkeypatch.chdir(study.root)
    assert "#102030" in files_of(Store(study.root), style="talk.mplstyle")["lecture.qmd"]

    study.edit("talk.mplstyle", "102030", "302010")
    jobs = study.build("slides", "-n")
    assert jobs == {job for job in jobs if job.startswith("draw_lecture")} | {"write_slides"}
    assert "draw_lecture/fresh_seeds" in jobs

    study.append("talk.mplstyle", "axes.facecolour: red\n")
    result = study.run("snakemake", "slides", "--cores", "1", check=False)
    assert "error: params.yaml: figures.style: Bad key axes.facecolour" in result.stderr
