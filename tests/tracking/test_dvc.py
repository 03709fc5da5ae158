"""DVC's own commands, on the one stage that calls Snakemake."""

import json
import shutil

import pytest
from dvc.utils.collections import nested_contains
from studies_on_disk import jobs_in
from toy_study import JOBS_OF_B1, SECTION

B1 = "reports/metrics/section_B1.json"


def test_an_experiment_and_its_differences(toy):
    own = [
        "figures/talk.pptx",
        "figures/lecture/my_diagram.png",
        "figures/old/score.png",
        "figures/sections/B1/NOTES",
    ]
    for path in own:
        toy.write(path, "mine")
    toy.write("figures/sections/B1/score.svg", "my arrows")
    result = toy.run("dvc", "exp", "run", "--set-param", "sections.B1.seed=800")
    assert jobs_in(result) == JOBS_OF_B1
    assert set(own) <= toy.results().keys()  # an experiment starts with a forced checkout
    assert [path.read_text() for path in toy.root.glob("set-aside/**/*.svg")] == ["my arrows"]
    metrics = json.loads(toy.run("dvc", "metrics", "diff", "--json").stdout)
    assert metrics[B1]["accuracy"]["new"] == 0.806
    settings = json.loads(toy.run("dvc", "params", "diff", "--json").stdout)
    assert settings["params.yaml"]["sections.B1.seed"]["new"] == 800


def test_an_experiment_in_another_folder_sees_the_users_table(toy, tmp_path):
    # There DVC cannot write the path of a cache that has an accent in it, as this study's has.
    (toy.root / ".dvc/cache").rename(tmp_path / "cache")
    toy.write(".dvc/config.local", f"[cache]\ndir = {tmp_path}/cache\n")
    toy.add_table()
    toy.knnlab("snapshot", "v2")
    toy.run("dvc", "exp", "run", "--temp", "--name", "tried", "-S", "sections.B1.seed=800")
    difference = toy.diff("v2", "tried")
    assert [(each["old"], each["new"]) for each in difference["metrics"]] == [(0.711, 0.809)]
    assert difference["stale"] == {}


def test_dvc_neither_saves_nor_deletes_the_users_files(toy_at_v2):
    toy = toy_at_v2
    own = ["figures/sections/B1/my [draft] é.png", "reports/keys/mine.html", "data/slices/x.csv"]
    for path in own:
        toy.write(path, "mine")
    toy.run("dvc", "repro")
    assert toy.git("status", "--porcelain") == ""
    toy.write("figures/later.pptx", "mine")
    toy.git("switch", "--detach", "v1")
    toy.run("dvc", "checkout")
    assert {*own, "figures/later.pptx"} <= toy.results().keys()
    assert toy.build() == set()


def test_dvc_reads_the_metrics_of_the_real_study_without_complaint(built):
    """It takes any key named `error` for a failure of its own."""
    for file in (built.root / "reports/metrics").iterdir():
        assert not nested_contains(json.loads(file.read_bytes()), "error"), file.name


@pytest.mark.parametrize("lost", [".dvc/cache", "dvc.lock", "results.dvc"])
def test_a_checkout_that_lacks_the_version_keeps_the_users_files(toy_at_v2, tmp_path, lost):
    toy = toy_at_v2
    own = ["figures/talk.pptx", "figures/lecture/my_diagram.png"]
    for path in own:
        toy.write(path, "mine")
    toy.run("dvc", "install")
    (tmp_path / "empty").mkdir()
    toy.add_remote(tmp_path / "empty")
    (toy.root / lost).rename(tmp_path / "lost")
    toy.run("git", "switch", "--detach", "v1", check=False)
    toy.run("dvc", "pull", "--force", check=False)
    assert [(toy.root / path).read_text() for path in own] == ["mine", "mine"]


def test_dvc_repro_saves_what_the_new_settings_make(toy):
    toy.set("sections", {"C1": SECTION})
    toy.set("figures.pdf", True)
    toy.run("dvc", "repro")
    built = toy.results()
    shutil.rmtree(toy.root / "figures")
    toy.run("dvc", "checkout")
    assert "figures/sections/C1/score.pdf" in built
    assert toy.results() == built
    assert "A1" not in (toy.root / "results.dvc").read_text()
