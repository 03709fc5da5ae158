"""What the Snakefile does before the first job and after the last."""

import os
import shutil
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from filelock import FileLock, Timeout

from knnlab.errors import InputError
from knnlab.studies.params import Params, load_params
from knnlab.studies.preflight import check_against_data
from knnlab.tracking.audit import NEVER_BUILT, Audit
from knnlab.tracking.dvc_folders import prepare_for_dvc
from knnlab.tracking.leftovers import find_leftovers
from knnlab.tracking.stamps import STAGING, TIDY, renew_stamps, stamped_jobs
from knnlab.tracking.wiring import Wiring

_MOST_CAUSES = 5
# Unlike Snakemake's own lock, this one is held from before the stamps are renewed, and the
# operating system frees it when the process dies.
_LOCK = FileLock(Path(".snakemake/building.lock"), thread_local=False)


def load_settings(config: Mapping[str, object]) -> Params:
    """`config` is what Snakemake's `--config` and `--configfile` gave, which no job would see."""
    if config:
        raise InputError("--config has no effect here; edit params.yaml, or use `dvc exp run -S`")
    return load_params()


def begin(params: Params, wiring: Wiring, goals: Sequence[str], keep: Sequence[str]) -> None:
    """Check the settings against the data, then stamp the jobs whose receipts still hold.

    `goals` are the stamps that `all` asks for; `keep` are the jobs whose results are wanted.
    """
    try:
        _LOCK.acquire(timeout=2)  # long enough for another's dry run
    except Timeout:
        raise InputError("Snakemake is already running in this folder; wait for it") from None
    # A job that outlived a killed Snakemake publishes nothing once its folder here is gone.
    shutil.rmtree(STAGING, ignore_errors=True)
    audit = Audit(params, wiring.upstream_of)
    check_against_data(params, audit.holds)
    valid = list(filter(audit.holds, audit.receipts))
    causes = dict.fromkeys(filter(None, map(audit.why_stale, wiring.leading_to(goals))))
    if not causes and not find_leftovers(audit.receipts, keep):
        valid.append(TIDY)
        _hand_over(audit)  # with nothing to do, Snakemake never calls `finish`
    renew_stamps(valid)
    for cause in [cause for cause in causes if cause != NEVER_BUILT][:_MOST_CAUSES]:
        print(f"stale: {cause}", file=sys.stderr)


def finish(params: Params, wiring: Wiring, keep: Sequence[str]) -> None:
    """Refuse to report success if something was edited while the jobs ran."""
    audit = Audit(params, wiring.upstream_of)
    causes = [audit.why_stale(job) for job in stamped_jobs() if job in keep]
    if load_params().model_dump_json() != params.model_dump_json():
        causes.insert(0, "params.yaml changed")
    for cause in filter(None, causes):
        raise InputError(f"results went stale during the run ({cause}); run snakemake again")
    _hand_over(audit)


def _hand_over(audit: Audit) -> None:
    """Under `dvc repro` and `dvc exp run`, DVC saves the results as soon as Snakemake ends."""
    if "DVC_STAGE" in os.environ:
        prepare_for_dvc(Path(), audit.receipts)
