"""Run Snakemake or DVC in a process that is forked from one which has imported them.

The imports take longer than most of the tests' builds.
"""

import atexit
import multiprocessing
import os
import subprocess
import sys
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

PROGRAMS = {"snakemake": "snakemake.cli", "dvc": "dvc.cli"}

_context = multiprocessing.get_context("forkserver")
_context.set_forkserver_preload([*PROGRAMS.values(), "snakemake.api", "dvc.repo", "dvc.commands"])


def run_forked(command, folder, environment):
    """As `subprocess.run`, with the output captured as text."""
    with TemporaryDirectory() as scratch:
        files = [Path(scratch, "stdout"), Path(scratch, "stderr")]
        arguments = list(map(str, command)), folder, environment, files
        process = _context.Process(target=_main, args=arguments)
        process.start()
        process.join()
        return subprocess.CompletedProcess(command, process.exitcode, *map(Path.read_text, files))


def _main(command, folder, environment, files):
    for number, file in enumerate(files, 1):
        os.dup2(os.open(file, os.O_WRONLY | os.O_CREAT | os.O_APPEND), number)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    sys.argv = command
    try:
        sys.exit(import_module(PROGRAMS[command[0]]).main())
    finally:
        atexit._run_exitfuncs()  # which multiprocessing would skip
