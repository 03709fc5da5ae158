"""Copy a study's history out without saying where it is hosted, and fit such a copy back in."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from knnlab.versions.tools import DVC_CONFIG, git, git_answer
from knnlab.versions.trees import (
    FOLDER,
    NO_HOOKS,
    PLAIN,
    Entry,
    files_of,
    read_objects,
    write_object,
    write_tree,
)

SNAPSHOT = "Snapshot"  # starts the message of a snapshot's tag
FETCH = (*NO_HOOKS, "fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-auto-gc")
# What `git pull` writes: "Merge branch 'main' of https://host/course into main".
_PULLED_FROM = re.compile(rb"\A(Merge [^\n]*?') of [^\n]*|\AMerge \S*[:/][^\n]*")
_ADDRESS_WITH_LOGIN = re.compile(rb"\w+://[^\s/]+@\S+")
_SIGNATURE_HEADER = re.compile(rb"^(gpgsig\S*|mergetag) .*\n( .*\n)*", re.MULTILINE)
_TAG_SIGNATURE = re.compile(rb"^-----BEGIN [A-Z ]+-----\n.*", re.MULTILINE | re.DOTALL)


class Tag(NamedTuple):
    name: str
    id: str
    commit: str
    date: str
    subject: str

    @property
    def is_snapshot(self) -> bool:
        return self.id != self.commit and self.subject.startswith(f"{SNAPSHOT} {self.name}")


class Commit(NamedTuple):
    tree: str
    parents: tuple[str, ...]
    headers: bytes  # the others, from the author on
    message: bytes

    @classmethod
    def parse(cls, content: bytes) -> "Commit":
        head, _, message = content.partition(b"\n\n")
        links, author, headers = head.partition(b"author ")
        tree, *parents = links.decode().split()[1::2]
        return cls(tree, tuple(parents), author + headers + b"\n", message)

    @property
    def unsigned_headers(self) -> bytes:
        return _SIGNATURE_HEADER.sub(b"", self.headers)

    def write(self, root: Path) -> str:
        """Without its signature, which a change would break."""
        links = f"tree {self.tree}\n" + "".join(f"parent {parent}\n" for parent in self.parents)
        content = links.encode() + self.unsigned_headers + b"\n" + self.message
        return write_object(root, content, "commit")


def tags_of(root: Path, head: str | None = None) -> list[Tag]:
    """The tags of commits, oldest first: all of them, or those in the history of `head`."""
    order = git(root, "rev-list", "--topo-order", "--reverse", head or "--tags").split()
    places = {commit: place for place, commit in enumerate(order)}
    fields = "%(refname:strip=2) %(objectname) %(*objectname) %(creatordate:iso-strict) %(subject)"
    found = []
    for line in git(root, "tag", f"--format=%(creatordate:unix) {fields}").split("\n"):
        if line:
            time, name, own, target, date, subject = line.split(" ", 5)
            if (commit := target or own) in places:
                found.append((int(time), places[commit], Tag(name, own, commit, date, subject)))
    return [tag for *_, tag in sorted(found)]


def copy_history(root: Path, copy: Path, tags: list[Tag]) -> None:
    """Make `copy` a checkout of the current commit, with its ancestors and these tags of them.

    Other branches, stashes, experiments, hooks, reflogs and git's settings stay behind. A commit
    keeps its id unless it, or one before it, had something to remove.
    """
    branch = git_answer(root, "symbolic-ref", "--short", "--quiet", "HEAD") or "main"
    head = git(root, "rev-parse", "HEAD")
    start_repository(root, copy, branch)
    git(copy, *FETCH, "--update-shallow", root.absolute(), "HEAD", *(tag.id for tag in tags))
    clean_message = _message_cleaner(root)
    config = Entry(PLAIN, write_object(copy, DVC_CONFIG))

    @cache
    def clean_settings(folder: str) -> Entry:
        files = files_of(copy, folder) | {"config": config}
        files.pop("config.local", None)
        return Entry(FOLDER, write_tree(copy, files))

    cleaned: dict[str, str] = {}
    for name, commit in _commits(copy, head):
        top, tree = files_of(copy, commit.tree, recursive=False), commit.tree
        if ".dvc" in top and (settings := clean_settings(top[".dvc"].id)) != top[".dvc"]:
            tree = write_tree(copy, top | {".dvc": settings})
        parents = tuple(cleaned.get(parent, parent) for parent in commit.parents)
        new = Commit(tree, parents, commit.headers, clean_message(commit.message))
        cleaned[name] = name if new == commit else new.write(copy)
    refs = {f"heads/{branch}": cleaned[head]}
    for tag in tags:
        refs[f"tags/{tag.name}"] = retagged(copy, tag, tag.name, cleaned[tag.commit], clean_message)
    create_refs(copy, refs)
    git(copy, *NO_HOOKS, "read-tree", "--reset", "-u", "HEAD")
    # The originals of what was rewritten are still in the object store.
    git(copy, "repack", "-a", "-d", "--quiet")
    git(copy, "prune", "--expire=now")


def fit_history(root: Path, head: str) -> dict[str, str]:
    """The commit that stands here for each of `head`'s history that this study lacks by id.

    One that a hand-off rewrote is known by its author, its dates and its files. A new one is put
    on top of the originals, with their DVC settings: another's are never taken.
    """

    def likeness(commit: Commit) -> tuple[object, ...]:
        top = files_of(root, commit.tree, recursive=False)
        top.pop(".dvc", None)
        return commit.parents, commit.unsigned_headers, *top.items()

    mine = ("HEAD", "--branches", "--tags")
    originals = {likeness(commit): name for name, commit in _commits(root, *mine, f"^{head}")}
    fitted: dict[str, str] = {}
    for name, commit in _commits(root, head, "--not", *mine):
        new = commit._replace(parents=tuple(fitted.get(each, each) for each in commit.parents))
        if original := originals.get(likeness(new)):
            fitted[name] = original
            continue
        top = files_of(root, new.tree, recursive=False)
        settings = files_of(root, (*new.parents, "HEAD")[0], recursive=False).get(".dvc")
        if settings and top.get(".dvc") != settings:
            new = new._replace(tree=write_tree(root, top | {".dvc": settings}))
        fitted[name] = name if new == commit else new.write(root)
    return fitted


def retagged(
    root: Path, tag: Tag, name: str, commit: str, clean: Callable[[bytes], bytes] = bytes
) -> str:
    """What a tag's ref should hold, under this name, for this commit and with a cleaned message."""
    if tag.id == tag.commit:
        return commit
    head, _, old = read_objects(root, [tag.id])[0].partition(b"\n\n")
    old_title, title = (f"{SNAPSHOT} {each}".encode() for each in (tag.name, name))
    message = clean(old.replace(old_title, title, 1))
    if (name, commit, message) == (tag.name, tag.commit, old):
        return tag.id
    lines = [f"object {commit}\ntype commit\ntag {name}".encode(), *head.split(b"\n")[3:]]
    return write_object(root, b"\n".join([*lines, b"", _TAG_SIGNATURE.sub(b"", message)]), "tag")


