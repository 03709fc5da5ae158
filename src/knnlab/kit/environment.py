"""A Python with the students' libraries, made once by uv and kept in the user's cache."""

import hashlib
import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from knnlab.errors import InputError
from knnlab.studies.sections.settings import KitSettings

# This IPython keeps each cell's error, for the feedback to quote. tqdm.notebook needs the widgets.
_NOTEBOOK_TOOLS = ["ipython>=9.19,<10", "ipywidgets"]
_WITHOUT_UV = "or mark under this machine's versions with --installed"


def requirements(settings: KitSettings) -> list[str]:
    """All that notebooks are marked under, here and on Gradescope."""
    return [*settings.requirements, *_NOTEBOOK_TOOLS]


def students_python(settings: KitSettings, say: Callable[[str], None]) -> Path:
    """A Python with the kit's libraries. Only its first use fetches them."""
    found = _uv("python", "find", "--system", "--no-project", settings.python)
    base = found.stdout.strip() if found.returncode == 0 else sys.executable
    running = "{}.{}".format(*sys.version_info)
    if found.returncode and running != settings.python:
        say(
            f"Students use Python {settings.python}, which is not installed, so this uses "
            f"{running}. `uv python install {settings.python}` adds it."
        )
    wanted = requirements(settings)
    key = hashlib.sha256("\n".join([os.path.realpath(base), *wanted]).encode()).hexdigest()[:16]
    folder = user_cache_path("knnlab", ensure_exists=True) / f"marking-{key}"
    python, complete = folder / "bin/python", folder / "complete"
    with FileLock(f"{folder}.lock"):
        if not (complete.exists() and python.exists()):
            say(f"Fetching the students' libraries, once, into {folder}: {' '.join(wanted)}")
            shutil.rmtree(folder, ignore_errors=True)
            for command in [
                ["venv", "--no-project", "--python", base, str(folder)],
                ["pip", "install", "--python", str(python), *wanted],
            ]:
                if (result := _uv(*command)).returncode:
                    raise InputError(
                        f"uv could not install them ({' '.join(result.stderr.split())[:400]}); "
                        f"check the network and `kit` in params.yaml, {_WITHOUT_UV}"
                    )
            complete.touch()
    return python


def _uv(*arguments: str) -> subprocess.CompletedProcess[str]:
    uv = shutil.which("uv", path=Path(sys.executable).parent) or shutil.which("uv")
    if uv is None:
        raise InputError(f"uv is not installed; `pip install uv`, {_WITHOUT_UV}")
    command = [uv, "--no-python-downloads", "--color", "never", *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=False)
