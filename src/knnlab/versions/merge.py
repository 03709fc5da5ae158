"""Take in another person's work: a hand-off file, or a `git merge` that has stopped.

The file is data. Only git's objects and refs and DVC's cached files are read from it, so none of
its settings, hooks or links reach the disk.
"""

import os
import re
import shutil
import tarfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from knnlab.errors import InputError
from knnlab.tracking.receipts import digest, in_result_folder, is_inside, is_under, read_if_there
from knnlab.tracking.saving import RESULTS_DVC
from knnlab.versions import trees
from knnlab.versions.cache import OWN_CACHE, Cache, copy_whole, forget_folders
from knnlab.versions.diff import Change, changes
from knnlab.versions.history import (
    FETCH,
    Tag,
    create_refs,
    fit_history,
    retagged,
    start_repository,
    tags_of,
)
from knnlab.versions.snapshot import SOURCES, refuse_mid_merge
from knnlab.versions.three_way import merge_file, merge_trees, register_drivers
from knnlab.versions.tools import (
    author,
    git,
    git_answer,
    git_file,
    git_paths,
    names_in_use,
    require_versioning,
)
from knnlab.versions.version import SavedVersion

# The members that are read, after the archive's one folder. No part of a ref starts with a dot.
_WANTED = re.compile(
    r"(?:\./)?[^/]+/(?:"
    r"\.git/(?P<git>HEAD|packed-refs|shallow|refs/(?:heads|tags)(?:/[^./][^/]*)+"
    r"|objects/(?:[0-9a-f]{2}/[0-9a-f]+|pack/pack-[0-9a-f]+\.(?:pack|idx)))"
    r"|\.dvc/cache/files/md5/(?P<cached>[0-9a-f]{2}/[0-9a-f]{30}(?:\.dir)?))"
)
# What tools run or trust without being asked, and so no commit may bring.
_MACHINE_FOLDERS = {".dvc", ".git", ".snakemake", ".venv", "__pycache__"}


@dataclass(frozen=True)
class Merge:
    """What a merge changes. `apply` makes it so."""

    root: Path
    commit: str
    commits: list[str]  # the author and subject of each that is new
    settings: list[Change]
    tables: dict[str, str]  # the checksums of the new and changed ones
    patch: str  # of every other file that people edit
    is_from_folders: bool  # whether DVC's outputs were whole folders until now, as in release 0.1
    tags: dict[str, Tag] = field(default_factory=dict)  # by the name that each gets here
    cached: dict[str, Path] = field(default_factory=dict)

    def apply(self) -> None:
        """Nothing may be imported or run after this: the study's `src` can be on Python's path."""
        cache = Cache.of(self.root)
        for checksum, file in self.cached.items():
            cache.add(checksum, file)
        if self.is_from_folders:
            forget_folders(self.root)
        register_drivers(self.root)
        refs = {f"tags/{name}": tag.id for name, tag in self.tags.items()}
        trees.move_to(self.root, self.commit)
        create_refs(self.root, refs)
        for path, checksum in self.tables.items():
            if cache.has(checksum):
                copy_whole(cache.place(checksum), self.root / path)
            else:  # the build then asks for it, and does not use the old one
                (self.root / path).unlink(missing_ok=True)


@contextmanager
def planned_merge(root: Path, archive: Path) -> Iterator[Merge]:
    """Until it is applied, the study's files, branches, tags and cache are as they were."""
    require_versioning(root)
    refuse_mid_merge(root)
    with TemporaryDirectory(prefix="knnlab-merge-") as folder:
        theirs = Path(folder, "theirs")
        start_repository(root, theirs)
        cached = _unpack(archive, theirs / ".git", Cache(Path(folder)))
        try:
            head = git(theirs, "rev-parse", "--verify", "HEAD^{commit}")
            tags = tags_of(theirs, head)
            # Git checks each object against its name, and each tree for paths such as `.git`.
            git(root, "-c", "fetch.fsckObjects=true", *FETCH, theirs, head, *(t.id for t in tags))
        except InputError:
            raise InputError(_not_a_handoff(archive)) from None
        fitted = fit_history(root, head)
        commit = _merge_commits(root, fitted.get(head, head), archive.name)
        old, new = SavedVersion(root, "HEAD"), SavedVersion(root, commit)
        new.checksums = Cache(Path(folder)).expand(new.checksums.items())
        _check_files(old, new, trees.check_move(root, commit)[0])
        tags_here = _name_tags(root, tags, fitted, archive)
        yield replace(_merge_between(root, old, new), tags=tags_here, cached=cached)