def create_refs(root: Path, refs: dict[str, str]) -> None:
    lines = "".join(f"create refs/{name} {target}\n" for name, target in refs.items())
    git(root, *NO_HOOKS, "-c", "core.logAllRefUpdates=false", "update-ref", "--stdin", feed=lines)


def start_repository(like: Path, folder: Path, branch: str = "main") -> None:
    """An empty repository, without the user's template, that can exchange objects with `like`."""
    hashes = git(like, "rev-parse", "--show-object-format")
    folder.mkdir()
    git(folder, "init", "--quiet", "--template=", f"--object-format={hashes}", "-b", branch)


def _commits(root: Path, *revisions: str) -> Iterator[tuple[str, Commit]]:
    """Parents first."""
    names = git(root, "rev-list", "--topo-order", "--reverse", *revisions, "--").split()
    return zip(names, map(Commit.parse, read_objects(root, names)), strict=True)


def _message_cleaner(root: Path) -> Callable[[bytes], bytes]:
    remotes = git_answer(root, "config", "--get-regexp", r"^remote\..*url$") or ""
    found = [line.partition(" ")[2].removesuffix(".git") for line in remotes.splitlines()]
    history = git(root, "log", "--all", "--patch", "--no-color", "--format=", "--", ".dvc/config")
    settings = [path.read_text(encoding="utf-8") for path in (root / ".dvc").glob("config*")]
    found += re.findall(r"url *= *[\"']?([^\n\"']+)", "\n".join([history, *settings]))
    # A bare word such as `backup` is no address.
    addresses = [each.encode() for each in found if re.search(r"\w[:/]|/\w", each)]

    def clean(message: bytes) -> bytes:
        message = _PULLED_FROM.sub(lambda found: found[1] or b"Merge", message)
        message = _ADDRESS_WITH_LOGIN.sub(b"[remote]", message)
        for address in sorted(addresses, key=len, reverse=True):  # as one may hold another
            message = message.replace(address, b"[remote]")
        return message

    return clean
