import re

import numpy as np
import pandas as pd

from knnlab.results.blocks import Chapter, Figure, Paragraph, Table
from knnlab.results.page import render_page
from knnlab.results.store import FigureNote


def test_users_text_stays_text():
    text = '"><b>'
    figure = Figure(FigureNote(text, text, text, text, text), b"", text)
    blocks = [Paragraph(text), Table(text, pd.DataFrame({text: [text]})), figure]
    page = render_page(text, text, [Chapter(text, blocks, findings=[text], rules=[text])])
    assert "<b>" not in page
    assert "&lt;b&gt;" in page


def test_cells_are_formatted_and_an_undefined_one_says_so():
    rows = pd.DataFrame({"rows": [20000], "recall": [0.5], "precision": [np.nan], "best": [True]})
    assert Table("", rows, {"recall": ".0%"}).cells == [["20,000", "50%", "undefined", "yes"]]


def test_the_report_opens_offline_and_shows_every_figure_with_its_numbers(built):
    page = (built.root / "reports/index.html").read_text(encoding="utf-8")
    assert all(
        link.startswith(("data:", "#")) for link in re.findall(r'(?:src|href)="(.*?)"', page)
    )
    assert page.index("<h2>Findings") < page.index("<img")
    assert len(re.findall(r'<img alt="[^"]+"', page)) == len(
        list(built.root.glob("figures/**/*.png"))
    )
    tables = re.findall(r"Numbers: <code>(.*?)</code>", page)
    assert tables
    assert all((built.root / table).is_file() for table in tables)
