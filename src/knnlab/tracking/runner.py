"""Run one job's script and write its receipt."""

import errno
import runpy
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from knnlab.errors import InputError
from knnlab.tracking.jobs import STAGING, find_job
from knnlab.tracking.receipts import (
    Receipt,
    digest,
    is_under,
    job_of,
    library_version,
    read_receipts,
)
from knnlab.tracking.watch import CODE_FOLDERS, Watch

_COMMON_RULES = "workflow/rules/common.smk"  # it holds the command that runs every job
_CODE_SUFFIXES = (".py", ".mplstyle", "matplotlibrc")


def run_job(job: str, script: str, staging: Path) -> Receipt:
    """Call the script's `main`, with the parts of the job's name after the first as arguments."""
    _, inputs, outputs = find_job(job)
    still_wanted = staging / "wanted"  # a later run empties the staging folder
    still_wanted.touch()
    watch = Watch()
    for path in [script, _COMMON_RULES, *inputs]:
        watch.note(path)
    # Last, so that a user's own random.py or numbers.py hides no library.
    sys.path += [str(Path(script).parent.absolute()), str(Path.cwd())]

    from knnlab.tracking.step import Step

    step = Step(inputs, outputs, staging, watch)
    main = runpy.run_path(script).get("main")
    if main is None:
        raise InputError(f"{script} has no `def main(step):`; put its work in one")
    main(step, *job.split("/")[1:])
    watch.is_on = False
    libraries = watch.libraries()
    if "matplotlib" in libraries and Path("matplotlibrc").exists():
        watch.note("matplotlibrc")  # it may have been read before the job began

    read = {path: found for path, found in sorted(watch.read.items()) if path not in outputs}
    for path in sorted((read.keys() - inputs) & read_receipts().results):
        raise InputError(f"{script} reads the result {path}; add it to the input of its rule")
    if not still_wanted.exists():
        raise InputError(f"a later run has taken over from {job}; its outputs are dropped")
    for path in outputs:
        if path not in step.staged and not Path(path).is_file():
            raise InputError(f"{script} did not write {path}; write it, or take it out of the rule")
    for path, staged in step.staged.items():
        shutil.move(staged, path)
    return Receipt(
        script=script,
        rule_inputs=inputs,
        settings=dict(sorted(step.used_settings.items())),
        libraries={name: library_version(name) for name in libraries},
        code={path: found for path, found in read.items() if _is_code(path)},
        inputs={path: found for path, found in read.items() if not _is_code(path)},
        outputs={path: digest(path) for path in outputs},
    )


def _is_code(path: str) -> bool:
    """A snapshot keeps code in git, and data in DVC."""
    return is_under(path, *CODE_FOLDERS) or path.endswith(_CODE_SUFFIXES)


def main(script: str, receipt_file: str) -> int:
    """Returns the exit status."""
    STAGING.mkdir(parents=True, exist_ok=True)
    try:
        with TemporaryDirectory(dir=STAGING) as folder:
            receipt = run_job(job_of(receipt_file), script, Path(folder))
            Path(folder, "receipt").write_bytes(receipt.to_json())
            shutil.move(Path(folder, "receipt"), receipt_file)
        return 0
    except InputError as error:
        print(f"error: {error}", file=sys.stderr)
    except KeyboardInterrupt:
        pass  # Snakemake says so, once for all jobs
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise
        print("error: the disk is full; free some space, then run again", file=sys.stderr)
    return 1
