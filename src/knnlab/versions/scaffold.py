"""Make a new study: the workflow, its own copy of the library, git and DVC."""

import shutil
import tomllib
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from ruamel.yaml import YAML

import knnlab
from knnlab.errors import InputError
from knnlab.tracking.saving import RESULTS_DVC
from knnlab.versions.pins import pin_installed
from knnlab.versions.tools import DVC_CONFIG, author, git

_PACKAGE = Path(knnlab.__file__).parent
# A wheel carries the workflow inside the package; in a checkout it lies around it.
_WORKFLOW = _PACKAGE / "_study" if (_PACKAGE / "_study").is_dir() else _PACKAGE.parents[1]


def make_study(root: Path) -> None:
    """`root` may exist, and hold other files; they are neither touched nor committed."""
    build = tomllib.loads((_WORKFLOW / "pyproject.toml").read_text(encoding="utf-8"))
    shipped = build["tool"]["hatch"]["build"]["targets"]["wheel"]["force-include"]
    parts = {name: _WORKFLOW / name for name in shipped} | {"src/knnlab": _PACKAGE}
    names = [*parts, "README.md", ".dvc/config", RESULTS_DVC]
    _refuse_to_overwrite(root, {Path(name).parts[0] for name in names} - {"data"})
    try:
        root.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{root}: {error.strerror}; choose another folder") from None
    git(root, "init", "--quiet", "--initial-branch=main")
    for name, source in parts.items():
        copy_sources(source, root / name)
    (root / "run").chmod(0o755)
    (root / "README.md").write_text(fill_template("README.md"), encoding="utf-8")
    (root / ".dvc/config").write_bytes(DVC_CONFIG)
    (root / RESULTS_DVC).write_text("outs: []\n", encoding="utf-8")
    _drop_own_tables(root / "params.yaml")
    pin_installed(root)
    git(root, "add", "--force", "--", *names)
    git(root, *author(root), "commit", "--quiet", "--message", "Start the study")


def _refuse_to_overwrite(root: Path, names: set[str]) -> None:
    for name in sorted(
        names | {".git", "dvc.lock", "figures", "reports", "data/datasets", "data/README.md"}
    ):
        if (root / name).exists() or (root / name).is_symlink():
            raise InputError(f"{root / name} exists already; choose a new or empty folder")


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


def copy_sources(source: Path, destination: Path) -> None:
    destination.parent.mkdir(parents=True, exist_ok=True)
    if source.is_dir():
        shutil.copytree(source, destination, ignore=shutil.ignore_patterns("__pycache__", "_study"))
    else:
        shutil.copyfile(source, destination)


def fill_template(name: str, **values: Any) -> str:
    environment = Environment(
        loader=PackageLoader(__package__),
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    return environment.get_template(name).render(values)
