"""Make the result folders ready for DVC to save.

DVC saves whole folders. What it has saved it also shares, and deletes at a checkout, so it must
never see a file of the user's.
"""

import re
from collections.abc import Mapping
from pathlib import Path

from knnlab.tracking.receipts import (
    RESULT_FOLDERS,
    Receipt,
    is_saved_by_dvc,
    read_if_there,
    result_files,
)

# DVC wants each folder that dvc.yaml names, even one that a study with no sections leaves empty.
_MAY_BE_EMPTY = ("data/slices", "reports/keys", "reports/worksheets")
_HEADING = b"# Your own files, which knnlab hides from DVC. It rewrites the lines below.\n"


def prepare_for_dvc(root: Path, receipts: Mapping[str, Receipt]) -> None:
    for name in _MAY_BE_EMPTY:
        (root / name).mkdir(parents=True, exist_ok=True)
    results = {root / path for path in result_files(receipts)}
    for folder in (root / name for name in RESULT_FOLDERS):
        found = {path for path in folder.rglob("*") if path.is_symlink() or not path.is_dir()}
        own = [path for path in found - results if is_saved_by_dvc(path.relative_to(root))]
        _hide(folder / ".dvcignore", own)


def _hide(rules: Path, paths: list[Path]) -> None:
    """The rules are outside git, so they stay in force when another version is checked out."""
    content = (read_if_there(rules) or b"").partition(_HEADING)[0]
    if set(paths) - {rules}:
        # DVC refuses a folder in which it sees such rules, so they hide themselves too.
        hidden = sorted(path.relative_to(rules.parent) for path in {*paths, rules})
        content += b"\n" if content and not content.endswith(b"\n") else b""
        content += _HEADING + b"".join(map(_pattern, hidden))
    if content:
        rules.write_bytes(content)
    else:
        rules.unlink(missing_ok=True)


def _pattern(path: Path) -> bytes:
    # DVC drops a leading backslash here, so what is special becomes "any character".
    return b"/" + re.sub(r"[][*\\\s]", "?", path.as_posix()).encode(errors="replace") + b"\n"
