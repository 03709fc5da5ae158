"""Merge two versions of a study's files, given the one that both started from.

Run as a module, it is the merge driver that git calls for params.yaml.
"""

import os
import shlex
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from knnlab.errors import InputError
from knnlab.params.merging import merge_lines, merge_settings
from knnlab.versions.pins import LOCK
from knnlab.versions.tools import git
from knnlab.versions.trees import Entry, Files, is_generated, read_objects, write_object, write_tree

RELEASE = ".knnlab-release.zip"  # the files of the release that the study last took, unedited
# Lists, in which neighbouring lines have nothing to do with each other.
_LISTS = ("Snakefile", ".smk", ".gitignore", ".gitattributes", "pyproject.toml", LOCK)
_RENAME_LIKENESS = "35%"
_MARK = "git merge-file -L yours -L base -L theirs %A %O %B"  # writes conflict markers


class Merged(NamedTuple):
    """`conflicts` gives the reason for each path, at which `files` has their side, if any."""

    files: Files
    conflicts: dict[str, str]
    ours: Files  # our side, under the paths that it has in the merge


def register_drivers(root: Path) -> None:
    """Let a plain `git merge` do as .gitattributes asks. Git's settings do not travel."""
    ours = f"{shlex.quote(sys.executable)} -Pm knnlab.versions.three_way %O %A %B"
    git(root, "config", "merge.knnlab-settings.driver", f"{ours} || {{ {_MARK}; exit 1; }}")
    git(root, "config", "merge.knnlab-generated.driver", "true")


def merge_trees(root: Path, base: Files, ours: Files, theirs: Files) -> Merged:
    """A file that one side moved takes the other's edits with it."""
    sides = [dict(base), dict(ours), dict(theirs)]
    for mover, other in [(1, 2), (2, 1)]:
        for old, new in _renames(root, base, sides[mover]):
            if old in sides[other] and new not in sides[other]:
                for side in (sides[0], sides[other]):
                    side[new] = side.pop(old)
    merged = Merged({}, {}, sides[1])
    for path in sorted(sides[1].keys() | sides[2].keys()):
        try:
            entry = merge_file(root, path, *(side.get(path) for side in sides))
        except InputError as error:
            entry, merged.conflicts[path] = sides[2].get(path), str(error)
        if entry:
            merged.files[path] = entry
    return merged


def merge_file(
    root: Path, path: str, base: Entry | None, ours: Entry | None, theirs: Entry | None
) -> Entry | None:
    """None if the file is to go. A conflict is an InputError."""
    if base == ours:
        return theirs
    # The next snapshot writes these again.
    if theirs in (base, ours) or is_generated(path) or path == RELEASE:
        return ours
    if not (ours and theirs):
        raise InputError(f"one side deleted {path}, and the other changed it")
    contents = read_objects(root, [ours.id, theirs.id, *([base.id] if base else [])])
    our_text, their_text, base_text, *_ = (*map(os.fsdecode, contents), "")
    if path == "params.yaml":
        text = merge_settings(base_text, our_text, their_text)
    else:
        text, is_whole = merge_text(base_text, our_text, their_text)
        if not is_whole and path.endswith(_LISTS):
            text, is_whole = merge_lines(base_text, our_text, their_text)
        if not is_whole and path != LOCK:  # where two pins differ, ours is the one installed
            raise InputError(f"both sides changed {path.removesuffix('.dvc')} in the same place")
    mode = theirs.mode if base and base.mode == ours.mode else ours.mode
    return Entry(mode, write_object(root, os.fsencode(text)))


def merge_text(base: str, ours: str, theirs: str) -> tuple[str, bool]:
    r"""Git's merge, and whether it is free of conflicts.

    What we only put above or below the file stays, even where they changed its first or last line.

    >>> merge_text("a = 1\n", "a = 1\nb = 2\n", "a = 3\n")
    ('a = 3\nb = 2\n', True)
    """
    if base and base in ours and base not in theirs:
        above, _, below = ours.partition(base)
        if not below.lstrip("\n").startswith(" "):  # or it belongs to the last block
            return above + theirs + below, True
    with TemporaryDirectory() as scratch:
        sides = {"yours": ours, "base": base, "theirs": theirs}
        for name, text in sides.items():
            Path(scratch, name).write_bytes(os.fsencode(text))
        command = ["git", "merge-file", "--stdout", *sides]
        result = subprocess.run(command, cwd=scratch, capture_output=True, check=False)
    return os.fsdecode(result.stdout), result.returncode == 0


def _renames(root: Path, old: Files, new: Files) -> list[tuple[str, str]]:
    gone = {path: old[path] for path in old.keys() - new.keys() if not is_generated(path)}
    come = {path: new[path] for path in new.keys() - old.keys()}
    options = ("-r", "-z", "--name-status", f"-M{_RENAME_LIKENESS}", "-l0", "--diff-filter=R")
    trees = write_tree(root, gone), write_tree(root, come)
    fields = git(root, "diff-tree", *options, *trees).split("\0")
    return list(zip(fields[1::3], fields[2::3], strict=True))


if __name__ == "__main__":
    files = list(map(Path, sys.argv[1:]))
    try:
        settings = merge_settings(*(os.fsdecode(file.read_bytes()) for file in files))
    except InputError as conflict:
        sys.exit(f"params.yaml: {conflict}")
    files[1].write_bytes(os.fsencode(settings))
