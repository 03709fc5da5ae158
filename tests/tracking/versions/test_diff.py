import json
import shutil
from base64 import b64encode

import pytest
from hypothesis import given
from hypothesis import strategies as st
from toy_study import PLOT

from knnlab.errors import InputError
from knnlab.versions.changes import conclusion, render_changes
from knnlab.versions.diff import Change, compare_metrics, compare_versions, open_versions
from knnlab.versions.log import log_table, read_log
from knnlab.versions.snapshot import take_snapshot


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
    assert conclusion(difference)[0] == (
        "Only B1's seed changed, so these differences are chance. "
        "Its answers changed: reissue its key and kit."
    )
    assert [figure.name for figure in difference.figures] == ["figures/sections/B1/score.png"]
    for study in saved_toys.values():
        assert b64encode((study.root / difference.figures[0].name).read_bytes()).decode() in page


def test_exit_codes_and_json_for_scripts(toy_at_v2):
    strict = toy_at_v2.knnlab("diff", "v1", "v2", "--fail-on-change", "--json", check=False)
    assert strict.returncode == 1
    assert json.loads(strict.stdout)["metrics"][0]["new"] == 0.806
    lenient = toy_at_v2.knnlab("diff", "v1", "--fail-on-change", "--tolerance", "0.098")
    assert lenient.stdout.startswith("Only B1's seed changed")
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
    toy_at_v2.add_remote(tmp_path / "store")
    (toy_at_v2.root / ".dvc/cache").rename(tmp_path / "store")
    difference, page = compare(toy_at_v2, "v1")
    assert difference.metrics[0].old == 0.708
    assert difference.not_in_cache == ["v1"]
    assert "dvc fetch" in page


def test_one_figure_missing_from_the_cache(toy_at_v2):
    old, _ = open_versions(toy_at_v2.root, "v1", None)
    old.cache.place(old.checksums["figures/sections/B1/score.png"]).unlink()
    assert "This figure is not in the cache" in compare(toy_at_v2, "v1", "v2")[1]


def test_changed_data_makes_a_commit_stale_and_is_named_even_without_the_cache(toy):
    toy.add_table()
    take_snapshot(toy.root, "v2")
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
    assert "Check the lecture's claims: <b>k now fails." in conclusion(difference)[0]
    assert "<b>" not in page


def commit_metrics(toy, **files):
    for name, metrics in files.items():
        toy.write(f"reports/metrics/{name}.json", json.dumps(metrics))
    toy.git("add", "--all")
    toy.git("commit", "--message", "Metrics")


def test_a_change_is_chance_only_where_its_own_seed_or_data_changed(toy):
    toy.add_table()
    toy.git("add", "data/raw")
    files = ["section_A1", "section_B1", "curse", "multiscale"]
    commit_metrics(toy, **{file: {"score": 0.9, "score_seed_sd": 0.01} for file in files})
    toy.write("data/raw/clinic.csv", "4\n6\n")
    toy.set("sections.A1.max_k", 9)
    toy.set("curse.seed", 1)
    toy.set("multiscale.seed", 0)  # its default
    commit_metrics(toy, **{file: {"score": 0.901, "score_seed_sd": 0.01} for file in files})
    difference = compare(toy, "HEAD~", "HEAD")[0]
    verdicts = {change.file: change.verdict for change in difference.metrics}
    assert verdicts == dict(zip(files, ["real", "noise", "noise", "real"], strict=True))


def test_the_conclusion_names_the_new_k_and_all_that_was_handed_out(toy):
    commit_metrics(toy, section_B1={"best_k": 11, "mistakes": {"no_scaling": {"best_k": 6}}})
    toy.set("sections.B1.seed", 5)
    commit_metrics(toy, section_B1={"best_k": 3, "mistakes": {"no_scaling": {"best_k": 7}}})
    shutil.rmtree(toy.root / ".dvc/cache")
    difference, page = compare(toy, "HEAD~", "HEAD")
    assert conclusion(difference)[0].endswith(
        "Only B1's seed changed, so these differences are chance. "
        "Its k is now 3, not 11: reissue its key, kit and worksheets."
    )
    opening, folded = page.split("Every difference</h2>")
    assert "best k" in opening
    assert "no scaling" in folded and "no scaling" not in opening


def test_the_log_shows_each_snapshot_beside_what_changed(toy_at_v2):
    toy_at_v2.git("tag", "no-snapshot")
    metrics = ["section_B1.accuracy", "section_A1.section"]
    log = json.loads(toy_at_v2.knnlab("log", *metrics, "--json").stdout)
    first, second = log["snapshots"]
    assert (log["format"], first["name"], first["settings"]) == (1, "v1", [])
    assert second["values"] == {"section_B1.accuracy": 0.806, "section_A1.section": "A1"}
    assert second["settings"] == [{"name": "sections.B1.seed", "old": 702, "new": 800}]
    assert (toy_at_v2.root / "diffs/log.png").read_bytes().startswith(b"\x89PNG")
    row = log_table(read_log(toy_at_v2.root, metrics)).cells[1]
    assert row[2:] == ["0.806 ± 0.0017", "A1", "sections.B1.seed: 702 → 800"]
    with pytest.raises(InputError, match=r"did you mean 'section_B1\.accuracy'"):
        read_log(toy_at_v2.root, ["section_B1.acuracy"])
    with pytest.raises(InputError, match=r"such as 'section_A1\.accuracy' or 'section_B1"):
        read_log(toy_at_v2.root, ["accuracy"])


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
        ({"a": 0.9, "a_se": 0.1}, {"a": 0.8, "a_se": 0.1, "a_seed_sd": 0}, {"a": "noise"}),
        ({"a": 1, "a_se": 9, "a_seed_sd": 0.1}, {"a": 2, "a_seed_sd": 0.1}, {"a": "real"}),
        ({"a": {"x": 1}, "a_seed_sd": {"x": 1}}, {"a": {"x": 2}}, {"a.x": "noise"}),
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
