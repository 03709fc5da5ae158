import shutil
import subprocess
import tarfile

import pytest
from toy_study import JOBS_OF_B1, configure_git

from knnlab.errors import InputError
from knnlab.versions.handoff import hand_off
from knnlab.versions.merge import planned_merge
from knnlab.versions.snapshot import take_snapshot


def unpacked(toy, tmp_path, **options):
    archive = tmp_path / "für TA.tar.gz"
    hand_off(toy.root, archive, **options)
    with tarfile.open(archive) as tar:
        tar.extractall(tmp_path / "desk", filter="tar")
    [folder] = (tmp_path / "desk").iterdir()
    return toy.at(folder)


def test_the_archive_is_a_ready_study(toy_at_v2, tmp_path):
    toy = toy_at_v2
    toy.add_table()
    take_snapshot(toy.root, "v3")
    theirs = unpacked(toy, tmp_path)

    assert theirs.git("show-ref") == toy.git("show-ref")
    assert theirs.git("status", "--porcelain") == ""
    assert theirs.results() == toy.results()
    assert "reports/kit/B1/staff/solution.ipynb" in theirs.results()
    assert "`v1`, `v2`, `v3`." in (theirs.root / "START-HERE.md").read_text()
    difference = theirs.diff("v1", "v2")
    assert (len(difference["figures"]), difference["not_in_cache"]) == (1, [])
    theirs.set("sections.B1.seed", 1)
    assert theirs.build() == JOBS_OF_B1 | {"kit_section/B1"}
    theirs.git("checkout", "--force", "v1")
    theirs.run("dvc", "checkout", "--force")
    assert theirs.build() == {"kit_section/B1"}


def test_nothing_private_travels(toy, tmp_path, monkeypatch):
    """Every secret holds the word SECRET. None is a real address, and none is contacted."""
    habits = {"color.ui": "always", "column.ui": "always", "safe.bareRepository": "explicit"}
    configure_git(monkeypatch, habits)
    toy.write(".dvc/config.local", "# password: SECRET\n")
    with (toy.root / ".dvc/config").open("a") as config:
        config.write("['remote \"store\"']\n    url = /SECRET/store\n")
    toy.git("add", "--force", ".dvc/config", ".dvc/config.local")
    toy.git("commit", "--message", "Keep the results in /SECRET/store")
    toy.git("tag", "--annotate", "with-remote", "--message", "Pushed to /SECRET/store")
    toy.git("rm", "--cached", ".dvc/config.local")
    toy.git("commit", "--message", "Merge branch 'main' of example.invalid:SECRET/course")
    toy.git("remote", "add", "origin", "https://me:SECRET@example.invalid/course.git")
    toy.git("switch", "--create", "exam")
    toy.write("exam.txt", "SECRET")
    toy.git("add", "exam.txt")
    toy.git("commit", "--message", "SECRET")
    toy.git("tag", "--annotate", "SECRET-draft", "--message", "Snapshot SECRET-draft")
    toy.git("tag", "SECRET-blob", "HEAD:exam.txt")
    toy.git("switch", "main")
    toy.write("README.md", "SECRET stashed")
    toy.git("stash")
    for path in ["figures/lecture/SECRET.png", "set-aside/key.html", "logs/report.log"]:
        toy.write(path, "SECRET")
    private = [".env", "notes.txt", "data/raw/grades.csv", "reports/kit/notes.txt", "README.md"]
    for path in [*private, "reports/metrics/mine.json", "src/knnlab/x.py", ".git/hooks/note"]:
        toy.write(path, "SECRET")

    theirs = unpacked(toy, tmp_path)

    files = [path for path in theirs.root.rglob("*") if path.is_file()]
    assert [path for path in files if b"SECRET" in path.read_bytes()] == []
    assert [path for path in files if str(tmp_path).encode() in path.read_bytes()] == []
    every_object = ["git", "cat-file", "--batch-all-objects", "--batch"]
    assert b"SECRET" not in subprocess.check_output(every_object, cwd=theirs.root)
    assert theirs.git("remote") == ""
    assert theirs.git("tag").split() == ["v1", "with-remote"]
    assert theirs.git("rev-parse", "v1") == toy.git("rev-parse", "v1")
    assert theirs.git("status", "--porcelain") == ""
    theirs.git("fsck", "--strict")
    theirs.run("dvc", "checkout")

    # The way back joins the rewritten history to the original, and leaves DVC's remote in place.
    head = toy.git("rev-parse", "HEAD")
    theirs.set("sections.A1.seed", 1)
    theirs.git("commit", "--all", "--message", "A new seed")
    with tarfile.open(tmp_path / "back.tar.gz", "w:gz", compresslevel=1) as tar:
        tar.add(theirs.root, "back")
    with planned_merge(toy.root, tmp_path / "back.tar.gz") as planned:
        assert (planned.patch, planned.tags) == ("", {})
        planned.apply()
    assert toy.git("rev-parse", "HEAD~") == head
    assert toy.git("show", "--name-only", "--format=").split() == ["params.yaml"]


def test_unsaved_changes_are_refused(toy, tmp_path):
    toy.add_table()
    with pytest.raises(InputError, match=r"params.yaml has changes .* `knnlab snapshot NAME`"):
        hand_off(toy.root, tmp_path / "a.tar.gz")
    toy.git("commit", "--all", "--message", "Without the table")
    with pytest.raises(InputError, match=r"clinic.csv is not saved"):
        hand_off(toy.root, tmp_path / "a.tar.gz")
    assert not list(tmp_path.glob("*.gz"))


@pytest.mark.parametrize("name", ["taken.tar.gz", "course.zip", "nowhere/course.tar.gz"])
def test_an_unfit_name_is_refused(saved_toys, tmp_path, name):
    (tmp_path / "taken.tar.gz").write_text("mine")
    with pytest.raises(InputError):
        hand_off(saved_toys["one"].root, tmp_path / name)
    assert (tmp_path / "taken.tar.gz").read_text() == "mine"


def test_sha_256_names_and_a_snapshot_without_its_results(toy, tmp_path):
    shutil.rmtree(toy.root / ".git")
    shutil.rmtree(toy.root / ".dvc/cache")
    toy.git("init", "--object-format=sha256")
    toy.git("add", ".")
    toy.git("commit", "--message", "Start again")
    toy.git("tag", "--annotate", "v1", "--message", "Snapshot v1")
    with pytest.raises(InputError, match="lacks results of v1"):
        hand_off(toy.root, tmp_path / "a.tar.gz")
    theirs = unpacked(toy, tmp_path, allow_missing=True)
    assert "`v1` (metrics only)" in (theirs.root / "START-HERE.md").read_text()
    assert theirs.diff("v1", "HEAD")["not_in_cache"] == []
    with planned_merge(toy.root, tmp_path / "für TA.tar.gz") as planned:
        assert planned.commits == []
