"""The difference between two versions of a study, as a conclusion, in tables and as a page."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import PurePosixPath

import pandas as pd

from knnlab.results.blocks import Block, Chapter, Figure, Fold, Notice, SideBySide, Table
from knnlab.results.page import render_page
from knnlab.results.store import FigureNote
from knnlab.results.wording import capital, counted, joined
from knnlab.versions.diff import Change, Difference, MetricChange
from knnlab.versions.noise import ERROR_SUFFIXES, scope_of
from knnlab.versions.version import Version, WorkingTree
from knnlab.versions.wording import brief, file_name, key_name, shown

_FETCH = "`dvc fetch --all-tags` gets what a remote has"
_MOST_NAMED = 3
_MOST_OPEN_FIGURES = 6
_MOST_HEADLINES = 8  # rows of each study's table, outside the folds
_CHOICES = {"best_k": "k", "best_metric": "distance"}
_ONE_SIDED = {"added", "removed"}
_KIT_CODE = ("src/knnlab/kit/", "scripts/kit_section.py")
_VERDICTS = {"noise": "within noise", "changed": "changed", "added": "new", "removed": "gone"}


def conclusion(difference: Difference) -> list[str]:
    """The cause and what to do about it, in one paragraph; then what else moved, line by line."""
    opening = [
        f"STALE: the results in {version} are out of date ({cause}), so this comparison may "
        "mislead." + (" Run `snakemake --cores 4`." if version == WorkingTree.label else "")
        for version, cause in difference.stale.items()
    ]
    files = _by_file(difference.metrics)
    fates = {file: fate for file, changes in files.items() if (fate := _fate_of_file(changes))}
    moved = [c for c in difference.metrics if c.file not in fates and _is_headline(c)]
    opening.append(_about_causes(difference, moved))
    opening += _about_handouts(difference, fates)
    if claims := difference.claims:
        verdicts = [f"{key_name(c.name)} {_verdict_of_claim(c.new)}" for c in claims]
        opening.append(f"Check the lecture's claims: {joined(verdicts, most=_MOST_NAMED)}.")
    lines = [" ".join(opening)]
    lines += [f"The {file_name(file)} is {fate}." for file, fate in fates.items()]
    lines += [_about_file(file, changes) for file, changes in _by_file(moved).items()]
    if difference.not_in_cache:
        versions = joined(difference.not_in_cache)
        lines.append(f"Figures were not compared, as those of {versions} are not here; {_FETCH}.")
    elif difference.figures:
        lines.append(f"{counted(len(difference.figures), 'figure')} changed.")
    return lines


def _about_causes(difference: Difference, moved: Sequence[MetricChange]) -> str:
    seeds = [_seed_name(seed) for seed in difference.seeds]
    others = [change.name for change in difference.settings if change.name not in difference.seeds]
    others += [change.name for change in difference.data if not _is_result(change.name)]
    others += ["the code"] if difference.code else []
    others += ["the libraries"] if difference.libraries else []
    causes = re.sub("^the ", "The ", joined([*seeds, *others], most=_MOST_NAMED))
    if not difference.metrics:
        what = f"{causes} changed, but no metric did" if causes else "No setting or metric changed"
        return f"{what} ({difference.unchanged_metrics:,} compared)."
    if not causes:
        return "Results changed, though no setting, data, code or library did; try `knnlab verify`."
    scopes = {".".join(scope_of((c.file, *c.name.split(".")))) for c in moved}
    if not others and all(any(s.startswith(scope) for s in difference.seeds) for scope in scopes):
        return f"Only {joined(seeds, most=_MOST_NAMED)} changed, so these differences are chance."
    compared = [change for change in moved if change.verdict not in _ONE_SIDED]
    if not any(c.verdict not in _ONE_SIDED and not _is_error(c) for c in difference.metrics):
        return f"{causes} changed, but no metric that both versions have did."
    if compared and all(change.noise == 0 for change in compared):
        return f"{causes} changed, and chance has no part in it: every difference is real."
    if real := sum(change.verdict == "real" for change in compared):
        return f"{causes} changed, and {counted(real, 'metric')} moved by more than chance."
    if any(change.verdict == "noise" for change in compared):
        return f"{causes} changed, but no score moved by more than a new seed would move it."
    return f"{causes} changed."


def _seed_name(seed: str) -> str:
    group, *rest = seed.split(".")
    is_named = group in {"sections", "datasets"} and len(rest) == 2
    return f"{rest[0]}'s seed" if is_named else f"the seed {seed}"


def _is_result(path: str) -> bool:
    return path.startswith(("data/datasets/", "data/slices/"))


def _about_handouts(difference: Difference, fates: dict[str, str]) -> Iterator[str]:
    """What each section's staff and students hold that is no longer current."""
    sections = list(dict.fromkeys([*difference.answers, *difference.keys, *difference.worksheets]))
    for section in sections:
        if fate := fates.get(f"section_{section}"):
            if fate == "new":
                yield f"Issue the key, kit and worksheets of the new section {section}."
            continue
        answers = [c for c in difference.answers.get(section, []) if not _is_error(c)]
        has_new_data = any(
            change.name == f"data/slices/{section}.csv" for change in difference.data
        )
        handouts = ["key"] if answers or section in difference.keys else []
        handouts += ["kit"] if answers or has_new_data else []
        handouts += ["worksheets"] if section in difference.worksheets else []
        whose = "Its" if difference.seeds == [f"sections.{section}.seed"] else f"{section}'s"
        choices = [
            f"{_CHOICES[change.name]} is now {brief(change.new)}, not {brief(change.old)}"
            for change in answers
            if change.name in _CHOICES
        ]
        if answers:
            is_grown = all(change.verdict in _ONE_SIDED for change in answers)
            other = (
                "old answers stand, but its questions changed" if is_grown else "answers changed"
            )
            news = ", and its ".join(choices) or other
            yield f"{whose} {news}: reissue its {joined(handouts)}."
        elif handouts:
            yield f"{section}'s answers are the same, but reprint its {joined(handouts)}."
    if not difference.answers and any(path.startswith(_KIT_CODE) for path in difference.code):
        yield "The kits' code changed: reissue any kit that is out."


