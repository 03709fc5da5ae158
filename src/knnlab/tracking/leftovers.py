"""Find and remove results that nothing needs any more, and never a user's own file."""

import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from knnlab.tracking.receipts import Receipt, receipt_path

_METRICS = Path("reports/metrics")
_RESULT_FOLDERS = (Path("data/datasets"), Path("data/slices"), Path("figures"), Path("reports"))


def find_leftovers(receipts: Mapping[str, Receipt], goals: Iterable[str]) -> list[Path]:
    """The outputs, then the receipts, of jobs that lead to none of the goals."""
    needed: set[str] = set()
    waiting = list(goals)
    while waiting:
        if (job := waiting.pop()) not in needed:
            needed.add(job)
            waiting += receipts[job].upstream
    unneeded = sorted(receipts.keys() - needed)
    kept = {Path(path) for job in needed for path in receipts[job].outputs}
    made = {Path(path) for job in unneeded for path in receipts[job].outputs}
    made.update(filter(_names_itself, _METRICS.glob("*_*.json")))
    return sorted(made - kept) + [receipt_path(job) for job in unneeded]


def _names_itself(metrics: Path) -> bool:
    """Whether `section_A1.json` says `"section": "A1"`, which a user's copy of it does not.

    Metrics travel in git and receipts in DVC, so a clone can hold the one without the other.
    """
    kind, _, name = metrics.stem.partition("_")
    try:
        return json.loads(metrics.read_bytes())[kind] == name
    except (OSError, ValueError, LookupError, TypeError):
        return False


def remove_results(paths: Iterable[Path]) -> None:
    """Delete the files, and the folders that this leaves empty."""
    for path in paths:
        # A receipt may have come from someone else, so it cannot name just any file.
        if ".." in path.parts or not any(map(path.is_relative_to, _RESULT_FOLDERS)):
            continue
        path.unlink(missing_ok=True)
        with suppress(OSError):
            for folder in path.parents[:-1]:
                folder.rmdir()
