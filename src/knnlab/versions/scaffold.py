"""Make a new study: the workflow, its own copy of the library, git and DVC."""

import io
import shutil
import tomllib
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from ruamel.yaml import YAML

import knnlab
from knnlab.errors import InputError
from knnlab.tracking.saving import RESULTS_DVC
from knnlab.versions.pins import LOCK, pinned_to_installed
from knnlab.versions.three_way import RELEASE, register_drivers
from knnlab.versions.tools import DVC_CONFIG, author, git, require_git

PACKAGE = Path(knnlab.__file__).parent
FIRST_COMMIT = "Start the study"
NO_RESULTS = b"outs: []\n"
# A wheel carries the workflow inside the package; in a checkout it lies around it.
_WORKFLOW = PACKAGE / "_study" if (PACKAGE / "_study").is_dir() else PACKAGE.parents[1]
_NOT_SHIPPED = {"__pycache__", "_study", ".DS_Store"}


def shipped_files() -> dict[str, bytes]:
    """The installed release, as a study holds it."""
    build = tomllib.loads((_WORKFLOW / "pyproject.toml").read_text(encoding="utf-8"))
    shipped = build["tool"]["hatch"]["build"]["targets"]["wheel"]["force-include"]
    parts = {name: _WORKFLOW / name for name in shipped} | {"src/knnlab": PACKAGE}
    return {
        Path(name, file.relative_to(source)).as_posix(): file.read_bytes()
        for name, source in parts.items()
        for file in sorted([source, *source.rglob("*")])
        if file.is_file() and not _NOT_SHIPPED & set(file.relative_to(source).parts)
    }


def packed(files: Mapping[str, bytes]) -> bytes:
    """The content of RELEASE, from which an upgrade tells the user's edits."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.comment = b"knnlab release, format 1"
        for path, content in files.items():
            archive.writestr(zipfile.ZipInfo(path), content, zipfile.ZIP_DEFLATED)  # undated
    return buffer.getvalue()


def make_study(root: Path) -> None:
    """`root` may exist, and hold other files; they are neither touched nor committed."""
    require_git()
    files = shipped_files()
    files |= {RELEASE: packed(files), "README.md": fill_template("README.md").encode()}
    files |= {".dvc/config": DVC_CONFIG, RESULTS_DVC: NO_RESULTS}
    files[LOCK] = pinned_to_installed(files[LOCK].decode()).encode()
    names = {Path(path).parts[0] for path in files} - {"data"} | {".git", "data/README.md"}
    for name in sorted(names | {"dvc.lock", "data/datasets"}):
        if (root / name).exists() or (root / name).is_symlink():
            raise InputError(f"{root / name} exists already; choose a new or empty folder")
    new = [path for path in [*root.parents, root, root / "data"] if not path.exists()]
    try:
        root.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{root}: {error.strerror}; choose another folder") from None
    try:
        _write_and_commit(root, files)
    except BaseException:
        for path in [*(root / name for name in names), *new]:
            if path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink(missing_ok=True)
        raise


def _write_and_commit(root: Path, files: Mapping[str, bytes]) -> None:
    git(root, "init", "--quiet", "--initial-branch=main")
    for path, content in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes(content)
    (root / "run").chmod(0o755)
    _drop_own_tables(root / "params.yaml")
    register_drivers(root)
    git(root, "add", "--force", "--", *files)
    git(root, "update-index", "--chmod=+x", "run")  # even where git ignores files' modes
    try:
        git(root, *author(root), "commit", "--quiet", "--message", FIRST_COMMIT)
    except InputError as error:
        raise InputError(f"{error}; no study was made, so mend that and try again") from None


def _drop_own_tables(path: Path) -> None:
    """A knnlab that runs from a study has that study's settings, but its tables stay there."""
    yaml = YAML()
    settings = yaml.load(path)
    if tables := settings.get("datasets"):
        sections = settings.get("sections") or {}
        for name in [name for name in sections if sections[name]["dataset"] in tables]:
            del sections[name]
        if settings.get("curse", {}).get("dataset") in tables:
            del settings["curse"]
        settings["datasets"] = {}
        yaml.dump(settings, path)


def fill_template(name: str, **values: Any) -> str:
    environment = Environment(
        loader=PackageLoader(__package__),
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    return environment.get_template(name).render(values)