def _verdict_of_claim(holds: bool | None) -> str:
    return {True: "now holds", False: "now fails", None: "is no longer checked"}[holds]


def _about_file(file: str, changes: Sequence[MetricChange]) -> str:
    verdicts = Counter(map(_verdict, changes))
    names = {"changed": "with no measure of noise"}
    parts = ", ".join(f"{count} {names.get(word, word)}" for word, count in verdicts.items())
    return f"{capital(file_name(file))}: {counted(len(changes), 'metric')} changed ({parts})."


def _fate_of_file(changes: Sequence[MetricChange]) -> str | None:
    """Whether a section or dataset is new or gone, which its own name among its metrics shows."""
    verdicts = [change.verdict for change in changes if change.name in {"section", "dataset"}]
    return next((_VERDICTS[each] for each in verdicts if each in _ONE_SIDED), None)


def _by_file(changes: Iterable[MetricChange]) -> dict[str, list[MetricChange]]:
    files: dict[str, list[MetricChange]] = {}
    for change in changes:
        files.setdefault(change.file, []).append(change)
    return files


def _is_error(change: MetricChange) -> bool:
    return any(part.endswith(ERROR_SUFFIXES) for part in change.name.split("."))


def _is_headline(change: MetricChange) -> bool:
    """A section's by-hand problem and usual mistakes would bury the rest."""
    return not (change.name.startswith(("by_hand.", "mistakes.")) or _is_error(change))


def headline_tables(difference: Difference) -> Iterator[Table]:
    """Each study's choices, real changes and scores, in that order, as far as there is room."""

    def rank(change: MetricChange) -> tuple[bool, ...]:
        is_score = isinstance(change.new, float) and "accuracy" in change.name
        is_choice = change.name.rpartition(".")[2] in {*_CHOICES, "best"}
        return not is_choice, change.verdict != "real", not is_score

    for file, changes in _by_file(filter(_is_headline, difference.metrics)).items():
        compared = [change for change in changes if change.verdict not in _ONE_SIDED]
        if compared and not _fate_of_file(changes):
            first = sorted(compared, key=rank)[:_MOST_HEADLINES]
            part = f" ({len(first)} of {len(changes)} changes)" if len(first) < len(changes) else ""
            yield _metric_table(capital(file_name(file)) + part, first)


def _metric_table(caption: str, changes: Sequence[MetricChange], with_keys: bool = False) -> Table:
    rows = []
    for change in changes:
        digits = 4 if brief(change.old) != brief(change.new) else 10
        rows.append(
            {
                "metric": key_name(change.name),
                "old": brief(change.old, digits),
                "new": brief(change.new, digits),
                "a new seed": f"±{change.noise:.2g}" if change.noise else "",
                "verdict": _verdict(change),
            }
            | ({"name in `knnlab log`": f"{change.file}.{change.name}"} if with_keys else {})
        )
    return Table(caption, pd.DataFrame(rows))


def _verdict(change: MetricChange) -> str:
    return _VERDICTS.get(change.verdict) or ("beyond noise" if change.noise else "real")


def settings_table(settings: Sequence[Change]) -> Table:
    return _table("Settings", "setting", settings, absent="unset")


def _other_cause_tables(difference: Difference) -> Iterator[Table]:
    files = [(change.name, _fate(change)) for change in difference.data]
    files += [(path, "changed") for path in difference.code]
    if files:
        yield Table("Data and code", pd.DataFrame(files, columns=["file", "how"]))
    if difference.libraries:
        yield _table("Libraries", "library", difference.libraries)


def _table(caption: str, what: str, changes: Sequence[Change], absent: str = "–") -> Table:
    rows = [(c.name, shown(c.old, absent), shown(c.new, absent)) for c in changes]
    return Table(caption, pd.DataFrame(rows, columns=[what, "old", "new"]))


def _fate(change: Change) -> str:
    return "new" if change.old is None else "gone" if change.new is None else "changed"


def render_changes(difference: Difference, old: Version, new: Version) -> str:
    lead, *rest = conclusion(difference)
    opening: list[Block] = [Notice(lead, rest, is_warning=bool(difference.stale))]
    opening += [settings_table(difference.settings)] if difference.settings else []
    opening += headline_tables(difference)
    figures = [_side_by_side(change, old, new) for change in difference.figures]
    if more := figures[_MOST_OPEN_FIGURES:]:
        figures[_MOST_OPEN_FIGURES:] = [Fold(counted(len(more), "more figure"), more)]
    details: list[Block] = [Fold(t.caption, [t]) for t in _other_cause_tables(difference)]
    for file, changes in _by_file(difference.metrics).items():
        title = capital(file_name(file))
        summary = f"{title}: {counted(len(changes), 'value')} changed"
        details.append(Fold(summary, [_metric_table(title, changes, with_keys=True)]))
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
            panels.append((version.label, f"This figure is not in the cache; {_FETCH}."))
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
