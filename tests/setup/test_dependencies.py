"""pyproject.toml and the lock, against what the code imports."""

import ast
import sys
import tomllib
from importlib.metadata import packages_distributions

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from studies_on_disk import REPOSITORY

from knnlab.versions.pins import LOCK, pinned_versions

PROJECT = tomllib.loads((REPOSITORY / "pyproject.toml").read_text())["project"]
DECLARED = {
    canonicalize_name(Requirement(line).name)
    for line in [*PROJECT["dependencies"], *PROJECT["optional-dependencies"]["kit"]]
}
# Parts of a declared library's own interface, whose version that library chooses.
COME_WITH = {
    "IPython": "ipykernel",
    "PIL": "matplotlib",
    "cycler": "matplotlib",
    "dvc_data": "dvc",
    "llvmlite": "numba",
    "traitlets": "ipykernel",
}


def imported_packages(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module.partition(".")[0]


def test_each_imported_library_is_declared():
    providers = packages_distributions() | {name: [by] for name, by in COME_WITH.items()}
    undeclared = {
        package: path.name
        for folder in ("src", "scripts")
        for path in (REPOSITORY / folder).rglob("*.py")
        for package in set(imported_packages(path)) - {"knnlab", *sys.stdlib_module_names}
        if DECLARED.isdisjoint(map(canonicalize_name, providers.get(package, [])))
    }
    assert undeclared == {}


def test_the_lock_pins_each_library_and_holds_no_address():
    lock = (REPOSITORY / LOCK).read_text()
    assert pinned_versions(lock).keys() >= DECLARED
    assert "://" not in lock
