"""Tell Snakemake what the receipts say.

Each job's declared output is an empty stamp in Snakemake's scratch folder. The stamps are renewed
at every start, so a job runs exactly when its receipt fails, whatever the files' dates say.
"""

import os
from collections.abc import Iterable
from pathlib import Path

STAMPS = Path(".snakemake/done")
STAGING = Path(".snakemake/staging")
TIDY = "tidy"  # the last job of `all`; it has a stamp and no receipt
# One date for all, so that no stamp is newer than the one that depends on it.
_RENEWED_AT = (1e9, 1e9)


def done(job: str) -> str:
    return f"{STAMPS.as_posix()}/{job}"


def jobs_among(paths: Iterable[str]) -> list[str]:
    """The jobs whose stamps are among the paths.

    >>> jobs_among([done("slice_section/A1"), "notes.txt"])
    ['slice_section/A1']
    """
    return sorted({path.removeprefix(done("")) for path in paths if path.startswith(done(""))})


def stamped_jobs() -> list[str]:
    return jobs_among(path.as_posix() for path in STAMPS.rglob("*") if path.is_file())


def stamp(job: str) -> Path:
    path = Path(done(job))
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch()
    return path


def renew_stamps(jobs: Iterable[str]) -> None:
    """Leave a stamp for each of these jobs, and for no other."""
    for job in stamped_jobs():
        Path(done(job)).unlink()
    for job in jobs:
        os.utime(stamp(job), _RENEWED_AT)
