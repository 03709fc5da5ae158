"""`init`, `snapshot`, `diff`, `verify` and `handoff`."""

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
    from knnlab.versions.diff import Difference

app = typer.Typer()
_DIFF_FORMAT = 1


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
    from knnlab.versions.changes_page import render_changes
    from knnlab.versions.diff import compare_versions, open_versions
    from knnlab.versions.tools import require_versioning

    root = _study()
    require_versioning(root)
    versions = open_versions(root, old, new)
    difference = compare_versions(root, *versions)
    page = html or root / "diffs" / re.sub(r"[^\w.-]", "_", f"{old}..{new or 'now'}.html")
    content = render_changes(difference, *versions)
    try:
        page.parent.mkdir(parents=True, exist_ok=True)
        page.write_text(content, encoding="utf-8")
    except OSError as error:
        raise InputError(f"{page}: {error.strerror}; name another file with --html") from None
    changed = difference.exceeds(tolerance)
    if as_json:
        fields = {"format": _DIFF_FORMAT, "changed": changed, **asdict(difference), "page": page}
        print(json.dumps(fields, indent=2, ensure_ascii=False, default=str))
        for version, cause in difference.stale.items():
            typer.echo(f"stale: the results in {version} are out of date ({cause})", err=True)
    else:
        _print_difference(difference)
        print(f"Side by side: {page}")
    if fail_on_change and changed:
        raise typer.Exit(1)


def _print_difference(difference: "Difference") -> None:
    """The details first, so that the findings are what stays on the screen."""
    from knnlab.cli.terminal import say, show_table
    from knnlab.versions.changes import cause_tables, findings, result_tables

    if not sys.stdout.isatty():
        os.environ.setdefault("COLUMNS", "200")  # a script that searches needs names in one piece
    for table in [*cause_tables(difference), *result_tables(difference)]:
        say(table.caption, style="bold")
        show_table(table.header, table.cells, left=len(table.header))
        say("")
    say(f"From {difference.old} to {difference.new}", style="bold")
    say(*(f"- {line}" for line in findings(difference)))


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
    if packed.without_results:
        print(f"Metrics only: {', '.join(packed.without_results)}.")
    if not packed.has_kit:
        print("No kit: it needs a section, and otter-grader, which `./run` installs.")
