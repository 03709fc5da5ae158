import subprocess
import sys

import pytest
from studies_on_disk import ENVIRONMENT, REPOSITORY

TESTS = """
import pytest

def test_passes():
    pass

def test_in_a_browser():
    pytest.skip("needs a browser")
"""


@pytest.mark.parametrize(("ci", "workers", "status"), [("", "0", 0), ("true", "1", 1)])
def test_a_skip_fails_in_ci_only(tmp_path, ci, workers, status):
    (tmp_path / "test_it.py").write_text(TESTS)
    path = f"{REPOSITORY / 'tests'}:{ENVIRONMENT['PYTHONPATH']}"
    result = subprocess.run(
        [sys.executable, "-m", "pytest", "-p", "conftest", "--assert=plain", "-n", workers],
        cwd=tmp_path,
        env=ENVIRONMENT | {"CI": ci, "PYTHONPATH": path},
        capture_output=True,
        text=True,
    )
    assert result.returncode == status, result.stdout
    assert ("needs a browser" in result.stdout) == bool(ci)
