"""A receipt records all that one job's outputs came from, so that anyone can check them later."""

import hashlib
import json
from collections.abc import Mapping
from importlib import metadata
from pathlib import Path
from typing import Any, NamedTuple

RESULT_FOLDERS = (Path("data/datasets"), Path("data/slices"), Path("figures"), Path("reports"))
METRICS = Path("reports/metrics")
RECEIPTS = Path("reports/receipts")
KIT = Path("reports/kit")
# The kit is outside DVC, so its receipts stay with it: neither can arrive without the other.
_KIT_RECEIPTS = KIT / ".receipts"
FORMAT = 1
# The libraries whose version can change an output, by the name that they are imported under.
LIBRARIES = {
    "PIL": "pillow",
    "charset_normalizer": "charset-normalizer",
    "contourpy": "contourpy",
    "cycler": "cycler",
    "fontTools": "fonttools",
    "jinja2": "jinja2",
    "jupytext": "jupytext",
    "kiwisolver": "kiwisolver",
    "llvmlite": "llvmlite",
    "markupsafe": "markupsafe",
    "matplotlib": "matplotlib",
    "nbformat": "nbformat",
    "numba": "numba",
    "numpy": "numpy",
    "otter": "otter-grader",
    "pandas": "pandas",
    "pyarrow": "pyarrow",
    "python_calamine": "python-calamine",
    "scipy": "scipy",
    "sklearn": "scikit-learn",
}

Digests = dict[str, str | None]


class Receipt(NamedTuple):
    """`code`, `inputs` and `outputs` map paths in the study to SHA-256 digests."""

    upstream: list[str]
    settings: dict[str, Any]
    libraries: dict[str, str | None]
    code: Digests
    inputs: Digests
    outputs: Digests

    @property
    def files(self) -> Digests:
        return self.code | self.inputs | self.outputs

    def to_json(self) -> bytes:
        fields = {"format": FORMAT, **self._asdict()}
        return (json.dumps(fields, indent=1, ensure_ascii=False) + "\n").encode()


def parse_receipt(content: bytes) -> Receipt | None:
    """None for anything but a whole receipt: a damaged one is as good as none."""
    try:
        fields = json.loads(content)
        if fields["format"] != FORMAT:
            return None
        return Receipt(
            list(fields["upstream"]), *(dict(fields[name]) for name in Receipt._fields[1:])
        )
    except (ValueError, LookupError, TypeError):
        return None


def receipt_path(job: str) -> Path:
    return (_KIT_RECEIPTS if job.startswith("kit") else RECEIPTS) / f"{job}.json"


def receipts_in(folder: Path) -> dict[str, Receipt]:
    return {
        path.relative_to(folder).with_suffix("").as_posix(): receipt
        for path in sorted(folder.rglob("*.json"))
        if (receipt := parse_receipt(read_if_there(path) or b""))
    }


def read_receipts(root: Path = Path()) -> dict[str, Receipt]:
    """Every receipt in a study, by job."""
    return receipts_in(root / RECEIPTS) | receipts_in(root / _KIT_RECEIPTS)


def result_files(receipts: Mapping[str, Receipt]) -> set[str]:
    """All that those jobs wrote, their receipts included. Any other file is the user's."""
    return {
        path
        for job, receipt in receipts.items()
        for path in [*receipt.outputs, receipt_path(job).as_posix()]
    }


def recorded_files(receipts: Mapping[str, Receipt]) -> Digests:
    return {path: was for receipt in receipts.values() for path, was in receipt.files.items()}


def in_result_folder(path: str | Path) -> bool:
    return ".." not in Path(path).parts and any(map(Path(path).is_relative_to, RESULT_FOLDERS))


def is_saved_by_dvc(result: Path) -> bool:
    """Git keeps the metrics, and nothing keeps the kit."""
    return not (result.is_relative_to(METRICS) or result.is_relative_to(KIT))


def raw_inputs(receipts: Mapping[str, Receipt]) -> set[str]:
    """The files that some job read and no job wrote."""
    read = {path for each in receipts.values() for path, found in each.inputs.items() if found}
    return read - result_files(receipts)


def libraries_used(receipts: Mapping[str, Receipt]) -> dict[str, str | None]:
    return {name: version for each in receipts.values() for name, version in each.libraries.items()}


def read_if_there(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except OSError:
        return None


def digest(path: str | Path) -> str | None:
    try:
        with Path(path).open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return None


def library_version(name: str) -> str | None:
    try:
        return metadata.version(name)
    except metadata.PackageNotFoundError:
        return None


def setting_at(settings: dict[str, Any], key: str) -> Any:
    """The value at a dotted key, or None.

    >>> setting_at({"sections": {"A1": {"seed": 701}}}, "sections.A1.seed")
    701
    """
    value: Any = settings
    for part in key.split("."):
        value = value.get(part) if isinstance(value, dict) else None
    return value
