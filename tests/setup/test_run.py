"""`./run` with the real uv, on a tiny project whose libraries come from a folder."""

import os
import re
import shutil
import signal
import subprocess
import sys
import time
import tomllib
import zipfile
from pathlib import Path

import pytest
from studies_on_disk import ENVIRONMENT, REPOSITORY

UV = shutil.which("uv", path=ENVIRONMENT["PATH"])
TOOLS = "bash cat cksum dirname env grep mkdir mv paste rm sed sort tail touch".split()  # noqa: SIM905
PYPROJECT = """
[build-system]
requires = []
build-backend = "backend"
backend-path = ["."]

[project]
name = "tiny"
version = "1"
dependencies = ["base"]
optional-dependencies = {kit = ["kit"], cluster = ["cluster"], dev = ["dev"]}
"""
# The build stops where a test tells it to, which is in the middle of the installation.
BACKEND = """
import errno, os, pathlib, shutil, time

def build_editable(folder, *_, **__):
    pathlib.Path("building").touch()
    while os.path.exists("hold"):
        time.sleep(0.02)
    if os.path.exists("full"):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
    return os.path.basename(shutil.copy("tiny-1-py3-none-any.whl", folder))
"""


def write_wheel(folder, name, version, files, metadata=""):
    info = f"{name}-{version}.dist-info"
    files = files | {
        f"{info}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n{metadata}",
        f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    }
    record = "".join(f"{path},,{len(text)}\n" for path, text in files.items())
    with zipfile.ZipFile(folder / f"{name}-{version}-py3-none-any.whl", "w") as wheel:
        for path, text in (files | {f"{info}/RECORD": f"{record}{info}/RECORD,,\n"}).items():
            member = zipfile.ZipInfo(path)
            member.external_attr = 0o100755 << 16
            wheel.writestr(member, text)


class Machine:
    """A project, and a PATH that holds only what `run` may count on."""

    def __init__(self, folder):
        self.root, self.bin, self.index = folder / "l'étude [1]", folder / "bin", folder / "index"
        for made in (self.root, self.bin, self.index):
            made.mkdir()
        for tool in TOOLS:
            (self.bin / tool).symlink_to(shutil.which(tool))
        (self.bin / "python3").symlink_to(Path(sys.executable).resolve())
        (self.bin / "uv").symlink_to(UV)
        shutil.copy2(REPOSITORY / "run", self.root)
        (self.root / "pyproject.toml").write_text(PYPROJECT)
        (self.root / "backend.py").write_text(BACKEND)
        (self.root / "requirements.lock").write_text("base==1\ncluster==1\ndev==1\nkit==1\nuv==1\n")
        needs = "Requires-Dist: base\n"
        for extra in ("kit", "cluster", "dev"):
            needs += f"Provides-Extra: {extra}\nRequires-Dist: {extra} ; extra == '{extra}'\n"
            write_wheel(self.index, extra, 1, {f"{extra}.py": ""})
        write_wheel(self.root, "tiny", 1, {}, needs)
        for version in (1, 2):
            # Python checks bytecode by size and by the second, so the sizes differ.
            code = f"print('base {version}')" + "\n" * version
            write_wheel(self.index, "base", version, {"base.py": code})
        write_wheel(self.index, "uv", 1, {"uv-1.data/scripts/uv": f'#!/bin/sh\nexec "{UV}" "$@"'})
        self.environment = {
            "PATH": str(self.bin),
            "HOME": str(folder),
            "UV_OFFLINE": "1",
            "UV_PYTHON_DOWNLOADS": "never",
            "UV_FIND_LINKS": str(self.index),
            "PIP_CONFIG_FILE": os.devnull,
            "PIP_NO_INDEX": "1",
            "PIP_FIND_LINKS": str(self.index),
        }

    def start(self, *command):
        return subprocess.Popen(
            [self.root / "run", *(command or ["python", "-m", "base"])],
            cwd=self.index.parent,
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )

    def start_held(self):
        (self.root / "hold").touch()
        process = self.start()
        while not (self.root / "building").exists():
            assert process.poll() is None, process.stderr.read()
            time.sleep(0.02)
        return process

    def works(self, version=1):
        """Returns what the set-up said."""
        printed, said = self.start().communicate()
        assert printed == f"base {version}\n", said
        return said

    def refusal(self, *command):
        process = self.start(*command)
        said = process.communicate()[1]
        assert process.returncode == 1, said
        assert "Traceback" not in said
        return said.splitlines()[-1]

    def use_python(self, *without, disguise=""):
        """Put a Python on PATH that lacks some modules, or that runs `disguise` as it starts."""
        home = self.bin.parent / "python"
        subprocess.run([sys.executable, "-m", "venv", "--without-pip", home], check=True)
        hidden = f"import sys; sys.modules.update(dict.fromkeys({without})); {disguise}"
        (next(home.glob("lib/*/site-packages")) / "hide.pth").write_text(hidden)
        (self.bin / "python3").unlink()
        (self.bin / "python3").write_text(f'#!/bin/sh\nexec "{home}/bin/python" "$@"')
        (self.bin / "python3").chmod(0o755)

    def installed(self):
        return {path.stem for path in self.root.glob(".venv/lib/*/site-packages/[!_]*.py")}


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path)


