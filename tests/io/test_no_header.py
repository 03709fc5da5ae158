import numpy as np
import pandas as pd
import pytest
from messy_tables import assert_reads_as, clinic

from knnlab.errors import InputError
from knnlab.io.reading import read_new_table
from knnlab.io.settings import TableSettings

CLEAN = clinic()
NUMBERED = CLEAN.set_axis([*(f"column {at}" for at in range(1, 5)), "class"], axis="columns")
RANDOM = np.random.default_rng(0)


def headless(table, **options):
    return table.to_csv(index=False, header=False, **options)


@pytest.mark.parametrize("separator", [",", ", ", ";", "\t", " ", "   ", " \t"])
def test_columns_are_numbered(read, separator):
    table = read(headless(CLEAN).replace(",", separator), no_header=True, target="5")
    assert_reads_as(table, NUMBERED)
    assert table.labels.name == "column 5" and table.file_rows[0] == 1


def test_a_stray_tab_and_quoted_names_between_spaces(read):
    text = headless(CLEAN, sep="\t").replace("\tMild", "\t\tMild", 2)
    assert_reads_as(read(text, no_header=True, target="5"), NUMBERED)
    text = headless(CLEAN.replace("East", "Far East"), sep=" ")
    assert_reads_as(read(text, no_header=True, target="5"), NUMBERED.replace("East", "Far East"))


def test_question_marks_trailing_dots_and_a_comment(read):
    rows = CLEAN.astype(object).assign(**{"class": CLEAN["class"] + np.resize(["", "", "."], 60)})
    rows.loc[0, ["mass", "site"]] = "?"
    table = read("|1x3 validator\n" + headless(rows).replace(",", ", "), no_header=True, target="5")
    expected = NUMBERED.copy()
    expected.loc[0, ["column 3", "column 4"]] = np.nan
    assert_reads_as(table, expected)
    assert table.left_out[0].rows == [1]


def test_other_options_take_positions_too(read):
    table = read(headless(CLEAN), no_header=True, target=5, ignore=[2], categorical=[1], group=4)
    assert (table.categorical, table.numeric) == (["column 1"], ["column 3"])
    assert table.groups.name == "column 4"
    assert TableSettings(path="a.data", target=5, no_header=True).target == "5"


def test_a_case_number_in_the_first_column_is_no_feature(read):
    rows = CLEAN.assign(age=RANDOM.integers(10**6, 10**7, 60))
    assert list(read(headless(rows), no_header=True, target="5").dropped) == ["column 1"]


def test_a_header_that_is_there_after_all_is_left_out(read):
    table = read(CLEAN, no_header=True, target="5")
    assert_reads_as(table, NUMBERED)
    assert table.left_out[0].rows == [1]


DATA = {
    "mixed": CLEAN,
    "numbers": pd.DataFrame(RANDOM.integers(1, 5, (60, 4))),
    "letters": pd.DataFrame(RANDOM.choice(list("xsnp"), (60, 6))),
    "one word": CLEAN[["mass", "class"]],
    "messages": CLEAN[["class"]].assign(text=[f"see you at {at} or so" for at in range(60)]),
    "missing at first": CLEAN.astype(object).mask(
        (CLEAN.iloc[0] == CLEAN) & (CLEAN != "Mild"), "?"
    ),
}


@pytest.mark.parametrize("case", DATA)
def test_a_row_of_data_is_never_taken_for_the_header(read, case):
    for target in {"class", "2", *map(str, DATA[case].iloc[[0, 3]].to_numpy().flat)}:
        with pytest.raises(InputError, match=r"row 1 holds data.*--no-header"):
            read(headless(DATA[case]), target=target)


@pytest.mark.parametrize(
    ("names", "target"),
    [("0,1,2,3", "3"), ("30,2500,70,class", "class"), ("2019,2020,2021,2022", "2022")],
)
def test_names_may_be_numbers(read, names, target):
    rows = CLEAN.drop(columns="site").assign(**{"class": np.arange(60) // 20})
    assert len(read(f"{names}\n{headless(rows)}", target=target).labels) == 60


def test_a_surveys_long_questions_are_a_header_above_its_long_answers(read):
    answers = RANDOM.choice(["I do not agree at all", "I agree with that fully"], (60, 3))
    rows = pd.DataFrame(answers).add_prefix("How do you feel about ")
    assert len(read(rows, target="How do you feel about 2").labels) == 60


def test_a_target_may_be_called_like_one_of_its_classes(read):
    assert len(read(CLEAN.rename(columns={"class": "Mild"}), target="Mild").labels) == 60


@pytest.mark.parametrize("place", [0, 2, 4])
def test_new_rows_come_with_or_without_the_class(read, place):
    rows = CLEAN.drop(columns="class")
    rows.insert(place, "class", CLEAN["class"])
    table = read(headless(rows), no_header=True, target=place + 1)
    for new in (rows, rows.drop(columns="class")):
        found = read_new_table(read.save(headless(new[:3]), "new.data"), table.rules)
        pd.testing.assert_frame_equal(found.features.reset_index(drop=True), table.features[:3])
        assert list(found.features.index) == [1, 2, 3]
        assert (found.labels is None) == ("class" not in new)
    with pytest.raises(InputError, match="3 columns, and the training table has 5"):
        read_new_table(read.save(headless(rows.iloc[:, :3]), "new.data"), table.rules)
