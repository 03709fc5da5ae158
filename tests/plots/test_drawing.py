import pytest
from figure_checks import assert_fit_for_a_slide

from knnlab.plots.drawing import Drawing, label_log_axis, new_figure

FORMATS = ("png", "svg", "pdf")


def drawing(label="cost_$_per_$"):
    figure, axes = new_figure(f"A title with {label} in it, long enough to need a second line " * 2)
    axes.plot([1, 1e6], [0, 1])
    axes.set(xscale="log", xlabel=label, ylabel="share")
    label_log_axis(axes.xaxis)
    return Drawing("line", figure, "A line.", "A rising line.")


def test_the_same_figure_gives_the_same_bytes():
    first = drawing().render(FORMATS)
    assert first == drawing().render(FORMATS)
    assert [first[suffix][:4] for suffix in FORMATS] == [b"\x89PNG", b"<?xm", b"%PDF"]


def test_a_long_title_wraps_and_dollars_stay_text():
    assert_fit_for_a_slide(drawing(), {"line"})


def test_the_check_notices_an_unlabelled_axis():
    with pytest.raises(AssertionError, match="unlabelled"):
        assert_fit_for_a_slide(drawing(label=""), {"line"})


def test_chinese_labels_are_drawn_and_differ(recwarn, caplog):
    first, second = (drawing(label).render(FORMATS) for label in ("恶性", "良性"))
    assert first["png"] != second["png"]
    assert b"NotoSansCJK" in first["svg"] and b"LastResort" not in first["svg"]
    assert not recwarn and not caplog.records


def test_a_character_that_no_font_has_is_named(monkeypatch, caplog, recwarn):
    monkeypatch.setattr("knnlab.plots.fonts.findSystemFonts", list)
    drawing("𓀀").render(FORMATS)
    assert len(caplog.messages) == 1 and "no font here can draw 𓀀" in caplog.text
    assert not recwarn
