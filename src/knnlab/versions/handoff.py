"""Pack a study into one archive that is ready to use, and holds nothing private."""

import shutil
import tarfile
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from knnlab.errors import InputError
from knnlab.tracking.receipts import (
    KIT,
    Receipt,
    digest,
    in_result_folder,
    raw_inputs,
    read_receipts,
    result_files,
)
from knnlab.versions.history import copy_history
from knnlab.versions.scaffold import fill_template
from knnlab.versions.snapshot import (
    SNAPSHOT,
    changed_among,
    commit_only,
    is_inside,
    save_results,
    source_paths,
)
from knnlab.versions.tools import build, git, git_paths, require_versioning, why_stale
from knnlab.versions.version import SavedVersion

GUIDE = "START-HERE.md"
_SUFFIXES = (".tar.gz", ".tgz")
_SAVE_FIRST = "save it first with `knnlab snapshot NAME`"


@dataclass(frozen=True)
class Packed:
    snapshots: list[str]
    without_results: list[str]
    has_kit: bool


def hand_off(root: Path, archive: Path, allow_missing: bool = False) -> Packed:
    """The archive is put together from named parts, so nothing travels by being overlooked."""
    require_versioning(root)
    folder = _folder_name(archive)
    _refuse_unsaved_sources(root, read_receipts(root))
    snapshots = _snapshots(root)
    cached, incomplete = _saved_objects(root, snapshots)
    if incomplete and not allow_missing:
        raise InputError(
            f"DVC's cache lacks results of {', '.join(incomplete)}; get them with "
            "`dvc fetch --all-tags`, or go without by adding --allow-missing"
        )
    build(root, "all", *(["kit"] if find_spec("otter") else []))
    receipts = read_receipts(root)
    _refuse_unsaved_sources(root, receipts)
    packed = Packed(snapshots, incomplete, (root / KIT).is_dir())
    with TemporaryDirectory(prefix="knnlab-handoff-") as scratch:
        copy = Path(scratch, folder)
        copy_history(root, copy)
        for path in cached:
            _copy_file(path, copy / ".dvc/cache" / Path(*path.parts[-4:]))
        _add_data(root, copy, receipts)
        for result in result_files(receipts):
            _copy_file(root / result, copy / result)
        # The last commit may lack its results, as after a commit made by hand.
        commit_only(copy, save_results(copy, receipts), "Save the results for the hand-off")
        _add_guide(copy, packed, receipts)
        _pack(copy, archive)
    return packed


def _folder_name(archive: Path) -> str:
    suffix = next((suffix for suffix in _SUFFIXES if archive.name.endswith(suffix)), "")
    name = archive.name.removesuffix(suffix)
    if not suffix or not name.strip("."):
        raise InputError(f"{archive}: give the archive a name such as course.tar.gz")
    if archive.exists():
        raise InputError(f"{archive} exists already; choose another name, or delete it")
    if not archive.parent.is_dir():
        raise InputError(f"there is no folder {archive.parent}; make it first")
    return name


def _refuse_unsaved_sources(root: Path, receipts: Mapping[str, Receipt]) -> None:
    if unsaved := changed_among(root, source_paths(root, receipts)):
        raise InputError(f"{unsaved[0]} has changes that are not committed; {_SAVE_FIRST}")


def _snapshots(root: Path) -> list[str]:
    tags = git(root, "tag", "--sort=creatordate", "--format=%(refname:strip=2) %(subject)")
    names = [line.partition(" ") for line in tags.splitlines()]
    return [name for name, _, subject in names if subject.startswith(f"{SNAPSHOT} {name}")]


def _saved_objects(root: Path, snapshots: list[str]) -> tuple[set[Path], list[str]]:
    """The files in DVC's cache that the tags and HEAD need, and the snapshots that lack some."""
    found, incomplete = set(), []
    for name in [*git(root, "tag", "--list").split(), "HEAD"]:
        version = SavedVersion(root, name)
        results = result_files(version.receipts)
        # A `dvc commit` by hand saves whole folders, with any file of the user's that lay in them.
        needed = [
            cached
            for path, cached in version.cached_files().items()
            if path in results or cached.suffix == ".dir" or not in_result_folder(path)
        ]
        found |= set(filter(Path.exists, needed))
        if name in snapshots and not (results and found.issuperset(needed)):
            incomplete.append(name)
    return found, incomplete


def _add_data(root: Path, copy: Path, receipts: Mapping[str, Receipt]) -> None:
    """Each table as it was committed, which must be the one that the results came from."""
    saved = SavedVersion(root, "HEAD")
    cached = saved.cached_files()
    for path in cached.keys() - git_paths(copy, "ls-files"):
        if not in_result_folder(path) and cached[path].suffix != ".dir" and cached[path].exists():
            _copy_file(cached[path], copy / path)
    for table in sorted(raw_inputs(receipts)):
        if not is_inside(table):
            raise InputError(f"{table} is outside the study; bring it in with `knnlab add`")
        if digest(copy / table) != digest(root / table):
            raise InputError(f"{table} is not saved as it is now; {_SAVE_FIRST}")


def _copy_file(source: Path, destination: Path) -> None:
    destination.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(source, destination)


def _add_guide(copy: Path, packed: Packed, receipts: Mapping[str, Receipt]) -> None:
    keys = sorted(path for path in result_files(receipts) if path.startswith("reports/keys/"))
    guide = fill_template(GUIDE, packed=packed, sections=[Path(key).stem for key in keys])
    (copy / GUIDE).write_text(guide, encoding="utf-8")
    (copy / ".git/info").mkdir(exist_ok=True)
    (copy / ".git/info/exclude").write_text(f"/{GUIDE}\n", encoding="utf-8")


def _pack(copy: Path, archive: Path) -> None:
    for scratch in (".dvc/tmp", ".git/logs"):
        shutil.rmtree(copy / scratch, ignore_errors=True)
    with TemporaryDirectory(dir=archive.parent, prefix=".knnlab-") as beside:
        unfinished = Path(beside, archive.name)
        with tarfile.open(unfinished, "w:gz", compresslevel=6) as tar:
            tar.add(copy, arcname=copy.name, filter=_without_owner)
        if cause := why_stale(copy):
            raise InputError(f"the packed study would not be up to date ({cause}); {_SAVE_FIRST}")
        unfinished.rename(archive)


def _without_owner(member: tarfile.TarInfo) -> tarfile.TarInfo:
    member.uid = member.gid = 0
    member.uname = member.gname = ""
    return member
