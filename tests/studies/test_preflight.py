import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from studies_on_disk import ENVIRONMENT, REPOSITORY, Study

from knnlab.errors import InputError
from knnlab.studies import preflight
from knnlab.studies.params import Params

CANCER = {"dataset": "breast_cancer", "positive": "malignant", "seed": 1}
CLINIC = {"path": "clinic.csv", "target": "outcome", "ignore": ["side"]}
ON_CLINIC = {"dataset": "clinic", "positive": "ill", "seed": 1}


@pytest.fixture(autouse=True)
def clinic_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    random = np.random.default_rng(0)
    outcome = ["well"] * 30 + ["ill"] * 17 + ["rare"] * 3
    rows = {
        "dose": random.normal(size=50),
        "ward": random.choice(["north", "south", "east"], 50),
        "side": ["test" if row < 5 else "train" for row in range(50)],
        "country": "Peru",
        "outcome": outcome,
    }
    pd.DataFrame(rows).to_csv("clinic.csv", index=False)
    (tmp_path / "pulled.csv.dvc").touch()


def check(up_to_date=False, **settings):
    preflight.check_against_data(Params(**settings), lambda job: up_to_date)


def refusal(**settings):
    with pytest.raises(InputError) as caught:
        check(**settings)
    assert "\n" not in str(caught.value)
    return str(caught.value)


@pytest.mark.parametrize(
    ("section", "words"),
    [
        (CANCER | {"dataset": "breast_canser"}, "did you mean 'breast_cancer'?"),
        (CANCER | {"columns": "meen *"}, "no column matches 'meen *'"),
        (CANCER | {"columns": ["mean aera"]}, "did you mean 'mean area'?"),
        (CANCER | {"columns": []}, "empty"),
        (CANCER | {"positive": "malign"}, "did you mean 'malignant'?"),
        (CANCER | {"max_k": 319}, "max_k is 319, but a fold has at most 318 training rows"),
        (CANCER | {"max_k": 30, "max_rows": 50}, "at most 28 training rows"),
        (ON_CLINIC | {"positive": "rare"}, "too few rows in class 'rare' to split (3; it takes 8)"),
        (ON_CLINIC | {"columns": ["outcome"]}, "it holds the class"),
        (ON_CLINIC | {"columns": ["dose", "country"]}, "'country' is not a feature"),
    ],
)
def test_a_bad_section_is_named_with_its_cause(section, words):
    message = refusal(sections={"A1": section}, datasets={"clinic": CLINIC})
    assert message.startswith("params.yaml: sections.A1: ") and words in message


@pytest.mark.parametrize(
    ("roles", "words"),
    [
        ({"group": "ward"}, "too few groups of 'ward'"),
        ({"split": "side", "ignore": []}, "too few test rows in class 'ill'"),
    ],
)
def test_groups_and_fixed_splits_must_leave_each_class_enough(roles, words):
    assert words in refusal(sections={"A1": ON_CLINIC}, datasets={"clinic": CLINIC | roles})


def test_a_slice_with_too_many_cells_is_refused(monkeypatch):
    monkeypatch.setattr("knnlab.studies.sections.checks.MOST_SLICE_VALUES", 199)
    section = ON_CLINIC | {"columns": ["dose", "ward"]}
    assert "50 rows of 4 columns" in refusal(sections={"A1": section}, datasets={"clinic": CLINIC})


@pytest.mark.parametrize(
    ("name", "entry", "words"),
    [
        ("Iris", CLINIC, "'iris' is a bundled dataset"),
        ("clinic", CLINIC | {"path": "gone.csv"}, "no file gone.csv"),
        ("clinic", CLINIC | {"path": "pulled.csv"}, "`dvc checkout` or `dvc pull`"),
        ("clinic", CLINIC | {"target": "outcom"}, "did you mean 'outcome'?"),
    ],
)
def test_a_bad_dataset_is_named_with_its_cause(name, entry, words):
    message = refusal(datasets={name: entry})
    assert message.startswith(f"params.yaml: datasets.{name}: ") and words in message


def test_the_curse_slice_is_checked():
    wanted = {"dataset": "iris", "columns": "mean *"}
    assert "curse: no column matches 'mean *'" in refusal(curse=wanted)
    curse = {"dataset": "clinic", "columns": "*"}
    assert "class 'rare'" in refusal(curse=curse, datasets={"clinic": CLINIC})


def test_the_largest_k_that_fits_is_allowed():
    check(sections={"A1": CANCER | {"max_k": 318}, "C1": ON_CLINIC}, datasets={"clinic": CLINIC})


def test_a_table_is_not_read_while_its_jobs_are_up_to_date():
    check(True, sections={"A1": ON_CLINIC}, datasets={"clinic": CLINIC | {"path": "gone.csv"}})


def test_the_default_study_is_checked_without_the_heavy_libraries():
    program = (
        "import sys; from knnlab.studies.params import load_params;"
        "from knnlab.studies.preflight import check_against_data;"
        "check_against_data(load_params(), lambda job: False);"
        "assert not {'pandas', 'sklearn', 'matplotlib'} & sys.modules.keys()"
    )
    subprocess.run([sys.executable, "-c", program], cwd=REPOSITORY, env=ENVIRONMENT, check=True)


def test_snakemake_stops_with_the_one_line_before_any_job(tmp_path):
    study = Study.unbuilt(tmp_path / "study")
    study.set("sections.B1.max_k", 400)
    result = study.run("snakemake", "--cores", "1", check=False)
    assert result.returncode and not study.results()
    assert result.stderr.splitlines()[-1].startswith(
        "error: params.yaml: sections.B1: max_k is 400"
    )
