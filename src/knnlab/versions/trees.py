"""Read and write git's trees and commits. Only `move_to` touches the study's files."""

import io
import os
import signal
from collections.abc import Iterable, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from knnlab.errors import InputError
from knnlab.tracking.receipts import METRICS
from knnlab.tracking.saving import RESULTS_DVC
from knnlab.versions.tools import author, git, git_answer, git_bytes, git_paths

PLAIN, EXECUTABLE, FOLDER = "100644", "100755", "040000"
# A user's hooks may run files of the study, which can be someone else's by then.
NO_HOOKS = ("-c", f"core.hooksPath={os.devnull}", "-c", "core.fsmonitor=")
_KINDS = {FOLDER: "tree", "160000": "commit"}


class Entry(NamedTuple):
    mode: str
    id: str


Files = dict[str, Entry]


def is_generated(path: str) -> bool:
    """Whether a build or a snapshot writes this file of git's."""
    return path in {"dvc.lock", RESULTS_DVC} or Path(path).parent == METRICS


def files_of(root: Path, tree: str, recursive: bool = True) -> Files:
    listed = git_paths(root, "ls-tree", *(["-r"] if recursive else []), tree)
    rows = sorted(line.split("\t", 1)[::-1] for line in listed)
    return {path: Entry(*about.split()[::2]) for path, about in rows}


def read_objects(root: Path, ids: Iterable[str]) -> list[bytes]:
    names = [f"{name}\n".encode() for name in ids]
    stream = io.BytesIO(git_bytes(root, "cat-file", "--batch", feed=b"".join(names)))
    return [stream.read(int(stream.readline().split()[2]) + 1)[:-1] for _ in names]


def write_object(root: Path, content: bytes, kind: str = "blob") -> str:
    return git_bytes(root, "hash-object", "-t", kind, "-w", "--stdin", feed=content).decode()[:-1]


def write_blobs(root: Path, contents: Iterable[bytes]) -> list[str]:
    """As `write_object` for each, in one call."""
    with TemporaryDirectory() as scratch:
        paths = ""
        for number, content in enumerate(contents):
            Path(scratch, str(number)).write_bytes(content)
            paths += f"{scratch}/{number}\n"
        return git(root, "hash-object", "-w", "--no-filters", "--stdin-paths", feed=paths).split()


def write_tree(root: Path, files: Mapping[str, Entry]) -> str:
    entries: Files = {}
    folders: dict[str, Files] = {}
    for path, entry in files.items():
        name, _, rest = path.partition("/")
        (folders.setdefault(name, {}) if rest else entries)[rest or name] = entry
    for name, inside in folders.items():
        if name in entries:
            raise InputError(f"{name} is a file in one version and a folder in another; rename it")
        entries[name] = Entry(FOLDER, write_tree(root, inside))
    lines = (f"{m} {_KINDS.get(m, 'blob')} {id}\t{name}\0" for name, (m, id) in entries.items())
    return git(root, "mktree", "-z", feed="".join(lines))


def write_commit(root: Path, files: Mapping[str, Entry], message: str, *parents: str) -> str:
    options = [option for parent in parents for option in ("-p", parent)]
    if git_answer(root, "config", "--bool", "commit.gpgSign") == "true":
        options.append("--gpg-sign")
    return git(root, *author(root), "commit-tree", *options, "-m", message, write_tree(root, files))


def check_move(root: Path, commit: str) -> tuple[set[str], set[str]]:
    """The paths that differ in `commit`, and the results among them that were rebuilt since HEAD.

    It is refused if any other of them holds something that HEAD does not.
    """
    old = files_of(root, "HEAD")
    paths = {path for path, _ in old.items() ^ files_of(root, commit).items()}
    unsaved = paths & git_paths(root, "diff", "--name-only", "--no-renames", "HEAD")
    unsaved |= paths & git_paths(root, "diff", "--name-only", "--no-renames", "--cached")
    for path in paths - old.keys():
        places = [root / path, *(root / folder for folder in Path(path).parents[:-1])]
        if places[0].exists() or any(place.is_symlink() or place.is_file() for place in places):
            unsaved.add(path)
    for path in sorted(unsaved):
        if not is_generated(path):
            raise InputError(
                f"{path} would be overwritten, and is not committed as it is; "
                "commit it or move it away, then try again"
            )
    return paths, unsaved


def move_to(root: Path, commit: str) -> None:
    """Make `commit` the head of the current branch. Unrelated edits stay as they are."""
    paths, rebuilt = check_move(root, commit)
    restore = (*NO_HOOKS, "restore", f"--source={commit}", "--staged", "--pathspec-file-nul")
    on_ctrl_c = signal.signal(signal.SIGINT, signal.SIG_IGN)  # half a move would suit no version
    try:
        for chosen, where in [(paths - rebuilt, ["--worktree"]), (rebuilt, [])]:
            if chosen:
                git(root, *restore, *where, "--pathspec-from-file=-", feed="\0".join(chosen))
        git(root, *NO_HOOKS, "update-ref", "-m", "knnlab", "HEAD", commit)
    finally:
        signal.signal(signal.SIGINT, on_ctrl_c)