def test_it_installs_the_locked_versions_once(machine):
    assert "Setting up" in machine.works()
    assert machine.installed() == {"base"}
    assert machine.works() == ""
    (machine.root / "requirements.lock").write_text("base==2\n")
    machine.works(version=2)
    machine.root = machine.root.rename(machine.root.with_name("moved"))
    assert "Setting up" in machine.works(version=2)


def test_an_extra_comes_when_it_is_needed_and_stays(machine):
    machine.start("snakemake", "--profile", "profiles/slurm").communicate()
    assert machine.installed() == {"base", "cluster"}
    assert machine.works() == ""
    (machine.root / "reports/kit").mkdir(parents=True)
    assert "with: cluster kit" in machine.works()
    assert machine.installed() == {"base", "cluster", "kit"}


@pytest.mark.parametrize(
    ("command", "extras"),
    {
        "snakemake --cores 4": "",
        "snakemake --cores 4 lecture figures/kitchen.png": "",
        "knnlab compare kit.csv --target grade": "",
        "dvc repro": "",
        "snakemake --cores 4 kit": "kit",
        "snakemake public -c4": "kit",
        "snakemake -c4 reports/kit/A1/staff/autograder.zip": "kit",
        "knnlab grade A1 work --out marks.csv": "kit",
        "python -m knnlab handoff ta.tar.gz": "kit",
        "otter run solution.ipynb": "kit",
        "snakemake --profile=profiles/slurm": "cluster",
        "snakemake --executor slurm kit": "kit cluster",
        "pytest": "dev kit cluster",
        "python -m pytest tests": "dev kit cluster",
        "ruff check .": "dev kit cluster",
    }.items(),
)
def test_the_extras_that_a_command_needs(command, extras):
    function = re.search(r"^extras_for\(\).*?^}", (REPOSITORY / "run").read_text(), re.S | re.M)[0]
    script = f"root=/nowhere\n{function}\nextras_for {command}"
    assert subprocess.check_output(["bash", "-c", script], text=True).split() == extras.split()
    project = tomllib.loads((REPOSITORY / "pyproject.toml").read_text())["project"]
    assert set(extras.split()) <= set(project["optional-dependencies"])


def test_an_extra_that_cannot_be_fetched_leaves_the_rest_working(machine):
    machine.works()
    shutil.rmtree(machine.index)
    machine.index.mkdir()
    assert "network" in machine.refusal("pytest")
    machine.works()


def test_without_pip_it_names_the_package_and_then_works(machine):
    (machine.bin / "uv").unlink()
    machine.use_python("pip", "ensurepip")
    assert "sudo apt install python3-venv" in machine.refusal()
    machine.use_python("pip")
    machine.works()


def test_a_python_without_wheels_is_passed_over(machine):
    machine.use_python(disguise="sys.version_info = (3, 15, 0, 'final', 0)")
    assert "install Python 3.13" in machine.refusal()
    (machine.bin / "python3.12").symlink_to(Path(sys.executable).resolve())
    machine.works()


def test_a_full_disk_gets_one_line(machine):
    (machine.root / "full").touch()
    _, *said = machine.start().communicate()[1].splitlines()
    assert len(said) == 1
    assert said[0].startswith("error: the disk is full")
    (machine.root / "full").unlink()
    machine.works()


@pytest.mark.parametrize(
    ("sent", "lines"),
    [
        (signal.SIGINT, ["Set-up was interrupted; run this again to finish it."]),
        (signal.SIGKILL, []),
    ],
)
def test_an_interrupted_set_up_is_finished_by_the_next(machine, sent, lines):
    process = machine.start_held()
    os.killpg(process.pid, sent)
    assert process.communicate()[1].splitlines()[1:] == lines
    (machine.root / "hold").unlink()
    machine.works()


def test_a_half_installed_library_is_installed_again(machine):
    machine.works()
    next(machine.root.glob(".venv/lib/*/site-packages/base.py")).unlink()
    (machine.root / ".venv/installed").write_text("")
    machine.works()


def test_two_at_once_set_up_once(machine):
    first, second = machine.start_held(), machine.start()
    assert second.stderr.readline().startswith("Waiting for another ./run")
    (machine.root / "hold").unlink()
    assert first.communicate()[0] == "base 1\n"
    assert second.communicate() == ("base 1\n", "")
