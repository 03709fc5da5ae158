"""`python -m knnlab.tracking.runner STAMP [UPSTREAM...]` runs one job and writes its receipt."""

import gc
import runpy
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from knnlab.errors import InputError
from knnlab.studies.params import load_params
from knnlab.tracking.leftovers import copy_path, remove_results, written_by
from knnlab.tracking.receipts import (
    LIBRARIES,
    Receipt,
    digest,
    library_version,
    parse_receipt,
    read_if_there,
    read_receipts,
    receipt_path,
    result_files,
)
from knnlab.tracking.stamps import STAGING, jobs_among, stamp

_PACKAGE = Path("src/knnlab")
# It holds the command that runs every job.
_COMMON_RULES = Path("workflow/rules/common.smk")


def run_job(job: str, upstream: list[str], staging: Path) -> Receipt:
    script_name, *arguments = job.split("/")
    script = Path("scripts", f"{script_name}.py")
    package = _package_files()
    # Hashed before it is imported: code edited mid-run then fails the receipt.
    sources = {path: digest(path) for path in [script, _COMMON_RULES, *package]}

    from knnlab.tracking.step import Step

    step = Step(load_params(), staging)
    runpy.run_path(str(script))["main"](step, *arguments)

    modules = _imported_modules()
    template_folders = {path.parent / "templates" for path in modules}
    templates = [path for path in package if path.parent in template_folders]
    return Receipt(
        upstream=upstream,
        settings=dict(sorted(step.used_settings.items())),
        libraries={
            name: library_version(name)
            for module, name in LIBRARIES.items()
            if module in sys.modules
        },
        code={
            path.as_posix(): sources.get(path)
            for path in sorted([script, _COMMON_RULES, *modules, *templates])
        },
        inputs=dict(sorted(step.inputs.items())),
        outputs={path: digest(file) for path, file in sorted(step.staged.items())},
    )


def _package_files() -> list[Path]:
    """Without bytecode, or the backups and swap files that editors leave."""
    return [
        path
        for path in _PACKAGE.rglob("[!.#]*[!~]")
        if path.parent.name != "__pycache__" and path.is_file()
    ]


def _imported_modules() -> set[Path]:
    return {
        Path(module.__file__).relative_to(Path.cwd())
        for name, module in list(sys.modules.items())
        if name.partition(".")[0] in {"knnlab", "__main__"} and module.__file__
    }


def publish(job: str, receipt: Receipt, staging: Path) -> None:
    """Move the outputs into place. Stopped at any point, this leaves a receipt that fails."""
    receipts = read_receipts()
    earlier = written_by(job, receipts, parse_receipt(read_if_there(copy_path(job)) or b""))
    remove_results(map(Path, earlier - result_files(receipts | {job: receipt})))
    for path in (copy_path(job), receipt_path(job)):
        (staging / "receipt").write_bytes(receipt.to_json())
        _move(staging / "receipt", path)
    for output in receipt.outputs:
        _move(staging / output, Path(output))


def _move(source: Path, destination: Path) -> None:
    destination.parent.mkdir(parents=True, exist_ok=True)
    shutil.move(source, destination)


def main(own_stamp: str, *inputs: str) -> None:
    # Imports allocate a million long-lived objects, which the default would scan again and again.
    gc.set_threshold(200_000)
    [job] = jobs_among([own_stamp])
    STAGING.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=STAGING) as folder:
        still_wanted = Path(folder, "wanted")
        still_wanted.touch()
        try:
            receipt = run_job(job, jobs_among(inputs), Path(folder))
        except InputError as error:
            sys.exit(f"error: {error}")
        if not still_wanted.exists():
            sys.exit(f"error: a later run has taken over from {job}; its outputs are dropped")
        publish(job, receipt, Path(folder))
    stamp(job)
    gc.freeze()


if __name__ == "__main__":
    main(*sys.argv[1:])
