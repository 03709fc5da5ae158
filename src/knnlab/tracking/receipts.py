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
# Each is built by the target of its name, kept fresh while it exists, and not saved by DVC.
ON_REQUEST = (KIT, Path("reports/slides"), Path("reports/public"))
FORMAT = 2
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
    "pyreadstat": "pyreadstat",
    "python_calamine": "python-calamine",
    "scipy": "scipy",
    "sklearn": "scikit-learn",
    "yaml": "pyyaml",
}

Digests = dict[str, str | None]


class Receipt(NamedTuple):
    """`code`, `inputs` and `outputs` map paths to SHA-256 digests, or to None for no such file.

    An input that ends in `/` is a folder that the job listed.
    """

    script: str
    rule_inputs: list[str]
    settings: dict[str, Any]
    libraries: dict[str, str | None]
    code: Digests
    inputs: Digests
    outputs: Digests

    @property
    def files(self) -> Digests:
        return self.code | self.inputs | self.outputs

    @property
    def is_on_request(self) -> bool:
        return any(is_under(path, *ON_REQUEST) for path in self.outputs)

    def to_json(self) -> bytes:
        fields = {"format": FORMAT, **self._asdict()}
        return (json.dumps(fields, indent=1, ensure_ascii=False) + "\n").encode()


def parse_receipt(content: bytes) -> Receipt | None:
    """None for anything but a whole receipt: a damaged one is as good as none."""
    try:
        fields = json.loads(content)
        if fields["format"] == 1:  # it names no rule's files, so it can be read but never holds
            fields |= {"script": "", "rule_inputs": []}
        elif fields["format"] != FORMAT:
            return None
        script, rule_inputs, *mappings = (fields[name] for name in Receipt._fields)
        return Receipt(str(script), list(rule_inputs), *map(dict, mappings))
    except (ValueError, LookupError, TypeError):
        return None


def receipt_path(job: str) -> str:
    return f"{RECEIPTS}/{job}.json"


def job_of(receipt: str | Path) -> str:
    """
    >>> job_of("reports/receipts/draw_section/A1.json")
    'draw_section/A1'
    """
    return Path(receipt).relative_to(RECEIPTS).as_posix().removesuffix(".json")


class Receipts(dict[str, Receipt]):
    """Receipts by job, and what they say together."""

    @property
    def saved(self) -> "Receipts":
        """Those of the jobs whose results belong to a version."""
        return Receipts({job: each for job, each in self.items() if not each.is_on_request})

    @property
    def files(self) -> Digests:
        return {path: was for each in self.values() for path, was in each.files.items()}

    @property
    def outputs(self) -> Digests:
        return {path: was for each in self.values() for path, was in each.outputs.items()}

    @property
    def results(self) -> set[str]:
        """All that the jobs wrote, their receipts included. Any other file is the user's."""
        return {*self.outputs, *(receipt_path(job) for job in self)}

    @property
    def metrics(self) -> set[str]:
        return {path for path in self.outputs if Path(path).parent == METRICS}

    @property
    def code(self) -> set[str]:
        return {path for each in self.values() for path in each.code}

    @property
    def data(self) -> set[str]:
        """The files that some job read and no job wrote."""
        read = {path for each in self.values() for path, found in each.inputs.items() if found}
        return {path for path in read - self.results if not path.endswith("/")}

    @property
    def libraries(self) -> dict[str, str | None]:
        return {name: used for each in self.values() for name, used in each.libraries.items()}


def read_receipts(root: Path = Path()) -> Receipts:
    return Receipts(
        (job_of(path.relative_to(root)), receipt)
        for path in sorted((root / RECEIPTS).rglob("*.json"))
        if (receipt := parse_receipt(read_if_there(path) or b""))
    )


def is_inside(path: str | Path) -> bool:
    """Whether the path stays within the study's folder."""
    return not Path(path).is_absolute() and ".." not in Path(path).parts


def is_under(path: str | Path, *folders: str | Path) -> bool:
    return any(map(Path(path).is_relative_to, folders))


def in_result_folder(path: str | Path) -> bool:
    return is_inside(path) and is_under(path, *RESULT_FOLDERS)


def read_if_there(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except OSError:
        return None


def digest(path: str | Path, algorithm: str = "sha256") -> str | None:
    """The digest of a file's bytes or of a folder's visible names; None if there is neither."""
    try:
        if Path(path).is_dir():
            # DVC's pointer files appear beside a table when it is first saved.
            names = sorted(each.name for each in Path(path).glob("[!.]*") if each.suffix != ".dvc")
            return hashlib.new(algorithm, json.dumps(names).encode()).hexdigest()
        with Path(path).open("rb") as file:
            return hashlib.file_digest(file, algorithm).hexdigest()
    except OSError:
        return None


def library_version(name: str) -> str | None:
    try:
        return metadata.version(name)
    except metadata.PackageNotFoundError:
        return None


def setting_at(settings: Mapping[str, Any], key: str) -> Any:
    """The value at a dotted key, or None.

    >>> setting_at({"sections": {"A1": {"seed": 701}}}, "sections.A1.seed")
    701
    """
    value: Any = settings
    for part in key.split("."):
        value = value.get(part) if isinstance(value, dict) else None
    return value
