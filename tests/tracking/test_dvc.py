"""DVC's own commands, on the one stage that calls Snakemake."""

import json

from ruamel.yaml import YAML
from studies_on_disk import REPOSITORY

from knnlab.tracking.receipts import read_receipts, result_files

B1 = "reports/metrics/section_B1.json"


def test_an_experiment_and_its_differences(toy):
    result = toy.run("dvc", "exp", "run", "--set-param", "sections.B1.seed=800")
    assert "done/evaluate/B1" in result.stdout + result.stderr
    assert "done/evaluate/A1" not in result.stdout + result.stderr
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


def test_dvc_or_git_versions_every_result_of_the_real_study(built):
    pipeline = YAML().load(REPOSITORY / "dvc.yaml")
    kept = [*(next(iter(out)) for out in pipeline["stages"]["build"]["outs"]), *pipeline["metrics"]]
    results = result_files(read_receipts(built.root))
    assert results == built.results().keys()
    assert [path for path in results if not path.startswith(tuple(kept))] == []
