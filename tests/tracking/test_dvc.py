"""DVC's own commands, on the one stage that calls Snakemake."""

import json

from dvc.fs import localfs
from dvc.ignore import DvcIgnorePatterns
from dvc.utils.collections import nested_contains
from ruamel.yaml import YAML
from studies_on_disk import REPOSITORY

from knnlab.tracking.receipts import read_receipts, result_files

B1 = "reports/metrics/section_B1.json"


def test_an_experiment_and_its_differences(toy):
    own = ["figures/slides.pdf", "figures/old/score.png", "figures/sections/B1/NOTES"]
    for path in own:
        toy.write(path, "mine")
    result = toy.run("dvc", "exp", "run", "--set-param", "sections.B1.seed=800")
    assert "done/evaluate/B1" in result.stdout + result.stderr
    assert "done/evaluate/A1" not in result.stdout + result.stderr
    assert set(own) <= toy.results().keys()  # an experiment starts with a forced checkout
    metrics = json.loads(toy.run("dvc", "metrics", "diff", "--json").stdout)
    assert metrics[B1]["accuracy"]["new"] == 0.806
    settings = json.loads(toy.run("dvc", "params", "diff", "--json").stdout)
    assert settings["params.yaml"]["sections.B1.seed"]["new"] == 800


def test_a_queued_experiment_sees_the_users_table(toy, tmp_path):
    # DVC's queue cannot write the path of a cache that has an accent in it, as this study's has.
    (toy.root / ".dvc/cache").rename(tmp_path / "cache")
    toy.run("dvc", "cache", "dir", "--local", tmp_path / "cache")
    toy.add_table()
    toy.knnlab("snapshot", "v2")
    toy.run("dvc", "exp", "run", "--queue", "--name", "tried", "-S", "sections.B1.seed=800")
    toy.run("dvc", "exp", "run", "--run-all")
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


def test_dvc_or_git_versions_every_result_of_the_real_study(built):
    pipeline = YAML().load(REPOSITORY / "dvc.yaml")
    kept = [*(next(iter(out)) for out in pipeline["stages"]["build"]["outs"]), *pipeline["metrics"]]
    results = result_files(read_receipts(built.root))
    rules = DvcIgnorePatterns.from_file(str(REPOSITORY / ".dvcignore"), localfs, ".dvcignore")
    assert [path for path in results if rules.matches(str(REPOSITORY), path)] == []
    assert results == built.results().keys()
    assert [path for path in results if not path.startswith(tuple(kept))] == []
