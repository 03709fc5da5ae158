"""knnlab installed outside the checkout. These tests need a package index, as `./run` does."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from studies_on_disk import ENVIRONMENT, REPOSITORY, Study

OUTSIDE = {
    name: value for name, value in ENVIRONMENT.items() if name not in {"PYTHONPATH", "VIRTUAL_ENV"}
}


def shell(script, folder, **variables):
    result = subprocess.run(
        ["bash", "-euo", "pipefail", "-c", script],
        cwd=folder,
        env=OUTSIDE | {name: str(value) for name, value in variables.items()},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    )
    assert result.returncode == 0, result.stdout
    return result.stdout


def find_python(version, folder):
    found = shell(f"uv python find --system {version} 2>/dev/null || true", folder).strip()
    pyenv = Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv"))
    candidates = [found, *sorted(pyenv.glob(f"versions/{version}.*/bin/python"))]
    return next(filter(None, candidates), None) or pytest.skip(f"Python {version} is not installed")


@pytest.fixture
def desk(tmp_path):
    """A folder that holds `checkout`, a git repository of the working tree as it is now."""
    folder = tmp_path / "bureau d'été"
    listed = Study(REPOSITORY).run("git", "ls-files", "-z", "-co", "--exclude-standard").stdout
    for name in listed.split("\0"):
        if (REPOSITORY / name).is_file():
            (tmp_path / "checkout" / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(REPOSITORY / name, tmp_path / "checkout" / name)
    shell("git init -q && git add . && git commit -qm All", tmp_path / "checkout")
    folder.mkdir()
    return folder


def install(requirement, version, desk):
    """Returns the PATH of a new environment. The lock makes its results comparable with ours."""
    script = """uv venv -q --python "$python" env
        uv pip install -q --python env --constraints ../checkout/requirements.lock "$requirement"
        rm -rf ../checkout"""
    shell(script, desk, python=find_python(version, desk), requirement=requirement)
    return f"{desk / 'env/bin'}{os.pathsep}{OUTSIDE['PATH']}"


def test_a_wheel_on_python_3_11_gives_the_same_bytes_with_one_core(desk, built):
    shell("uv build -q --out-dir .. ../checkout", desk)
    path = install(next(desk.parent.glob("*.whl")), "3.11", desk)
    script = """knnlab init 'mon étude' && cd 'mon étude'
        snakemake --cores 1
        knnlab snapshot first
        knnlab diff first --fail-on-change
        knnlab handoff ../ta.tar.gz
        test -z "$(git status --porcelain)"
    """
    # With no font cache yet, as on a machine that has never drawn a figure.
    shell(script, desk, PATH=path, MPLCONFIGDIR=desk / "fonts")
    assert Study(desk / "mon étude").results() == built.results()


def test_the_walk_through_from_a_git_url_on_python_3_13(desk, built):
    path = install(f"knnlab[kit] @ git+{(desk.parent / 'checkout').as_uri()}", "3.13", desk)
    page = (REPOSITORY / "docs/versions.md").read_text(encoding="utf-8")
    walk_through = page.split("\n## ")[1]
    steps = re.findall(r"```sh\n(.*?)```", walk_through, flags=re.DOTALL)

    shell(steps[0], desk, PATH=path)
    assert Study(desk / "course").results() == built.results()
    said = shell("".join(steps[1:-1]), desk / "course", PATH=path)
    assert re.search(r"answers changed in the key of section B1", said)
    assert "section A1" not in said
    assert "Iris, accuracy against k" in (desk / "course/dvc_plots/index.html").read_text(
        encoding="utf-8"
    )

    said = shell(steps[-1], desk)
    assert "Nothing to be done" in said
    assert "figures changed" in said
    theirs = Study(desk / "for-the-ta")
    assert theirs.results() == Study(desk / "course").results()
    assert "reports/kit/B1/staff/autograder.zip" in theirs.results()
