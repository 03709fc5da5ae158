"""What the `knnlab` command does whatever its subcommand."""

import subprocess
import sys
import tomllib

import pytest
from studies_on_disk import ENVIRONMENT, REPOSITORY
from typer.testing import CliRunner

from knnlab.cli.app import app

PROGRAM = """
import errno, os, signal
from knnlab.cli.app import app, main

@app.command()
def go():
    try:
        {fault}
    except BaseException as error:
        {handling}

main()
"""
CTRL_C = "signal.raise_signal(signal.SIGINT)"
FULL = "raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))"


def run(fault, handling="raise"):
    program = PROGRAM.format(fault=fault, handling=handling)
    return subprocess.run(
        [sys.executable, "-c", program, "go"], env=ENVIRONMENT, capture_output=True, text=True
    )


def test_the_version_is_the_projects():
    project = tomllib.loads((REPOSITORY / "pyproject.toml").read_text())["project"]
    assert CliRunner().invoke(app, ["--version"]).output == f"knnlab {project['version']}\n"


@pytest.mark.parametrize("handling", ["raise", "raise ImportError('wrapped') from None"])
@pytest.mark.parametrize(
    ("fault", "status", "line"),
    [
        (CTRL_C, 130, "interrupted"),
        (FULL, 2, "error: the disk is full; free some space, then try again"),
    ],
)
def test_ctrl_c_and_a_full_disk_get_one_line(fault, handling, status, line):
    result = run(fault, handling)
    assert (result.returncode, result.stderr) == (status, f"{line}\n")


def test_a_bug_keeps_its_traceback():
    assert "ZeroDivisionError" in run("1 / 0").stderr
