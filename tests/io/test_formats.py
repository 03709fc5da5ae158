import bz2
import csv
import datetime
import gzip
import io
import subprocess
import sys
import zipfile
from contextlib import suppress

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from messy_tables import assert_reads_as, clinic
from studies_on_disk import ENVIRONMENT

from knnlab.errors import InputError
from knnlab.io import limits
from knnlab.io.formats.delimited import read_delimited
from knnlab.io.labelled import MissingCode
from knnlab.io.names import tidy

CLEAN = clinic()
TEXT = CLEAN.to_csv(index=False)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_encodings_and_line_ends(read, encoding, newline):
    assert_reads_as(read(TEXT.replace("\n", newline).encode(encoding)), CLEAN)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("first", "#%@")
def test_the_first_character_does_not_decide_the_encoding(read, encoding, first):
    assert_reads_as(read(f"{first} Visits\n{TEXT}".encode(encoding)), CLEAN)


@pytest.mark.parametrize("encoding", ["cp1251", "windows-1251", "shift_jis", "utf-16-le"])
def test_any_other_encoding_can_be_named(read, encoding):
    table = CLEAN.replace("Süd", "Юг")
    assert_reads_as(read(table.to_csv(index=False).encode(encoding), encoding=encoding), table)


@pytest.mark.parametrize("separator", [";", "\t", "|", " ", "   ", ", ", " ; "])
def test_separators(read, separator):
    assert_reads_as(read(gzip.compress(TEXT.replace(",", separator).encode())), CLEAN)


def test_the_order_of_columns_is_lost(read):
    assert_reads_as(read(CLEAN.iloc[:, ::-1]), CLEAN)
    assert read(CLEAN.rename(columns={"age": "x10", "cost": "X2"})).numeric == ["mass", "X2", "x10"]


@pytest.mark.parametrize("writer", ["to_excel", "to_parquet"])
def test_typed_formats_give_what_csv_gives(read, writer, tmp_path):
    table = CLEAN.assign(
        ratio=(1 + np.arange(60) ** 2 * 10 % 997 / 1000).round(3),
        smoker=np.arange(60) % 7 < 3,
        seen=pd.date_range("2024-01-01", periods=60),
        mass=CLEAN.mass.where(CLEAN.age > 25),
    )
    path = tmp_path / ("table.xlsx" if writer == "to_excel" else "table.parquet")
    getattr(table, writer)(path, index=False)
    typed, text = read(path.rename(tmp_path / "misnamed.dat"), decimal=","), read(table)
    pd.testing.assert_frame_equal(typed.features, text.features, check_exact=True)
    assert typed.dropped == text.dropped and list(typed.dropped) == ["seen"]


def test_parquet_keeps_its_categories_and_loses_its_index(read, tmp_path):
    table = CLEAN.astype({"mass": "float32", "site": "category", "age": "category"})
    table["tags"] = [[row, 1] for row in range(60)]
    table.set_axis(np.arange(60) ** 2).to_parquet(tmp_path / "table")
    assert_reads_as(read(tmp_path / "table"), table[list(CLEAN)].astype({"age": str, "site": str}))


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return book, path / "book.xlsx"


ROWS = [list(CLEAN), *CLEAN.to_numpy().tolist()]


def test_the_sheet_is_the_one_with_the_target_in_its_header(read, tmp_path):
    codebook = [["variable", "meaning"], *([name, "see the protocol"] for name in CLEAN)]
    book, path = workbook(tmp_path, Empty=[], Codebook=codebook, Data=ROWS, Old=ROWS[:40])
    book.save(path)
    with pytest.raises(InputError, match="sheets 'Data', 'Old' could each be"):
        read(path)
    assert len(read(path, sheet="old").labels) == 39
    with pytest.raises(InputError, match="no sheet 'Dta'; did you mean 'Data'"):
        read(path, sheet="Dta")
    book["Old"].sheet_state = "hidden"
    book.save(path)
    assert_reads_as(read(path), CLEAN)


def test_a_workbook_with_margins_merged_classes_and_a_formula_error(read, tmp_path):
    rows = [[], [None, "Visits", datetime.date(2024, 1, 1)], [], *([None, *row] for row in ROWS)]
    book, path = workbook(tmp_path, Data=rows)
    for top in (5, 25, 45):
        book["Data"].merge_cells(f"F{top}:F{top + 19}")
    book["Data"]["D5"] = "#DIV/0!"
    book.save(path)
    table = read(path)
    assert_reads_as(table, CLEAN.assign(mass=CLEAN.mass.where(CLEAN.index > 0)))
    assert table.file_rows[0] == 5
    assert table.missing_codes == [MissingCode("mass", "#DIV/0!", 1)]


def test_opendocument(read, tmp_path):
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    rows = "".join(
        f"<table:table-row>{''.join(map(cell.format, row))}</table:table-row>" for row in ROWS
    )
    with zipfile.ZipFile(tmp_path / "book.ods", "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest/>")
        book.writestr("content.xml", f'<table:table table:name="Data">{rows}</table:table>')
    assert_reads_as(read(tmp_path / "book.ods"), CLEAN)


