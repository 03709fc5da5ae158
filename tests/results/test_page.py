import gzip
import re
from base64 import b64decode

import numpy as np
import pandas as pd

from knnlab.results.blocks import (
    Bullets,
    Chapter,
    Figure,
    Fold,
    Heading,
    Links,
    Notice,
    Paragraph,
    SideBySide,
    Table,
)
from knnlab.results.page import render_page
from knnlab.results.store import FigureNote


def figure(text):
    return Figure(FigureNote(text, text, text, text, text), b"png", b"svg", b"csv")


def test_users_text_stays_text():
    text = '"><b>' * 12
    blocks = [
        *(Heading(text), Paragraph(text), Bullets([text]), Notice(text, [text, text])),
        Table(text, pd.DataFrame({text: [text]})),
        Fold(text, [figure(text), SideBySide(text, [(text, text), (text, figure(text))])]),
        Links({text: text, "script": "javascript:alert(1)"}),
    ]
    chapter = Chapter(text, blocks, [text], [text], notices=[Notice(text, [text])])
    page = render_page(text, text, [chapter, chapter])
    assert "<b>" not in page
    assert "&lt;b&gt;" in page
    assert 'href="javascript:' not in page
    anchors = re.findall(r' id="(.*?)"', page)
    assert len(anchors) == len(set(anchors))
    assert set(re.findall(r'href="#(.*?)"', page)) <= set(anchors)


def test_cells_are_formatted_and_an_undefined_one_says_so():
    rows = pd.DataFrame({"rows": [20000], "recall": [0.5], "precision": [np.nan], "best": [True]})
    assert Table("", rows, {"recall": ".0%"}).cells == [["20,000", "50%", "undefined", "yes"]]


def test_only_a_short_wide_table_becomes_cards():
    wide = pd.DataFrame([["a few words here"] * 5], columns=list("abcde"))
    assert Table("", wide).is_stacked_on_phones
    assert not Table("", wide[["a", "b"]]).is_stacked_on_phones
    assert not Table("", pd.concat([wide] * 100)).is_stacked_on_phones


def test_notices_come_first_and_figures_with_titles_are_numbered_through_the_page():
    chapters = [
        Chapter("One", [figure("first"), figure("")], findings=["found"]),
        Chapter("Two", [Fold("More", [figure("second")])], notices=[Notice("Beware", ["this"])]),
    ]
    page = render_page("", "", chapters).partition("<main>")[2]
    assert page.index("Beware") < page.index("found")
    assert re.findall(r'class="title".*?>(.*?)<', page) == ["Figure 1. first", "Figure 2. second"]


def test_the_report_holds_every_figure_with_its_svg_and_csv(built):
    page = (built.root / "reports/index.html").read_text(encoding="utf-8")

    def held(kind):
        return [b64decode(each) for each in re.findall(f'"data:{kind};base64,(.*?)"', page)]

    def on_disk(pattern):
        return sorted(path.read_bytes() for path in built.root.glob(pattern))

    assert sorted(held("image/png")) == on_disk("figures/**/*.png")
    assert sorted(map(gzip.decompress, held("application/gzip"))) == on_disk("figures/**/*.svg")
    assert len(held("text/csv")) == len(held("image/png"))
    assert set(held("text/csv")) <= set(on_disk("reports/tables/**/*.csv"))
    links = re.findall(r'(?:src|href)="(?!data:|#)(.*?)"', page)
    assert {"keys/A1.html", "worksheets/B1/solutions.html"} <= set(links)
    assert all((built.root / "reports" / link).is_file() for link in links)
