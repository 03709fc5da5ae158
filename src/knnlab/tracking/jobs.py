"""What the Snakefile leaves for its jobs to read, in Snakemake's scratch folder."""

import json
from pathlib import Path
from typing import NamedTuple

SETTINGS = Path(".snakemake/settings.json")  # params.yaml as it was checked, with its defaults
STAGING = Path(".snakemake/staging")
_JOBS = Path(".snakemake/jobs")


class Job(NamedTuple):
    """The files that a rule lists for one job, without the receipt.

    They go by file, since on a command line hundreds of them would bury any error.
    """

    script: str
    inputs: list[str]
    outputs: list[str]


def leave_job(name: str, job: Job) -> None:
    (_JOBS / name).parent.mkdir(parents=True, exist_ok=True)
    (_JOBS / f"{name}.json").write_text(json.dumps(job))


def find_job(name: str) -> Job:
    return Job(*json.loads((_JOBS / f"{name}.json").read_bytes()))
