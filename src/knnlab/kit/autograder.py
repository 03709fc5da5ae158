"""The tests, and the zip that Gradescope runs them from."""

import inspect
import io
import json
import tempfile
import zipfile
from pathlib import Path
from typing import Any

import matplotlib
import numpy
import otter
import pandas
import scipy
import sklearn
from otter.generate import main as generate

from knnlab.kit import marking
from knnlab.kit.notebooks import literal
from knnlab.kit.questions import STEPS, Form

OTTER_REQUIREMENT = f"otter-grader=={otter.__version__}"
_PYTHON = "3.12"
_LIBRARIES = {
    "matplotlib": matplotlib,
    "numpy": numpy,
    "pandas": pandas,
    "scikit-learn": sklearn,
    "scipy": scipy,
}
_CONFIG = {"show_hidden": True}  # the hints appear once the grades are published
_PROGRAMS = {"setup.sh", "run_autograder"}

_PUBLIC_CASE = """
from otter.test_files import test_case

OK_FORMAT = False


@test_case(name="form of the answers", points=0)
def test_form(env):
    for answer, form in FORMS.items():
        read_answer(env, answer, *form)
"""
_HIDDEN_CASE = """

@test_case(name={title!r}, points={points}, hidden=True)
def test_{number}(env):
    Submission(env, SCHEME).mark({title!r})
"""


def self_check() -> str:
    """A public test's text, all but its `name` and `FORMS`."""
    return f"import numpy as np\n\n\n{inspect.getsource(marking.read_answer)}\n{_PUBLIC_CASE}"


def hidden_tests(forms: dict[str, dict[str, Form]], scheme: dict[str, Any]) -> dict[str, str]:
    """The text of each step's test file: the public case, then a hidden one for each question."""
    shared = f"{inspect.getsource(marking)}\n\nSCHEME = {literal(scheme)}\n"
    return {
        step: f"{shared}name = {step!r}\nFORMS = {literal(forms[step])}\n{_PUBLIC_CASE}"
        + "".join(
            _HIDDEN_CASE.format(number=number, **question._asdict())
            for number, question in enumerate(questions, start=1)
        )
        for step, questions in STEPS.items()
    }


def autograder_zip(tests: dict[str, str], data: str) -> bytes:
    """otter's own set-up files with our tests and data, pinned to the libraries in use here."""
    files = _generated_files() | {"files/data.csv": data.encode()}
    files |= {f"tests/{step}.py": text.encode() for step, text in tests.items()}
    buffer = io.BytesIO()
    # No dates, no order from the file system, and no compression, whose bytes vary with zlib.
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in sorted(files.items()):
            entry = zipfile.ZipInfo(name)
            entry.create_system = 3  # Unix, whatever this machine is
            entry.external_attr = (0o100755 if name in _PROGRAMS else 0o100644) << 16
            archive.writestr(entry, content)
    return buffer.getvalue()


def _generated_files() -> dict[str, bytes]:
    with tempfile.TemporaryDirectory() as folder:
        config, pins, output = (Path(folder, name) for name in ("config", "pins", "output"))
        config.write_text(json.dumps(_CONFIG))
        pins.write_text("\n".join(f"{name}=={m.__version__}" for name, m in _LIBRARIES.items()))
        generate(
            tests_dir=folder,
            output_path=str(output),
            config=str(config),
            requirements=str(pins),
            no_environment=True,
            python_version=_PYTHON,
        )
        with zipfile.ZipFile(output) as archive:
            return {name: archive.read(name) for name in archive.namelist()}
