import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from messy_tables import Reader, assert_reads_as, clinic, with_cell

from knnlab.errors import InputError
from knnlab.io.cells import interpret
from knnlab.io.reading import read_new_table
from knnlab.io.summary import column_summary, summary_lines

CLEAN = clinic()


def spelt(number, thousands, decimal, places=""):
    return f"{number:,{places}}".translate({ord(","): thousands, ord("."): decimal})


@pytest.mark.parametrize("separator", [",", ";", "\t"])
@pytest.mark.parametrize("marks", ["_.", "_,", ",.", ".,", "\u00a0,", "\u202f,", "'."])
def test_numbers_in_any_locale(read, separator, marks):
    table = CLEAN.copy()
    for name in ("cost", "mass"):
        table[name] = [spelt(number, *marks).replace("_", "") for number in table[name]]
    assert_reads_as(read(table.to_csv(index=False, sep=separator)), CLEAN)


@given(st.floats(-1e12, 1e12), st.sampled_from([",.", ".,", " ,", "’."]), st.sampled_from("124"))
def test_a_spelt_number_is_the_number(number, marks, places):
    cells = interpret(pa.table({"x": [spelt(number, *marks, f".{places}f")]}))
    assert cells.values[0, 0] == float(f"{number:.{places}f}")


@settings(max_examples=40)  # each call compiles the patterns, so it gets many cells
@given(st.lists(st.text("0123456789.,+-eE '$%m\u00a0\uff11", max_size=7), min_size=40))
def test_any_cell_is_interpreted_and_plain_numbers_as_python_reads_them(texts):
    for text, value in zip(texts, interpret(pa.table({"x": texts})).values[:, 0], strict=True):
        try:
            expected = float(text)
        except ValueError:
            continue
        assert value == expected


@pytest.mark.parametrize("mark", ".,")
def test_a_number_that_can_be_read_both_ways_needs_the_decimal_mark(read, mark):
    table = CLEAN.drop(columns="mass").assign(cost=[spelt(cost, mark, "") for cost in CLEAN.cost])
    text = table.to_csv(index=False, sep=";")
    with pytest.raises(InputError, match=r"row 2, column 'cost'.*--decimal"):
        read(text)
    assert list(read(text, decimal=mark).features.cost) == list(CLEAN.cost / 1000)
    assert list(read(text, decimal=".,".strip(mark)).features.cost) == list(CLEAN.cost)


def test_one_stray_comma_does_not_turn_decimals_into_thousands(read):
    table = CLEAN.drop(columns="mass").assign(cost=[f"{cost / 1000:.3f}" for cost in CLEAN.cost])
    with pytest.raises(InputError, match="--decimal"):
        read(with_cell(table, 2, "age", "30,5"))


@pytest.mark.parametrize("gap", ["", "n/a", "NA", "NaN", "#DIV/0!", "#N/A", "?", "-", ".", "None"])
def test_a_word_for_missing_leaves_a_column_numeric(read, gap):
    table = read(with_cell(CLEAN, 5, "mass", gap))
    assert_reads_as(table, CLEAN.assign(mass=CLEAN.mass.where(CLEAN.index != 3)))


@pytest.mark.parametrize("cell", ["about 40", "<0.5", "inf", "4O", "1.2.3", "70 lb", "1e200", "5*"])
@pytest.mark.parametrize("row", [2, 30, 61])
def test_any_other_cell_among_numbers_is_named(read, cell, row):
    with pytest.raises(InputError) as error:
        read(with_cell(CLEAN, row, "mass", cell))
    assert f"row {row}, column 'mass': {cell!r}" in str(error.value)


@pytest.mark.parametrize(
    "cells",
    [
        CLEAN.mass.astype(object).where(CLEAN.index % 4 == 0, "below limit"),
        [f"{mass} {'kg' if mass > 70 else 'lb'}" for mass in CLEAN.mass],
        [f"{row % 25} (left)" for row in range(60)],
        np.resize(["10", "20", "30", "20 mg"], 60),
        ["about 4", *np.resize(list("12345"), 59)],
    ],
)
def test_numbers_never_pass_for_categories(read, cells):
    with pytest.raises(InputError, match=r"column 'mass'.*--ignore mass"):
        read(CLEAN.assign(mass=cells))


@pytest.mark.parametrize("scale", ["0,1,2,3+", "2,3,4,5more", "2,4,more", "1 - Poor,2,3,4 - Great"])
def test_a_short_scale_with_a_named_level_is_categories_and_says_so(read, scale):
    levels = scale.split(",")
    table = read(CLEAN.assign(x=np.resize(levels, 60)))
    assert set(table.features.x) == set(levels) and repr(levels[-1]) in table.notes[0]


