"""A sure guess is applied and recorded; a doubtful one changes nothing."""

import numpy as np
import pytest
from messy_tables import assert_reads_as, clinic, messages

from knnlab.errors import InputError
from knnlab.io.labelled import MissingCode
from knnlab.io.names import select_columns
from knnlab.io.summary import summary_lines

CLEAN = clinic(rows=150)
ROW = np.arange(150)
RANDOM = np.random.default_rng(2)
GLUCOSE = RANDOM.normal(120, 20, 150).round(1)
SCALE = RANDOM.integers(1, 6, 150)
SKEWED = RANDOM.exponential(9000, 150).round()


def with_codes(values, *codes):
    return CLEAN.assign(x=np.where(ROW % 13 == 0, np.resize(codes, 150), values))


@pytest.mark.parametrize(
    ("values", "codes"),
    [
        *((GLUCOSE, [code]) for code in (-999, -99, -9, 999, 9999, -999.9, 888, -200, 1e30)),
        (GLUCOSE, [-999, 999]),
        (GLUCOSE - 120, [-9999]),
        (GLUCOSE * 6 - 720, [-999]),
        (SKEWED, [-999]),
        (SCALE, [97, 98, 99]),
        (SCALE, [-9, -8, -7]),
        (SCALE, [77, 88, 99]),
        (SCALE, [-77, -88, -99]),
        (SCALE, [-100]),
        (GLUCOSE, [996, 997, 998, 999]),
        (GLUCOSE, [-500, -400]),
        (GLUCOSE - 120, [-1234.5]),
        (SKEWED, [-999, -888, -777, -666]),
    ],
)
def test_a_repeated_code_far_from_the_other_values_is_missing(read, values, codes):
    table = read(with_codes(values, *codes))
    np.testing.assert_array_equal(table.features.x, np.where(ROW % 13, values, np.nan))
    assert {float(each.code) for each in table.missing_codes} == set(codes)
    assert not read(with_codes(values, *codes), keep=["x"]).features.x.hasnans


def test_a_code_that_is_plain_in_one_column_holds_in_another(read):
    table = read(with_codes(GLUCOSE, -200).assign(y=np.where(ROW == 7, -200, SKEWED)))
    assert MissingCode("y", "-200.0", 1) in table.missing_codes


@pytest.mark.parametrize(
    ("values", "code"),
    [
        *((GLUCOSE, code) for code in (0, 700)),
        *((SKEWED, code) for code in (-1, -100, 99999)),
        *((SCALE, code) for code in (-1, 9, 255)),
    ],
)
def test_a_spike_that_may_be_real_stays_and_gets_a_caution(read, values, code):
    rows = with_codes(values, code)
    table = read(rows)
    assert list(table.features.x) == list(rows.x) and not table.missing_codes
    assert table.cautions[0].columns == ["x"] and f" {code} (12 rows)" in table.cautions[0].message


@pytest.mark.parametrize(
    "rows",
    [
        with_codes(SKEWED, 0),
        with_codes(RANDOM.integers(60, 98, 150), 99),
        with_codes(RANDOM.normal(0, 9, 150).round(), -9),
        with_codes(RANDOM.choice([9, 19, 29], 150), 99),
        with_codes(0, 99),
        with_codes(SCALE % 2, -1),
        CLEAN.assign(x=np.resize([0, 1, 10, 100, 1000], 150)),
        CLEAN.assign(x=np.where(ROW == 3, 12345, GLUCOSE)),
    ],
)
def test_real_values_are_left_in_peace(read, rows):
    table = read(rows)
    assert list(table.features.x) == list(rows.x) and not table.cautions


@pytest.mark.parametrize("rows", [12, 21, 45])
def test_a_short_shuffled_run_of_numbers_is_kept_with_a_caution(read, rows):
    hours = RANDOM.permutation(rows) + 1
    table = clinic(rows).assign(hours=hours, **{"class": hours > rows / 2})
    assert "hours" in read(table).numeric
    assert any(each.columns == ["hours"] for each in read(table).cautions)
    assert "id" in read(table.rename(columns={"hours": "id"})).dropped
    assert "hours" in read(table.sort_values("hours")).dropped


@pytest.mark.parametrize("rows", [60, 201])
def test_a_long_shuffled_run_is_kept_unless_it_is_named_like_a_counter(read, rows):
    rank = np.random.default_rng(rows).permutation(rows) + 1
    table = clinic(rows).assign(rank=rank, **{"class": rank > rows / 2})
    assert "rank" in read(table).numeric
    assert [each.columns for each in read(table).cautions] == [["rank"], ["rank"]]
    assert "S.No" in read(table.rename(columns={"rank": "S.No"})).dropped
    assert "column 1" in read(table.set_index("rank").to_csv(index_label="")).dropped


@pytest.mark.parametrize("suffix", ["b", "_2"])
def test_numbers_with_a_suffix_here_and_there_are_an_identifier(read, suffix):
    tickets = [f"{at}{'' if at % 5 else suffix}" for at in ROW]
    assert "identifier" in read(CLEAN.assign(ticket=tickets)).dropped["ticket"]


