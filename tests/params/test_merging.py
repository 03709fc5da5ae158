from copy import copy

import pytest
from hypothesis import given
from hypothesis import strategies as st
from ruamel.yaml import YAML
from ruamel.yaml.compat import StringIO

from knnlab.errors import InputError
from knnlab.params.loading import parse_yaml
from knnlab.params.merging import merge_settings

BASE = """\
# Settings
sections: # one line each
  A1: {columns: "mean *", seed: 701}
  B1: {columns: "worst *", seed: 702}
datasets: {}
curse:
  splits: 20 # enough
  seed: 0
"""
B1 = '  B1: {columns: "worst *", seed: 702}\n'


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (("701}", "1} # mine"), ("702}", "2} # theirs")),
        (("worst", "mean"), ("702}", "2} # theirs")),
        (("datasets:", "  C1: {seed: 3}\ndatasets:"), ("datasets:", "  101: {seed: 4}\ndatasets:")),
        (("701", "1"), (B1, "")),
        (("enough", "plenty"), ("20", "30")),
        (("worst", "mean"), (", seed: 702", "")),
        (("# Settings", "# Mine"), ("  seed: 0\n", "  seed: 0\ncustom: {rate: 1.0e-3}\n")),
    ],
)
def test_both_edits_and_all_comments_stay(ours, theirs, line_end):
    texts = [BASE, BASE.replace(*ours), BASE.replace(*theirs), BASE.replace(*ours).replace(*theirs)]
    *sides, both = (text.replace("\n", line_end) for text in texts)
    assert merge_settings(*sides) == both


def test_each_side_can_add_a_table_or_the_same_group():
    ours = BASE.replace("datasets: {}", "datasets:\n  a: {path: a.csv}") + "kit: {x: 1}\n"
    theirs = "kit: {y: 2}\n" + BASE.replace("datasets: {}", "datasets:\n  b: {path: b.csv}")
    merged = parse_yaml(merge_settings(BASE, ours, theirs))
    assert (list(merged["datasets"]), merged["kit"]) == (["a", "b"], {"x": 1, "y": 2})


@pytest.mark.parametrize(
    ("theirs", "said"),
    [(("702", "2"), r"sections.B1.seed \(yours is 1, theirs is 2\)"), ((B1, ""), "is removed")],
)
def test_a_true_conflict_names_the_setting(theirs, said):
    with pytest.raises(InputError, match=said):
        merge_settings(BASE, BASE.replace("702", "1"), BASE.replace(*theirs))


values = st.sampled_from([None, 1, True, 0.5, "a b", [1, 2]])
cases = st.lists(st.tuples(values, values, st.booleans()), min_size=6, max_size=6)


@given(cases, st.tuples(*[st.sampled_from([None, False])] * 3))
def test_any_edits_of_different_keys_merge(settings, styles):
    def text(sides, style=None):
        groups = {"a": {"kept": 0}, "b": {"kept": 0}}
        for number, (old, new, side) in enumerate(settings):
            if (value := new if side in sides else old) is not None:
                groups["ab"[number % 2]][f"key{number}"] = copy(value)  # or it is an alias
        yaml, stream = YAML(typ="safe", pure=True), StringIO()
        yaml.default_flow_style = style
        yaml.dump(groups, stream)
        return stream.getvalue()

    merged = merge_settings(*map(text, [[], [True], [False]], styles))
    assert parse_yaml(merged) == parse_yaml(text([True, False]))
