"""ARFF, Orange, Parquet, SPSS, Stata and SAS: what a file declares wins."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from messy_tables import assert_reads_as, clinic, messages

from knnlab.errors import InputError
from knnlab.io.labelled import MissingCode
from knnlab.io.reading import read_new_table

CLEAN = clinic()
ROW = np.arange(60)
ARFF = """% A comment
@RELATION 'made up'
@attribute 'body mass' REAL % kg
@attribute\tgrade\t{1,2,3}
@attribute "note"{'a, b', plain, 'it\\'s 5%'}
@attribute class {no, yes}

@data
"""
ARFF_ROWS = {
    "dense": "1.5, 2, 'a, b', no % why\n?,1,plain,yes\n0,2,\"it's 5%\",yes\n2,1,'it\\'s 5%',no\n"
    "% between\n2,1,plain,no",
    "tabs": "1.5\t2\t'a, b'\tno\n?\t1 plain yes\n0,\t2,\"it's 5%\",yes,\n2 1 'it\\'s 5%' no\n"
    "2\t1\tplain\tno, {1.0}",
    "sparse": '{0 1.5,1 2} % why\n{0 ?,2 plain,3 yes}\n{1 2, 2 "it\'s 5%", 3 yes}, {1}\n'
    "{0 2,2 'it\\'s 5%'}\n{ 0\t2, 2 plain }",
}


@pytest.mark.parametrize("form", ARFF_ROWS)
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_arff(read, form, newline):
    expected = {
        "body mass": [1.5, np.nan, 0, 2, 2],
        "grade": ["2", "1", "2", "1", "1"],
        "note": ["a, b", "plain", "it's 5%", "it's 5%", "plain"],
        "class": ["no", "yes", "yes", "no", "no"],
    }
    assert_reads_as(read((ARFF + ARFF_ROWS[form]).replace("\n", newline)), pd.DataFrame(expected))


def arff(table, **types):
    lines = [f"@attribute {name} {types.get(name, 'numeric')}" for name in table if name != "class"]
    rows = table[[*table.columns.drop("class"), "class"]].to_csv(
        index=False, header=False, na_rep="?", quoting=2, quotechar="'"
    )
    labels = ",".join(table["class"].unique())
    head = ["@relation r", *lines, f"@attribute class {{{labels}}}", "@data"]
    return "\n".join([*head, rows.replace("'?'", "?")])


def test_arff_categories_are_as_declared(read):
    codes = ["a", "A", "null", "NA", "1", "1.0", "01"]
    rows = CLEAN.assign(site=np.resize(codes, 60))
    assert_reads_as(read(arff(rows, site=f"{{{','.join(codes)}}}")), rows)


def test_arff_dates_and_strings(read):
    rows = messages(60).assign(year=2000 + ROW % 7, zip=np.resize(["01", "1", "2"], 60))
    table = read(arff(rows, text="string", year='date "yyyy"', zip="STRING"))
    assert table.text == ["text"] and set(table.features.zip) == {"01", "1", "2"}
    assert "dates" in table.dropped["year"]


@pytest.mark.parametrize("form", ["arff", "csv", "ones"])
def test_a_column_of_one_value_or_none_is_present_or_absent(read, form):
    bought = ROW % 7 < 3
    rows = CLEAN[["class"]].assign(milk=pd.Series(1 if form == "ones" else "t", ROW).where(bought))
    table = read(arff(rows, milk="{t}") if form == "arff" else rows)
    assert list(table.features.milk == "absent") == list(~bought)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (ARFF + "{9 1}", "row 9 is not pairs"),
        (ARFF + "{0}", "row 9 is not pairs"),
        (ARFF + "1,1,plain", "row 9 has 3 values for 4"),
        (ARFF + "1,4,plain,no", "row 9, column 'grade': '4' is not declared"),
        (ARFF + "1,1,plain,no\nx,2,plain,yes", "row 10, column 'body mass': 'x'"),
        (ARFF + "1,1,plain,no\n2,2,plain,yes,{5}", "row 10, column 'instance weight'"),
        (ARFF.replace("REAL", "relational"), "'body mass' has the type 'relational'"),
        (ARFF.removesuffix("@data\n"), "no @data"),
        (ARFF, "no rows"),
    ],
    ids=range(9),
)
def test_arff_refusals_name_the_cause(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


CODED = CLEAN.assign(site=np.resize(["1", "2", "1.0", "?"], 60), name=np.resize(list("uvw"), 60))
DECLARED = CODED.drop(columns="name").replace("?", np.nan)


@pytest.mark.parametrize(
    "head",
    [
        "age,cost,mass,site,class,name\nc,c,c,d,d,string\n,,,,class,",
        "age,cost,mass,site,class,name\nnumeric,,c,1 2 1.0,Mild None Severe,d\n,u=1,,,class,meta",
        "age,cost,mass,site,class,name\nc,c,c,discrete,discrete,d\n,,,,c,i",
        "age,cost,mass,site,class,name\nc,c,c,d,d,s\n",
        "age,cost,mass,site,class,name\nc,c,c,d,d,d\n,,,,class,class",
        "age,cost,mass,site,class,name\n\nc,c,c,d,d,s\n,,,,,\n,,,,class,",
        "age,cost,mass,site,class,name\nc,c,c,d,d,remark\n,,,,class,remark",
        "C#age,cost,mass,D#site,cD#class,mS#name",
    ],
)
@pytest.mark.parametrize("separator", "\t,")
def test_orange(read, head, separator):
    text = f"{head}\n{CODED.to_csv(index=False, header=False)}".replace(",", separator)
    table = read(text)
    assert_reads_as(table, DECLARED)
    assert list(table.dropped) == ["name"] and not table.left_out
    assert "name" in read(text, keep=["name"]).features


def test_orange_with_categories_alone(read):
    rows = pd.DataFrame({"a": np.resize(list("dcs"), 60), "class": np.resize(list("dn"), 60)})
    body = rows.to_csv(index=False, header=False, sep="\t")
    assert_reads_as(read(f"a\tclass\nd\td\n\tclass\n{body}"), rows)
    assert_reads_as(read(f"a\tclass\n{body}"), rows)


def test_one_new_row_in_oranges_format(read):
    rules = read(CLEAN[["age", "mass", "class"]]).rules
    new = read_new_table(read.save("age\tmass\nc\tc\n\t\n30\t70", "new.tab"), rules)
    assert new.features.to_numpy().tolist() == [[30, 70]]


def test_parquet_strings_are_as_written(read, tmp_path):
    codes = np.resize(["01", "1", "1.0", "NA", "a", "A"], 60)
    rows = CLEAN.assign(site=codes, **{"class": np.repeat(["01", "1", "1.0"], 20)})
    rows.assign(ward=np.roll(codes, 1), mass=CLEAN.mass.astype(str)).to_parquet(tmp_path / "table")
    table = read(tmp_path / "table", group="ward")
    assert_reads_as(table, rows.drop(columns="mass"))
    assert table.groups.nunique() == 6 and table.cautions[0].columns == ["mass"]


def test_parquet_durations_and_long_identifiers(read, tmp_path):
    rows = CLEAN.assign(mass=pd.to_timedelta(CLEAN.mass * 10, "s"), ward=10**18 + ROW % 7)
    rows.to_parquet(tmp_path / "table")
    table = read(tmp_path / "table", group="ward")
    assert list(table.features.mass) == pytest.approx(list(CLEAN.mass * 10))
    assert table.groups.nunique() == 7


@pytest.mark.parametrize("suffix", ["sav", "por", "dta", "xport"])
def test_statistics_packages(read, tmp_path, suffix):
    rows = CLEAN.replace("Süd", "South").assign(mass=CLEAN.mass.where(ROW > 0).round())
    getattr(pyreadstat, f"write_{suffix}")(rows.rename(columns={"class": "y"}), tmp_path / "table")
    table = read(tmp_path / "table", target="y")
    table.features.columns = table.features.columns.str.lower()
    assert_reads_as(table, rows)
    (tmp_path / "table").write_bytes((tmp_path / "table").read_bytes()[:210])
    with pytest.raises(InputError, match="SPSS, Stata or SAS file cannot be read"):
        read(tmp_path / "table")


@pytest.mark.parametrize("suffix", ["sav", "dta"])
def test_value_labels_and_declared_missing_codes(read, tmp_path, suffix):
    rows = CLEAN.assign(site=ROW % 4 + 1, age=CLEAN.age.mask(ROW < 3, 77), y=ROW // 30)
    labels = {"site": {1: "East", 2: "West", 3: "Other", 4: "Other"}, "y": {0: "well", 1: "ill"}}
    options = {"missing_ranges": {"age": [{"lo": 70, "hi": 80}]}} if suffix == "sav" else {}
    if suffix == "dta":
        labels["age"] = {77: "Refused"}
    write = getattr(pyreadstat, f"write_{suffix}")
    write(rows.drop(columns="class"), tmp_path / "table", variable_value_labels=labels, **options)
    table = read(tmp_path / "table", target="y", positive="1")
    assert (table.class_counts, table.positive) == ({"ill": 30, "well": 30}, "ill")
    assert list(table.features.site[:4]) == ["East", "West", "Other (3)", "Other (4)"]
    assert table.missing_codes == [MissingCode("age", "77", 3)]
    assert table.features.age.isna().sum() == 3
    for path in (tmp_path / "table", read.save(rows.astype({"site": float}))):
        new = read_new_table(path, table.rules)
        pd.testing.assert_frame_equal(new.features.reset_index(drop=True), table.features)
        assert list(new.labels) == list(table.labels)
