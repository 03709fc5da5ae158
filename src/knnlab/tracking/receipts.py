"""A receipt records all that one job's outputs came from, so that anyone can check them later."""

import hashlib
import json
from dataclasses import asdict, dataclass
from functools import cache, cached_property
from importlib import metadata
from pathlib import Path
from typing import Any

from knnlab.params import Params

RECEIPTS = Path("reports/receipts")
FORMAT = 1


@dataclass(frozen=True)
class Receipt:
    """`code`, `inputs` and `outputs` map paths in the study to SHA-256 digests."""

    upstream: list[str]
    settings: dict[str, Any]
    libraries: dict[str, str | None]
    code: dict[str, str | None]
    inputs: dict[str, str | None]
    outputs: dict[str, str | None]
    format: int = FORMAT

    def to_json(self) -> str:
        return json.dumps(asdict(self), indent=1, ensure_ascii=False) + "\n"


def receipt_path(job: str) -> Path:
    return RECEIPTS / f"{job}.json"


def read_receipts() -> dict[str, Receipt]:
    """Every readable receipt, by job. A damaged one is as good as none."""
    receipts = {}
    for path in sorted(RECEIPTS.rglob("*.json")):
        try:
            receipt = Receipt(**json.loads(path.read_bytes()))
        except (OSError, ValueError, TypeError):
            continue
        receipts[path.relative_to(RECEIPTS).with_suffix("").as_posix()] = receipt
    return receipts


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


class Audit:
    """Which receipts hold in the current folder, at one moment."""

    def __init__(self, params: Params) -> None:
        self._settings = params.model_dump(mode="json")
        self._digest = cache(digest)
        self._version = cache(library_version)
        self.why_stale = cache(self._why_stale)

    @cached_property
    def receipts(self) -> dict[str, Receipt]:
        return read_receipts()

    def holds(self, job: str) -> bool:
        return self.why_stale(job) is None

    def _why_stale(self, job: str) -> str | None:
        receipt = self.receipts.get(job)
        if receipt is None or receipt.format != FORMAT:
            return "it has not been built"
        for key, value in receipt.settings.items():
            # As text, because order matters in a report and Python takes True for 1.
            if json.dumps(setting_at(self._settings, key)) != json.dumps(value):
                return f"the setting {key} changed"
        for name, version in receipt.libraries.items():
            if self._version(name) != version:
                return f"{name} is no longer {version}"
        for path, recorded in (receipt.code | receipt.inputs | receipt.outputs).items():
            if self._digest(path) != recorded:
                return f"{path} changed"
        for earlier in receipt.upstream:
            if not self.holds(earlier):
                return f"{earlier} is stale"
        return None