def _merge_between(root: Path, old: SavedVersion, new: SavedVersion) -> Merge:
    paths = {path for path, _ in old.files.items() ^ new.files.items()} - {"params.yaml"}
    edited = [path for path in paths if not trees.is_generated(path)]
    options = ("-p", "-M", "--no-ext-diff", "--no-textconv", old.commit, new.commit, "--", *edited)
    log = git(
        root, "log", "--reverse", "--no-merges", "--format=%an: %s", f"{old.commit}..{new.commit}"
    )
    return Merge(
        root=root,
        commit=new.commit,
        commits=log.splitlines(),
        settings=changes(old.settings, new.settings),
        tables=_new_tables(root, old, new),
        patch=git(root, "diff-tree", *options) if edited else "",
        is_from_folders=RESULTS_DVC in new.files.keys() - old.files.keys(),
    )


def _unpack(archive: Path, repository: Path, cache: Cache) -> dict[str, Path]:
    """Returns the cached files by checksum."""
    cached = {}
    (repository / "HEAD").unlink()
    try:
        with tarfile.open(archive, "r|gz") as tar:
            for member in tar:
                found = _WANTED.fullmatch(member.name)
                if found and member.isfile() and (content := tar.extractfile(member)):
                    checksum = (found["cached"] or "").replace("/", "")
                    file = cache.place(checksum) if checksum else repository / found["git"]
                    file.parent.mkdir(parents=True, exist_ok=True)
                    with file.open("wb") as copy:
                        shutil.copyfileobj(content, copy)
                    if checksum:
                        cached[checksum] = file
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise InputError(
            f"{archive}: {error.strerror}; name a file from `knnlab handoff`"
        ) from None
    except (tarfile.TarError, EOFError, zlib.error, FileExistsError, NotADirectoryError):
        raise InputError(_not_a_handoff(archive)) from None
    is_sound = (digest(file, "md5") == name.removesuffix(".dir") for name, file in cached.items())
    if not all(is_sound) or not (repository / "HEAD").exists():
        raise InputError(_not_a_handoff(archive))
    return cached


def _not_a_handoff(archive: Path) -> str:
    return f"{archive} is damaged, or no hand-off of this study; ask for a new `knnlab handoff`"


def _merge_commits(root: Path, theirs: str, name: str) -> str:
    ours, base = git(root, "rev-parse", "HEAD"), git_answer(root, "merge-base", "HEAD", theirs)
    if base is None:
        raise InputError(
            f"{name} comes from another study, with no commit in common; merge it there"
        )
    if base in (ours, theirs):
        return theirs if base == ours else ours
    merged = merge_trees(root, *(trees.files_of(root, each) for each in (base, ours, theirs)))
    if merged.conflicts:
        raise InputError(
            f"{'; '.join(merged.conflicts.values())}. Nothing was changed: make the two agree, "
            "take a snapshot, and merge again"
        )
    return trees.write_commit(root, merged.files, f"Merge {name}", ours, theirs)


def _check_files(old: SavedVersion, new: SavedVersion, paths: set[str]) -> None:
    """Git's files and DVC's must be plain files of the study, which a person can review."""
    outputs = {path for path, _ in new.checksums.items() - old.checksums.items()}
    for path in sorted((paths & new.files.keys()) | outputs):
        is_plain = path in outputs or new.files[path].mode in (trees.PLAIN, trees.EXECUTABLE)
        is_for_tools = _MACHINE_FOLDERS & set(Path(path.casefold()).parts) or path.endswith(".pyc")
        is_code = path in new.files or is_under(path.casefold(), *SOURCES) or path.endswith(".py")
        hides_code = is_code and path in outputs  # the patch would not show it
        if not (is_plain and is_inside(path)) or is_for_tools or hides_code:
            raise InputError(
                f"their version holds {path}, which is a link or lies where no such file belongs; "
                "ask for one without it"
            )


def _new_tables(root: Path, old: SavedVersion, new: SavedVersion) -> dict[str, str]:
    tables = {
        path: checksum
        for path, checksum in sorted(new.checksums.items() - old.checksums.items())
        if not in_result_folder(path) and not checksum.endswith(".dir")
    }
    for path, checksum in tables.items():
        found = digest(root / path, "md5")
        is_saved = found and found == old.checksums.get(path) and old.cache.has(found)
        if found not in (None, checksum) and not is_saved:
            raise InputError(
                f"{path} would be overwritten, and is not saved as it is; "
                "take a snapshot or move it away, then try again"
            )
    return tables


