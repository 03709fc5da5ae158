"""The commands that save, compare, share and upgrade versions of a study."""

import json
import os
import re
import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from knnlab.errors import InputError

if TYPE_CHECKING:
    from knnlab.results.blocks import Table
    from knnlab.versions.diff import Difference
    from knnlab.versions.merge import Merge

app = typer.Typer()
_DIFF_FORMAT = 1
_LOG_FORMAT = 1
_PLOT_FORMATS = (".png", ".svg", ".pdf")


def _study() -> Path:
    from knnlab.versions.tools import find_study

    return find_study(Path.cwd())


@app.command()
def init(folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new folder.")]) -> None:
    """Make a study, with its workflow, git and DVC. Nothing is overwritten."""
    from knnlab.versions.scaffold import make_study

    make_study(folder)
    print(f"Made a study in {folder}. Go there and run `snakemake --cores 4`.")


@app.command()
def snapshot(
    name: Annotated[str, typer.Argument(help="The git tag to make, such as fall-week3.")],
    message: Annotated[str, typer.Option("--message", "-m", help="What this version is.")] = "",
) -> None:
    """Bring the results up to date, save them in DVC, commit and tag."""
    from knnlab.versions.snapshot import take_snapshot

    committed = take_snapshot(_study(), name, message)
    for path in committed:
        print(f"committed {path}")
    print(f"Saved {name}. Compare with it later by `knnlab diff {name}`.")


@app.command()
def diff(
    old: Annotated[str, typer.Argument(help="A snapshot, commit or DVC experiment.")],
    new: Annotated[str | None, typer.Argument(help="Another; by default the working tree.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, not tables.")] = False,
    html: Annotated[
        Path | None, typer.Option(help="Where to write the page; by default in diffs/.")
    ] = None,
    fail_on_change: Annotated[
        bool, typer.Option("--fail-on-change", help="Exit with 1 if a result changed or is stale.")
    ] = False,
    tolerance: Annotated[
        float, typer.Option(min=0, help="The largest change of a number that does not fail.")
    ] = 0.0,
) -> None:
    """Say what changed between two versions, and whether it matters."""
    from knnlab.versions.changes import conclusion, render_changes
    from knnlab.versions.diff import compare_versions, open_versions
    from knnlab.versions.tools import require_versioning

    root = _study()
    require_versioning(root)
    versions = open_versions(root, old, new)
    difference = compare_versions(root, *versions)
    page = html or root / "diffs" / re.sub(r"[^\w.-]", "_", f"{old}..{new or 'now'}.html")
    _write(page, render_changes(difference, *versions).encode(), "--html")
    changed = difference.exceeds(tolerance)
    if as_json:
        summary = {"changed": changed, "conclusion": conclusion(difference)}
        _print_json(_DIFF_FORMAT, **summary, **asdict(difference), page=page)
        for version, cause in difference.stale.items():
            typer.echo(f"stale: the results in {version} are out of date ({cause})", err=True)
    else:
        _print_difference(difference, page)
    if fail_on_change and changed:
        raise typer.Exit(1)


def _write(file: Path, content: bytes, option: str) -> None:
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content)
    except OSError as error:
        raise InputError(f"{file}: {error.strerror}; name another file with {option}") from None


def _print_json(version: int, **fields: object) -> None:
    print(json.dumps({"format": version, **fields}, indent=2, ensure_ascii=False, default=str))


def _print_difference(difference: "Difference", page: Path) -> None:
    from knnlab.cli.terminal import say
    from knnlab.versions.changes import conclusion, headline_tables, settings_table

    lead, *rest = conclusion(difference)
    say(lead, style="bold")
    say(*(f"- {line}" for line in rest), "")
    if difference.settings:
        _print_table(settings_table(difference.settings))
    for table in headline_tables(difference):
        _print_table(table)
    print(f"Every difference, and the figures side by side: {page}")


def _print_table(table: "Table") -> None:
    from knnlab.cli.terminal import say, show_table

    if not sys.stdout.isatty():
        os.environ.setdefault("COLUMNS", "200")  # a script that searches needs names in one piece
    say(table.caption, style="bold")
    show_table(table.header, table.cells, left=len(table.header))
    say("")


@app.command()
def log(
    metrics: Annotated[
        list[str], typer.Argument(metavar="METRIC...", help="Such as section_A1.best_k.")
    ],
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, not a table.")] = False,
    plot: Annotated[
        Path | None, typer.Option(help="Where to write the plot; by default diffs/log.png.")
    ] = None,
) -> None:
    """Show metrics across all snapshots, with their noise and the settings that changed."""
    from knnlab.versions.log import log_table, plot_log, read_log

    root = _study()
    plot = plot or root / "diffs/log.png"
    if plot.suffix not in _PLOT_FORMATS:
        raise InputError(f"{plot}: end the plot's name with one of {', '.join(_PLOT_FORMATS)}")
    entries = read_log(root, metrics)
    _write(plot, plot_log(entries, plot.suffix[1:]), "--plot")
    if as_json:
        _print_json(_LOG_FORMAT, metrics=metrics, snapshots=list(map(asdict, entries)), plot=plot)
    else:
        _print_table(log_table(entries))
        print(f"Plot: {plot}")


