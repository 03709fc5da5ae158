"""Copy a study's history without anything that says where it is hosted, or how to get in."""

import re
from pathlib import Path

from dulwich.object_store import commit_tree_changes, tree_lookup_path
from dulwich.objects import Blob, Commit, ObjectID, Tag
from dulwich.repo import Repo

from knnlab.versions.tools import DVC_CONFIG, git, git_answer

# What `git pull` writes: "Merge branch 'main' of https://host/course into main".
_PULLED_FROM = re.compile(rb"\A(Merge [^\n]*?') of [^\n]*|\AMerge \S*[:/][^\n]*")
_ADDRESS_WITH_LOGIN = re.compile(rb"\w+://[^\s/]+@\S+")


def copy_history(root: Path, copy: Path) -> None:
    """Make `copy` a checkout of the current commit, with its ancestors and all tags.

    Other branches, stashes, experiments, hooks, reflogs and git's settings stay behind. A commit
    keeps its id unless it, or one before it, had something to remove.
    """
    branch = git_answer(root, "symbolic-ref", "--short", "--quiet", "HEAD") or "main"
    copy.mkdir()
    git(copy, "init", "--quiet", "--template=", f"--initial-branch={branch}")
    unlogged = ("-c", "core.logAllRefUpdates=false")
    wanted = (f"HEAD:refs/heads/{branch}", "refs/tags/*:refs/tags/*")
    options = ("--quiet", "--update-head-ok", "--update-shallow", "--no-write-fetch-head")
    git(copy, *unlogged, "fetch", *options, root, *wanted)
    with Repo(copy) as repository:
        commits = git(copy, "rev-list", "--all", "--topo-order", "--reverse", "--parents")
        cleaner = _Cleaner(repository, _remote_addresses(root))
        for line in commits.splitlines():
            cleaner.clean_commit(*(ObjectID(name.encode()) for name in line.split()))
        for line in git(copy, "show-ref").splitlines():
            old, ref = line.split()
            new = cleaner.clean_target(ObjectID(old.encode()))
            git(copy, *unlogged, "update-ref", ref, new.decode())
    git(copy, *unlogged, "read-tree", "--reset", "-u", "HEAD")
    # The originals of what was rewritten are still in the object store.
    git(copy, "repack", "-a", "-d", "--quiet")
    git(copy, "prune", "--expire=now")


def _remote_addresses(root: Path) -> list[bytes]:
    remotes = git_answer(root, "config", "--get-regexp", r"^remote\..*url$") or ""
    found = [line.partition(" ")[2].removesuffix(".git") for line in remotes.splitlines()]
    history = git(root, "log", "--all", "--patch", "--format=", "--", ".dvc/config")
    settings = [path.read_text(encoding="utf-8") for path in (root / ".dvc").glob("config*")]
    found += re.findall(r"url *= *[\"']?([^\n\"']+)", "\n".join([history, *settings]))
    # A bare word such as `backup` is no address.
    addresses = [each.encode() for each in found if re.search(r"\w[:/]|/\w", each)]
    return sorted(addresses, key=len, reverse=True)  # as one may hold another


class _Cleaner:
    def __init__(self, repository: Repo, addresses: list[bytes]) -> None:
        self._objects = repository.object_store
        self._addresses = addresses
        self._cleaned: dict[ObjectID, ObjectID] = {}
        self._config = Blob.from_string(DVC_CONFIG)
        self._objects.add_object(self._config)

    def clean_commit(self, name: ObjectID, *parents: ObjectID) -> None:
        """Its parents must have been cleaned before."""
        commit = self._objects[name].copy()
        assert isinstance(commit, Commit)
        tree, message = self._clean_tree(commit.tree), self._clean_message(commit.message)
        new_parents = [self._cleaned[parent] for parent in parents]
        if (tree, message, new_parents) != (commit.tree, commit.message, list(parents)):
            commit.tree, commit.message, commit.parents = tree, message, new_parents
            commit.gpgsig = None
            self._objects.add_object(commit)
        self._cleaned[name] = commit.id

    def clean_target(self, name: ObjectID) -> ObjectID:
        """What a branch or tag should point at instead."""
        tag = self._objects[name].copy()
        if not isinstance(tag, Tag):
            return self._cleaned.get(name, name)
        kind, old = tag.object
        target, message = self.clean_target(old), self._clean_message(tag.message)
        if (target, message) != (old, tag.message):
            tag.object, tag.message, tag.signature = (kind, target), message, None
            self._objects.add_object(tag)
        return tag.id

    def _clean_tree(self, tree: ObjectID) -> ObjectID:
        changes: list[tuple[bytes, int | None, ObjectID | None]] = []
        if self._find(tree, b".dvc/config") not in (None, self._config.id):
            changes.append((b".dvc/config", 0o100644, self._config.id))
        if self._find(tree, b".dvc/config.local"):
            changes.append((b".dvc/config.local", None, None))
        return commit_tree_changes(self._objects, tree, changes) if changes else tree

    def _find(self, tree: ObjectID, path: bytes) -> ObjectID | None:
        try:
            return tree_lookup_path(self._objects.__getitem__, tree, path)[1]
        except KeyError:
            return None

    def _clean_message(self, message: bytes) -> bytes:
        message = _PULLED_FROM.sub(lambda found: found[1] or b"Merge", message or b"")
        message = _ADDRESS_WITH_LOGIN.sub(b"[remote]", message)
        for address in self._addresses:
            message = message.replace(address, b"[remote]")
        return message
