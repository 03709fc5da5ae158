"""What `knnlab add` does: all of it, or none."""

import filecmp
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from ruamel.yaml.error import YAMLError

from knnlab.cli.files import read_and_describe
from knnlab.cli.terminal import busy, say
from knnlab.errors import InputError
from knnlab.io.bundled import BUNDLED
from knnlab.io.names import name_key
from knnlab.io.settings import dataset_name, table_suffix
from knnlab.params.editing import with_setting
from knnlab.studies.dataset.problem import Problem
from knnlab.studies.dataset.settings import DatasetSettings
from knnlab.studies.params import Params, load_params, parse_params
from knnlab.versions.tools import dvc, find_study, git, require_versioning

_RAW = Path("data/raw")


def add_table(options: DatasetSettings, name: str | None, replace: bool) -> None:
    """Options that are not given stay as an earlier entry of that name has them."""
    root = find_study(Path.cwd())
    require_versioning(root)
    params = load_params(root / "params.yaml")
    source = Path(options.path)
    if not source.is_file():
        raise InputError(f"no file {source}; give the path of a table")
    name = _checked_name(name, source, params)
    known = params.datasets.get(name)
    place = _place_for(source, name, known, root)
    _refuse_to_overwrite(source, place, name, params, root, replace)
    if known and not replace and name_key(known.target) != name_key(options.target):
        raise InputError(
            f"{name!r} has the target {known.target!r}; pass --replace to change it, or study "
            "both by giving this one another --name"
        )

    given = options.model_dump(exclude_defaults=True) | {"path": place.as_posix()}
    settings = DatasetSettings.model_validate((known.model_dump() if known else {}) | given)
    from_here = {"path": options.path, "test": settings.test and str(root / settings.test)}
    _try_out(settings.model_copy(update=from_here), inherited=known is not None)
    text = _entered((root / "params.yaml").read_bytes(), name, given, settings, params)
    try:
        with busy("Saving it with DVC"):
            _save(root, source, place, text)
    except OSError as error:
        raise InputError(f"cannot add {source}: {error.strerror}; nothing was changed") from None
    say(
        "",
        f"{'Updated' if known else 'Added'} {name!r}: {place.as_posix()} is under DVC and in "
        "params.yaml.",
        f"Next, run `snakemake --cores 4`{'' if root == Path.cwd() else f' in {root}'} and open "
        "reports/index.html; `knnlab snapshot NAME` then saves the table with its results.",
    )


def _try_out(settings: DatasetSettings, inherited: bool) -> None:
    """A table that cannot be studied would stop every later build."""
    try:
        Problem.of(read_and_describe(settings), settings)
    except InputError as error:
        hint = " (the settings of its entry in params.yaml apply too)" if inherited else ""
        raise InputError(f"{error}{hint}") from None


def _checked_name(name: str | None, source: Path, params: Params) -> str:
    if name is None:
        name = dataset_name(source)
    elif name != dataset_name(Path(name)):
        raise InputError(
            f"{name!r} names files, so use up to 60 letters, digits, '_' and '-'; "
            f"try --name {dataset_name(Path(name))}"
        )
    if name.casefold() in BUNDLED:
        raise InputError(f"{name.casefold()!r} is a bundled dataset; try --name my_{name}")
    # To macOS and Windows, names that differ only in case are one.
    return next((known for known in params.datasets if known.casefold() == name.casefold()), name)


def _place_for(source: Path, name: str, known: DatasetSettings | None, root: Path) -> Path:
    """Where in the study the table belongs. One that is in data/raw/ stays where it is."""
    raw = (root / _RAW).resolve()
    if source.resolve().is_relative_to(raw):
        return _RAW / source.resolve().relative_to(raw)
    suffix = table_suffix(source).lower()
    if known and (old := Path(known.path)).parent == _RAW and table_suffix(old).lower() == suffix:
        return old
    return _RAW / f"{name}{suffix}"


def _refuse_to_overwrite(
    source: Path, place: Path, name: str, params: Params, root: Path, replace: bool
) -> None:
    def holds_it(path: Path) -> bool:
        return (root / path).is_file() and filecmp.cmp(source, root / path, shallow=False)

    users = [other for other, entry in params.datasets.items() if Path(entry.path) == place]
    # In a clone, the .dvc file may be all that there is of a table so far.
    is_taken = (root / place).exists() or (root / f"{place}.dvc").exists()
    if is_taken and name not in users and not holds_it(place):
        raise InputError(f"{place.as_posix()} holds other data; choose another name with --name")
    if name in params.datasets and not replace and not holds_it(Path(params.datasets[name].path)):
        raise InputError(
            f"the study has another table called {name!r}; pass --replace if this is a new "
            "version of it, or choose another name with --name"
        )


def _entered(
    content: bytes, name: str, given: dict[str, Any], settings: DatasetSettings, params: Params
) -> bytes:
    """params.yaml with the entry in it, and everything else as it was."""
    known = params.datasets.get(name)
    changes: dict[tuple[str, ...], Any] = {("datasets", name): given}
    if known:
        changes = {
            ("datasets", name, key): value
            for key, value in given.items()
            if value != getattr(known, key)
        }
    with suppress(InputError, UnicodeError, YAMLError):
        text = content.decode()
        for keys, value in changes.items():
            text = with_setting(text, keys, value)
        expected = params.model_copy(update={"datasets": params.datasets | {name: settings}})
        if parse_params(text).model_dump() == expected.model_dump():
            return text.encode()
    raise InputError(
        "params.yaml cannot be changed safely; save it as UTF-8, with `datasets:` written out "
        "without anchors or aliases"
    )


def _save(root: Path, source: Path, place: Path, params_text: bytes) -> None:
    table, params = root / place, (root / "params.yaml").resolve()
    records = [Path(f"{table}.dvc"), table.parent / ".gitignore"]
    is_there = table.exists() and filecmp.cmp(source, table, shallow=False)
    table.parent.mkdir(parents=True, exist_ok=True)
    with _restoring([*records, params, *([] if is_there else [table])], root) as scratch:
        if not is_there:
            shutil.move(shutil.copyfile(source, scratch / "table"), table)
        dvc(root, "add", "--", place)
        # The entry comes last: stopped before it, the study builds as it did.
        (scratch / "params").write_bytes(params_text)
        shutil.copymode(params, scratch / "params")
        shutil.move(scratch / "params", params)
        # A queued DVC experiment sees only the files that git knows.
        git(root, "add", "--", *filter(Path.exists, records))


@contextmanager
def _restoring(files: list[Path], root: Path) -> Iterator[Path]:
    """Put the files back as they were if the block fails. Yields a scratch folder near them."""
    (root / ".dvc/tmp").mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=root / ".dvc/tmp") as folder:
        backups = {file: Path(folder, str(number)) for number, file in enumerate(files)}
        for file in filter(Path.exists, files):
            shutil.copy2(file, backups[file])
        try:
            yield Path(folder)
        except BaseException:
            for file, backup in backups.items():
                if backup.exists():
                    shutil.move(backup, file)
                else:
                    file.unlink(missing_ok=True)
            raise
