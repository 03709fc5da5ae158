"""The tests, and the zip that Gradescope runs them from."""

import inspect
import io
import json
import tempfile
import zipfile
from pathlib import Path

from otter.generate import main as generate

from knnlab.kit import marking
from knnlab.kit.environment import requirements
from knnlab.kit.notebooks import literal
from knnlab.kit.questions import STEPS
from knnlab.studies.sections.settings import KitSettings

_CONFIG = {"show_hidden": True}  # the hints appear once the grades are published
_PROGRAMS = {"setup.sh", "run_autograder"}

# Stands beside the notebook as google/colab.py, so that a cell which uploads its data still runs.
_COLAB = """
from pathlib import Path
from types import SimpleNamespace

files = SimpleNamespace(upload=lambda *_, **__: {"data.csv": Path("data.csv").read_bytes()})
drive = SimpleNamespace(mount=lambda *_, **__: None)
"""
_PUBLIC_CASE = """
from inspect import stack

from otter.execute import Checker
from otter.test_files import test_case

OK_FORMAT = False
name = {step!r}

# otter keeps a step's first result, so one from a student's own otter.Notebook must not be kept.
if any(call.frame.f_globals.get("__name__") == "otter.check.notebook" for call in stack(0)):
    Checker.disable_tracking()
else:
    Checker.enable_tracking()


@test_case(name="form of the answers", points=0)
def test_form(env):
    Submission(env, SCHEME).check_form({answers!r})
"""
_HIDDEN_CASE = """

@test_case(name={title!r}, points={points}, hidden=True)
def test_{number}(env):
    Submission(env, SCHEME).mark({title!r})
"""


def autograder_zip(scheme: marking.Scheme, data: str, settings: KitSettings) -> bytes:
    """otter's own set-up files with our tests and data. `knnlab grade` runs its marker.py."""
    marker = f"{inspect.getsource(marking)}\n\nSCHEME = {literal(scheme)}\n"
    files = _generated_files(settings) | {"marker.py": marker}
    files |= {"files/data.csv": data, "files/google/colab.py": _COLAB}
    for step, questions in STEPS.items():
        answers = [name for question in questions for name in question.answers]
        cases = [_HIDDEN_CASE.format(number=n, **q._asdict()) for n, q in enumerate(questions, 1)]
        public = _PUBLIC_CASE.format(step=step, answers=answers)
        files[f"tests/{step}.py"] = "".join([marker, public, *cases])
    buffer = io.BytesIO()
    # No dates, no order from the file system, and no compression, whose bytes vary with zlib.
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in sorted(files.items()):
            entry = zipfile.ZipInfo(name)
            entry.create_system = 3  # Unix, whatever this machine is
            entry.external_attr = (0o100755 if name in _PROGRAMS else 0o100644) << 16
            archive.writestr(entry, content)
    return buffer.getvalue()


def _generated_files(settings: KitSettings) -> dict[str, str]:
    with tempfile.TemporaryDirectory() as folder:
        config, pins, output = (Path(folder, name) for name in ("config", "pins", "output"))
        config.write_text(json.dumps(_CONFIG))
        pins.write_text("\n".join(requirements(settings)))
        generate(
            tests_dir=folder,
            output_path=str(output),
            config=str(config),
            requirements=str(pins),
            no_environment=True,
            python_version=settings.python,
        )
        with zipfile.ZipFile(output) as archive:
            return {name: archive.read(name).decode() for name in archive.namelist()}
