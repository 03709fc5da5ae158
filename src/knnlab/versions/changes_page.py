"""The page that shows two versions of a study side by side."""

import json
from pathlib import PurePosixPath

from knnlab.results.blocks import Block, Chapter, Figure, Fold, Notice, SideBySide
from knnlab.results.page import render_page
from knnlab.results.store import FigureNote
from knnlab.results.wording import capital, counted
from knnlab.versions.changes import (
    FETCH,
    by_file,
    conclusion,
    headline_tables,
    metric_table,
    other_cause_tables,
    settings_table,
)
from knnlab.versions.diff import Change, Difference
from knnlab.versions.version import Version
from knnlab.versions.wording import file_name

_MOST_OPEN_FIGURES = 6


def render_changes(difference: Difference, old: Version, new: Version) -> str:
    lead, *rest = conclusion(difference)
    opening: list[Block] = [Notice(lead, rest, is_warning=bool(difference.stale))]
    opening += [settings_table(difference.settings)] if difference.settings else []
    opening += headline_tables(difference)
    figures = [_side_by_side(change, old, new) for change in difference.figures]
    if more := figures[_MOST_OPEN_FIGURES:]:
        figures[_MOST_OPEN_FIGURES:] = [Fold(counted(len(more), "more figure"), more)]
    details: list[Block] = [Fold(t.caption, [t]) for t in other_cause_tables(difference)]
    for file, changes in by_file(difference.metrics).items():
        title = capital(file_name(file))
        summary = f"{title}: {counted(len(changes), 'value')} changed"
        details.append(Fold(summary, [metric_table(title, changes, with_keys=True)]))
    chapters = {"Conclusion": opening, "Figures": figures, "Every difference": details}
    return render_page(
        f"From {difference.old} to {difference.new}",
        "A change is within noise if a new seed could make it; one in twenty goes beyond that by "
        "chance. Where the seeds and data are the same, any change is real.",
        [Chapter(title, blocks) for title, blocks in chapters.items() if blocks],
    )


def _side_by_side(change: Change, old: Version, new: Version) -> Block:
    panels: list[tuple[str, Figure | str]] = []
    for version, checksum in ((old, change.old), (new, change.new)):
        if checksum is None:
            panels.append((version.label, "This version has no such figure."))
        elif png := version.read(change.name):
            panels.append((version.label, Figure(_note(version, change.name), png)))
        else:
            panels.append((version.label, f"This figure is not in the cache; {FETCH}."))
    words = PurePosixPath(change.name).with_suffix("").parts[1:]
    return SideBySide(capital(", ".join(words).replace("_", " ")), panels)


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
    note: dict[str, str] = next((note for note in notes if note["name"] == path.stem), {})
    return FigureNote(path.stem, "", note.get("caption", ""), note.get("alt", figure), "")
