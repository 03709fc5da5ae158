import io
import re
import shutil
import tarfile

import pytest
from filelock import FileLock
from toy_study import PLOT

from knnlab.errors import InputError
from knnlab.studies.params import load_params
from knnlab.versions.handoff import hand_off
from knnlab.versions.merge import finish_git_merge, planned_merge
from knnlab.versions.snapshot import take_snapshot
from knnlab.versions.version import SavedVersion

# Loading the workflow, even for a dry run, leaves a mark.
MARKING = '\nopen("../ran", "w").close()\n'


@pytest.fixture
def ta(saved_toys):
    """A TA's copy of v1, whose v2 has a new seed for A1, a new table and new code."""
    one = saved_toys["one"]
    ta, archive = one.at(one.clean_builds / "ta/study"), one.clean_builds / "from-ta.tar.gz"
    with FileLock(f"{archive}.lock"):
        if not archive.exists():
            one.copy(ta.root)
            ta.edit("params.yaml", "701}", "5} # for spring")
            ta.edit(
                "params.yaml", "datasets: {}", "datasets:\n  c: {path: data/raw/c.csv, target: y}"
            )
            ta.edit("params.yaml", "A1: {dataset: breast_cancer", "A1: {dataset: c")
            ta.write("data/raw/c.csv", "4\n5\n")
            ta.edit(PLOT, "blue", "red")
            ta.append("Snakefile", MARKING)
            take_snapshot(ta.root, "v2")
            hand_off(ta.root, archive)
    ta.archive = archive
    return ta


def merge(toy, archive):
    with planned_merge(toy.root, archive) as planned:
        planned.apply()
    return planned


def state_of(toy):
    files = (path for path in toy.root.rglob("*") if path.is_file())
    kept = (path for path in files if not re.search(r"/\.git/(objects/|index$)", path.as_posix()))
    return {path: path.read_bytes() for path in kept}, toy.git("ls-files", "--stage")


def packed(study, archive, extra=()):
    """An archive made by hand, with further members."""
    with tarfile.open(archive, "w:gz", compresslevel=1) as tar:
        for name in (".git", ".dvc"):
            tar.add(study.root / name, f"study/{name}")
        for member in extra:
            tar.addfile(member, io.BytesIO())
    return archive


def test_two_seeds_a_table_and_code_merge_and_can_be_handed_on(toy_at_v2, ta, tmp_path):
    toy = toy_at_v2
    toy.write("README.md", "an edit in progress")
    said = toy.knnlab("merge", ta.archive).stdout

    for words in ["sections.A1.seed", '+COLOUR = "red"', "data/raw/c.csv", "v2-from-ta (their v2"]:
        assert words in said
    assert not (tmp_path / "ran").exists()
    assert "seed: 5} # for spring\n" in (toy.root / "params.yaml").read_text()
    assert "seed: 800" in (toy.root / "params.yaml").read_text()
    assert toy.git("status", "--porcelain") == " M README.md\n"
    assert toy.git("rev-parse", "v2-from-ta^{}") == ta.git("rev-parse", "v2^{}")
    assert SavedVersion(toy.root, "v2-from-ta").read("data/slices/A1.csv") == b"4\n5"
    again = merge(toy, ta.archive)
    assert (again.commits, again.tags) == ([], {})

    sent = hand_off(toy.root, tmp_path / "next.tar.gz")
    assert (sorted(sent.snapshots), sent.without_results) == (["v1", "v2", "v2-from-ta"], [])
    assert toy.results() == toy.clean_results()
    # The TA takes the answer in turn, and is not given their own snapshot again.
    theirs = ta.copy(tmp_path / "theirs")
    assert list(merge(theirs, tmp_path / "next.tar.gz").tags) == ["v2-next"]
    assert SavedVersion(theirs.root, "HEAD").why_stale() is None


def test_a_true_conflict_or_unsaved_work_leaves_the_study_as_it_was(toy, ta):
    def refused(words):
        before = state_of(toy)
        with pytest.raises(InputError, match=words):
            merge(toy, ta.archive)
        assert state_of(toy) == before

    toy.write("data/raw/c.csv", "mine")
    refused(r"data/raw/c\.csv would be overwritten")
    toy.set("sections.A1.seed", 6)
    refused(r"params\.yaml would be overwritten")
    toy.edit(PLOT, "blue", "green")
    toy.git("commit", "--all", "--message", "Mine")
    refused(r"sections\.A1\.seed \(yours is 6, theirs is 5\); both sides changed src/.*plot\.py")


