"""What changed between two versions of a study, and whether it matters."""

import json
import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any, Literal

from knnlab.versions.noise import (
    ERROR_SUFFIXES,
    NOISE_WIDTH,
    error_keys,
    is_number,
    scope_of,
    seed_sd,
)
from knnlab.versions.pins import LOCK, pinned_versions
from knnlab.versions.snapshot import SOURCES
from knnlab.versions.tools import git_paths
from knnlab.versions.version import Key, SavedVersion, Version, WorkingTree, flatten

Verdict = Literal["real", "changed", "added", "removed", "noise"]


@dataclass(frozen=True)
class Change:
    """None stands for a value that is absent or undefined."""

    name: str
    old: Any
    new: Any


@dataclass(frozen=True)
class MetricChange(Change):
    """`noise` is the largest change that chance would explain, where that is known.

    It is 0 if the metric's seeds and data are the same in both versions.
    """

    file: str
    noise: float | None
    verdict: Verdict


@dataclass(frozen=True)
class Difference:
    old: str
    new: str
    stale: dict[str, str]  # version -> why its results do not follow from its settings and code
    settings: list[Change]
    seeds: list[str]  # those of `settings` that give a seed another value
    data: list[Change]
    libraries: list[Change]
    code: list[str]
    metrics: list[MetricChange]
    unchanged_metrics: int
    claims: list[Change]
    answers: dict[str, list[MetricChange]]  # section -> those of `metrics` that are in its key
    keys: list[str]  # the sections whose answer key differs in any way
    worksheets: list[str]  # likewise
    figures: list[Change]
    not_in_cache: list[str]  # the versions whose figures could not be compared

    def exceeds(self, tolerance: float) -> bool:
        """Whether any result moved by more than the tolerance, or cannot be trusted."""
        moved = (not _within(change.old, change.new, tolerance) for change in self.metrics)
        return bool(self.stale or self.claims or any(moved))


def open_versions(root: Path, old: str, new: str | None) -> tuple[SavedVersion, Version]:
    return SavedVersion(root, old), WorkingTree(root) if new is None else SavedVersion(root, new)


def compare_versions(root: Path, old: SavedVersion, new: Version) -> Difference:
    metrics, unchanged = compare_metrics(
        old.metrics, new.metrics, redrawn_between(old, new), (old.settings, new.settings)
    )
    uncached = [version.label for version in (old, new) if not version.receipts]
    results = set() if uncached else old.receipts.results | new.receipts.results

    def changed(folder: str, suffix: str) -> list[Change]:
        paths = (path for path in results if path.startswith(folder) and path.endswith(suffix))
        return _changed_files(old, new, paths)

    answers: dict[str, list[MetricChange]] = {}
    for change in metrics:
        if change.file.startswith("section_"):
            answers.setdefault(change.file.removeprefix("section_"), []).append(change)
    seeds = _new_seeds(old, new)
    sheets = {PurePosixPath(file.name).parent.name for file in changed("reports/worksheets/", "")}
    if uncached:  # a section's seed draws its worksheets
        sheets = {seed[1] for seed in seeds if seed[0] == "sections"}
    return Difference(
        old=old.label,
        new=new.label,
        stale={each.label: cause for each in (old, new) if (cause := each.why_stale())},
        settings=changes(old.settings, new.settings),
        seeds=[".".join(seed) for seed in seeds],
        data=[*changed("data/", ".csv"), *changed_tables(old, new)],
        libraries=_changed_libraries(old, new),
        code=changed_code(root, old, new),
        metrics=metrics,
        unchanged_metrics=unchanged,
        claims=changes(_verdicts(old), _verdicts(new)),
        answers=answers,
        keys=[PurePosixPath(key.name).stem for key in changed("reports/keys/", ".html")],
        worksheets=sorted(sheets),
        figures=changed("figures/", ".png"),
        not_in_cache=uncached,
    )


def redrawn_between(old: Version, new: Version) -> Callable[[Key], bool]:
    """A test of whether a metric's seeds or data differ, so that chance has a part in a change."""
    seeds, tables = _new_seeds(old, new), {table.name for table in changed_tables(old, new)}

    def is_redrawn(key: Key) -> bool:
        scope = scope_of(key)
        dataset = scope[1] if "datasets" in scope[:1] else new.settings.get((*scope, "dataset"))
        files = {new.settings.get(("datasets", str(dataset), file)) for file in ("path", "test")}
        has_new_data = bool(tables & files if scope else tables)
        return has_new_data or any(seed[: len(scope)] == scope for seed in seeds)

    return is_redrawn


