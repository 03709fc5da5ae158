"""One version of a study, read without checking it out."""

import hashlib
import json
from abc import ABC, abstractmethod
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, YAMLError

from knnlab.errors import InputError
from knnlab.tracking.receipts import (
    METRICS,
    RECEIPTS,
    Receipt,
    parse_receipt,
    raw_inputs,
    read_if_there,
    read_receipts,
    recorded_files,
    result_files,
    saved_jobs,
)
from knnlab.versions import tools

Key = tuple[str, ...]


def flatten(value: Any, above: Key = ()) -> dict[Key, Any]:
    """The leaves of nested dicts. A list is one leaf.

    >>> flatten({"iris": {"best_k": 13, "close": [9, 11]}})
    {('iris', 'best_k'): 13, ('iris', 'close'): [9, 11]}
    """
    if not isinstance(value, dict):
        return {above: value}
    return {
        key: leaf
        for name, item in value.items()
        for key, leaf in flatten(item, (*above, str(name))).items()
    }


class Version(ABC):
    label: str

    @abstractmethod
    def read(self, path: str) -> bytes | None:
        """None if the version has no such file, or DVC's cache does not hold it."""

    @abstractmethod
    def why_stale(self) -> str | None: ...

    @abstractmethod
    def _read_receipts(self) -> dict[str, Receipt]: ...

    @abstractmethod
    def _metric_paths(self) -> set[str]: ...

    def fingerprint(self, path: str) -> str | None:
        """DVC's checksum of the file."""
        content = self.read(path)
        return None if content is None else hashlib.md5(content, usedforsecurity=False).hexdigest()

    @cached_property
    def receipts(self) -> dict[str, Receipt]:
        """Those of the jobs in `all`, without the kit; empty if they are not to hand."""
        return self._read_receipts()

    @cached_property
    def settings(self) -> dict[Key, Any]:
        """params.yaml as written, which need not suit today's code."""
        return flatten(self._yaml("params.yaml"))

    @cached_property
    def metrics(self) -> dict[str, Any]:
        """By the file's name, without `.json`."""
        found = {}
        for path in sorted(path for path in self._metric_paths() if path.endswith(".json")):
            try:
                if content := self.read(path):
                    found[Path(path).stem] = json.loads(content)
            except ValueError:
                raise InputError(f"{path} in {self.label} is not JSON; rebuild it") from None
        return found

    def _yaml(self, path: str) -> Any:
        try:
            return YAML(typ="safe", pure=True).load(self.read(path) or "") or {}
        except YAMLError:
            raise InputError(f"{path} in {self.label} is not valid YAML; correct it") from None


class WorkingTree(Version):
    label = "the working tree"

    def __init__(self, root: Path) -> None:
        self._root = root

    def read(self, path: str) -> bytes | None:
        return read_if_there(self._root / path)

    def why_stale(self) -> str | None:
        return tools.why_stale(self._root)

    def _read_receipts(self) -> dict[str, Receipt]:
        return saved_jobs(read_receipts(self._root))

    def _metric_paths(self) -> set[str]:
        built = {path for path in result_files(self.receipts) if Path(path).parent == METRICS}
        return built | tools.git_paths(self._root, "ls-files", METRICS)


class SavedVersion(Version):
    """A commit, with whatever DVC's local cache holds of it. No remote is ever asked."""

    def __init__(self, root: Path, name: str) -> None:
        from dvc.api import DVCFileSystem
        from dvc.exceptions import DvcException

        self.label = name
        self.commit = tools.commit_of(root, name)
        self._root = root
        self._files = DVCFileSystem(root, rev=self.commit, config={"core": {"remote": ""}})
        try:
            self._outputs = list(self._files.repo.index.outs)
        except DvcException as error:
            raise InputError(f"DVC cannot read {name}: {error}; choose another version") from None

    def cached_files(self) -> dict[str, Path]:
        return places_in_cache(self._outputs, "/")

    def read(self, path: str) -> bytes | None:
        return self._if_there(self._files.read_bytes, path)

    def fingerprint(self, path: str) -> str | None:
        known = self._if_there(self._files.info, path) or {}
        return known.get("md5") or super().fingerprint(path)

    def why_stale(self) -> str | None:
        """A commit made by hand can hold new settings, code or data beside old results."""
        build = self._yaml("dvc.lock").get("stages", {}).get("build")
        if build is None:
            return "no results were saved in it"
        if flatten(build.get("params", {}).get("params.yaml", {})) != self.settings:
            return "params.yaml changed after its results were saved"
        code = {path for receipt in self.receipts.values() for path in receipt.code}
        tables = raw_inputs(self.receipts)
        for path, digest in recorded_files(self.receipts).items():
            if path in code or path in tables or Path(path).parent == METRICS:
                content = self.read(path)
                if content is None and path in tables:
                    continue  # it is not in the cache
                if hashlib.sha256(content or b"").hexdigest() != digest:
                    return f"{path} changed after its results were saved"
        return None

    def _read_receipts(self) -> dict[str, Receipt]:
        receipts = {}
        for path in self._if_there(self._files.find, RECEIPTS.as_posix()) or []:
            file = Path(path.lstrip("/"))
            if (content := self.read(file.as_posix())) is None:
                return {}
            if receipt := parse_receipt(content):
                receipts[file.relative_to(RECEIPTS).with_suffix("").as_posix()] = receipt
        return receipts

    def _metric_paths(self) -> set[str]:
        return tools.git_paths(self._root, "ls-tree", "--name-only", self.commit, f"{METRICS}/")

    @staticmethod
    def _if_there(action: Any, path: str) -> Any:
        from dvc_data.index import DataIndexDirError

        try:
            return action(f"/{path}")
        except (OSError, DataIndexDirError):
            return None


def places_in_cache(outputs: Iterable[Any], root: str | Path) -> dict[str, Path]:
    """Where DVC's cache keeps, or would keep, each file. A folder's list ends in `.dir`."""
    places = {}
    for output in outputs:
        if output.hash_info and output.use_cache:
            path = Path(output.fs_path).relative_to(root).as_posix()
            places[path] = Path(output.cache_path)
            if output.is_dir_checksum and places[path].exists():
                for key, _, checksum in output.get_obj():
                    places["/".join([path, *key])] = Path(output.cache.oid_to_path(checksum.value))
    return places
