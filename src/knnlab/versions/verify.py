"""Rebuild a study from nothing in a temporary folder, and compare."""

import os
from pathlib import Path
from tempfile import TemporaryDirectory

from knnlab.tracking.receipts import (
    KIT,
    digest,
    in_result_folder,
    raw_inputs,
    read_receipts,
    result_files,
)
from knnlab.versions.scaffold import copy_sources
from knnlab.versions.snapshot import SOURCES
from knnlab.versions.tools import build
from knnlab.versions.version import WorkingTree


def verify(root: Path) -> tuple[dict[str, str], int]:
    """How each result differs from a clean build's, and how many were compared.

    The study itself is only read.
    """
    present = read_receipts(root)
    with TemporaryDirectory(prefix="knnlab-verify-") as scratch:
        # As deep as the study, so that a table at ../tables/x.csv has a place too.
        clean = Path(scratch, *root.parts[1:])
        for name in SOURCES:
            copy_sources(root / name, clean / name)
        named = {value for value in WorkingTree(root).settings.values() if isinstance(value, str)}
        for table in (named | raw_inputs(present)) - result_files(present):
            link = Path(os.path.normpath(clean / table))
            if link.is_relative_to(scratch) and os.path.isfile(root / table) and not link.exists():  # noqa: PTH113
                link.parent.mkdir(parents=True, exist_ok=True)
                link.symlink_to(root / table)
        build(clean, "all", *(["kit"] if (root / KIT).is_dir() else []))
        expected = {path: digest(clean / path) for path in result_files(read_receipts(clean))}
    problems = {}
    for path in sorted(expected.keys() | result_files(present)):
        found = digest(root / path)
        if found == expected.get(path) or not in_result_folder(path):
            continue
        problems[path] = "left over" if path not in expected else "differs" if found else "missing"
    return problems, len(expected)
