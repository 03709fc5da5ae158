"""`python -m knnlab.tracking.runner STAMP [UPSTREAM...]` runs one job and writes its receipt."""

import gc
import runpy
import shutil
import sys
from pathlib import Path

from knnlab.errors import InputError
from knnlab.params import load_params
from knnlab.tracking.leftovers import remove_results
from knnlab.tracking.receipts import Receipt, digest, library_version, read_receipts, receipt_path
from knnlab.tracking.stamps import job_of

_PACKAGE = Path("src/knnlab")
_STAGING = Path(".snakemake/staging")
# The libraries whose version can change an output, by the name that they are imported under.
_LIBRARIES = {
    "charset_normalizer": "charset-normalizer",
    "jinja2": "jinja2",
    "jupytext": "jupytext",
    "matplotlib": "matplotlib",
    "nbformat": "nbformat",
    "numba": "numba",
    "numpy": "numpy",
    "otter": "otter-grader",
    "pandas": "pandas",
    "PIL": "pillow",
    "pyarrow": "pyarrow",
    "python_calamine": "python-calamine",
    "scipy": "scipy",
    "sklearn": "scikit-learn",
}


def run_job(job: str, upstream: list[str]) -> None:
    script_name, *arguments = job.split("/")
    script = Path("scripts", f"{script_name}.py")
    # Hashed before it is imported: code edited mid-run then fails the receipt.
    sources = {path: digest(path) for path in [script, *_package_files()]}

    from knnlab.tracking.step import Step

    staging = _STAGING / job
    shutil.rmtree(staging, ignore_errors=True)
    step = Step(load_params(), staging)
    runpy.run_path(str(script))["main"](step, *arguments)

    used = {script, *_imported_files()}
    receipt = Receipt(
        upstream=sorted(set(upstream)),
        settings=dict(sorted(step.used_settings.items())),
        libraries={
            name: library_version(name)
            for module, name in _LIBRARIES.items()
            if module in sys.modules
        },
        code={path.as_posix(): sources.get(path) for path in sorted(used)},
        inputs=dict(sorted(step.inputs.items())),
        outputs={path: digest(file) for path, file in sorted(step.staged.items())},
    )
    _publish(job, receipt, staging)


def _package_files() -> list[Path]:
    return [
        path
        for path in _PACKAGE.rglob("*")
        if path.is_file() and "__pycache__" not in path.parts and not path.name.startswith(".")
    ]


def _imported_files() -> set[Path]:
    """The project's modules that this job loaded, with the `templates/` of their packages."""
    modules = {
        Path(module.__file__).relative_to(Path.cwd())
        for name, module in list(sys.modules.items())
        if name.partition(".")[0] in {"knnlab", "__main__"} and module.__file__
    }
    templates = {path.parent / "templates" for path in modules}
    return modules | {path for path in _package_files() if path.parent in templates}


def _publish(job: str, receipt: Receipt, staging: Path) -> None:
    """Move the outputs into place. Stopped at any point, this leaves a receipt that fails."""
    receipts = read_receipts()
    if previous := receipts.get(job):
        receipts[job] = receipt
        claimed = {path for other in receipts.values() for path in other.outputs}
        remove_results(Path(path) for path in previous.outputs.keys() - claimed)
    staged_receipt = staging / receipt_path(job)
    staged_receipt.parent.mkdir(parents=True)
    staged_receipt.write_bytes(receipt.to_json().encode())
    for path in [receipt_path(job), *map(Path, receipt.outputs)]:
        path.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(staging / path, path)
    shutil.rmtree(staging)


def main(stamp: str, *upstream: str) -> None:
    # Imports allocate a million long-lived objects, which the default would scan again and again.
    gc.set_threshold(200_000)
    try:
        run_job(job_of(stamp), [job_of(earlier) for earlier in upstream])
    except InputError as error:
        sys.exit(f"error: {error}")
    Path(stamp).parent.mkdir(parents=True, exist_ok=True)
    Path(stamp).touch()
    gc.freeze()


if __name__ == "__main__":
    main(*sys.argv[1:])