def _name_tags(
    root: Path, tags: list[Tag], fitted: dict[str, str], archive: Path
) -> dict[str, Tag]:
    """The tags that are new here. One whose name is taken gets the file's name after its own."""
    ours, taken = tags_of(root), names_in_use(root)
    source = re.sub(r"\W+", "-", archive.name.partition(".")[0]).strip("-")
    named: dict[str, Tag] = {}
    for tag in tags:
        commit = fitted.get(tag.commit, tag.commit)
        # It may have been renamed on its way here, or there.
        known = (each.name for each in ours if (each.commit, each.date) == (commit, tag.date))
        flat = tag.name.replace("/", "-")
        if any(name.startswith((tag.name, flat)) or tag.name.startswith(name) for name in known):
            continue
        used = [name.casefold() for name in [*taken, *named]]
        name, numbers = tag.name, count(1)
        while any(is_under(name.casefold(), n) or is_under(n, name.casefold()) for n in used):
            name = f"{flat}-{source}-{next(numbers)}".removesuffix("-1")
        named[name] = tag._replace(id=retagged(root, tag, name, commit))
    return named


def finish_git_merge(root: Path) -> Merge:
    """Resolve what a plain `git merge` could not, and bring in the tables that came with it."""
    require_versioning(root)
    last_step = git(root, "reflog", "-1", "--format=%gs")
    if git_file(root, "MERGE_HEAD").exists():
        _resolve_and_commit(root)
        old = SavedVersion(root, "HEAD~")
    elif last_step.startswith(("merge ", "pull", "commit (merge)")):
        old = SavedVersion(root, "HEAD@{1}")
    else:
        raise InputError("git's last step here was no merge; name a hand-off file to merge")
    new = SavedVersion(root, "HEAD")
    for parent in git(root, "rev-parse", "HEAD^@").split():
        fetch_from_folders(root, SavedVersion(root, parent))
    fetch_from_folders(root, new)
    _check_files(old, new, set())
    merged = _merge_between(root, old, new)
    merged.apply()
    return merged


def _resolve_and_commit(root: Path) -> None:
    stages: dict[str, dict[int, trees.Entry]] = {}
    for line in git_paths(root, "ls-files", "--unmerged"):
        about, path = line.split("\t", 1)
        mode, name, stage = about.split()
        stages.setdefault(path, {})[int(stage)] = trees.Entry(mode, name)
    resolved = {}
    for path, sides in sorted(stages.items()):
        is_marked = b"\n=======" in (read_if_there(root / path) or b"")
        if path == "params.yaml" and not is_marked:
            continue  # the user has mended it by hand
        try:
            resolved[path] = merge_file(root, path, *map(sides.get, (1, 2, 3)))
        except InputError as conflict:
            raise InputError(
                f"{conflict}; edit {path}, `git add` it and run `knnlab merge` again, "
                "or go back with `git merge --abort`"
            ) from None
    for path, entry in resolved.items():
        if entry:
            (root / path).write_bytes(trees.read_objects(root, [entry.id])[0])
        else:
            (root / path).unlink(missing_ok=True)
    git(root, "update-index", "--add", "--remove", "--", *stages)
    git(root, *author(root), "commit", "--quiet", "--no-edit", "--cleanup=strip")


def fetch_from_folders(root: Path, version: SavedVersion) -> None:
    """Take what the cache lacks of a version from the folders that git has fetched from."""
    last = read_if_there(git_file(root, "FETCH_HEAD")) or b""
    remotes = git_answer(root, "config", "--get-regexp", r"^remote\..*\.url$") or ""
    folders = re.findall(r"\t(?:\w+ '.*' of )?([^\t\n]+)$", os.fsdecode(last), re.MULTILINE)
    folders += [line.partition(" ")[2] for line in remotes.splitlines()]
    for theirs in (Cache(root / folder / OWN_CACHE) for folder in set(folders)):
        version.checksums = theirs.expand(version.checksums.items())
        for checksum in version.checksums.values():
            if not version.cache.has(checksum):
                version.cache.add(checksum, theirs.place(checksum))
