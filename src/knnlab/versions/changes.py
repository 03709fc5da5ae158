"""The difference between two versions of a study, in sentences and tables."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from operator import attrgetter
from typing import Any

import pandas as pd

from knnlab.results.blocks import Table
from knnlab.results.wording import joined, runs
from knnlab.versions.diff import Change, Difference, MetricChange
from knnlab.versions.version import WorkingTree

FETCH = "`dvc fetch --all-tags` gets what a remote has"
_BY_HAND = "by_hand."
_LONGEST_VALUE = 32
_MOST_NAMED = 4
_FILE = attrgetter("file")
_VERDICTS = {
    "real": "beyond noise",
    "noise": "within noise",
    "changed": "changed",
    "added": "new",
    "removed": "gone",
}


def findings(difference: Difference) -> list[str]:
    """Whether the comparison can be trusted, what caused the changes, and what they are."""
    lines = [
        f"STALE: the results in {version} are out of date ({cause}), so this comparison may "
        "mislead." + (" Run `snakemake --cores 4`." if version == WorkingTree.label else "")
        for version, cause in difference.stale.items()
    ]
    lines.append(_about_causes(difference))
    if claims := [claim.name for claim in difference.claims]:
        lines.append(f"The verdict changed on {_count(len(claims), 'claim')}: {joined(claims)}.")
    whole = {file: _whole_file(changes) for file, changes in _by_file(difference.metrics).items()}
    lines += [f"The {file.replace('_', ' ', 1)} is {fate}." for file, fate in whole.items() if fate]
    for section in dict.fromkeys([*difference.answers, *difference.keys]):
        if not whole.get(f"section_{section}"):
            lines += _about_section(section, difference.answers.get(section, []))
    lines += _about_metrics([c for c in difference.metrics if not whole[c.file]], difference)
    if difference.not_in_cache:
        versions = joined(difference.not_in_cache)
        lines.append(f"Figures were not compared, as those of {versions} are not here; {FETCH}.")
    else:
        lines.append(f"{_count(len(difference.figures), 'figure').capitalize()} changed.")
    return lines


def _about_causes(difference: Difference) -> str:
    changes = [*difference.settings, *difference.data, *difference.libraries]
    if causes := [*(change.name for change in changes), *difference.code]:
        return f"The versions differ in {joined(causes, most=_MOST_NAMED)}."
    return "The settings, data, code and libraries are the same."


def _about_section(section: str, changes: Sequence[MetricChange]) -> Iterator[str]:
    answers = sum(map(_is_headline, changes))
    by_hand = any(change.name.startswith(_BY_HAND) for change in changes)
    if answers:
        yield f"{_count(answers, 'answer')} changed in the key of section {section}."
    if by_hand:
        yield f"The by-hand problem of section {section}, or its solution, changed."
    if not answers and not by_hand:
        yield f"The key of section {section} changed, but not in its answers."


def _whole_file(changes: Sequence[MetricChange]) -> str | None:
    """Whether a section or dataset is new or gone, which its own name among its metrics shows."""
    verdicts = [change.verdict for change in changes if change.name in {"section", "dataset"}]
    return next((_VERDICTS[each] for each in verdicts if each in {"added", "removed"}), None)


def _about_metrics(changes: list[MetricChange], difference: Difference) -> Iterator[str]:
    """`changes` are without those of a section or dataset that only one version has."""
    if not changes:
        yield f"No metric changed ({difference.unchanged_metrics} compared)."
        return
    changes = list(filter(_is_headline, changes)) or changes
    counts: Counter[str] = Counter(change.verdict for change in changes)
    words = _VERDICTS | {"changed": "with no measure of noise"}
    parts = [f"{counts[key]} {word}" for key, word in words.items() if counts[key] or key == "real"]
    yield f"{_count(len(changes), 'metric')} changed: {', '.join(parts)}."
    if real := [f"{change.file}.{change.name}" for change in changes if change.verdict == "real"]:
        yield f"Beyond noise: {joined(real, most=_MOST_NAMED)}."


def cause_tables(difference: Difference) -> Iterator[Table]:
    if difference.settings:
        yield _table("Settings", "setting", difference.settings, absent="unset")
    files = [(change.name, _fate(change)) for change in difference.data]
    files += [(path, "changed") for path in difference.code]
    if files:
        yield Table("Data and code", pd.DataFrame(files, columns=["file", "how"]))
    if difference.libraries:
        yield _table("Libraries", "library", difference.libraries)


def result_tables(difference: Difference) -> Iterator[Table]:
    if difference.claims:
        words = {True: "holds", False: "fails", None: None}
        verdicts = [Change(c.name, words[c.old], words[c.new]) for c in difference.claims]
        yield _table("Claims whose verdict changed", "claim", verdicts)
    for file, changes in _by_file(filter(_is_headline, difference.metrics)).items():
        if not _whole_file(changes):
            kind, _, name = file.partition("_")
            caption = f"Answers of section {name}" if kind == "section" else f"Metrics of {file}"
            yield _metric_table(caption, changes)


def detail_tables(difference: Difference) -> Iterator[Table]:
    for section, changes in difference.answers.items():
        details = [change for change in changes if not _is_headline(change)]
        if details and not _whole_file(changes):
            yield _metric_table(f"Section {section}", details)


def _is_headline(change: MetricChange) -> bool:
    """A section's by-hand problem and usual mistakes would bury the rest."""
    return not change.name.startswith((_BY_HAND, "mistakes."))


def _by_file(changes: Iterable[MetricChange]) -> dict[str, list[MetricChange]]:
    return {file: list(group) for file, group in groupby(sorted(changes, key=_FILE), key=_FILE)}


def _metric_table(caption: str, changes: Sequence[MetricChange]) -> Table:
    changes = sorted(changes, key=lambda change: change.verdict != "real")
    table = _table(caption, "metric", changes)
    table.rows[["old", "new"]] = table.rows[["old", "new"]].map(_cut_short)
    table.rows["noise"] = [f"±{c.noise:.2g}" if c.noise is not None else "" for c in changes]
    table.rows["verdict"] = [_VERDICTS[change.verdict] for change in changes]
    return table


def _table(caption: str, what: str, changes: Sequence[Change], absent: str = "–") -> Table:
    rows = [(c.name, _shown(c.old, absent), _shown(c.new, absent)) for c in changes]
    return Table(caption, pd.DataFrame(rows, columns=[what, "old", "new"]))


def _shown(value: Any, absent: str) -> str:
    if value is None:
        return absent
    if _is_rising(value):
        return runs(value)
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)


def _is_rising(value: Any) -> bool:
    whole = isinstance(value, list) and {type(item) for item in value} == {int}
    return whole and value == sorted(set(value))


def _cut_short(text: str) -> str:
    return text if len(text) <= _LONGEST_VALUE else text[: _LONGEST_VALUE - 1] + "…"


def _fate(change: Change) -> str:
    return "new" if change.old is None else "gone" if change.new is None else "changed"


def _count(number: int, noun: str) -> str:
    return f"{number or 'no'} {noun}{'s' if number > 1 else ''}"
