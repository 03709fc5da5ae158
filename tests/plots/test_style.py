"""The user's style, size and titles."""

import io
import re
from pathlib import Path

import numpy as np
import pytest
from figure_checks import assert_fit_for_a_slide
from matplotlib.colors import to_hex
from PIL import Image

import knnlab
from knnlab.errors import InputError
from knnlab.params.loading import validated
from knnlab.plots.confusion import draw_confusion
from knnlab.plots.curves import draw_curve
from knnlab.plots.drawing import Drawing, new_figure
from knnlab.plots.settings import FigureSettings
from knnlab.plots.style import load_style, use_style


@pytest.fixture(autouse=True)
def default_style_afterwards():
    yield
    use_style(FigureSettings())


def drawing(**settings):
    use_style(FigureSettings(**settings))
    figure, (left, right) = new_figure("A title that is long enough to fill a line " * 2, columns=2)
    draw_curve(left, [1, 2], [3, 4])
    left.set(xlabel="k", ylabel="Accuracy")
    draw_confusion(right, [[1, 2], [3, 4]], ["no", "yes"], "yes")
    return Drawing("both", figure, "caption", "alt")


def pixels(drawing):
    return np.asarray(Image.open(io.BytesIO(drawing.render(["png"])["png"])))


def test_a_dark_style_leaves_none_of_our_colours():
    svg = drawing(style="dark_background").render(["svg"])["svg"].decode()
    assert "#8dd3c7" in svg
    assert not {"#0072b2", "#d55e00", "#1f2328", "#6e7781"} & set(re.findall("#[0-9a-f]{6}", svg))


def test_text_follows_a_file_that_only_darkens_the_page(tmp_path):
    (file := tmp_path / "navy.mplstyle").write_text("figure.facecolor: 001030\n")
    shown = drawing(style=str(file))
    axes = shown.figure.axes[0]
    assert pixels(shown)[0, 0].tolist() == [0, 0x10, 0x30]
    assert to_hex(axes.get_facecolor()) == "#001030"
    assert to_hex(axes.get_xticklabels()[0].get_color()) == "#ffffff"


@pytest.mark.parametrize(("page", "channels"), [("102030", 3), ("none", 4)])
def test_the_png_holds_the_pixels_that_were_drawn(page, channels, tmp_path):
    (file := tmp_path / "page.mplstyle").write_text(f"figure.facecolor: {page}\n")
    shown = drawing(style=str(file))
    image = Image.open(io.BytesIO(shown.render(["png"])["png"]))
    assert image.info["dpi"] == pytest.approx((128, 128), abs=0.1)
    drawn = np.asarray(shown.figure.canvas.buffer_rgba())
    np.testing.assert_array_equal(np.asarray(image), drawn[..., :channels])


@pytest.mark.parametrize("size", [(4, 3), (20, 6), (6, 9)])
def test_any_size_fits(size):
    shown = drawing(size=size)
    assert_fit_for_a_slide(shown, {"both"})
    assert pixels(shown).shape[:2] == (128 * size[1], 128 * size[0])
    assert f'width="{72 * size[0]}pt"'.encode() in shown.render(["svg"])["svg"]


def test_without_titles_the_axes_take_the_room_and_the_note_keeps_the_words():
    with_title, without = drawing(), drawing(titles=False)
    for each in (with_title, without):
        assert_fit_for_a_slide(each, {"both"})
    assert without.note == with_title.note
    assert b"A title" not in without.render(["svg"])["svg"]
    assert without.figure.axes[0].bbox.height > 1.1 * with_title.figure.axes[0].bbox.height


@pytest.mark.parametrize(
    ("style", "lines", "message"),
    [
        ("dark", None, "neither a matplotlib style nor an .mplstyle file"),
        ("dark_backgrund", None, "did you mean 'dark_background'"),
        ("https://example.invalid/a.mplstyle", None, "no file"),
        ("my.mplstyle", "font.size: 12\naxes.facecolour: red", "Bad key axes.facecolour .* line 2"),
        ("my.mplstyle", "axes.facecolor: blu", "Bad value .* line 1"),
        ("my.mplstyle", "font.size 12", "Missing colon"),
        ("my.mplstyle", "font.family: No Such Font", "no font No Such Font"),
    ],
)
def test_a_bad_style_is_refused_in_a_line(style, lines, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    if lines:
        Path(style).write_text(lines)
    with pytest.raises(InputError, match=message) as refusal:
        load_style(FigureSettings(style=style))
    assert "\n" not in str(refusal.value)


@pytest.mark.parametrize("size", [8, [8], "8x6", [0, 6], [1280, 720], [40, 2]])
def test_a_bad_size_is_refused(size):
    with pytest.raises(InputError, match="size"):
        validated(FigureSettings, {"size": size})


def test_no_module_but_the_style_names_a_colour():
    fixed = re.compile(r'"(#[0-9a-fA-F]{6}|white|black|gr[ae]y|red|blue|green|tab:\w+)"')
    for file in Path(knnlab.__file__).parent.rglob("*.py"):
        source = file.read_text()
        if "knnlab.plots" in source and file.name != "style.py":
            assert not fixed.search(source), file
