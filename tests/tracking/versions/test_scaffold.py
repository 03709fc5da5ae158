import pytest
from studies_on_disk import REPOSITORY, Study

from knnlab.errors import InputError
from knnlab.tracking.tools import DVC_CONFIG
from knnlab.tracking.versions.scaffold import make_study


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


def test_dvc_sends_nothing_home():
    assert b"analytics = false" in DVC_CONFIG
    assert b"check_update = false" in DVC_CONFIG
    assert (REPOSITORY / ".dvc/config").read_bytes().startswith(DVC_CONFIG)
