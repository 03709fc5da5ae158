"""The difference between two versions of a study, as chapters for a page or a terminal."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath
from typing import Any

import pandas as pd

from knnlab.report.blocks import Block, Chapter, Figure, SideBySide, Table
from knnlab.report.page import render_page
from knnlab.tables.store import FigureNote
from knnlab.tracking.versions.diff import Change, Difference, MetricChange
from knnlab.tracking.versions.version import Version

_FETCH = "`dvc fetch --all-tags` gets what a remote has"
_LONGEST_VALUE = 60
_VERDICTS = {
    "real": "beyond noise",
    "changed": "changed",
    "added": "new",
    "removed": "gone",
    "noise": "within noise",
}


def render_changes(difference: Difference, old: Version, new: Version) -> str:
    chapters = [
        Chapter("What changed", list(result_tables(difference)), findings(difference)),
        Chapter("What differs in the inputs", list(cause_tables(difference))),
        Chapter("Figures", [_side_by_side(change, old, new) for change in difference.figures]),
    ]
    return render_page(
        f"From {difference.old} to {difference.new}",
        "A change is within noise if it is at most twice the standard error that the choice of "
        "splits gives to the difference.",
        [chapter for chapter in chapters if chapter.blocks or chapter.findings],
    )


def findings(difference: Difference) -> list[str]:
    """What matters, most urgent first."""
    lines = [
        f"STALE: the results in {version} are out of date ({cause}), so this comparison may "
        "mislead." + (" Run `snakemake --cores 4`." if version == "the working tree" else "")
        for version, cause in difference.stale.items()
    ]
    if difference.claims:
        names = ", ".join(claim.name for claim in difference.claims)
        lines.append(f"The verdict changed on {_count(len(difference.claims), 'claim')}: {names}.")
    for section in dict.fromkeys([*difference.answers, *difference.keys]):
        lines.append(_about_section(section, difference.answers.get(section, [])))
    lines.append(_about_metrics(difference))
    if difference.not_in_cache:
        versions = " or ".join(difference.not_in_cache)
        lines.append(f"Figures were not compared: none of {versions} are in the cache; {_FETCH}.")
    else:
        lines.append(f"{_count(len(difference.figures), 'figure').capitalize()} changed.")
    return lines


def _about_section(section: str, answers: Sequence[MetricChange]) -> str:
    if whole := _whole_file(answers):
        return f"Section {section} is {whole}."
    if not answers:
        return f"The key of section {section} changed in its text or figures, not in its answers."
    return f"{_count(len(answers), 'answer')} changed in the key of section {section}."


def _whole_file(changes: Sequence[MetricChange]) -> str | None:
    """ "new" or "gone" for a section or dataset that only one version has."""
    own_name = (change for change in changes if change.name in {"section", "dataset"})
    return next((_VERDICTS[c.verdict] for c in own_name if c.verdict in {"added", "removed"}), None)


def _about_metrics(difference: Difference) -> str:
    total = len(difference.metrics) + difference.unchanged_metrics
    if not difference.metrics:
        return f"No metric changed ({total} compared)."
    counts = Counter(change.verdict for change in difference.metrics)
    words = _VERDICTS | {"changed": "with no measure of noise"}
    parts = ", ".join(f"{counts[verdict]} {words[verdict]}" for verdict in words if counts[verdict])
    return f"{len(difference.metrics)} of {total} metrics changed: {parts}."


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
    for file in dict.fromkeys(change.file for change in difference.metrics):
        changes = [change for change in difference.metrics if change.file == file]
        kind, _, name = file.partition("_")
        caption = f"Answers of section {name}" if kind == "section" else f"Metrics of {file}"
        changes.sort(key=lambda change: list(_VERDICTS).index(change.verdict))
        table = _table(caption, "metric", changes)
        table.rows["noise"] = [f"±{c.noise:.2g}" if c.noise is not None else "" for c in changes]
        table.rows["verdict"] = [_VERDICTS[change.verdict] for change in changes]
        yield table


def _table(caption: str, what: str, changes: Sequence[Change], absent: str = "–") -> Table:
    rows = [(c.name, _shown(c.old, absent), _shown(c.new, absent)) for c in changes]
    return Table(caption, pd.DataFrame(rows, columns=[what, "old", "new"]))


def _shown(value: Any, absent: str) -> str:
    if value is None:
        return absent
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
    return text if len(text) <= _LONGEST_VALUE else text[: _LONGEST_VALUE - 1] + "…"


def _fate(change: Change) -> str:
    return "new" if change.old is None else "gone" if change.new is None else "changed"


def _count(number: int, noun: str) -> str:
    return f"{number or 'no'} {noun}{'s' if number > 1 else ''}"


def _side_by_side(change: Change, old: Version, new: Version) -> Block:
    panels: list[tuple[str, Figure | str]] = []
    for version, checksum in ((old, change.old), (new, change.new)):
        if checksum is None:
            panels.append((version.label, "This version has no such figure."))
        elif png := version.read(change.name):
            panels.append((version.label, Figure(_note(version, change.name), png)))
        else:
            panels.append((version.label, f"This figure is not in the cache; {_FETCH}."))
    return SideBySide(change.name, panels)


def _note(version: Version, figure: str) -> FigureNote:
    """The words saved with a figure, which are in an index that the same job wrote."""
    path = PurePosixPath(figure)
    notes = [
        note
        for receipt in version.receipts.values()
        if figure in receipt.outputs
        for index in receipt.outputs
        if PurePosixPath(index).match(f"{path.parent}/_*.json")
        for note in json.loads(version.read(index) or "[]")
    ]
    note = next((note for note in notes if note["name"] == path.stem), {})
    return FigureNote(path.stem, "", note.get("caption", ""), note.get("alt", figure), "")