def test_nothing_in_the_archive_runs_or_lands_outside(toy, ta, tmp_path):
    theirs = ta.copy(tmp_path / "theirs")
    mark = f"touch '{tmp_path}/ran'"
    theirs.write(".gitattributes", "* filter=x merge=x diff=x\n")
    theirs.append(".dvc/config", f"[cache]\n    dir = {tmp_path}/ran\n")
    for folder in ("hooks", ".git/hooks"):
        for hook in ("post-checkout", "post-merge", "reference-transaction", "post-index-change"):
            theirs.write(f"{folder}/{hook}", f"#!/bin/sh\n{mark}\n")
            (theirs.root / folder / hook).chmod(0o755)
    theirs.git("-c", "core.hooksPath=none", "add", "--all")
    theirs.git("-c", "core.hooksPath=none", "commit", "--message", "Tools")
    for key in ["core.fsmonitor", "filter.x.smudge", "merge.x.driver", "diff.x.command"]:
        theirs.git("config", key, mark)
    theirs.write(".git/objects/info/alternates", str(tmp_path / "nowhere"))
    extra = [tarfile.TarInfo(f"{tmp_path}/ran"), tarfile.TarInfo("study/.git/refs/tags/link")]
    extra[1].type, extra[1].linkname = tarfile.SYMTYPE, str(tmp_path)
    extra.append(tarfile.TarInfo(f"study/.git/refs/tags/{'../' * 20}{tmp_path}/ran"))
    toy.git("config", "core.hooksPath", "hooks")
    settings = (toy.root / ".dvc/config").read_text()

    planned = merge(toy, packed(theirs, tmp_path / "a.tar.gz", extra))

    assert "hooks/post-merge" in planned.patch
    assert not (tmp_path / "ran").exists()
    assert (toy.root / ".dvc/config").read_text() == settings


@pytest.mark.parametrize("path", [".venv/lib/a.pth", "src/a.pyc", "link", "a.dvc", "b.dvc"])
def test_a_file_that_tools_would_run_or_follow_is_refused(toy, ta, tmp_path, path):
    theirs = ta.copy(tmp_path / "theirs")
    place = {"a.dvc": "../outside.csv", "b.dvc": "src/hidden.py"}.get(path)
    if path == "link":
        (theirs.root / path).symlink_to("..")
    else:
        theirs.write(path, f"outs: [{{md5: {'a' * 32}, path: {place}}}]")
    theirs.git("add", "--force", path)
    theirs.git("commit", "--message", "More")
    with pytest.raises(InputError, match="where no such file belongs"):
        merge(toy, packed(theirs, tmp_path / "a.tar.gz"))


def test_a_damaged_or_foreign_file_is_refused(toy, ta, tmp_path):
    theirs = ta.copy(tmp_path / "theirs")
    version = SavedVersion(theirs.root, "v2")
    cached = version.cache.place(version.checksums["reports/index.html"])
    cached.unlink()
    cached.write_text("not what its name says")
    packed(theirs, tmp_path / "altered.tar.gz")
    (tmp_path / "short.tar.gz").write_bytes(ta.archive.read_bytes()[:100_000])
    (tmp_path / "text.tar.gz").write_text("text")
    shutil.rmtree(theirs.root / ".dvc/cache")
    theirs.git("switch", "--orphan", "other")
    theirs.git("commit", "--allow-empty", "--message", "Another study")
    (theirs.root / ".dvc").mkdir(exist_ok=True)
    packed(theirs, tmp_path / "other.tar.gz")
    before = state_of(toy)
    cases = dict.fromkeys(["altered", "short", "text"], "is damaged")
    for name, words in (cases | {"other": "another study", "absent": "No such file"}).items():
        with pytest.raises(InputError, match=words):
            merge(toy, tmp_path / f"{name}.tar.gz")
    assert state_of(toy) == before


def test_a_plain_git_merge_needs_no_help_or_is_finished_by_knnlab(toy_at_v2, ta):
    toy = toy_at_v2
    toy.git("pull", "--no-rebase", "--no-edit", "--no-tags", ta.root)
    merged = toy.git("rev-parse", "HEAD:params.yaml")
    assert '+COLOUR = "red"' in finish_git_merge(toy.root).patch
    (toy.root / "data/raw/c.csv").unlink()

    toy.git("reset", "--hard", "v2")
    toy.git("config", "--remove-section", "merge.knnlab-settings")  # as in a new clone
    toy.git("config", "--remove-section", "merge.knnlab-generated")
    assert "CONFLICT" in toy.run("git", "merge", "FETCH_HEAD", check=False).stdout
    with pytest.raises(InputError, match="`knnlab merge` finishes"):
        take_snapshot(toy.root, "v3")
    assert "sections.A1.seed" in [change.name for change in finish_git_merge(toy.root).settings]
    assert toy.git("rev-parse", "HEAD:params.yaml") == merged
    assert toy.git("status", "--porcelain") == ""
    assert SavedVersion(toy.root, "HEAD^2").read("data/slices/A1.csv") == b"4\n5"
    assert (toy.root / "data/raw/c.csv").read_text() == "4\n5\n"


def test_a_true_conflict_in_a_plain_git_merge_names_the_setting(toy, ta):
    toy.set("sections.A1.seed", 6)
    toy.git("commit", "--all", "--message", "Mine")
    result = toy.run("git", "pull", "--no-rebase", ta.root, check=False)
    assert "both sides changed sections.A1.seed" in result.stderr
    with pytest.raises(InputError, match="git conflict; run `knnlab merge`"):
        load_params(toy.root / "params.yaml")
    with pytest.raises(InputError, match=r"sections\.A1\.seed .*`git merge --abort`"):
        finish_git_merge(toy.root)
