import numpy as np
import pandas as pd
import pytest
from messy_tables import assert_reads_as, clinic, with_cell

from knnlab.errors import InputError
from knnlab.io.labelled import read_labelled, write_labelled
from knnlab.io.summary import column_summary, summary_lines
from knnlab.results.store import Store

CLEAN = clinic(rows=150)
ROW = np.arange(150)
CLASS = ROW // 50
RANDOM = np.random.default_rng(1)
SHUFFLED = RANDOM.permutation(150)
DAYS = pd.date_range("2024-01-01", periods=150)

UNFIT = {
    "row number": ("x", ROW + 1, "row number"),
    "as floats": ("x", ROW + 0.0, "row number"),
    "counting down": ("x", 900 - ROW, "row number"),
    "in steps": ("x", ROW * 10, "row number"),
    "with gaps": ("x", np.sort(RANDOM.choice(500, 150, replace=False)), "row number"),
    "with wide gaps": ("x", np.sort(RANDOM.choice(10**7, 150, replace=False)), "row number"),
    "falling": ("x", -np.cumsum(ROW**3 % 9973 + 1), "row number"),
    "a clock": ("x", ROW / 8, "row number"),
    "with repeats": ("x", np.where(ROW % 15 == 1, ROW - 1, ROW), "row number"),
    "with missing cells": ("x", np.where(ROW % 9, ROW, np.nan), "row number"),
    "a block for each class": ("x", CLASS * 1000 + ROW % 50, "row number"),
    "counting within classes": ("x", ROW % 50, "row number"),
    "named": ("PatientID", RANDOM.choice(10**8, 150, replace=False), "identifier"),
    "long": ("x", [f"{10**18 + row}" for row in ROW], "identifier"),
    "text": ("x", [f"P-{row:03}" for row in ROW], "identifier"),
    "mostly numbers": ("sample no.", ["1b", *ROW[1:]], "identifier"),
    "ISO dates": ("x", DAYS, "dates"),
    "few dates": ("x", DAYS[ROW // 30].strftime("%d.%m.%Y"), "dates"),
    "US dates": ("x", DAYS.strftime("%m/%d/%y 3:05 PM"), "dates"),
    "dates in words": ("x", DAYS[ROW // 30].strftime("%d-%b-%y"), "dates"),
    "dates as numbers": ("visit_date", DAYS[ROW // 3].strftime("%Y%m%d"), "dates"),
    "constant": ("x", 1.5, "constant"),
    "empty": ("x", "n/a", "empty"),
    "class as a code": ("x", CLASS * 2.5, "restates"),
    "class in other words": ("x", np.array(list("uvw"))[CLASS], "restates"),
    "one class as a flag": ("is_Severe", CLASS == 2, "restates"),
    "an unknown split": ("split", np.resize(["A", "B"], 150), "split"),
    "folds": ("fold", ROW % 5, "folds"),
}
SUBJECTS = {
    "a few named subjects": ("Mouse", ROW // 25),
    "a few named subjects in text": ("donor", [f"D{row // 25}" for row in ROW]),
    "subjects": ("x", ROW // 5),
    "subjects in text": ("x", [f"S{row // 5}" for row in ROW]),
    "named subjects": ("subject", ROW % 30),
    "days as numbers": ("x", 45000 + ROW // 3),
    "a few, each in every class": ("participant_id", ROW % 6),
    "scattered numbers": ("x", RANDOM.choice(10**6, 30, replace=False)[ROW // 5]),
    "hardly repeated": ("patient_nbr", RANDOM.choice(10**6, 150)[ROW * 4 // 5]),
    "another identifier": ("molecule_id", ROW % 40),
}
HONEST = {
    "distinct floats": ("x", RANDOM.normal(size=150)),
    "sorted floats": ("x", np.sort(RANDOM.normal(size=150))),
    "sorted whole numbers": ("x", np.sort(RANDOM.integers(100, 400, 150))),
    "distinct amounts": ("x", RANDOM.choice(10**6, 150, replace=False)),
    "separating": ("x", CLASS * 20 + RANDOM.integers(0, 10, 150)),
    "separating amounts": ("x", CLASS * 10**6 + RANDOM.choice(10**5, 150, replace=False)),
    "nearly the class": ("x", np.where(ROW % 20, CLASS, 0)),
    "coarser than the class": ("x", CLASS > 0),
    "a score": ("index", RANDOM.integers(0, 30, 150)),
    "ends in id": ("uric acid", RANDOM.integers(200, 900, 150)),
    "a count": ("cell number", RANDOM.integers(0, 10**6, 150)),
    "a school subject": ("subject", np.resize(["art", "law", "maths", "music", "physics"], 150)),
    "hours": ("x", ROW % 24),
    "a few sites": ("site_id", ROW % 4),
    "arms of a trial": ("x", np.resize(["control", "test", "training"], 150)),
}


@pytest.mark.parametrize("case", UNFIT)
def test_unfit_columns_are_dropped_with_the_reason(read, case):
    name, values, reason = UNFIT[case]
    table = read(CLEAN.assign(**{name: values}))
    assert list(table.dropped) == [name] and reason in table.dropped[name]


@pytest.mark.parametrize(
    "case", ["row number", "with gaps", "a block for each class", "text", "named"]
)
def test_identifiers_are_found_in_shuffled_rows(read, case):
    name, values, _ = UNFIT[case]
    assert list(read(CLEAN.assign(**{name: values}).iloc[SHUFFLED]).dropped) == [name]


@pytest.mark.parametrize("case", SUBJECTS)
def test_subjects_become_the_groups_unless_that_is_turned_off(read, case):
    name, values = SUBJECTS[case]
    rows = CLEAN.assign(**{name: values})
    table = read(rows)
    assert list(table.groups) == list(map(str, values)) and table.groups.name == name
    assert_reads_as(table, CLEAN)
    assert not table.dropped and "--no-group" in table.notes[0]
    table = read(rows, no_group=True)
    assert table.groups is None and "--group" in table.dropped[name]


def test_a_subjects_own_measurements_stay_features(read):
    income = RANDOM.choice(10**5, 30, replace=False)[ROW // 5]
    table = read(CLEAN.assign(patient=ROW // 5, sample=ROW // 2, income=income))
    assert table.groups.name == "patient" and "income" in table.numeric


def test_copied_rows_make_no_measurement_a_subject(read):
    rows = CLEAN.assign(x=RANDOM.choice(10**5, 150)).iloc[SHUFFLED[ROW // 3]]
    table = read(rows)
    assert table.groups is None and "x" in table.numeric
    assert read(rows[["x", "class"]].assign(y=rows.x * 3)).numeric == ["x", "y"]


def test_a_row_with_no_subject_is_a_group_of_its_own(read):
    rows = with_cell(with_cell(CLEAN.assign(patient=ROW // 5), 2, "patient", ""), 3, "patient", "")
    assert read(rows).groups.nunique() == 32


def test_a_fixed_split_that_divides_subjects_gets_a_caution(read):
    table = read(CLEAN.assign(patient=ROW // 5, split=np.resize(["train", "test"], 150)))
    assert table.groups is None and table.cautions[0].columns == ["patient"]


@pytest.mark.parametrize("case", HONEST)
def test_honest_columns_stay(read, case):
    name, values = HONEST[case]
    assert name in read(CLEAN.assign(**{name: values})).features


@pytest.mark.parametrize("rows", [12, 30, 150])
def test_measured_whole_numbers_are_not_taken_for_identifiers(read, rows):
    random = np.random.default_rng(rows)
    spread = np.geomspace(3, 1e6, 1000)
    table = pd.DataFrame(random.normal(0, spread, (rows, 1000)).round()).add_prefix("x")
    assert not read(table.assign(**{"class": np.arange(rows) * 2 // rows})).dropped


def test_keep_and_ignore(read):
    table = read(CLEAN.assign(x=ROW, lab_a=CLEAN.age, lab_b=1), keep=["X"], ignore=["lab_*"])
    assert "x" in table.numeric
    assert table.dropped == dict.fromkeys(["lab_a", "lab_b"], "ignored on request")
    with pytest.raises(InputError, match="no column 'mas'; did you mean 'mass'"):
        read(CLEAN, ignore=["mas"])
    with pytest.raises(InputError, match=r"every feature was dropped: 'x' .*--keep"):
        read(CLEAN[["class"]].assign(x=ROW))


@pytest.mark.parametrize("values", [np.array(list("abcdef"))[ROW // 25], HONEST["separating"][1]])
def test_a_column_that_alone_decides_the_class_is_kept_and_named(read, values):
    table = read(CLEAN.assign(odour=values))
    assert "odour" in table.features and table.cautions[0].columns == ["odour"]


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("split", ["train", "train", "test"]),
        ("Set", ["Training ", "TRAIN", "Testing"]),
        ("part", ["train", "val", "test"]),
        ("part", ["train", "train", "validation"]),
        ("is_test", [0, 0, 1]),
        ("is_train", [True, True, False]),
    ],
)
def test_a_fixed_split_is_recognised(read, name, values):
    table = read(CLEAN.assign(**{name: np.resize(values, 150)}))
    assert list(table.is_test) == list(ROW % 3 == 2) and name not in table.features


def test_doubtful_splits(read):
    table = CLEAN.assign(a=np.resize(["train", "test"], 150))
    assert read(table, ignore=["a"]).is_test is None
    with pytest.raises(InputError, match="row 9, column 'a': 'tset' is neither"):
        read(with_cell(table, 9, "a", "tset"))
    with pytest.raises(InputError, match="group 'East' of 'site' in both"):
        read(table, group="site")
    with pytest.raises(InputError, match="--split a or --split b"):
        read(table.assign(b=table.a))
    assert list(read(table.assign(b=table.a), split="b").dropped) == ["a"]


def test_groups_and_the_positive_class(read):
    table = read(CLEAN.assign(patient=ROW // 5), group="Patient", positive="severe")
    assert table.groups.nunique() == 30 and table.positive == "Severe" and not table.dropped
    with pytest.raises(InputError, match="row 4, column 'site': an empty cell names no group"):
        read(with_cell(CLEAN, 4, "site", ""), group="site")
    with pytest.raises(InputError, match="no class 'Sever'; did you mean 'Severe'"):
        read(CLEAN, positive="Sever")


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        (CLEAN.mass, "is continuous"),
        (CLEAN.age, "is continuous"),
        ("Mild", "only one class, 'Mild'"),
        ("", "no labels"),
        ([f"P{row}" for row in ROW], "like an identifier"),
        (CLEAN["class"].where(ROW % 50 == 0), "row 3.*fill each class down"),
    ],
)
def test_a_target_without_classes_is_refused(read, labels, message):
    with pytest.raises(InputError, match=message):
        read(CLEAN.assign(**{"class": labels}))


def test_many_numbered_classes_are_classes(read):
    assert len(read(CLEAN.assign(**{"class": ROW % 30})).class_counts) == 30


def test_limits_on_classes_and_categories(read):
    table = clinic(rows=3003)
    with pytest.raises(InputError, match="201 classes, and the limit is 200"):
        read(table.assign(**{"class": [f"c{row % 201}" for row in range(3003)]}))
    with pytest.raises(InputError, match="1,001 categories, and the limit is 1,000"):
        read(table.assign(site=[f"c{row % 1001}" for row in range(3003)]))


def test_what_was_read_is_stated_and_stored(read, tmp_path):
    rows = with_cell(CLEAN.iloc[[0, *ROW]].reset_index(), 5, "mass", "n/a")
    table = read(rows.assign(split=np.resize(["train", "test"], 151)))
    assert summary_lines(table) == [
        "151 rows, 3 classes in 'class': Mild (51), None (50) and Severe (50)",
        "3 numeric columns: age, cost and mass",
        "1 categorical column: site",
        "Fixed split from 'split': 76 training and 75 test rows",
        "1 missing cell in 1 row",
        "1 row with the same features as an earlier row",
        f"Dropped index: {table.dropped['index']}",
        "Read as missing: 'n/a' in 'mass' (1 row)",
    ]
    assert set(column_summary(table).column) == {*rows, "split"}
    write_labelled(Store(tmp_path), "stored", table)
    stored = read_labelled(Store(tmp_path), "stored")
    pd.testing.assert_frame_equal(stored.features, table.features, check_exact=True)
    assert summary_lines(stored) == summary_lines(table)
