import os

import pytest
from studies_on_disk import REPOSITORY, Study
from toy_study import configure_git

from knnlab.errors import InputError
from knnlab.studies.params import load_params
from knnlab.versions import tools
from knnlab.versions.scaffold import make_study
from knnlab.versions.tools import DVC_CONFIG, git, require_versioning
from knnlab.versions.trees import files_of

MAKE = """import pathlib, sys
from knnlab.versions.scaffold import make_study
make_study(pathlib.Path(sys.argv[1]))"""


def test_other_files_in_the_folder_are_neither_touched_nor_committed(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    make_study(tmp_path)
    assert Study(tmp_path).run("git", "status", "--porcelain").stdout == "?? notes.txt\n"


@pytest.mark.parametrize("name", ["params.yaml", "README.md", "src", ".git", "figures"])
def test_nothing_is_overwritten(tmp_path, name):
    (tmp_path / name).write_text("mine")
    with pytest.raises(InputError, match="exists already"):
        make_study(tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_a_study_made_from_a_study_does_not_name_its_tables(toy, tmp_path):
    toy.add_table()
    toy.run("env", "PYTHONPATH=src", "python", "-c", MAKE, tmp_path / "next")
    settings = load_params(tmp_path / "next/params.yaml")
    assert (list(settings.sections), settings.datasets) == (["A1"], {})


def test_a_study_suits_dvc_and_runs_whatever_gits_defaults(tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_DEFAULT_HASH", "sha256")
    configure_git(monkeypatch, {"core.fileMode": "false", "init.defaultRefFormat": "reftable"})
    make_study(tmp_path)
    assert files_of(tmp_path, "HEAD")["run"].mode == "100755"
    assert git(tmp_path, "rev-parse", "--show-object-format") == "sha1"
    assert not (tmp_path / ".git/reftable").exists()


def test_a_failure_to_sign_leaves_nothing_behind(tmp_path, monkeypatch):
    configure_git(monkeypatch, {"commit.gpgSign": "true", "gpg.program": "false"})
    (tmp_path / "data").mkdir()
    (tmp_path / "data/mine.csv").write_text("mine")
    for folder in (tmp_path, tmp_path / "new/course"):
        with pytest.raises(InputError, match=r"sign.*no study was made"):
            make_study(folder)
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["data", "mine.csv"]


def test_another_users_study_and_an_old_git_are_named_as_such(saved_toys, monkeypatch):
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    with pytest.raises(InputError, match=r"another user owns it.*--add safe\.directory"):
        require_versioning(saved_toys["one"].root)
    monkeypatch.setattr(tools, "OLDEST_GIT", (99, 0))
    with pytest.raises(InputError, match=r"too old; install 99\.0"):
        require_versioning(saved_toys["one"].root)


def test_dvc_sends_nothing_home():
    assert b"analytics = false" in DVC_CONFIG
    assert b"check_update = false" in DVC_CONFIG
    assert (REPOSITORY / ".dvc/config").read_bytes().startswith(DVC_CONFIG)
