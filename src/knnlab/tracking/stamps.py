"""Tell Snakemake what the receipts say.

Each job's declared output is an empty stamp in Snakemake's scratch folder. The stamps are renewed
at every start, so a job runs exactly when its receipt fails, whatever the files' dates say.
"""

import os
from collections.abc import Iterable
from pathlib import Path

from knnlab.tracking.leftovers import find_leftovers
from knnlab.tracking.receipts import Audit, receipt_path

STAMPS = Path(".snakemake/done")
TIDIED = f"{STAMPS.as_posix()}/tidy"
# One date for all, so that no stamp is newer than the one that depends on it.
_RENEWED_AT = (1e9, 1e9)


def done(job: str) -> str:
    return f"{STAMPS.as_posix()}/{job}"


def job_of(stamp: str | Path) -> str:
    return Path(stamp).relative_to(STAMPS).as_posix()


def was_built(stamp: str) -> bool:
    return receipt_path(job_of(stamp)).exists()


def renew_stamps(audit: Audit, goals: Iterable[str]) -> None:
    """Leave a stamp for each job whose receipt holds, and for no other."""
    valid = {Path(done(job)) for job in audit.receipts if audit.holds(job)}
    jobs = [job_of(goal) for goal in goals]
    if all(map(audit.holds, jobs)) and not find_leftovers(audit.receipts, jobs):
        valid.add(Path(TIDIED))
    for stamp in list(STAMPS.rglob("*")):
        if stamp.is_file() and stamp not in valid:
            stamp.unlink(missing_ok=True)
    for stamp in valid:
        stamp.parent.mkdir(parents=True, exist_ok=True)
        stamp.touch()
        os.utime(stamp, _RENEWED_AT)
