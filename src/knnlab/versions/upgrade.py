"""Bring a study to the installed release, by a three-way merge with the release that it has."""

import io
import re
import shutil
import tomllib
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from packaging.version import Version

import knnlab
from knnlab.errors import InputError
from knnlab.tracking.receipts import METRICS
from knnlab.tracking.saving import RESULTS_DVC
from knnlab.versions import trees
from knnlab.versions.cache import forget_folders
from knnlab.versions.diff import Difference, compare_versions
from knnlab.versions.pins import LOCK, own_pins, pinned_to_installed
from knnlab.versions.scaffold import FIRST_COMMIT, NO_RESULTS, PACKAGE, packed, shipped_files
from knnlab.versions.snapshot import build_and_commit, refuse_mid_merge
from knnlab.versions.three_way import RELEASE, merge_trees, register_drivers
from knnlab.versions.tools import commit_of, git, require_versioning
from knnlab.versions.trees import Entry, Files
from knnlab.versions.version import SavedVersion, WorkingTree

KEPT = "before-upgrade"  # the folder for the user's side of each conflict
# A clone of knnlab's repository has no RELEASE file, so each past release is known by git's ids of
# these parts. Add a row when work on the next one starts.
_PARTS = ("src", "scripts", "workflow", "Snakefile")
_PAST_RELEASES = [("30b7216ef2", "701d5fea91", "5d4fd05d8e", "50db7e78a5")]  # 0.1.0
_OLD_STYLE = re.compile(rb"^[^#\n]*\bdone\(|\bshell:\s*STEP\b", re.MULTILINE)
_INCLUDE = re.compile(rb"""^include:\s*["'](.+)["'].*""", re.MULTILINE)
_TITLE = re.compile(r"Upgrade knnlab from (\S+) to \S+")
_REWRITE = "rewrite it like the rules in workflow/rules/sections.smk"


class Upgrade(NamedTuple):
    old_version: str
    old_commit: str
    notes: list[str]  # what the user has to do


def upgrade_files(root: Path, base: str | None = None) -> Upgrade | None:
    """Commit the merged files; None if the study has this release already."""
    require_versioning(root)
    refuse_mid_merge(root)
    if PACKAGE.resolve().is_relative_to(root.resolve() / "src"):
        raise InputError(
            "this is the study's own copy of knnlab; run a newer one here, such as "
            "`PATH/TO/knnlab/run knnlab upgrade` from a new clone"
        )
    head = git(root, "rev-parse", "HEAD")
    ours, shipped = trees.files_of(root, head), shipped_files()
    old, new = _base_files(root, ours, base), _stored(root, shipped)
    old_version = tomllib.loads(_text(root, old, "pyproject.toml"))["project"]["version"]
    if Version(old_version) > Version(knnlab.__version__):
        raise InputError(f"the study has knnlab {old_version}, which is newer; install that")
    for side in (old, new):
        side.pop("params.yaml", None)  # every release reads the earlier ones' settings
    if all(old.get(path) == new.get(path) for path in (old | new).keys() - {LOCK}):
        return _unfinished(root)

    merged = merge_trees(root, old, ours, new)
    files, notes = merged.files, []
    for path in sorted({*merged.conflicts, *_old_style_rules(root, files, new)}):
        files.pop(path, None)
        files |= {path: new[path]} if path in new else {}
        if path in merged.ours:
            kept = f"{KEPT}/{old_version}/{path}"
            files[kept] = merged.ours[path]
            notes.append(f"Your edit of {path} does not fit the new release; redo it from {kept}.")
    snakefile = _keep_includes(root, ours["Snakefile"], files, old | new, notes)
    locks = [_text(root, side, LOCK) for side in (ours, old, new)]
    lock = pinned_to_installed(locks[-1] + own_pins(*locks)).encode()
    written = {"Snakefile": snakefile, RELEASE: packed(shipped), LOCK: lock}
    if is_from_folders := RESULTS_DVC not in ours:
        written[RESULTS_DVC] = NO_RESULTS
        files.pop("dvc.lock", None)
    files |= _stored(root, written)

    title = f"Upgrade knnlab from {old_version} to {knnlab.__version__}"
    commit = trees.write_commit(root, files, title, head)
    trees.check_move(root, commit)
    if is_from_folders:
        forget_folders(root)
    for bytecode in list((root / "src").rglob("__pycache__")):
        shutil.rmtree(bytecode)  # or the folders of modules that have moved would stay
    trees.move_to(root, commit)
    register_drivers(root)
    return Upgrade(old_version, head, notes)


