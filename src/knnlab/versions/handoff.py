"""Pack a study into one archive that is ready to use, and holds nothing private."""

import json
import shutil
import tarfile
from base64 import urlsafe_b64encode
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from knnlab.errors import InputError
from knnlab.tracking.own_rules import NEEDS, read_needs
from knnlab.tracking.receipts import (
    KIT,
    Receipts,
    digest,
    in_result_folder,
    is_inside,
    read_if_there,
    read_receipts,
)
from knnlab.versions.cache import OWN_CACHE, Cache, copy_whole
from knnlab.versions.history import copy_history, tags_of
from knnlab.versions.merge import fetch_from_folders
from knnlab.versions.scaffold import fill_template
from knnlab.versions.snapshot import (
    changed_among,
    commit_only,
    data_paths,
    refuse_mid_merge,
    require_upgraded,
    save_results,
    source_paths,
)
from knnlab.versions.tools import build, git, require_versioning, why_stale
from knnlab.versions.version import SavedVersion

GUIDE = "START-HERE.md"
_SUFFIXES = (".tar.gz", ".tgz")
_METADATA = Path(".snakemake/metadata")  # Snakemake's record of how each output was made
_SAVE_FIRST = "save it first with `knnlab snapshot NAME`"


@dataclass(frozen=True)
class Packed:
    snapshots: list[str]
    other_tags: list[str]
    left_behind: list[str]  # the tags of other branches
    without_results: list[str]
    has_kit: bool


def hand_off(root: Path, archive: Path, allow_missing: bool = False) -> Packed:
    """The archive is put together from named parts, so nothing travels by being overlooked."""
    require_versioning(root)
    folder = _folder_name(archive)
    refuse_mid_merge(root)
    require_upgraded(root)
    _refuse_unsaved_sources(root)
    tags, head = tags_of(root, "HEAD"), SavedVersion(root, "HEAD")
    cached, incomplete = set(), []
    for tag in [*tags, None]:
        version = SavedVersion(root, tag.name, head.cache) if tag else head
        fetch_from_folders(root, version)
        found, is_whole = _saved_objects(version)
        cached |= found
        if tag and tag.is_snapshot and not is_whole:
            incomplete.append(tag)
    # The results of what was merged in may never have been sent.
    own = git(root, "rev-list", "--first-parent", "HEAD").split()
    if not allow_missing and (lost := [tag.name for tag in incomplete if tag.commit in own]):
        raise InputError(
            f"DVC's cache lacks results of {', '.join(lost)}; get them with "
            "`dvc fetch --all-tags`, or go without by adding --allow-missing"
        )
    build(root, "all", *(["kit"] if find_spec("otter") else []))
    receipts = read_receipts(root)
    _refuse_unsaved_sources(root)
    packed = Packed(
        snapshots=[tag.name for tag in tags if tag.is_snapshot],
        other_tags=[tag.name for tag in tags if not tag.is_snapshot],
        left_behind=[tag.name for tag in tags_of(root) if tag not in tags],
        without_results=[tag.name for tag in incomplete],
        has_kit=(root / KIT).is_dir(),
    )
    with TemporaryDirectory(prefix="knnlab-handoff-") as scratch:
        copy = Path(scratch, folder)
        copy_history(root, copy, tags)
        for checksum in cached:
            copy_whole(head.cache.place(checksum), Cache(copy / OWN_CACHE).place(checksum))
        _add_data(root, copy, head, data_paths(root))
        _add_results(root, copy, receipts)
        # The last commit may lack its results, as after a merge or a commit made by hand.
        commit_only(copy, save_results(copy, receipts), "-m", "Save the results for the hand-off")
        _add_guide(copy, packed, receipts)
        _pack(copy, archive)
    return packed


def _add_results(root: Path, copy: Path, receipts: Receipts) -> None:
    """An ordinary rule goes by dates, so its outputs come last, in the order they were made."""
    outputs = list(filter(is_inside, read_needs(root).made))
    made = {file for path in outputs for file in [root / path, *(root / path).rglob("*")]}
    made = set(filter(Path.is_file, made))
    files = made | {root / NEEDS} | {root / path for path in receipts.results}
    for file in sorted(files, key=lambda file: file.stat().st_mtime_ns):
        copy_whole(file, copy / file.relative_to(root))
    # Without its record, an ordinary rule would not rerun for a change of its params or code.
    (copy / _METADATA).mkdir()
    for name in (urlsafe_b64encode(path.encode()).decode() for path in outputs):
        if record := read_if_there(root / _METADATA / name):
            fields = json.loads(record) | {"shellcmd": None}  # which names this machine's Python
            (copy / _METADATA / name).write_text(json.dumps(fields), encoding="utf-8")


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


def _refuse_unsaved_sources(root: Path) -> None:
    if unsaved := changed_among(root, source_paths(root)):
        raise InputError(f"{unsaved[0]} has changes that are not committed; {_SAVE_FIRST}")


def _saved_objects(version: SavedVersion) -> tuple[set[str], bool]:
    """The checksums of the version's data and results in the cache, and whether that is all."""
    results = version.receipts.results
    # Release 0.1 saved whole folders, and so a `dvc commit` by hand any file of the user's in them.
    private = [
        path
        for path, checksum in version.checksums.items()
        if in_result_folder(path) and path not in results and not checksum.endswith(".dir")
    ]
    withheld = {str(each) for path in map(Path, private) for each in [path, *path.parents]}
    needed = {checksum for path, checksum in version.checksums.items() if path not in withheld}
    found = set(filter(version.cache.has, needed))
    return found, bool(results) and found == needed


def _add_data(root: Path, copy: Path, head: SavedVersion, tables: list[str]) -> None:
    """Each table as it was committed, which must be the one that the results came from."""
    for path, checksum in head.checksums.items():
        is_table = is_inside(path) and not (in_result_folder(path) or path in head.files)
        if is_table and not checksum.endswith(".dir") and head.cache.has(checksum):
            copy_whole(head.cache.place(checksum), copy / path)
    for table in tables:
        if not is_inside(table):
            raise InputError(f"{table} is outside the study; bring it in with `knnlab add`")
        if digest(copy / table) != digest(root / table):
            raise InputError(f"{table} is not saved as it is now; {_SAVE_FIRST}")


def _add_guide(copy: Path, packed: Packed, receipts: Receipts) -> None:
    keys = sorted(path for path in receipts.results if path.startswith("reports/keys/"))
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
