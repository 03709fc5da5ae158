"""Jobs sent through an executor plugin give the same results as a local build."""

from sklearn.datasets import load_iris
from studies_on_disk import Study

# The Slurm profile's settings, with a shell standing in for the scheduler.
ON_A_CLUSTER = [
    *("--profile", "profiles/slurm"),
    *("--executor", "cluster-generic"),
    *("--cluster-generic-submit-cmd", "bash"),
    *("--seconds-between-status-checks", "1"),
]


def test_splits_spread_over_cluster_jobs_give_a_local_builds_bytes(tmp_path):
    local = Study.unbuilt(tmp_path / "local")
    (local.root / "data/raw").mkdir(parents=True)
    load_iris(as_frame=True).frame.to_csv(local.root / "data/raw/flowers.csv", index=False)
    entry = {"path": "data/raw/flowers.csv", "target": "target", "splits": 5, "jobs": 2}
    local.set("datasets.flowers", entry)
    cluster = local.copy(tmp_path / "cluster")
    target = "reports/metrics/dataset_flowers.json"

    local.build(target)
    log = cluster.run("snakemake", target, *ON_A_CLUSTER).stderr

    assert log.count("\nrule ") == 4  # a job that was not submitted is logged as a localrule
    assert "reports/metrics/dataset_flowers.json" in local.results()
    assert cluster.results() == local.results()
