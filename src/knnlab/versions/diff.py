"""What changed between two versions of a study, and whether it matters."""

import json
import math
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, TypeGuard

from knnlab.tracking.receipts import libraries_used, raw_inputs, result_files
from knnlab.versions.pins import LOCK, pinned_versions
from knnlab.versions.snapshot import SOURCES
from knnlab.versions.tools import git_paths
from knnlab.versions.version import Key, SavedVersion, Version, WorkingTree, flatten

# Two standard errors of the difference: about what a new seed exceeds one time in twenty.
_NOISE_WIDTH = 2
Verdict = Literal["real", "changed", "added", "removed", "noise"]


@dataclass(frozen=True)
class Change:
    """None stands for a value that is absent or undefined."""

    name: str
    old: Any
    new: Any


@dataclass(frozen=True)
class MetricChange(Change):
    """`noise` is the largest change that other splits alone would explain, where that is known."""

    file: str
    noise: float | None
    verdict: Verdict


@dataclass(frozen=True)
class Difference:
    old: str
    new: str
    stale: dict[str, str]  # version -> why its results do not follow from its settings and code
    settings: list[Change]
    data: list[Change]
    libraries: list[Change]
    code: list[str]
    metrics: list[MetricChange]
    unchanged_metrics: int
    claims: list[Change]
    answers: dict[str, list[MetricChange]]  # section -> those of `metrics` that are in its key
    keys: list[str]  # the sections whose answer key differs in any way
    figures: list[Change]
    not_in_cache: list[str]  # the versions whose figures could not be compared

    def exceeds(self, tolerance: float) -> bool:
        """Whether any result moved by more than the tolerance, or cannot be trusted."""
        moved = (not _within(change.old, change.new, tolerance) for change in self.metrics)
        return bool(self.stale or self.claims or any(moved))


def open_versions(root: Path, old: str, new: str | None) -> tuple[SavedVersion, Version]:
    return SavedVersion(root, old), WorkingTree(root) if new is None else SavedVersion(root, new)


def compare_versions(root: Path, old: SavedVersion, new: Version) -> Difference:
    with ThreadPoolExecutor(1) as beside:
        # Snakemake takes a second to answer for the working tree.
        asked = beside.submit(new.why_stale) if isinstance(new, WorkingTree) else None
        metrics, unchanged = compare_metrics(old.metrics, new.metrics)
        stale = {old.label: old.why_stale()}
        uncached = [version.label for version in (old, new) if not version.receipts]
        results = set() if uncached else result_files(old.receipts) | result_files(new.receipts)
        figures = _changed_files(old, new, _matching(results, "figures/", ".png"))
        keys = _changed_files(old, new, _matching(results, "reports/keys/", ".html"))
        tables = _matching(results, "data/", ".csv") | _tables(old) | _tables(new)
        data = _changed_files(old, new, tables)
        stale[new.label] = asked.result() if asked else new.why_stale()
    commits = [version.commit for version in (old, new) if isinstance(version, SavedVersion)]
    edited = git_paths(root, "diff", "--name-only", *commits, "--", *SOURCES)
    answers: dict[str, list[MetricChange]] = {}
    for change in metrics:
        if change.file.startswith("section_"):
            answers.setdefault(change.file.removeprefix("section_"), []).append(change)
    return Difference(
        old=old.label,
        new=new.label,
        stale={label: cause for label, cause in stale.items() if cause},
        settings=_changes(old.settings, new.settings),
        data=data,
        libraries=_changed_libraries(old, new),
        code=sorted(edited - {"params.yaml"}),
        metrics=metrics,
        unchanged_metrics=unchanged,
        claims=_changes(_verdicts(old), _verdicts(new)),
        answers=answers,
        keys=[Path(change.name).stem for change in keys],
        figures=figures,
        not_in_cache=uncached,
    )


def compare_metrics(old: dict[str, Any], new: dict[str, Any]) -> tuple[list[MetricChange], int]:
    """The metrics that differ, and how many do not. `foo_se` is the standard error of `foo`.

    >>> changes, same = compare_metrics(
    ...     {"iris": {"k": 13, "accuracy": 0.95, "accuracy_se": 0.01}},
    ...     {"iris": {"k": 13, "accuracy": 0.96, "accuracy_se": 0.01}},
    ... )
    >>> [(change.name, change.verdict) for change in changes], same
    ([('accuracy', 'noise')], 1)
    """
    before, after = flatten(old), flatten(new)
    keys = list(after | before)
    differing = {key for key in keys if before.get(key, ...) != after.get(key, ...)}
    errors_of = {key: (*key[:-1], f"{key[-1]}_se") for key in keys}
    # An error is shown only where nothing else about its metric has changed.
    hidden = {errors_of[key] for key in differing} | (set(errors_of.values()) - differing)
    shown = [key for key in keys if key not in hidden]
    changes = []
    for key in filter(differing.__contains__, shown):
        was, now = before.get(key), after.get(key)
        errors: list[Any] = [side.get(errors_of[key]) for side in (before, after)]
        noise = None
        verdict: Verdict = "changed"
        if key not in before or key not in after:
            verdict = "added" if key in after else "removed"
        elif all(map(_is_number, [was, now, *errors])):
            noise = float(f"{_NOISE_WIDTH * math.hypot(*errors):.6g}")
            verdict = "noise" if _within(was, now, noise) else "real"
        changes.append(MetricChange(".".join(key[1:]), was, now, key[0], noise, verdict))
    return changes, len(shown) - len(changes)


def _is_number(value: Any) -> TypeGuard[float]:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _within(old: Any, new: Any, tolerance: float) -> bool:
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return all(_within(*pair, tolerance) for pair in zip(old, new, strict=True))
    if _is_number(old) and _is_number(new):
        return abs(new - old) <= tolerance or math.isclose(abs(new - old), tolerance)
    return old == new


def _changes(old: dict[Key, Any], new: dict[Key, Any]) -> list[Change]:
    return [
        Change(".".join(key), old.get(key), new.get(key))
        for key in new | old
        # As text, because Python takes True for 1.
        if json.dumps(old.get(key), default=str) != json.dumps(new.get(key), default=str)
    ]


def _verdicts(version: Version) -> dict[Key, Any]:
    claims = flatten(version.metrics.get("claims", {}))
    return {key[:-1]: holds for key, holds in claims.items() if key[-1] == "holds"}


def _matching(paths: set[str], folder: str, suffix: str) -> set[str]:
    return {path for path in paths if path.startswith(folder) and path.endswith(suffix)}


def _tables(version: Version) -> set[str]:
    named = {str(path) for key, path in version.settings.items() if key[-1] == "path"}
    return named | raw_inputs(version.receipts)


def _changed_files(old: Version, new: Version, paths: set[str]) -> list[Change]:
    files = [Change(path, old.fingerprint(path), new.fingerprint(path)) for path in sorted(paths)]
    return [file for file in files if file.old != file.new]


def _changed_libraries(old: Version, new: Version) -> list[Change]:
    """The versions that built the results; where the receipts are not to hand, the lock's."""
    before, after = (
        libraries_used(version.receipts) or pinned_versions((version.read(LOCK) or b"").decode())
        for version in (old, new)
    )
    shared = sorted(before.keys() & after.keys())
    return [
        Change(name, before[name], after[name]) for name in shared if before[name] != after[name]
    ]
