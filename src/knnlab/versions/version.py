"""One version of a study, read without checking it out."""

import hashlib
import json
from abc import ABC, abstractmethod
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from knnlab.errors import InputError
from knnlab.params.loading import parse_yaml
from knnlab.studies.params import parse_params
from knnlab.tracking.receipts import (
    METRICS,
    RECEIPTS,
    Receipts,
    is_under,
    job_of,
    parse_receipt,
    read_if_there,
    read_receipts,
)
from knnlab.versions import tools
from knnlab.versions.cache import Cache, outputs_in
from knnlab.versions.trees import files_of, read_objects

Key = tuple[str, ...]
_SEED_NAMES = ("seed", "random_state")
_TABLE_PATH = ("datasets", "path")  # the first and last keys of datasets.<name>.path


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

    @cached_property
    @abstractmethod
    def receipts(self) -> Receipts:
        """Those of the jobs that a version saves; empty if they are not to hand."""

    @abstractmethod
    def read(self, path: str) -> bytes | None:
        """None if the version has no such file, or DVC's cache does not hold it."""

    @abstractmethod
    def why_stale(self) -> str | None: ...

    @abstractmethod
    def _metric_paths(self) -> set[str]: ...

    def fingerprint(self, path: str) -> str | None:
        content = self.read(path)
        return None if content is None else hashlib.md5(content, usedforsecurity=False).hexdigest()

    @cached_property
    def settings(self) -> dict[Key, Any]:
        """params.yaml as written, which need not suit today's code."""
        return flatten(self._yaml("params.yaml"))

    @cached_property
    def seeds(self) -> dict[Key, Any]:
        """Every seed, with the defaults, so that writing one out is no change."""
        settings = self.settings
        with suppress(InputError):
            settings = flatten(parse_params(self.read("params.yaml") or "").model_dump())
        return {key: value for key, value in settings.items() if key[-1].endswith(_SEED_NAMES)}

    @cached_property
    def tables(self) -> set[str]:
        """The user's data files."""
        named = {str(path) for key, path in self.settings.items() if key[::2] == _TABLE_PATH}
        return named | self.receipts.data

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
        return parse_yaml(self.read(path) or "", f"{path} in {self.label}")


class WorkingTree(Version):
    label = "the working tree"

    def __init__(self, root: Path) -> None:
        self._root = root

    @cached_property
    def receipts(self) -> Receipts:
        return read_receipts(self._root).saved

    def read(self, path: str) -> bytes | None:
        return read_if_there(self._root / path)

    def why_stale(self) -> str | None:
        return tools.why_stale(self._root)

    def _metric_paths(self) -> set[str]:
        return self.receipts.metrics | tools.git_paths(self._root, "ls-files", METRICS)


class SavedVersion(Version):
    """A commit, with whatever DVC's local cache holds of it."""

    def __init__(self, root: Path, name: str, cache: Cache | None = None) -> None:
        self.label = name
        self.commit = tools.commit_of(root, name)
        self.files = files_of(root, self.commit)
        self.cache = cache or Cache.of(root)
        self._root = root
        self._contents: dict[str, bytes] = {}

    def read(self, path: str) -> bytes | None:
        if path in self.files:
            self._load([path])
            return self._contents[path]
        checksum = self.checksums.get(path)
        return read_if_there(self.cache.place(checksum)) if checksum else None

    def fingerprint(self, path: str) -> str | None:
        return self.checksums.get(path) or super().fingerprint(path)

    def why_stale(self) -> str | None:
        """A commit made by hand can hold new settings, code or data beside old results."""
        build = self._yaml("dvc.lock").get("stages", {}).get("build")
        if build is None:
            return "no results were saved in it"
        if flatten(build.get("params", {}).get("params.yaml", {})) != self.settings:
            return "params.yaml changed after its results were saved"
        tables, recorded = self.receipts.data, self.receipts.files
        checked = self.receipts.code | tables | self.receipts.metrics
        self._load(checked & self.files.keys())
        for path in sorted(checked):
            content = self.read(path)
            if content is None and (path in tables or recorded[path] is None):
                continue  # it is not in the cache, or the job only looked for it
            if hashlib.sha256(content or b"").hexdigest() != recorded[path]:
                return f"{path} changed after its results were saved"
        return None

    @cached_property
    def checksums(self) -> dict[str, str]:
        """The MD5 of each result and table that DVC keeps, by path."""
        pointers = [path for path in self.files if path == "dvc.lock" or path.endswith(".dvc")]
        self._load(pointers)
        outputs = (output for path in pointers for output in outputs_in(path, self._contents[path]))
        return self.cache.expand(outputs)

    @cached_property
    def receipts(self) -> Receipts:
        paths = [path for path in self.checksums if is_under(path, RECEIPTS)]
        if not all(self.cache.has(self.checksums[path]) for path in paths):
            return Receipts()
        found = {path: parse_receipt(self.read(path) or b"") for path in paths}
        return Receipts({job_of(path): receipt for path, receipt in found.items() if receipt})

    def _metric_paths(self) -> set[str]:
        paths = {path for path in self.files if Path(path).parent == METRICS}
        self._load(paths)
        return paths

    def _load(self, paths: Iterable[str]) -> None:
        if paths := [path for path in paths if path not in self._contents]:
            contents = read_objects(self._root, (self.files[path].id for path in paths))
            self._contents.update(zip(paths, contents, strict=True))
