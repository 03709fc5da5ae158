import shutil

import pytest
from messy_tables import clinic
from studies_on_disk import REPOSITORY, Study

from knnlab.cli.adding import add_table
from knnlab.errors import InputError
from knnlab.io.settings import TableSettings
from knnlab.studies.params import load_params


@pytest.fixture(scope="module")
def blank(tmp_path_factory):
    study = Study(tmp_path_factory.mktemp("blank"))
    for name in ("Snakefile", "params.yaml", ".gitignore"):
        shutil.copy(REPOSITORY / name, study.root)
    (study.root / ".dvc").mkdir()
    for name in ("config", ".gitignore"):
        shutil.copy(REPOSITORY / ".dvc" / name, study.root / ".dvc")
    study.run("git", "init")
    study.run("git", "add", ".")
    study.run("git", "commit", "--message", "Start")
    return study


@pytest.fixture
def here(blank, tmp_path, monkeypatch):
    study = blank.copy(tmp_path / "étude 1")
    monkeypatch.chdir(study.root)
    return study


@pytest.fixture
def file(tmp_path):
    clinic().to_csv(tmp_path / "clinic.csv", index=False)
    return tmp_path / "clinic.csv"


def add(file, name=None, replace=False, **options):
    add_table(TableSettings(path=str(file), **{"target": "class"} | options), name, replace)


def state(study):
    files = [study.root / "params.yaml", *study.root.glob("data/raw/*")]
    return {path: path.read_bytes() for path in files}, study.run("git", "status", "-s").stdout


def test_the_command_copies_tracks_and_enters_the_table(here, file):
    file = file.rename(file.with_name("Données 2024 (v1.2).CSV"))
    before = (here.root / "params.yaml").read_text()
    said = here.run("knnlab", "add", file, "--target", "Class", "--ignore", "site").stdout
    path = "data/raw/Données_2024_v1_2.csv"
    entry = f"datasets:\n  Données_2024_v1_2: {{path: {path}, target: Class, ignore: [site]}}"
    assert (here.root / "params.yaml").read_text() == before.replace("datasets: {}", entry)
    assert (here.root / path).read_bytes() == file.read_bytes()
    tracked = here.run("git", "ls-files", "-z", "data").stdout
    assert tracked == f"data/raw/.gitignore\0{path}.dvc\0"
    assert "60 rows, 3 classes" in said and "snakemake --cores 4" in said


def test_a_new_version_needs_replace_and_keeps_the_other_settings(here, file):
    add(file, ignore=["site"])
    here.set("datasets.clinic.seed", 7)
    before = state(here)
    with pytest.raises(InputError, match="has the target 'class'; pass --replace"):
        add(file, target="site")
    clinic(rows=90).to_csv(file, index=False)
    with pytest.raises(InputError, match=r"another table called 'clinic'.*--replace"):
        add(file, name="Clinic")
    assert state(here) == before

    add(file, replace=True, categorical=["age"])
    entry = load_params().datasets["clinic"]
    assert (entry.seed, entry.ignore, entry.categorical) == (7, ("site",), ("age",))
    assert (here.root / entry.path).read_bytes() == file.read_bytes()
    assert f"size: {file.stat().st_size}" in (here.root / f"{entry.path}.dvc").read_text()


def test_a_table_in_data_raw_stays_there_and_the_command_works_from_any_folder(
    here, file, monkeypatch
):
    (here.root / "data/raw").mkdir(parents=True)
    monkeypatch.chdir(here.root / "data/raw")
    shutil.copy(file, "my table.csv")
    add("my table.csv")
    entry = load_params(here.root / "params.yaml").datasets["my_table"]
    assert entry.path == "data/raw/my table.csv"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"target": "clas"}, "did you mean 'class'"),
        ({"target": "mass"}, "continuous"),
        ({"name": "Iris"}, "bundled dataset; try --name my_Iris"),
        ({"name": "my clinic"}, "try --name my_clinic"),
        ({"name": "../clinic"}, "names files"),
        ({"name": "mine", "replace": True}, "data/raw/mine.csv holds other data"),
    ],
)
def test_a_refusal_changes_nothing(here, file, options, message):
    (here.root / "data/raw").mkdir(parents=True)
    (here.root / "data/raw/mine.csv").write_text("precious")
    before = state(here)
    with pytest.raises(InputError, match=message):
        add(file, **options)
    assert state(here) == before


def test_a_failure_in_the_last_step_undoes_the_others(here, file):
    before = state(here)
    (here.root / ".git/index.lock").touch()
    with pytest.raises(InputError, match="git failed"):
        add(file)
    assert state(here) == before
