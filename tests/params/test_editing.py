import pytest
from hypothesis import given
from hypothesis import strategies as st
from ruamel.yaml import YAML

from knnlab.params.editing import with_setting

ENTRY = "new: {target: kind}"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("datasets: {}\n\n# next\nb: 1\n", f"datasets:\n  {ENTRY}\n\n# next\nb: 1\n"),
        ("datasets: # mine\n\nb: 1\n", f"datasets: # mine\n  {ENTRY}\n\nb: 1\n"),
        ("datasets:\n  # old: {}\nb: 1\n", f"datasets:\n  {ENTRY}\n  # old: {{}}\nb: 1\n"),
        ("datasets: null", f"datasets:\n  {ENTRY}\n"),
        ("b:   [1,2] # x\n", f"b:   [1,2] # x\ndatasets:\n  {ENTRY}\n"),
        ("# nothing\n", f"# nothing\ndatasets:\n  {ENTRY}\n"),
        ("datasets: {a: {b: 1}} # x\n", f"datasets: {{a: {{b: 1}}, {ENTRY}}} # x\n"),
        (
            "datasets:\n    a:\n        b:\n        - 1 # x\n\n# next\nc: 1.0e+36\n",
            f"datasets:\n    a:\n        b:\n        - 1 # x\n    {ENTRY}\n\n# next\nc: 1.0e+36\n",
        ),
        ("datasets:\n  a:\n    b:\n\nc: 1\n", f"datasets:\n  a:\n    b:\n  {ENTRY}\n\nc: 1\n"),
        (
            "\ufeff# é\r\ndatasets: {}\r\nb: 1\r\n",
            f"\ufeff# é\r\ndatasets:\r\n  {ENTRY}\r\nb: 1\r\n",
        ),
        ("datasets:\n  new: {target: old} # x\n", f"datasets:\n  {ENTRY} # x\n"),
    ],
)
def test_only_the_entry_changes(before, after):
    assert with_setting(before, ["datasets", "new"], {"target": "kind"}) == after


@given(
    st.text(st.characters(exclude_categories=["C", "Zl", "Zp"]))
    | st.sampled_from(["1", "no", "null", "1e3", "a: b", "#", "True", "2024-01-01"])
)
def test_any_text_comes_back_as_it_was(text):
    edited = with_setting("datasets: {}\n", ["datasets", "new"], {"ignore": [text]})
    assert YAML(typ="safe", pure=True).load(edited) == {"datasets": {"new": {"ignore": [text]}}}
