import pytest
from studies_on_disk import REPOSITORY

from knnlab.errors import InputError
from knnlab.studies.params import Params, load_params, parse_params

SECTION = "{dataset: iris, positive: setosa, seed: 1}"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("sectoins: {}", "unknown key 'sectoins'; did you mean 'sections'"),
        ("curse: {split: 3}", "curse: unknown key 'split'; did you mean 'splits'"),
        ("sections: {A1: {dataset: iris, seed: 1}}", "sections.A1.positive: .* required"),
        ("curse: {seed: -1}", "curse.seed: .*greater than or equal to 0 .got -1"),
        ("curse: {seed: seven}", "curse.seed: .*integer .got 'seven'"),
        ("curse: 3", "curse: expected `key: value` pairs"),
        (f"sections:\n  A1: {SECTION}\n  A1: {SECTION}", 'line 3: found duplicate key "A1"'),
        (f"sections: {{A1: {SECTION}, a1: {SECTION}}}", "differ only in case"),
        (f"sections: {{../A1: {SECTION}}}", "'../A1' names files"),
        ("curse:\n\tseed: 1", "line 2"),
        (b"# caf\xe9\n", "save it again as UTF-8"),
    ],
)
def test_a_mistake_is_named_in_one_line(text, message):
    with pytest.raises(InputError, match=message) as caught:
        parse_params(text)
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize(("written", "label"), [("no", "no"), ("1", "1"), ("true", "true")])
def test_a_label_is_text_whatever_yaml_makes_of_it(written, label):
    params = parse_params(f"sections: {{7: {{dataset: x, positive: {written}, seed: 1}}}}")
    assert params.sections["7"].positive == label


def test_a_group_with_nothing_in_it_takes_its_defaults():
    assert parse_params("sections:\ncurse:\n") == parse_params("") == Params()


def test_a_missing_file_says_where_to_run(tmp_path):
    with pytest.raises(InputError, match="study's folder"):
        load_params(tmp_path / "params.yaml")


def test_the_shipped_settings_load():
    assert list(load_params(REPOSITORY / "params.yaml").sections) == ["A1", "B1"]
