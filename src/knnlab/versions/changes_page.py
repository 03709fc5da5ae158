"""The page that shows two versions of a study side by side."""

import json
from pathlib import PurePosixPath

from knnlab.results.blocks import Block, Chapter, Figure, SideBySide
from knnlab.results.page import render_page
from knnlab.results.store import FigureNote
from knnlab.versions.changes import FETCH, cause_tables, detail_tables, findings, result_tables
from knnlab.versions.diff import Change, Difference
from knnlab.versions.version import Version


def render_changes(difference: Difference, old: Version, new: Version) -> str:
    chapters = [
        Chapter("Causes", list(cause_tables(difference))),
        Chapter("Figures", [_side_by_side(change, old, new) for change in difference.figures]),
        Chapter("Results", list(result_tables(difference)), findings(difference)),
        Chapter("By-hand problems and usual mistakes", list(detail_tables(difference))),
    ]
    return render_page(
        f"From {difference.old} to {difference.new}",
        "A change is within noise if it is at most twice the standard error that the choice of "
        "splits gives to the difference.",
        [chapter for chapter in chapters if chapter.blocks or chapter.findings],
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
    note: dict[str, str] = next((note for note in notes if note["name"] == path.stem), {})
    return FigureNote(path.stem, "", note.get("caption", ""), note.get("alt", figure), "")
