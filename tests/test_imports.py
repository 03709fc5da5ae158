import subprocess
import sys

import pytest
from studies_on_disk import ENVIRONMENT

import knnlab


@pytest.mark.parametrize("command", [["-c", "import knnlab"], ["-m", "knnlab", "--help"]])
def test_starting_up_loads_no_heavy_library(command):
    result = subprocess.run(
        [sys.executable, "-X", "importtime", *command],
        env=ENVIRONMENT,
        capture_output=True,
        text=True,
        check=True,
    )
    loaded = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "knnlab" in loaded
    assert not loaded & {"sklearn", "matplotlib", "pandas", "numba", "dvc"}


@pytest.mark.parametrize("name", knnlab.__all__)
def test_each_public_name_loads_on_first_use(name):
    assert getattr(knnlab, name).__name__ == name
