"""Rebuild a study from nothing in a temporary folder, and compare."""

import os
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from knnlab.tracking.own_rules import read_needs
from knnlab.tracking.receipts import KIT, digest, in_result_folder, read_receipts
from knnlab.versions.cache import copy_whole
from knnlab.versions.snapshot import SOURCES, code_paths, data_paths
from knnlab.versions.tools import build
from knnlab.versions.version import WorkingTree

_BYTECODE = shutil.ignore_patterns("__pycache__")


def verify(root: Path) -> tuple[dict[str, str], int]:
    """How each result differs from a clean build's, and how many were compared.

    The study itself is only read.
    """
    present = read_receipts(root).results
    with TemporaryDirectory(prefix="knnlab-verify-") as scratch:
        # As deep as the study, so that a table at ../tables/x.csv has a place too.
        clean = Path(scratch, *root.parts[1:])
        for name in SOURCES:
            if (root / name).is_dir():
                shutil.copytree(root / name, clean / name, ignore=_BYTECODE)
            else:
                copy_whole(root / name, clean / name)
        for path in filter(lambda path: (root / path).is_file(), code_paths(root)):
            copy_whole(root / path, clean / path)
        named = {value for value in WorkingTree(root).settings.values() if isinstance(value, str)}
        for table in named.union(data_paths(root)) - present - set(read_needs(root).made):
            link = Path(os.path.normpath(clean / table))
            if link.is_relative_to(scratch) and os.path.isfile(root / table) and not link.exists():  # noqa: PTH113
                link.parent.mkdir(parents=True, exist_ok=True)
                link.symlink_to(root / table)
        build(clean, "all", *(["kit"] if (root / KIT).is_dir() else []))
        expected = {path: digest(clean / path) for path in read_receipts(clean).results}
    problems = {}
    for path in sorted(expected.keys() | present):
        found = digest(root / path)
        if found == expected.get(path) or not in_result_folder(path):
            continue
        problems[path] = "left over" if path not in expected else "differs" if found else "missing"
    return problems, len(expected)
