"""Remove the results that nothing needs any more, and keep a copy of any that was edited."""

import json
import shutil
import subprocess
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from functools import cached_property
from pathlib import Path

from knnlab.tracking.audit import Audit
from knnlab.tracking.receipts import (
    METRICS,
    Digests,
    Receipts,
    digest,
    in_result_folder,
    read_if_there,
)

SET_ASIDE = Path("set-aside")
# What has been built here, which is still known once a receipt is replaced or deleted.
_MEMORY = Path(".snakemake/built.json")


class Results:
    """The files that jobs have written in the current folder, as a run found them."""

    def __init__(self, audit: Audit) -> None:
        self._audit = audit
        self._copies = SET_ASIDE / datetime.now().strftime("%Y-%m-%d_%H.%M.%S.%f")
        self._protected: set[str] = set()
        self._recorded = audit.receipts.outputs
        self._remembered: Digests = {}
        with suppress(ValueError):
            self._remembered = json.loads(read_if_there(_MEMORY) or b"{}")
        self.remember(audit.receipts)

    def remember(self, receipts: Receipts) -> None:
        built = self._remembered | receipts.outputs
        _MEMORY.write_text(json.dumps({path: built[path] for path in built if _is_result(path)}))

    def all_files(self) -> set[str]:
        """A file that is only remembered may be the user's by now, so it counts by content."""
        found = {path for path, was in self._remembered.items() if self._audit.digest(path) == was}
        found |= {path.as_posix() for path in METRICS.glob("*_*.json") if _names_itself(path)}
        return set(filter(_is_result, found | self._audit.receipts.results))

    def protect(self, paths: Iterable[str]) -> None:
        """Copy each of these files that is not as a job or git left it."""
        for path in set(paths) - self._protected:
            as_built = (None, self._recorded.get(path), self._remembered.get(path))
            if self._audit.digest(path) not in as_built and path not in self._safe_in_git:
                (self._copies / path).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(path, self._copies / path)
                self._protected.add(path)

    def set_aside(self) -> list[str]:
        """A line for each copy whose file has since been replaced or deleted. The others go."""
        kept = []
        for path in sorted(self._protected):
            if digest(path) == digest(self._copies / path):
                _delete(self._copies / path)
            else:
                is_known = path in self._recorded or path in self._remembered
                how = "had been edited by hand" if is_known else "was there before its first build"
                kept.append(f"{path} {how}; your copy is {self._copies / path}")
        self._protected.clear()
        return kept

    def remove(self, paths: Iterable[str]) -> None:
        paths = set(filter(_is_result, paths))
        self.protect(path for path in paths if not path.startswith("reports/receipts/"))
        for path in paths:
            _delete(Path(path))

    @cached_property
    def _safe_in_git(self) -> set[str]:
        """Git checks out metrics, which then match no receipt."""
        return _git_files("--cached") - _git_files("--modified")


def _git_files(kind: str) -> set[str]:
    with suppress(OSError):
        command = ["git", "ls-files", "-z", kind, "--", METRICS.as_posix()]
        listed = subprocess.run(command, capture_output=True, check=False).stdout
        return set(listed.decode(errors="replace").split("\0"))
    return set()


def _is_result(path: str) -> bool:
    """A receipt may have come from someone else, so it cannot name just any file."""
    return in_result_folder(path) and Path(path).is_file()


def _names_itself(metrics: Path) -> bool:
    """Whether `section_A1.json` says `"section": "A1"`, which a user's copy of it does not.

    Metrics travel in git and receipts in DVC, so a clone can hold the one without the other.
    """
    kind, _, name = metrics.stem.partition("_")
    try:
        return kind in {"section", "dataset"} and json.loads(metrics.read_bytes())[kind] == name
    except (OSError, ValueError, LookupError, TypeError):
        return False


def _delete(file: Path) -> None:
    """Delete the file, and the folders that this leaves empty."""
    file.unlink()
    with suppress(OSError):
        for folder in file.parents[:-1]:
            folder.rmdir()
