import pytest
from studies_on_disk import REPOSITORY, Study

from knnlab.errors import InputError
from knnlab.studies.params import load_params
from knnlab.versions.scaffold import make_study
from knnlab.versions.tools import DVC_CONFIG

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


def test_dvc_sends_nothing_home():
    assert b"analytics = false" in DVC_CONFIG
    assert b"check_update = false" in DVC_CONFIG
    assert (REPOSITORY / ".dvc/config").read_bytes().startswith(DVC_CONFIG)