def test_a_header_may_start_like_a_parquet_file(read):
    assert "PAR1" in read(CLEAN.rename(columns={"age": "PAR1"})).numeric


@settings(max_examples=200)
@given(st.text('ab1,"\n ', max_size=30))
def test_the_fast_parser_agrees_with_the_csv_module(text):
    text = f"x,y,class\n{text}"
    grid = None
    with suppress(InputError):
        grid = read_delimited(text.encode(), ["class"])
    assume(grid and grid.separator == ",")
    rows = enumerate(csv.reader(io.StringIO(text), skipinitialspace=True), start=1)
    expected = {at: [*map(tidy, row)] for at, row in rows if any(map(tidy, row))}
    found = {grid.rows[at]: grid.row(at)[: grid.widths[at]] for at in range(len(grid.rows))}
    assert {at: row for at, row in found.items() if any(row)} == expected


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty"),
        (b"a,class\n", "no rows of data"),
        (gzip.compress(TEXT.encode())[:200], "cut short"),
        (b"PK\x03\x04broken", "no workbook"),
        (b"\xd0\xcf\x11\xe0broken", "no workbook"),
        (b"PAR1\x15broken", "Parquet file is damaged"),
        (b'[{"class": "a"}]', "not a CSV"),
        (bz2.compress(TEXT.encode()), "not a CSV.*unpack it"),
        (gzip.compress(b"<stata_dta>\x81"), "not a CSV.*unpack it"),
        (bytes(range(256)), "cannot be read as UTF-8"),
        (TEXT.encode("utf-16-le"), "--encoding"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 40 else "",
)
def test_what_is_no_table_is_refused(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_a_missing_file_or_a_folder_is_refused(read, tmp_path):
    for path in (tmp_path, tmp_path / "absent.csv"):
        with pytest.raises(InputError, match="give the path of a table"):
            read(path)


def test_limits_are_met_before_the_rows_are_parsed(read):
    """Each file would otherwise be refused for its ragged rows."""
    with pytest.raises(InputError, match="limit of 1,000,000 rows"):
        read(gzip.compress(b"a,class\n" + b"1\n" * (limits.MAX_ROWS + 1), 1))
    with pytest.raises(InputError, match="limit is 50,000"):
        read("a," * limits.MAX_COLUMNS + "class\n1\n")
    with pytest.raises(InputError, match="limit is 60,000,000 cells"):
        read("a," * 20_000 + "class\n" + "1\n" * 4000)


@pytest.mark.parametrize("newline", [b"\n", b"\r", b"\r\n"])
def test_an_oversize_gzip_is_not_unpacked_to_its_end(read, newline):
    """Its end is cut off, and reaching that would give another error."""
    packed = gzip.compress(b"a,class" + (newline + b"1,a") * 5 * limits.MAX_ROWS, 1)
    with pytest.raises(InputError, match="limit of 1,000,000 rows"):
        read(packed[:-100])


def test_a_stray_cell_far_out_in_a_workbook_is_refused_before_loading(read, tmp_path):
    book, path = workbook(tmp_path, Data=ROWS)
    book["Data"]["XFD900000"] = "x"
    book.save(path)
    with pytest.raises(InputError, match="limit is 60,000,000 cells"):
        read(path)


def test_reading_does_not_load_scikit_learn():
    code = "import sys, knnlab.io.reading; sys.exit('sklearn' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], env=ENVIRONMENT).returncode == 0


@pytest.mark.parametrize(
    ("name", "numeric", "categorical", "dropped", "test_rows"),
    [
        ("crabs", 5, 0, [], 0),
        ("credit_approval", 6, 9, [], 0),
        ("heart_cleveland", 6, 7, [], 0),
        ("ionosphere", 33, 0, ["a02"], 0),
        ("letter", 16, 0, [], 4000),
        ("mushroom", 0, 21, ["veil_type"], 0),
        ("penguins", 4, 2, [], 0),
        ("satimage", 36, 0, [], 2000),
        ("segmentation", 18, 0, ["region_pixel_count"], 2100),
        ("shuttle", 9, 0, [], 14500),
        ("sms_words", 1000, 0, [], 0),
        ("sonar", 60, 0, [], 104),
        ("spambase", 57, 0, [], 0),
        ("synth", 2, 0, [], 1000),
        ("vowel", 10, 0, [], 462),
    ],
)
def test_public_sets_need_only_the_target(
    read, public_file, name, numeric, categorical, dropped, test_rows
):
    table = read(public_file(name))
    assert (len(table.numeric), len(table.categorical)) == (numeric, categorical)
    assert list(table.dropped) == dropped and not table.notes + table.missing_codes
    assert (0 if table.is_test is None else table.is_test.sum()) == test_rows
    plain = pd.read_csv(public_file(name))
    np.testing.assert_array_equal(table.features[table.numeric], plain[table.numeric])