@pytest.mark.parametrize("prefixes", [["", "", "PC ", "A/5 "], ["C", *[""] * 20]])
@pytest.mark.parametrize("distinct", [150, 60])
def test_an_identifier_of_numbers_and_codes_is_dropped(read, prefixes, distinct):
    numbers = RANDOM.choice(10**6, distinct).astype(str)
    tickets = np.char.add(np.resize(prefixes, distinct), numbers)
    table = read(CLEAN.assign(ticket=np.resize(tickets, 150)))
    assert "identifier" in table.dropped["ticket"]


@pytest.mark.parametrize("form", ["about {}", "{}K"])
def test_amounts_with_remarks_are_no_identifier(read, form):
    amounts = [("{}" if at % 10 else form).format(int(SKEWED[at])) for at in ROW]
    with pytest.raises(InputError, match="row 2, column 'x'"):
        read(CLEAN.assign(x=amounts))


@pytest.mark.parametrize("form", ["{}:{:02}", "{:02}:{:02}", "0:{:02}:{:02}.0"])
def test_lap_times_are_seconds(read, form):
    seconds = RANDOM.integers(200, 400, 150)
    laps = [form.format(*divmod(each, 60)) for each in seconds]
    assert list(read(CLEAN.assign(lap=laps)).features.lap) == list(seconds)
    with pytest.raises(InputError, match="row 2, column 'lap': 'DNF'"):
        read(CLEAN.assign(lap=["DNF", *laps[1:]]))


def test_rising_times_get_a_caution_and_are_dropped_if_they_give_the_class_away(read):
    rows = CLEAN.assign(at=[f"{9 + at // 25:02}:{at % 25 * 2 + at % 2:02}" for at in ROW])
    assert "order of rows" in read(rows).dropped["at"]
    table = read(rows.assign(**{"class": ROW % 2}))
    assert "at" in table.numeric and table.cautions[0].columns == ["at"]


@pytest.mark.parametrize("codes", [["1.1", "1.10", "2"], ["01", "1", "001"], ["p1", "P1", "p2"]])
def test_groups_labels_and_declared_categories_are_as_written(read, codes):
    rows = CLEAN.assign(site=np.resize(codes, 150), **{"class": np.repeat(codes, 50)})
    table = read(rows.assign(ward=np.roll(rows.site, 1)), categorical=["site"], group="ward")
    assert_reads_as(table, rows)
    assert set(table.groups) == set(codes)
    assert set(table.cautions[0].columns) == {"class", "site", "ward"}


@pytest.mark.parametrize(
    "labels",
    ["aAbB", "mMfF", ["AaBb", "aabb", "AABB"], ["Co", "CO", "iron"], ["cat", "Cat", "dog"]],
)
def test_classes_that_differ_in_case_and_are_each_common_stay_apart(read, labels):
    table = read(CLEAN.assign(**{"class": np.resize(list(labels), 150)}))
    assert set(table.labels) == set(labels) and table.cautions[0].columns == ["class"]


@pytest.mark.parametrize(
    "values", [["Yes", "yes", "No", "NO"], ["A", *"ab" * 75], ["LOW", *["low", "high"] * 9]]
)
def test_plain_slips_of_case_are_still_one_category(read, values):
    assert read(CLEAN.assign(x=np.resize(list(values), 150))).features.x.nunique() == 2


def test_categories_that_are_common_in_two_cases_stay_apart_with_a_caution(read):
    table = read(CLEAN.assign(x=np.resize(["low", "Low", "high", "HIGH"], 150)))
    assert table.features.x.nunique() == 4
    assert "'HIGH' and 'high' in 'x' and 'Low' and 'low' in 'x'" in table.cautions[0].message


def test_a_full_stop_after_a_label_is_no_part_of_it(read):
    labels = np.resize(["<=50K", "<=50K.", "<=50K.", ">50K", ">50K."], 150)
    assert read(CLEAN.assign(**{"class": labels})).class_counts == {"<=50K": 90, ">50K": 60}


def test_free_text_is_kept_as_text(read):
    table = read(messages())
    assert list(table.texts.text) == list(messages().text) and table.features.shape == (100, 0)
    repeated = read(messages().iloc[[0, 0, *range(9)]])
    assert "2 rows with the same features as an earlier row" in summary_lines(repeated)
    with pytest.raises(InputError, match="only free text"):
        select_columns(list(table.features), "*")


def test_short_text_can_be_declared_and_names_are_no_text(read):
    rows = CLEAN.assign(tag=[f"red {at}" for at in ROW], name=[f"Dr A. B. C{at}" for at in ROW])
    assert list(read(rows).dropped) == ["name", "tag"]
    assert read(rows, text=["tag"]).text == ["tag"]
    assert read(rows.rename(columns={"tag": "Review"})).text == ["Review"]


def test_text_needs_no_spaces_in_chinese(read):
    texts = ["".join(RANDOM.choice(list("很好不错差劲电影演员故事"), 9)) for _ in ROW]
    assert read(CLEAN.assign(x=texts)).text == ["x"]


def test_a_message_between_tabs_may_open_a_quote(read):
    rows = messages()
    rows.loc[[3, 7], "text"] = ['"see you at home', 'and bring "the cash']
    lines = ["class\ttext", *(rows["class"] + "\t" + rows.text)]
    assert list(read("\n".join(lines)).texts.text) == list(rows.text)