@pytest.mark.parametrize("form", ["{} kg", "{}kg", "{}%", "${}", "{} €", "{} kg/m2", "{}°C"])
def test_one_unit_throughout_is_taken_off(read, form):
    assert_reads_as(read(CLEAN.assign(mass=CLEAN.mass.map(form.format))), CLEAN)


@pytest.mark.parametrize(
    "values", [["1st", "2nd", "3rd"], ["10-19", "20-29"], ["AA", "Aa", "aa"], ["EU", "NA"], "-+"]
)
def test_categories_that_look_like_something_else(read, values):
    table = CLEAN.assign(site=np.resize(list(values), 60))
    assert_reads_as(read(table), table)


def test_codes_can_be_declared_categorical(read):
    table = read(CLEAN.assign(site=np.resize(["1", "1.0", "2", "3+"], 60)), categorical=["Site"])
    assert table.features.site.value_counts().to_dict() == {"1": 30, "2": 15, "3+": 15}


@pytest.mark.parametrize("spelling", ["mild", " MILD ", "Mild.", "\uff2dild", "Mild\u200b\0"])
def test_spellings_of_a_label_are_one_class(read, spelling):
    assert_reads_as(read(with_cell(CLEAN, 2, "class", spelling), target=" Class"), CLEAN)


def test_keep_takes_spellings_as_written(read):
    assert read(with_cell(CLEAN, 2, "class", "mild"), keep=["class"]).class_counts["mild"] == 1


@pytest.mark.parametrize(
    ("labels", "counts"),
    [
        (["1", "1.0", "0", "0.0"], {"0": 30, "1": 30}),
        (["1.0", "2.0", "NA"], {"1": 20, "2": 20}),
        (["0", "1", "99", "-999"], {"0": 15, "1": 15, "99": 15}),
        (["None", "Mild"], {"Mild": 30, "None": 30}),
        (["NA", "EU", "APAC"], {"APAC": 20, "EU": 20, "NA": 20}),
        (["NA", "Mild"], {"Mild": 30, "NA": 30}),
        (["a", "b", "a", "b", "NA", ""], {"a": 20, "b": 20}),
        (["-", "unknown", "N/a", *["a", "b"] * 29], {"a": 29, "b": 28}),
        (["-", "None", *["+"] * 58], {"+": 58, "-": 1, "None": 1}),
        (["TRUE", "true", "TRUE", "FALSE"], {"FALSE": 15, "TRUE": 45}),
        (["=1+1", "<b>"], {"<b>": 30, "=1+1": 30}),
        (["01", "02"], {"01": 30, "02": 30}),
    ],
)
def test_labels(read, labels, counts):
    assert read(CLEAN.assign(**{"class": np.resize(labels, 60)})).class_counts == counts


def test_na_as_common_as_a_class_is_a_question(read):
    table = CLEAN.replace("None", "NA")
    with pytest.raises(InputError, match=r"row 22, column 'class'.*--keep class"):
        read(table)
    assert read(table, keep=["class"]).class_counts["NA"] == 20


ODD_CELLS = [*'ab12,;"d? ', "", "class", "Total", "1,5", "NA", "3 kg", "test", "train", "-999"]
ODD_CELLS += ["4:35", "1.234", "a b c d", "1e999", "2024-01-01"]


@settings(max_examples=120, deadline=None)
@given(
    rows=st.lists(st.lists(st.sampled_from(ODD_CELLS), max_size=4), max_size=9)
    | st.lists(st.lists(st.sampled_from(ODD_CELLS), min_size=3, max_size=3), max_size=14),
    header=st.sampled_from(["", "x,y,class\n", "id,patient,class\n", "class,x\n"]),
    options=st.sampled_from(
        [{}, {"no_header": True, "target": 3}, {"keep": ["*"]}, {"categorical": ["*"]}]
    ),
)
def test_any_file_is_read_or_refused_in_one_line(tmp_path_factory, rows, header, options):
    read = Reader(tmp_path_factory.getbasetemp())
    path = read.save(header + "\n".join(map(",".join, rows)))
    try:
        table = read(path, **options)
        assert len(table.features) == len(table.labels) == len(table.file_rows)
        assert summary_lines(table) and len(column_summary(table))
        assert list(read_new_table(path, table.rules).features) == list(table.features)
    except InputError as error:
        assert "\n" not in str(error)