def compare_metrics(
    old: dict[str, Any],
    new: dict[str, Any],
    is_redrawn: Callable[[Key], bool] = lambda key: True,
    settings: tuple[Mapping[Key, Any], Mapping[Key, Any]] = ({}, {}),
) -> tuple[list[MetricChange], int]:
    """The metrics that differ, and how many do not.

    >>> found, same = compare_metrics(
    ...     {"iris": {"k": 13, "accuracy": 0.95, "accuracy_seed_sd": 0.01}},
    ...     {"iris": {"k": 13, "accuracy": 0.96, "accuracy_seed_sd": 0.01}},
    ... )
    >>> [(change.name, change.verdict) for change in found], same
    ([('accuracy', 'noise')], 1)
    """
    before, after = flatten(old), flatten(new)
    keys = list(after | before)
    differing = {key for key in keys if before.get(key, ...) != after.get(key, ...)}
    # An error is shown only where nothing else about its metric has changed.
    hidden = {
        error
        for key in keys
        for suffix in ERROR_SUFFIXES
        for error in error_keys(key, suffix)
        if key in differing or error not in differing
    }
    shown = [key for key in keys if key not in hidden]
    found = []
    for key in filter(differing.__contains__, shown):
        was, now = before.get(key), after.get(key)
        sides = zip((before, after), settings, strict=True)
        known = [sd for side in sides if (sd := seed_sd(key, *side)) is not None]
        noise = None
        verdict: Verdict = "changed"
        if key not in before or key not in after:
            verdict = "added" if key in after else "removed"
        elif not is_redrawn(key):
            noise, verdict = 0.0, "real"
        elif known and is_number(was) and is_number(now):
            noise = float(f"{NOISE_WIDTH * math.hypot(known[0], known[-1]):.6g}")
            verdict = "noise" if _within(was, now, noise) else "real"
        found.append(MetricChange(".".join(key[1:]), was, now, key[0], noise, verdict))
    return found, len(shown) - len(found)


def _within(old: Any, new: Any, tolerance: float) -> bool:
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return all(_within(*pair, tolerance) for pair in zip(old, new, strict=True))
    if is_number(old) and is_number(new):
        return abs(new - old) <= tolerance or math.isclose(abs(new - old), tolerance)
    return old == new


def changes(old: Mapping[Key, Any], new: Mapping[Key, Any]) -> list[Change]:
    return [
        Change(".".join(key), old.get(key), new.get(key))
        for key in {**new, **old}
        # As text, because Python takes True for 1.
        if json.dumps(old.get(key), default=str) != json.dumps(new.get(key), default=str)
    ]


def changed_tables(old: Version, new: Version) -> list[Change]:
    return _changed_files(old, new, old.tables | new.tables)


def _changed_files(old: Version, new: Version, paths: Iterable[str]) -> list[Change]:
    files = (Change(path, old.fingerprint(path), new.fingerprint(path)) for path in sorted(paths))
    return [file for file in files if file.old != file.new]


def changed_code(root: Path, old: SavedVersion, new: Version) -> list[str]:
    commits = [version.commit for version in (old, new) if isinstance(version, SavedVersion)]
    edited = git_paths(root, "diff", "--name-only", "--no-renames", *commits) - {"params.yaml"}
    before, after = old.receipts.code, new.receipts.code
    unsaved = after - old.files.keys() if isinstance(new, WorkingTree) else set()
    return sorted(
        {path for path in edited if path in before | after or Path(path).parts[0] in SOURCES}
        | {path for path in unsaved - before if new.read(path) is not None}
    )


def _new_seeds(old: Version, new: Version) -> list[Key]:
    return [key for key, seed in new.seeds.items() if old.seeds.get(key, seed) != seed]


def _verdicts(version: Version) -> dict[Key, Any]:
    claims = flatten(version.metrics.get("claims", {}))
    return {key[:-1]: holds for key, holds in claims.items() if key[-1] == "holds"}


def _changed_libraries(old: Version, new: Version) -> list[Change]:
    """The versions that built the results; where the receipts are not to hand, the lock's."""
    before, after = (
        version.receipts.libraries or pinned_versions((version.read(LOCK) or b"").decode())
        for version in (old, new)
    )
    shared = sorted(before.keys() & after.keys())
    return [
        Change(name, before[name], after[name]) for name in shared if before[name] != after[name]
    ]
