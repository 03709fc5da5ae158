from base64 import b64encode
from importlib import import_module

import pytest
from figure_checks import assert_fit_for_a_slide

from knnlab.plots.settings import FigureSettings
from knnlab.plots.style import use_style
from knnlab.studies.lecture.figures import examples
from knnlab.studies.lecture.outputs import parts
from knnlab.studies.lecture.settings import LectureSettings


@pytest.mark.parametrize("part", parts(LectureSettings()))
def test_every_slide_fits_and_reaches_the_report(results, part):
    tables = results.read_tables("lecture", part)
    page = results.source("reports/index.html").read_text(encoding="utf-8")
    for drawing in import_module(f"knnlab.studies.lecture.figures.{part}").draw(tables):
        assert_fit_for_a_slide(drawing, tables)
        assert "\n" not in drawing.figure.get_suptitle()
        png = results.source(f"figures/lecture/{drawing.name}.png").read_bytes()
        assert b64encode(png).decode() in page
        assert results.source(f"figures/lecture/{drawing.name}.svg").stat().st_size < 400_000


def test_square_axes_keep_their_headings_without_a_title(results, request):
    request.addfinalizer(lambda: use_style(FigureSettings()))
    use_style(FigureSettings(titles=False))
    tables = results.read_tables("lecture", "examples")
    for drawing in examples.draw(tables):
        drawing.render(["png"])
        assert_fit_for_a_slide(drawing, tables)
