"""knnlab installed outside the checkout. These tests need a package index, as `./run` does.

`.ci/lowest` does the same on Python 3.11, from a folder.
"""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from studies_on_disk import ENVIRONMENT, QUICK_START, REPOSITORY, Study

OUTSIDE = {name: value for name, value in ENVIRONMENT.items() if name != "VIRTUAL_ENV"}
OUTSIDE["PYTHONPATH"] = str(QUICK_START)  # and not the checkout's src/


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
    for candidate in filter(None, [found, *sorted(pyenv.glob(f"versions/{version}.*/bin/python"))]):
        return candidate
    return pytest.skip(f"needs Python {version}")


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


def test_the_walk_through_from_a_git_url_on_python_3_13(desk, built):
    path = install(f"knnlab[kit] @ git+{(desk.parent / 'checkout').as_uri()}", "3.13", desk)
    page = (REPOSITORY / "docs/versions.md").read_text(encoding="utf-8")
    walk_through = page.split("\n## ")[1]
    steps = re.findall(r"```sh\n(.*?)```", walk_through, flags=re.DOTALL)
    course = Study(desk / "course")

    # It starts from our results, but for one section's, which this Python must make byte for byte.
    head_start = 'cp -R "$built"/{data,figures,reports} . && rm data/slices/B1.csv'
    steps[0] = steps[0].replace("cd course\n", f"cd course\n{head_start}\n")
    # With no font cache yet, as on a machine that has never drawn a figure.
    said = shell(steps[0], desk, PATH=path, built=built.root, MPLCONFIGDIR=desk / "fonts")
    assert set(re.findall(r"stale: (.+)", said)) == {"data/slices/B1.csv is missing"}
    assert built.results().items() <= course.results().items()

    said = shell(steps[1], course.root, NUMBA_DISABLE_JIT=1)  # a section needs no compiled code
    assert "Nothing to be done" in said
    assert re.search(r"Only B1's seed changed, .* reissue its key, kit and worksheets", said)
    assert "Section A1" not in said

    said = shell(steps[2], course.root, PATH=path)
    assert re.search(r"week-2 .* sections.A1.seed: 701 → 11", said), said
    of_b1 = {p: was for p, was in Study(desk / "for-the-ta").results().items() if "B1" in p}
    assert "reports/kit/B1/staff/autograder.zip" in of_b1
    assert of_b1.items() <= course.results().items()
    assert "Iris, accuracy against k" in (course.root / "dvc_plots/index.html").read_text()

    # Stand in for a newer release.
    [package] = desk.glob("env/lib/*/site-packages/knnlab")
    script = package / "_study/scripts/report.py"
    newer = script.read_text() + "\n# A later release.\n"
    script.unlink()  # it may be a link into the installer's cache
    script.write_text(newer)
    said = shell(steps[3], course.root, PATH=path)
    assert "The code changed, but no metric did" in said
    assert (course.root / "scripts/report.py").read_text() == newer
    assert shell("git rev-list --count week-2..", course.root) == "1\n"
