"""Every option that a refusal offers is passed as printed, and must get the table read."""

import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import typer
from messy_tables import clinic, messages, with_cell
from typer.testing import CliRunner

from knnlab.cli.table_options import reads_a_table
from knnlab.errors import InputError
from knnlab.io.reading import read_table

CLEAN = clinic()
ROW = np.arange(60)
SPLIT = CLEAN.assign(part=np.resize(["train", "test"], 60))
HEADLESS = CLEAN.to_csv(index=False, header=False)
WEIGHTED = "@relation r\n@attribute x real\n@attribute class {a,b}\n@data\n1,a,{2}\n2.5,b\n4,a\n"


def two_sheets(path):
    with pd.ExcelWriter(path, engine="openpyxl") as book:
        for name in ("Wave 1", "Wave 2"):
            CLEAN.to_excel(book, sheet_name=name, index=False)


CASES = {
    "a word among measurements": (with_cell(CLEAN, 9, "mass", "about 40"), ""),
    "a word among codes": (with_cell(CLEAN.assign(x=ROW % 7), 9, "x", "7b"), ""),
    "an awkward name": (with_cell(CLEAN.assign(**{"it's [%]": ROW % 7}), 9, "it's [%]", "x"), ""),
    "mixed units": (CLEAN.assign(x=np.resize(["10", "20", "30", "20 mg"], 60)), ""),
    "a huge number": (with_cell(CLEAN, 9, "mass", "1e200"), ""),
    "a lap not finished": (CLEAN.assign(x=["DNF", *(f"4:{at * 7 % 60:02}" for at in ROW[1:])]), ""),
    "a decimal mark": ("x;class\n1.234;a\n2.345;b\n1.456;a\n", ""),
    "many categories": (clinic(3003).assign(x=[f"c{at % 1001}" for at in range(3003)]), ""),
    "no header": (HEADLESS, ""),
    "no header, and a position": (HEADLESS, "--target 5"),
    "no header, and the class first": (CLEAN.iloc[:, ::-1].to_csv(index=False, header=False), ""),
    "a header in UTF-16": (CLEAN.replace("Süd", "S").to_csv(index=False).encode("utf-16-le"), ""),
    "NA as a class": (CLEAN.replace("None", "NA"), ""),
    "codes for classes": (CLEAN.assign(**{"class": ROW % 12 / 10}), ""),
    "two splits": (SPLIT.assign(other=SPLIT.part), ""),
    "a slip in a split": (with_cell(SPLIT, 9, "part", "tset"), ""),
    "a slip in a named split": (with_cell(SPLIT, 9, "part", "tset"), "--split part"),
    "a split with one side": (SPLIT.assign(part="train"), "--split part"),
    "a divided group": (SPLIT, "--group site --split part"),
    "only a row number": (CLEAN[["class"]].assign(x=ROW), ""),
    "only a constant and a name": (CLEAN[["class"]].assign(a=1, b=[f"n{at}" for at in ROW]), ""),
    "only text marked as meta": (messages().rename(columns={"text": "mS#text"}), ""),
    "weights": (WEIGHTED, ""),
    "two sheets": (two_sheets, ""),
}

app, tables = typer.Typer(), []


@app.command()
@reads_a_table
def look(settings):
    tables.append(read_table(Path(settings.path), settings))


@pytest.mark.parametrize("case", CASES)
def test_advice_works_when_followed(read, tmp_path, case):
    content, given = CASES[case]
    if callable(content):
        content(path := tmp_path / "book.xlsx")
    else:
        path = read.save(content)

    def run(advice=""):
        arguments = [str(path), "--target", "class", *shlex.split(f"{given} {advice}")]
        return CliRunner().invoke(app, arguments).exception

    error = run()
    assert isinstance(error, InputError)
    for offer in str(error).split(", or pass ")[1].split(" or "):
        advice = re.sub(" (if|for) .*", "", offer)
        assert run(advice) is None, advice
        if column := re.fullmatch(r"--(?:keep|categorical|text) (.*)", advice):
            assert shlex.split(column[1])[0] not in tables[-1].dropped
