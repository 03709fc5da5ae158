"""Receipts on the real workflow: sharp enough, and blind to no library."""

import ast
import shutil
import sys

from studies_on_disk import REPOSITORY

from knnlab.tracking.receipts import LIBRARIES, read_receipts

# Commands, settings and threads, none of which reaches the bytes of a result.
HARMLESS = {
    *("dulwich", "dvc", "dvc_data", "filelock", "knnlab", "packaging", "pydantic", "rich"),
    *("ruamel", "snakemake", "threadpoolctl", "typer"),
}


def test_a_change_to_one_section_reruns_nothing_of_the_other(study):
    assert study.build("--dry-run") == set()
    study.set("sections.B1.seed", 5)
    jobs = study.build("--dry-run")
    assert "evaluate_section/B1" in jobs
    assert {job for job in jobs if not job.endswith("/B1")} == {"report"}


def test_a_change_to_plotting_reruns_no_experiment(study):
    for module in (study.root / "src/knnlab/plots").glob("*.py"):
        module.write_text(module.read_text() + "# edited\n")
    receipts = read_receipts(study.root)
    written = [path for job in study.build("--dry-run") for path in receipts[job].outputs]
    assert any(path.startswith("figures/") for path in written)
    assert [path for path in written if path.endswith(".csv") or "metrics" in path] == []


def test_dvc_shows_plots_in_a_clone_that_only_snakemake_has_built(study):
    study.run("git", "init")
    study.run("dvc", "init")
    for name in ("dvc.yaml", "dvc.lock", "results.dvc"):
        shutil.copy(REPOSITORY / name, study.root)
    assert "failed" not in study.run("dvc", "plots", "show").stderr
    page = (study.root / "dvc_plots/index.html").read_text(encoding="utf-8")
    assert '"test_accuracy": "0.9692"' in page
    assert "nearest_over_farthest" in page


def test_receipts_know_every_library_that_the_code_imports():
    imported = set()
    for folder in ("src", "scripts"):
        for file in (REPOSITORY / folder).rglob("*.py"):
            for node in ast.walk(ast.parse(file.read_bytes())):
                if isinstance(node, ast.Import):
                    imported |= {alias.name.partition(".")[0] for alias in node.names}
                elif isinstance(node, ast.ImportFrom) and node.module:
                    imported.add(node.module.partition(".")[0])
    assert imported - sys.stdlib_module_names - HARMLESS - LIBRARIES.keys() == set()
