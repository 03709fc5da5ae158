"""`grade`."""

import sys
from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from knnlab.errors import InputError, suggest

app = typer.Typer()


@app.command()
def grade(
    section: Annotated[str, typer.Argument(help="The section's name in params.yaml.")],
    folder: Annotated[Path, typer.Argument(help="Its notebooks; subfolders are searched too.")],
    out: Annotated[Path, typer.Option(metavar="CSV", help="Where to write the marks.")],
    time_limit: Annotated[
        int, typer.Option(min=1, max=86_400, help="Seconds for each notebook.")
    ] = 120,
    installed: Annotated[
        bool,
        typer.Option("--installed", help="Mark under this machine's libraries; fetch nothing."),
    ] = False,
) -> None:
    """Mark a folder of notebooks. This runs students' code on your computer, as you."""
    from knnlab.cli.files import check_output, write_output
    from knnlab.cli.terminal import say
    from knnlab.kit import grading, marks
    from knnlab.kit.environment import students_python
    from knnlab.results.spreadsheet import to_csv
    from knnlab.results.wording import counted, joined
    from knnlab.studies.params import load_params
    from knnlab.tracking.receipts import KIT
    from knnlab.versions.tools import build, find_study

    root = find_study(Path.cwd())
    params = load_params(root / "params.yaml")
    if section not in params.sections:
        raise InputError(f"no section {section!r}; {suggest(section, params.sections)}")
    notebooks, others = grading.handed_in(folder)
    if not notebooks:
        raise InputError(f"no .ipynb file in {folder}; name the folder of notebooks, unzipped")
    if out.suffix.lower() != ".csv":
        raise InputError(f"{out} is not a .csv file; name one, such as marks.csv")
    check_output(out)

    def name(path: Path) -> str:
        return grading.as_utf8(path.relative_to(folder).as_posix())

    say("This runs students' code on this computer, with your permissions.", stderr=True)
    build(root, f"{KIT}/{section}/staff/autograder.zip")
    python = Path(sys.executable)
    if not installed:
        python = students_python(params.kit, lambda line: say(line, stderr=True))
    kit = root / KIT / section
    paths = [kit / "staff/solution.ipynb", *notebooks]
    with closing(grading.mark_notebooks(paths, kit, python, time_limit)) as results:
        say(f"Checking the solution, then {counted(len(notebooks), 'notebook')} ...", stderr=True)
        if (solution := next(results)).lost:
            raise InputError(
                f"the solution itself earns {solution.total} of {marks.FULL_MARKS} here, so no "
                f"mark would be fair. {' '.join(marks.feedback(solution)[:2])} "
                "Raise --time-limit, or check `kit` in params.yaml"
            )
        marked = {}
        for file, result in zip(map(name, notebooks), results, strict=True):
            marked[file] = result
            say(f"{len(marked)}/{len(notebooks)}  {file}: {result.total}", stderr=True)

    write_output(out, to_csv(marks.marks_table(marked)))
    answers = out.with_stem(f"{out.stem}_answers")
    write_output(answers, to_csv(marks.answers_table(marked)), "utf-8-sig")
    write_output(answers.with_suffix(".html"), marks.render_answers(section, marked))
    totals = [each.total for each in marked.values()]
    say(
        f"Marked {counted(len(totals), 'notebook')}: mean {sum(totals) / len(totals):.1f} of "
        f"{marks.FULL_MARKS}, and {totals.count(marks.FULL_MARKS):,} with full marks.",
        *(f"{file}: {each.trouble}" for file, each in marked.items() if each.trouble),
    )
    if others:
        say(f"Not notebooks, so not marked: {joined(map(name, others))}.")
