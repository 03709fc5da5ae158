"""Upgrades of studies that the first release made, from this repository's history."""

import json
import shutil
import subprocess
import sys

import pytest
from studies_on_disk import REPOSITORY, Study
from toy_study import Toy

import knnlab
from knnlab.errors import InputError
from knnlab.versions import scaffold
from knnlab.versions.log import read_log
from knnlab.versions.merge import planned_merge
from knnlab.versions.scaffold import make_study, shipped_files
from knnlab.versions.snapshot import take_snapshot
from knnlab.versions.upgrade import upgrade_files

FIRST_RELEASE = "aadcf4a"
SMALL = """\
sections: # mine
  A1: {dataset: wine, positive: class_1, seed: 701, max_k: 5}
lecture: {splits: 2, fresh_seeds: 2}
curse: {dataset: iris, noise_columns: [0, 5], splits: 3}
multiscale: {splits: 2}
worksheets: {count: 1}
"""
OLD_RULE = 'rule note:\n    output:\n        done("note"),\n    shell:\n        STEP'
PLAIN_RULE = 'rule hello:\n    output: "hello.txt"\n    shell: "echo hello > {output}"'


@pytest.fixture
def first_release(tmp_path):
    archive = subprocess.run(["git", "archive", FIRST_RELEASE], cwd=REPOSITORY, capture_output=True)
    if archive.returncode:
        pytest.skip("needs the repository's whole history")
    (tmp_path / "0.1").mkdir()
    subprocess.run(["tar", "-x"], input=archive.stdout, cwd=tmp_path / "0.1", check=True)
    return Toy(tmp_path / "0.1", tmp_path)


def text_of(study, path):
    return (study.root / path).read_text()


def test_a_real_study_of_the_first_release(first_release, tmp_path):
    def old_knnlab(study, *arguments):
        path = f"PYTHONPATH={first_release.root / 'src'}"
        study.run("env", path, sys.executable, "-Pm", "knnlab", *arguments)

    old_knnlab(Study(tmp_path), "init", "course")
    study = first_release.at(tmp_path / "course")
    study.write("params.yaml", SMALL)
    study.include("plain", PLAIN_RULE)
    study.append("src/knnlab/tables/bundled.py", "# an edit of a file that has since moved\n")
    mine = ["figures/lecture/mine.png", "reports/tables/lecture/mine.csv", "reports/keys/notes.txt"]
    for path in mine:
        study.write(path, "mine")
    old_knnlab(study, "snapshot", "week-1")
    old_knnlab(study, "handoff", "../old.tar.gz")
    study.run("dvc", "checkout")  # from now on, DVC remembers the folders
    study.run("tar", "-xzf", "../old.tar.gz", "-C", "..")
    study.git("tag", "--delete", "week-1")
    with pytest.raises(InputError, match="run `knnlab upgrade`"):
        take_snapshot(study.root, "too-early")
    before = study.git("rev-parse", "HEAD")

    said = study.knnlab("upgrade").stdout

    assert f"Upgraded from 0.1.0 to {knnlab.__version__}" in said
    assert "The code changed" in said
    assert study.git("log", "-1", "--format=%P") == before
    assert study.git("status", "--porcelain") == ""
    assert text_of(study, "params.yaml") == SMALL
    assert text_of(study, "src/knnlab/io/bundled.py").endswith("since moved\n")
    assert not (study.root / "set-aside").exists()
    assert not (study.root / "src/knnlab/tables").exists()
    study.run("dvc", "checkout")
    assert [text_of(study, path) for path in mine] == ["mine"] * 3
    assert study.build("all", "hello") == set()
    assert upgrade_files(study.root) is None

    with planned_merge(study.root, tmp_path / "old.tar.gz") as planned:
        planned.apply()
    assert list(planned.tags) == ["week-1"]
    difference = json.loads(study.knnlab("diff", "week-1", "HEAD", "--json").stdout)
    assert (difference["stale"], difference["not_in_cache"]) == ({}, [])
    [entry] = read_log(study.root, ["section_A1.models.knn.accuracy", "curse.noisy.knn.accuracy"])
    assert all(0 < sd < 0.05 for sd in entry.seed_sd.values())


def test_a_clone_keeps_its_old_rules_and_its_edits_that_conflict(first_release):
    study = first_release
    study.git("init")
    study.git("add", ".")
    study.git("commit", "--message", "A release")
    study.include("note", OLD_RULE)
    study.include("plain", PLAIN_RULE)
    study.write("scripts/note.py", "def main(step): ...\n")
    study.append("workflow/rules/report.smk", f"\n{OLD_RULE}\n")
    study.append(".gitignore", "/exams\n")
    study.append("requirements.lock", "seaborn==0.13.2\n")
    study.append("scripts/report.py", "# below a line that has changed\n")
    study.append("src/knnlab/tracking/stamps.py", "# in a file that is gone\n")
    study.git("add", ".")
    study.git("commit", "--message", "My own")
    edited = ["src/knnlab/tracking/stamps.py", "workflow/rules/report.smk"]
    texts = [text_of(study, path) for path in edited]

    notes = "\n".join(upgrade_files(study.root).notes)

    assert [text_of(study, f"before-upgrade/0.1.0/{path}") for path in edited] == texts
    assert all(path in notes for path in [*edited, "workflow/rules/note.smk is kept"])
    assert OLD_RULE in text_of(study, "workflow/rules/note.smk")
    assert '# include: "workflow/rules/note.smk"' in text_of(study, "Snakefile")
    assert "/exams\n" in text_of(study, ".gitignore")
    assert "seaborn==0.13.2\n" in text_of(study, "requirements.lock")
    assert text_of(study, "scripts/report.py").endswith("has changed\n")
    assert upgrade_files(study.root).old_version == "0.1.0"  # its results are still to be built
    assert all((study.root / path).exists() for path in ["scripts/note.py", "docs/versions.md"])
    assert study.git("status", "--porcelain") == ""
    study.build("--dry-run", "all", "hello")


def test_a_study_remembers_its_release_without_its_history(tmp_path, monkeypatch):
    make_study(tmp_path)
    study = Toy(tmp_path, tmp_path)
    study.append("scripts/report.py", "# mine\n")
    shutil.rmtree(tmp_path / ".git")
    study.git("init")
    study.git("add", ".")
    study.git("commit", "--message", "All at once")
    assert upgrade_files(tmp_path) is None

    for number in (1, 2):
        release = shipped_files()
        release["scripts/report.py"] = b"# new %d\n" % number + release["scripts/report.py"]
        monkeypatch.setattr("knnlab.versions.upgrade.shipped_files", release.copy)
        assert upgrade_files(tmp_path).notes == []
        assert (
            text_of(study, "scripts/report.py")
            == f"{release['scripts/report.py'].decode()}# mine\n"
        )


def test_the_studys_own_copy_says_how_to_get_a_newer_one(toy, monkeypatch):
    monkeypatch.setattr("knnlab.versions.upgrade.PACKAGE", toy.root / "src" / scaffold.PACKAGE.name)
    with pytest.raises(InputError, match="run a newer one here"):
        upgrade_files(toy.root)