def _unfinished(root: Path) -> Upgrade | None:
    """The upgrade in the last commit, if its rebuild failed or was interrupted."""
    title = _TITLE.fullmatch(git(root, "log", "-1", "--format=%s"))
    if title and SavedVersion(root, "HEAD").why_stale():
        return Upgrade(title[1], git(root, "rev-parse", "HEAD~"), [])
    return None


def rebuild(root: Path, upgrade: Upgrade) -> tuple[Difference, SavedVersion, SavedVersion]:
    """Add the new results to the upgrade's commit, and compare them with the old."""
    # Settings committed since the last results are then named among the causes.
    last_built = git(root, "rev-list", "-1", upgrade.old_commit, "--", "dvc.lock", METRICS)
    old = SavedVersion(root, last_built or upgrade.old_commit)
    old.label = f"knnlab {upgrade.old_version}"
    if not old.metrics:  # the study may have been built, though never saved
        old.metrics = WorkingTree(root).metrics
    try:
        build_and_commit(root, "--amend", "--no-edit")
    except InputError as error:
        raise InputError(
            f"the code is upgraded, but its results are not saved ({error}). `knnlab upgrade` "
            f"finishes it, and `git reset --keep {upgrade.old_commit[:10]}` undoes it"
        ) from None
    new = SavedVersion(root, "HEAD")
    new.label = "the upgrade"
    return compare_versions(root, old, new), old, new


def _base_files(root: Path, ours: Files, named: str | None) -> Files:
    """The files of the study's release, as they were before the user edited them."""
    if RELEASE in ours and not named:
        with zipfile.ZipFile(io.BytesIO(trees.read_objects(root, [ours[RELEASE].id])[0])) as kept:
            return _stored(root, {name: kept.read(name) for name in kept.namelist()})
    files = trees.files_of(root, commit_of(root, named) if named else _release_commit(root))
    # A clone has the repository's docs and tests too, which are no part of a release.
    parts = {Path(path).parts[0] for path in shipped_files()} - {".dvc", "reports", "data"}
    return {p: entry for p, entry in files.items() if Path(p).parts[0] in {*parts, ".dvcignore"}}


def _release_commit(root: Path) -> str:
    """The first commit of a study that `init` made, or the release in a clone's history."""
    log = git(root, "log", "--reverse", "--topo-order", "--format=%H %s").split("\n")
    commits = [line.split(" ", 1) for line in log]
    if commits[0][1] == FIRST_COMMIT:
        return commits[0][0]
    asked = "".join(f"{commit}:{part}\n" for commit, _ in commits for part in _PARTS)
    ids = iter(git(root, "cat-file", "--batch-check", feed=asked).splitlines())
    for commit, _ in commits:
        if tuple(next(ids)[:10] for _ in _PARTS) in _PAST_RELEASES:
            return commit
    raise InputError(
        "no commit here holds a known release of knnlab; name the last one before you edited its "
        "code, with --base COMMIT"
    )


def _stored(root: Path, contents: Mapping[str, bytes]) -> Files:
    ids = trees.write_blobs(root, contents.values())
    return {
        path: Entry(trees.EXECUTABLE if path == "run" else trees.PLAIN, name)
        for path, name in zip(contents, ids, strict=True)
    }


def _text(root: Path, files: Files, path: str) -> str:
    return trees.read_objects(root, [files[path].id])[0].decode() if path in files else ""


def _old_style_rules(root: Path, files: Files, release: Files) -> list[str]:
    """The release's rule files into which the merge has put 0.1's `done` or `STEP`."""
    paths = [p for p in release.keys() & files.keys() if p.endswith((".smk", "Snakefile"))]
    contents = trees.read_objects(root, (files[path].id for path in paths))
    return [path for path, text in zip(paths, contents, strict=True) if _OLD_STYLE.search(text)]


def _keep_includes(
    root: Path, ours: Entry, files: Files, release: Files, notes: list[str]
) -> bytes:
    """The merged Snakefile with the user's rule files, but for any that would stop the build."""
    old, new = trees.read_objects(root, [ours.id, files["Snakefile"].id])
    for found in _INCLUDE.finditer(old):
        line, path = found[0], found[1].decode()
        if path in release or not (root / path).is_file():
            continue
        if line not in new:
            new += b"\n\n" + line + b"\n"
        if _OLD_STYLE.search((root / path).read_bytes()):
            new = new.replace(line, b"# " + line)
            notes.append(
                f"{path} is kept, but uses `done` and `STEP`, which are gone: {_REWRITE}, then "
                "take the # off its include in the Snakefile."
            )
    return new
