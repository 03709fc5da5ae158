import json
import shutil
from base64 import b64encode

import pytest
from hypothesis import given
from hypothesis import strategies as st
from toy_study import PLOT

from knnlab.errors import InputError
from knnlab.versions.changes import findings
from knnlab.versions.changes_page import render_changes
from knnlab.versions.diff import Change, compare_metrics, compare_versions, open_versions


def compare(toy, old, new=None):
    versions = open_versions(toy.root, old, new)
    difference = compare_versions(toy.root, *versions)
    return difference, render_changes(difference, *versions)


def test_settings_answers_and_figures_of_two_snapshots(saved_toys):
    toy = saved_toys["two"]
    difference, page = compare(toy, "v1", "v2")
    assert difference.stale == {}
    assert difference.settings == [Change("sections.B1.seed", 702, 800)]
    assert (difference.data, difference.libraries, difference.code) == ([], [], [])
    [answer] = difference.answers["B1"]
    assert (answer.name, answer.old, answer.new) == ("accuracy", 0.708, 0.806)
    assert answer.verdict == "real"
    assert difference.keys == ["B1"]
    assert findings(difference)[0] == "The versions differ in sections.B1.seed."
    assert [figure.name for figure in difference.figures] == ["figures/sections/B1/score.png"]
    for study in saved_toys.values():
        assert b64encode((study.root / difference.figures[0].name).read_bytes()).decode() in page


def test_exit_codes_and_json_for_scripts(toy_at_v2):
    strict = toy_at_v2.knnlab("diff", "v1", "v2", "--fail-on-change", "--json", check=False)
    assert strict.returncode == 1
    assert json.loads(strict.stdout)["metrics"][0]["new"] == 0.806
    lenient = toy_at_v2.knnlab("diff", "v1", "--fail-on-change", "--tolerance", "0.098")
    assert "1 answer changed in the key of section B1" in lenient.stdout
    assert toy_at_v2.git("status", "--porcelain") == ""


def test_stale_results_are_said_to_be_so_and_fail(toy):
    toy.set("sections.B1.seed", 800)
    difference, page = compare(toy, "v1")
    assert difference.stale == {"the working tree": "the setting sections.B1 changed"}
    assert difference.exceeds(tolerance=1)
    assert "STALE" in page


@pytest.mark.parametrize(
    ("path", "old", "new"), [("params.yaml", "702", "7"), (PLOT, "blue", "red")]
)
def test_so_is_a_commit_made_without_building(toy, path, old, new):
    toy.edit(path, old, new)
    toy.git("commit", "--all", "--message", "By hand")
    assert compare(toy, "v1", "HEAD")[0].stale["HEAD"].startswith(f"{path} changed")


def test_metrics_are_compared_without_the_cache_and_no_remote_is_asked(toy_at_v2, tmp_path):
    toy_at_v2.run("dvc", "remote", "add", "--local", "--default", "store", tmp_path / "store")
    (toy_at_v2.root / ".dvc/cache").rename(tmp_path / "store")
    difference, page = compare(toy_at_v2, "v1")
    assert difference.metrics[0].old == 0.708
    assert difference.not_in_cache == ["v1"]
    assert "dvc fetch" in page


def test_one_figure_missing_from_the_cache(toy_at_v2):
    old, _ = open_versions(toy_at_v2.root, "v1", None)
    old.cached_files()["figures/sections/B1/score.png"].unlink()
    assert "This figure is not in the cache" in compare(toy_at_v2, "v1", "v2")[1]


def test_changed_data_makes_a_commit_stale_and_is_named_even_without_the_cache(toy):
    toy.add_table()
    toy.knnlab("snapshot", "v2")
    toy.write("data/raw/clinic.csv", "4\n60\n")
    toy.run("dvc", "add", "data/raw/clinic.csv")
    toy.git("commit", "--all", "--message", "Without building")
    assert compare(toy, "v2", "HEAD")[0].stale["HEAD"].startswith("data/raw/clinic.csv changed")
    shutil.rmtree(toy.root / ".dvc/cache")
    assert [change.name for change in compare(toy, "v2")[0].data] == ["data/raw/clinic.csv"]


def test_a_flipped_claim_is_found_and_text_stays_text(toy):
    for holds in (True, False):
        claims = {"<b>k": {"stated": 13, "computed": 13 if holds else 9, "holds": holds}}
        toy.write("reports/metrics/claims.json", json.dumps(claims))
        toy.git("add", "reports/metrics")
        toy.git("commit", "--message", "Claims")
    difference, page = compare(toy, "HEAD~1", "HEAD")
    assert difference.claims == [Change("<b>k", True, False)]
    assert "The verdict changed on 1 claim: <b>k." in findings(difference)
    assert "<b>" not in page


def test_an_unknown_version_suggests_the_nearest(saved_toys):
    with pytest.raises(InputError, match="no version 'V1'; did you mean 'v1'"):
        open_versions(saved_toys["one"].root, "V1", None)


@pytest.mark.parametrize(
    ("old", "new", "verdicts"),
    [
        ({"a": 0.9, "a_se": 0.03}, {"a": 0.8, "a_se": 0.04}, {"a": "noise"}),
        ({"a": 0.9, "a_se": 0.03}, {"a": 0.79, "a_se": 0.04}, {"a": "real"}),
        ({"a": 0.9, "a_se": 0.03}, {"a": None, "a_se": None}, {"a": "changed"}),
        ({"a": 0.9, "a_se": 0.03}, {"a": 0.9, "a_se": 0.04}, {"a_se": "changed"}),
        ({"k": 3, "b": None}, {"k": 5, "c": None}, {"k": "changed", "b": "removed", "c": "added"}),
    ],
)
def test_noise_is_told_from_a_real_change(old, new, verdicts):
    changes, _ = compare_metrics({"file": old}, {"file": new})
    assert {change.name: change.verdict for change in changes} == verdicts


metrics = st.dictionaries(st.sampled_from(["a", "a_se", "a_se_se", "b"]), st.integers(0, 2))


@given(metrics, metrics)
def test_no_difference_goes_unreported(old, new):
    assert bool(compare_metrics({"file": old}, {"file": new})[0]) == (old != new)
