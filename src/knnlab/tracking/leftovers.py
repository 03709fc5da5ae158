"""Find and remove results that nothing needs any more, and never a user's own file.

`python -m knnlab.tracking.leftovers JOB...` removes all results but those jobs'.
"""

import json
import sys
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from knnlab.tracking.receipts import (
    METRICS,
    Receipt,
    digest,
    in_result_folder,
    read_receipts,
    receipts_in,
    result_files,
)

# A copy of each receipt written here, which still knows the outputs if `reports/` is deleted.
_COPIES = Path(".snakemake/receipts")


def copy_path(job: str) -> Path:
    return _COPIES / f"{job}.json"


def written_by(job: str, receipts: Mapping[str, Receipt], copy: Receipt | None) -> set[str]:
    """The job's files. Its copy may be long out of date, so that one counts only by content."""
    known = result_files({job: receipts[job]}) if job in receipts else set()
    remembered = copy.outputs.items() if copy else ()
    return known | {path for path, was in remembered if path not in known and digest(path) == was}


def find_leftovers(receipts: Mapping[str, Receipt], keep: Collection[str]) -> list[Path]:
    """The files of all other jobs than `keep`, with the receipts last."""
    copies = receipts_in(_COPIES)
    made = {path.as_posix() for path in METRICS.glob("*_*.json") if _names_itself(path)}
    for job in receipts.keys() | copies.keys():
        made |= written_by(job, receipts, copies.get(job))
    made -= result_files({job: receipts[job] for job in keep if job in receipts})
    return sorted(filter(_is_result, map(Path, made)), key=lambda path: "receipts" in str(path))


def _is_result(path: Path) -> bool:
    """A receipt may have come from someone else, so it cannot name just any file."""
    return in_result_folder(path) and path.is_file()


def _names_itself(metrics: Path) -> bool:
    """Whether `section_A1.json` says `"section": "A1"`, which a user's copy of it does not.

    Metrics travel in git and receipts in DVC, so a clone can hold the one without the other.
    """
    kind, _, name = metrics.stem.partition("_")
    try:
        return kind in {"section", "dataset"} and json.loads(metrics.read_bytes())[kind] == name
    except (OSError, ValueError, LookupError, TypeError):
        return False


def remove_results(paths: Iterable[Path]) -> None:
    """Delete the files, and the folders that this leaves empty."""
    for path in filter(_is_result, paths):
        path.unlink()
        with suppress(OSError):
            for folder in path.parents[:-1]:
                folder.rmdir()


if __name__ == "__main__":
    remove_results(find_leftovers(read_receipts(), sys.argv[1:]))
