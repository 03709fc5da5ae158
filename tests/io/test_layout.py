import pytest
from messy_tables import assert_reads_as, clinic, with_cell

from knnlab.errors import InputError
from knnlab.io.labelled import LeftOut

CLEAN = clinic()
LINES = CLEAN.to_csv(index=False).splitlines()
ORDERS = [list(CLEAN), ["class", "site", "age", "cost", "mass"]]


def line(order, **cells):
    return ",".join(str(cells.get(name, "")) for name in order)


def sums(rows, how="sum"):
    return rows[["age", "cost", "mass"]].agg(how).round(2).to_dict()


@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize(
    ("place", "extra"),
    [
        (0, "Clinic visits, by class\n"),
        (0, "# Exported: 2024-01-01\ntarget,class\n,,,,"),
        (0, "sep=,"),
        (0, "class"),
        (0, "Who,Who,Size,Size,Outcome"),
        (1, {"age": "years", "mass": "kg"}),
        (1, {"age": "(y)", "cost": "€", "mass": "[kg]", "site": "-", "class": "text"}),
        (1, {"site": "Total", **sums(CLEAN), "class": "Total"}),
        (1, "---,---,---,---,---"),
        (61, {"class": "Mild", "site": "Sum", **sums(CLEAN[:20])}),
        (30, " \n,,,,"),
        (30, {name: name.upper() for name in CLEAN}),
        (30, "Second wave"),
        (61, {"site": "Total", **sums(CLEAN)}),
        (61, {"class": "Total", **sums(CLEAN)}),
        (61, {"class": "Mean", **sums(CLEAN, "mean")}),
        (61, {"class": "Yhteensä", **sums(CLEAN)}),
        (61, {"class": "Severe", "site": "Total", **sums(CLEAN)}),
        (21, {"class": "Mild Total", **sums(CLEAN[:20])}),
        (21, {"class": "Mild", "site": "Mean", **sums(CLEAN[:20], "mean")}),
        (61, "\n* Source: the clinic, 2024\nSee the protocol,,,,"),
    ],
)
def test_rows_that_are_not_data_are_left_out(read, order, place, extra):
    lines = CLEAN[order].to_csv(index=False).splitlines()
    lines.insert(place, extra if isinstance(extra, str) else line(order, **extra))
    assert_reads_as(read("\n".join(lines)), CLEAN)


def test_several_summary_rows_at_the_foot(read):
    order = ORDERS[1]
    foot = [line(order, **{"class": how}, **sums(CLEAN, how)) for how in ("mean", "std", "max")]
    table = read(CLEAN[order].to_csv(index=False) + "\n".join(foot))
    assert_reads_as(table, CLEAN)
    assert table.left_out == [LeftOut("a total or summary of other rows", 3, [62, 63, 64])]


@pytest.mark.parametrize("word", ["Average", "Max", "Total"])
def test_a_value_that_sounds_like_a_summary_is_data(read, word):
    for rows in ([5], [2, 9, 61]):
        table = CLEAN
        for row in rows:
            table = with_cell(table, row, "site", word)
        assert len(read(table).labels) == 60
    assert read(CLEAN.replace("Severe", word)).class_counts[word] == 20


def test_rows_keep_their_numbers_in_the_file(read):
    lines = with_cell(CLEAN, 3, "class", "").to_csv(index=False).splitlines()
    table = read("\n".join(["Title", "", *lines[:4], "", *lines[4:]]))
    assert list(table.file_rows[:3]) == [4, 6, 8]
    assert table.left_out[-1] == LeftOut("no label ('class' is empty)", 1, [5])


def test_blank_columns_vanish(read):
    text = "".join(f",{row.replace(',', ',,', 1)},\n" for row in CLEAN.to_csv(index=False).split())
    assert_reads_as(read(text), CLEAN)
    assert not read(text).dropped


def test_names_under_a_heading_that_spans_columns(read):
    header = "Measured,,,site,class\nage,cost,mass,,\n"
    assert_reads_as(read(header + CLEAN.to_csv(index=False, header=False)), CLEAN)


def test_a_header_that_names_only_the_target(read):
    table = read(",,,,class\n" + CLEAN.to_csv(index=False, header=False))
    assert table.numeric == ["column 1", "column 2", "column 3"]


def test_notes_beside_the_table_are_no_features(read):
    lines = [f"{row},,{place if 0 < place < 4 else ''}" for place, row in enumerate(LINES)]
    assert_reads_as(read("\n".join(lines)), CLEAN)


def test_a_second_table_and_a_transposed_one_are_refused(read):
    with pytest.raises(InputError, match="row 63, column 'class': 'class' starts a second table"):
        read("\n".join([*LINES, "", ",,,n,class", ",,,20,Mild"]))
    with pytest.raises(InputError, match="transpose it"):
        read(CLEAN.T.to_csv())


def test_row_names_without_a_header_cell_as_r_writes_them(read):
    assert_reads_as(read(CLEAN.to_csv(sep=" ", index_label=False)), CLEAN)


def test_repeated_names(read):
    assert read(CLEAN.rename(columns={"cost": "age"})).numeric == ["age", "age (2)", "mass"]
    with pytest.raises(InputError, match="columns 4 and 5 are both called 'class'"):
        read(CLEAN.rename(columns={"site": "class"}))


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("30,2500,70,5,East,Mild", "row 4 has 6 cells, and the table has 5 columns; name each"),
        ("30,70.5,East,Mild", "row 4 has 4 cells.*complete or delete"),
        ('30,2500,70.5,East,"Mild', r"row 4, column 5: a quote"),
        ('30,2500,70.5,"East,Mild\n31,2500,70.5,East",Mild', r"row 4, column 4: a quote"),
    ],
)
def test_ragged_rows_are_refused(read, row, message):
    with pytest.raises(InputError, match=message):
        read("\n".join([*LINES[:3], row, *LINES[3:]]))


def test_a_cell_may_hold_line_breaks_and_separators(read):
    table = read(CLEAN.replace("East", "East,\nby the\nriver"))
    assert_reads_as(table, CLEAN.replace("East", "East, by the river"))


@pytest.mark.parametrize("columns", [["site", "class"], ["mass", "site", "class"], list(CLEAN)])
@pytest.mark.parametrize("address", ["1 High St, Flat 2\nTown, County", "A, b,\nC, d, e\nF, g"])
def test_an_address_over_several_lines(read, columns, address):
    table = read(CLEAN[columns].replace("East", address))
    assert_reads_as(table, CLEAN[columns].replace("East", " ".join(address.split())))


@pytest.mark.parametrize(
    ("text", "target", "message"),
    [
        ("A title\n\n" + CLEAN.to_csv(index=False), "clas", "did you mean 'class'"),
        (CLEAN.to_csv(index=False, sep=";", decimal=","), "clas", "did you mean 'class'"),
        (CLEAN.to_csv(index=False), "Mild", "no column 'Mild'; choose from 'age'"),
        (CLEAN.to_csv(index=False, header=False), "class", "row 1 holds data, not names"),
        ("class\na\nb\na\n", "class", "no column beside the target"),
    ],
    ids=["title", "semicolons", "label", "headless", "alone"],
)
def test_a_target_that_is_not_there(read, text, target, message):
    with pytest.raises(InputError, match=message):
        read(text, target=target)
