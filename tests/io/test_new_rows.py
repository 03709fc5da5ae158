import json

import numpy as np
import pandas as pd
import pytest
from messy_tables import clinic, messages, with_cell

from knnlab.errors import InputError
from knnlab.io.labelled import LeftOut, MissingCode, read_labelled, write_labelled
from knnlab.io.reading import read_new_table
from knnlab.io.rules import ReadingRules
from knnlab.results.store import Store

CLEAN = clinic()


@pytest.fixture
def read_new(read):
    """The rules go through JSON, as they do in a saved model."""

    def read_new(table, content):
        rules = ReadingRules.from_json(json.loads(json.dumps(table.rules.to_json())))
        assert rules == table.rules
        return read_new_table(read.save(content, "new.csv"), rules)

    return read_new


def everything():
    row = np.arange(60)
    return CLEAN.assign(
        ticket=[f"T-{at}" for at in row],
        patient=row // 4,
        mass=CLEAN.mass.mask(row % 9 == 0, -999).map("{} kg".format),
        lap=[f"{4 + at % 3}:{at * 7 % 60:02}" for at in row],
        milk=np.where(row % 7 < 3, "t", ""),
        code=np.resize(["1.1", "1.10", "NA", "2"], 60),
        note=messages(60).text.mask(row == 5),
    )


def test_the_training_file_reads_the_same_as_new_rows(read, read_new):
    table = read(everything(), categorical=["code"])
    new = read_new(table, everything().iloc[:, ::-1])
    assert list(new.features.index) == list(table.file_rows)
    for ours, theirs in [(new.features, table.features), (new.texts, table.texts)]:
        pd.testing.assert_frame_equal(ours.reset_index(drop=True), theirs)
    assert list(new.labels) == list(table.labels) and set(new.identifiers) == {"patient", "ticket"}
    assert not new.cautions and set(new.missing_codes) == set(table.missing_codes)


def test_each_row_reads_the_same_alone(read, read_new):
    table = read(everything(), categorical=["code"])
    for row in range(10):
        new = read_new(table, everything().drop(columns="class")[row : row + 1])
        pd.testing.assert_frame_equal(new.features.set_axis([row]), table.features.iloc[[row]])
        assert new.labels is None and new.identifiers.ticket[2] == f"T-{row}"


def test_all_that_was_decided_is_stored(read, tmp_path):
    rows = with_cell(everything().assign(age=CLEAN.age.mask(CLEAN.age < 25, -1)), 4, "class", "")
    table = read(rows, categorical=["code"])
    write_labelled(Store(tmp_path), "stored", table)
    stored = read_labelled(Store(tmp_path), "stored")
    for name in ("dropped", "left_out", "missing_codes", "cautions", "notes", "rules"):
        assert getattr(stored, name) == getattr(table, name) and getattr(table, name)
    pd.testing.assert_frame_equal(stored.texts, table.texts)
    pd.testing.assert_frame_equal(stored.features, table.features)
    pd.testing.assert_series_equal(stored.groups, table.groups)


def test_the_decimal_mark_is_the_training_tables(read, read_new):
    income = [f"{cost * 11:,}".replace(",", ".") for cost in CLEAN.cost]
    rows = CLEAN[["mass", "class"]].assign(income=income)
    table = read(rows.to_csv(index=False, sep="\t", decimal=","))
    assert read_new(table, "income\tmass\n79.672\t3").features.income[2] == 79_672
    assert read_new(table, "income,mass\n79.672,3").features.income[2] == 79_672
    assert read_new(read(CLEAN), "age;cost;mass;site\n1;1,250;7.125;East").features.cost[2] == 1250
    with pytest.raises(InputError, match=r"'79.672' could have decimals .* mark ',' and no other$"):
        read_new(table, "income\tmass\n79.672\t3.5")
    clear = read_new(table, "income\tmass\n" + "79.672\t3.5\n" * 9)
    assert set(clear.features.income) == {79.672}


def test_spellings_blank_rows_and_new_categories(read, read_new):
    text = (
        "New\nSite;extra;MASS;cost;age;ID;Class\nsüd ;x;70,5;1 250;n/a;007;mild.\n\n"
        "West;x;71;1250;30;8;Other\nNA;x;1;1;1;p9;\n;;;;;p10;\n"
    )
    new = read_new(read(CLEAN), text)
    assert pd.concat([new.identifiers, new.features, new.labels], axis=1).to_csv().split() == [
        "row,ID,age,cost,mass,site,class",
        "3,007,,1250.0,70.5,Süd,Mild",
        "5,8,30.0,1250.0,71.0,West,Other",
        "6,p9,1.0,1.0,1.0,,",
        "7,p10,,,,,",
    ]
    assert new.left_out == [LeftOut("blank", 1, [4]), LeftOut("above the header", 1, [1])]
    assert new.cautions[0].columns == ["Site", "Class"]


def test_a_missing_code_holds_in_every_column_that_it_is_far_from(read, read_new):
    table = read(CLEAN.assign(mass=CLEAN.mass.mask(CLEAN.age < 30, -999)))
    new = read_new(table, "age,cost,mass,site\n-999,2500,-999,East")
    assert new.missing_codes == [MissingCode("age", "-999", 1), MissingCode("mass", "-999", 1)]


def test_a_code_that_the_training_table_lacks_gets_a_caution(read, read_new):
    new = read_new(read(CLEAN), CLEAN.assign(mass=CLEAN.mass.mask(CLEAN.age < 30, -999)))
    assert new.features.mass.min() == -999 and "-999 in 'mass'" in new.cautions[0].message


def test_a_lone_column_of_text_may_hold_any_separator(read, read_new):
    texts = ["win; win a prize | now", "see you, then"]
    new = read_new(read(messages()), pd.DataFrame({"text": texts}))
    assert list(new.texts.text) == texts


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("age,cost,mass,site\n1,2,heavy,East", "row 2, column 'mass': 'heavy'"),
        ("age,cost,mass,site\n1,2,150 lb,East", "row 2, column 'mass': '150 lb' has a unit"),
        ("age,cost,mas,site\n1,2,3,East", "no column 'mass'; did you mean 'mas'"),
        ("age,site\n1,East", "no column 'cost' or 'mass'; add every feature"),
        (CLEAN.to_csv(index=False, header=False), "row 1 holds data"),
    ],
    ids=["word", "unit", "name", "absent", "header"],
)
def test_refusals_offer_no_option_since_none_applies(read, read_new, text, message):
    with pytest.raises(InputError, match=message) as error:
        read_new(read(CLEAN), text)
    assert "--" not in str(error.value)


@pytest.mark.parametrize(("stored", "message"), [({"version": 2}, "newer"), ([], "damaged")])
def test_rules_that_cannot_be_read(stored, message):
    with pytest.raises(InputError, match=message):
        ReadingRules.from_json(stored)
