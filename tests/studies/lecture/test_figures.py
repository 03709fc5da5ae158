from base64 import b64encode
from importlib import import_module
from pkgutil import iter_modules

import pytest
from figure_checks import assert_fit_for_a_slide

import knnlab.studies.lecture.figures
from knnlab.studies.lecture.experiments import iris as iris_study
from knnlab.studies.lecture.figures import iris

TOPICS = sorted(
    {module.name for module in iter_modules(knnlab.studies.lecture.figures.__path__)} - {"pieces"}
)


@pytest.mark.parametrize("topic", TOPICS)
def test_every_slide_fits_and_reaches_the_report(results, topic):
    tables = results.read_tables("lecture", topic)
    page = results.source("reports/index.html").read_text(encoding="utf-8")
    for drawing in import_module(f"knnlab.studies.lecture.figures.{topic}").draw(tables):
        assert_fit_for_a_slide(drawing, tables)
        assert "\n" not in drawing.figure.get_suptitle()
        png = results.source(f"figures/lecture/{drawing.name}.png").read_bytes()
        assert b64encode(png).decode() in page
        assert results.source(f"figures/lecture/{drawing.name}.svg").stat().st_size < 400_000


def test_titles_follow_the_results():
    tables, metrics = iris_study.run(splits=3)
    assert metrics["iris"]["best_k"] != 13
    accuracy, regions, *_ = iris.draw(tables)
    assert f"k = {metrics['iris']['best_k']};" in accuracy.note.title
    assert f"k = {metrics['iris']['best_k']}," in regions.note.title
