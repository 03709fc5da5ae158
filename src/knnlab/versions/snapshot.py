"""Save a study's results in DVC and git, under a name."""

import os
from pathlib import Path

from knnlab.errors import InputError
from knnlab.tracking.own_rules import read_needs
from knnlab.tracking.receipts import (
    METRICS,
    Receipts,
    digest,
    in_result_folder,
    is_inside,
    read_if_there,
    read_receipts,
)
from knnlab.tracking.saving import RESULTS_DVC, save_in_dvc
from knnlab.versions.history import SNAPSHOT
from knnlab.versions.pins import LOCK, pinned_to_installed, pinned_versions
from knnlab.versions.three_way import register_drivers
from knnlab.versions.tools import (
    author,
    build,
    dvc,
    git,
    git_answer,
    git_file,
    git_paths,
    names_in_use,
    require_versioning,
)

# What decides the results, besides the data.
SOURCES = ("Snakefile", "params.yaml", "profiles", "scripts", "src", "workflow")
_SET_UP = ("dvc.yaml", "pyproject.toml", LOCK, "run")
_UNFINISHED = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "rebase-merge", "rebase-apply")


def take_snapshot(root: Path, name: str, message: str = "") -> list[str]:
    """Build, save, commit and tag. Returns the paths that went into the commit."""
    require_versioning(root)
    _check_name(root, name)
    refuse_mid_merge(root)
    require_upgraded(root)
    title = f"{SNAPSHOT} {name}" + (f": {message}" if message else "")
    committed = build_and_commit(root, "--message", title)
    git(root, *author(root), "tag", "--annotate", "--message", title, name)
    register_drivers(root)
    return committed


def build_and_commit(root: Path, *options: str) -> list[str]:
    settings = digest(root / "params.yaml")
    build(root)
    receipts = read_receipts(root)
    paths = save_results(root, receipts) | source_paths(root)
    for path, was in (receipts.files | {"params.yaml": settings}).items():
        if digest(root / path) != was:
            raise InputError(f"{path} changed while it was being saved; try again")
    return commit_only(root, paths, *options)


def require_upgraded(root: Path) -> None:
    if (root / "src/knnlab/tracking/stamps.py").exists():  # which no later release has
        raise InputError(
            "this study has knnlab 0.1; run `knnlab upgrade`, or its own copy by `./run knnlab`"
        )


def _check_name(root: Path, name: str) -> None:
    well_formed = git_answer(root, "check-ref-format", f"refs/tags/{name}") is not None
    if not well_formed or name.startswith("-") or name in {"HEAD", "@"}:
        raise InputError(f"{name!r} cannot name a git tag; use letters, digits, '-', '_' and '.'")
    for other in names_in_use(root):
        # Git keeps names as files, so `a` is in the way of `a/b`.
        if Path(name).is_relative_to(other) or Path(other).is_relative_to(name):
            raise InputError(f"a snapshot or branch {other!r} exists already; choose another name")


def refuse_mid_merge(root: Path) -> None:
    if any(git_file(root, name).exists() for name in _UNFINISHED):
        raise InputError(
            "git is in the middle of a merge or rebase; finish it (`knnlab merge` finishes a "
            "merge) or abort it first"
        )


def source_paths(root: Path) -> set[str]:
    """The sources that are in git already, and the new ones that the results came from."""
    in_git = git_paths(root, "ls-tree", "-r", "--name-only", "HEAD", "--", *SOURCES, *_SET_UP)
    return in_git | code_paths(root) | {"Snakefile", "params.yaml", "dvc.yaml"}


def code_paths(root: Path) -> set[str]:
    """The study's code that the last build used."""
    needs = read_needs(root)
    return set(filter(is_inside, read_receipts(root).code.union(needs.code) - set(needs.made)))


def data_paths(root: Path) -> list[str]:
    """The data files that the last build read, and no rule makes."""
    needs = read_needs(root)
    return sorted(read_receipts(root).data.union(needs.data) - set(needs.made))


def save_results(root: Path, receipts: Receipts) -> set[str]:
    """Put the data and results in DVC's cache. Returns the paths for git that record them."""
    paths = _save_data(root, list(filter(is_inside, data_paths(root))))
    save_in_dvc(root)
    dvc(root, "commit", "--force", "--quiet", "build")
    lock = (read_if_there(root / LOCK) or b"").decode()
    pinned = pinned_versions(lock)
    if any(pinned.get(name, used) != used for name, used in receipts.libraries.items()):
        (root / LOCK).write_text(pinned_to_installed(lock), encoding="utf-8")
    saved_metrics = git_paths(root, "ls-tree", "--name-only", "HEAD", f"{METRICS}/")
    paths |= {path for path in saved_metrics if not (root / path).exists()}
    return paths | receipts.metrics | {"dvc.lock", RESULTS_DVC, LOCK}


def _save_data(root: Path, tables: list[str]) -> set[str]:
    """A table that git or DVC does not know yet goes into DVC."""
    paths, dates = set(), {}
    for table in map(Path, tables):
        if git_paths(root, "ls-files", "--", table):
            paths.add(table.as_posix())
            continue
        if in_result_folder(table):
            raise InputError(f"the build reads {table}, among the results; move it to data/raw/")
        holders = [folder for folder in table.parents if (root / f"{folder}.dvc").is_file()]
        tracked = next((folder for folder in holders if folder.name), table)
        dates[table] = (root / table).stat().st_mtime_ns
        (root / table).touch()  # or DVC would trust its size and date, and miss an edit
        paths |= {f"{tracked}.dvc", (tracked.parent / ".gitignore").as_posix()}
    if dates:
        dvc(root, "add", "--quiet", "--", *dates)
    for table, date in dates.items():
        os.utime(root / table, ns=(date, date))  # an ordinary rule goes by it
    return paths


def changed_among(root: Path, paths: set[str]) -> list[str]:
    """Those of the paths that differ from the last commit, or are not in it."""
    saved = git_paths(root, "ls-tree", "-r", "--name-only", "HEAD")
    edited = git_paths(root, "diff", "--name-only", "--no-renames", "HEAD")
    return sorted((paths & edited) | {path for path in paths - saved if (root / path).exists()})


def commit_only(root: Path, paths: set[str], *options: str) -> list[str]:
    """Commit the changes to these paths. Whatever else is staged stays staged."""
    if changed := changed_among(root, paths):
        if present := [path for path in changed if (root / path).exists()]:
            git(root, "add", "--force", "--", *present)
        git(root, *author(root), "commit", "--quiet", "--only", *options, "--", *changed)
    return changed