@app.command()
def verify() -> None:
    """Rebuild everything in a temporary folder, and name each file that differs."""
    from knnlab.versions.verify import verify as rebuild_and_compare

    problems, compared = rebuild_and_compare(_study())
    for path, problem in problems.items():
        print(f"{problem}: {path}")
    if problems:
        print(f"Unlike a clean build in {len(problems)} of {compared} files.")
        raise typer.Exit(1)
    print(f"All {compared} files equal a clean build's, byte for byte.")


@app.command()
def handoff(
    archive: Annotated[Path, typer.Argument(metavar="FILE.tar.gz", help="The archive to write.")],
    allow_missing: Annotated[
        bool,
        typer.Option("--allow-missing", help="Go on if a snapshot's results are not in the cache."),
    ] = False,
) -> None:
    """Pack the study for a TA: history, data, every snapshot's results, the kit and a guide."""
    from knnlab.versions.handoff import GUIDE, hand_off

    packed = hand_off(_study(), archive, allow_missing)
    print(f"Wrote {archive} ({archive.stat().st_size / 1e6:.1f} MB); its {GUIDE} guides the TA.")
    print(f"Snapshots: {', '.join(packed.snapshots) or 'none'}.")
    if packed.other_tags:
        print(f"Other tags of this branch: {', '.join(packed.other_tags)}.")
    if packed.left_behind:
        print(f"Left behind, as they are not on this branch: {', '.join(packed.left_behind)}.")
    if packed.without_results:
        print(f"Metrics only: {', '.join(packed.without_results)}.")
    if not packed.has_kit:
        print("No kit: it needs a section, and otter-grader, which `./run` installs.")


@app.command()
def merge(
    archive: Annotated[
        Path | None,
        typer.Argument(metavar="[FILE.tar.gz]", help="Without one, finish a `git merge`."),
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show the changes.")] = False,
) -> None:
    """Take in a TA's hand-off: commits, snapshots and results. Nothing in it is run."""
    from knnlab.versions.merge import finish_git_merge, planned_merge

    if archive:
        with planned_merge(_study(), archive) as merged:
            _print_merge(merged)
            if dry_run:
                return
            merged.apply()
    elif dry_run:
        raise InputError("--dry-run needs a hand-off file; name one")
    else:
        _print_merge(merged := finish_git_merge(_study()))
    if merged.commits:
        print("Merged. Once you trust the changes, `knnlab snapshot NAME` rebuilds and saves.")
    else:
        print("The study has these commits already.")


def _print_merge(planned: "Merge") -> None:
    from knnlab.cli.terminal import say
    from knnlab.versions.changes import settings_table

    snapshots = [
        name if name == tag.name else f"{name} (their {tag.name}, a name that you have used)"
        for name, tag in planned.tags.items()
    ]
    lists = {"Commits": planned.commits, "Snapshots": snapshots, "Data": list(planned.tables)}
    lists["Code and other files"] = planned.patch.expandtabs().split("\n") if planned.patch else []
    for title, lines in lists.items():
        if lines:
            say(title, style="bold")
            say(*(f"  {line}" for line in lines), "")
    if planned.settings:
        _print_table(settings_table(planned.settings))
    if planned.commits and not planned.patch:
        say("No code changed.")


@app.command()
def upgrade(
    base: Annotated[
        str | None,
        typer.Option(metavar="COMMIT", help="The commit of the study's release, if it asks."),
    ] = None,
) -> None:
    """Bring the study to the installed knnlab, keep your edits, and say which results moved."""
    from knnlab import __version__
    from knnlab.cli.terminal import say
    from knnlab.versions.changes import render_changes
    from knnlab.versions.upgrade import rebuild, upgrade_files

    root = _study()
    upgraded = upgrade_files(root, base)
    if upgraded is None:
        print(f"The study has knnlab {__version__} already.")
        return
    try:
        difference, *versions = rebuild(root, upgraded)
        page = root / "diffs/upgrade.html"
        _write(page, render_changes(difference, *versions).encode(), "`knnlab diff --html`")
        say(f"Upgraded from {upgraded.old_version} to {__version__}, in one commit.", "")
        _print_difference(difference, page)
    finally:
        say(*upgraded.notes, style="bold")
