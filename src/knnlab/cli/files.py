"""The files that `compare`, `predict`, `explain` and `add` read and write."""

from pathlib import Path

import pandas as pd

from knnlab.cli.terminal import busy, say
from knnlab.errors import InputError
from knnlab.io.labelled import LabelledTable, NewRows
from knnlab.io.reading import read_new_table, read_table
from knnlab.io.rules import ReadingRules
from knnlab.io.settings import TableSettings
from knnlab.io.summary import finding_lines, summary_lines
from knnlab.results.spreadsheet import to_csv


def read_and_describe(settings: TableSettings, stderr: bool = False) -> LabelledTable:
    """Read the table, and say what was read."""
    with busy("Reading the table"):
        table = read_table(Path(settings.path), settings)
    say(*summary_lines(table), stderr=stderr)
    return table


def read_new_and_describe(path: Path, rules: ReadingRules, sheet: str | None) -> NewRows:
    """Read new rows by a training table's rules, and say what was left out or doubted."""
    with busy("Reading the new rows"):
        new = read_new_table(path, rules, sheet)
    say(*(f"{path}: {line}" for line in finding_lines(new)))
    return new


def check_output(output: Path | None, *inputs: Path | None) -> None:
    """Refuse, before any work is done, a place that cannot or must not be written."""
    if output is None:
        return
    if output.is_dir() or not output.parent.is_dir():
        raise InputError(f"cannot write {output}; name a file in a folder that exists")
    if output.exists() and any(path and path.exists() and output.samefile(path) for path in inputs):
        raise InputError(f"{output} is a table being read; write to another file")


def write_output(output: Path, text: str, encoding: str = "utf-8") -> None:
    try:
        output.write_bytes(text.encode(encoding))
    except OSError as error:
        raise InputError(f"cannot write {output}: {error.strerror}; name another file") from None
    say(f"Wrote {output}", stderr=True)


def write_table(output: Path, table: pd.DataFrame) -> None:
    text = to_csv(table, float_format="%.10g")
    # The byte order mark is what makes Excel read it as UTF-8.
    write_output(output, text, "utf-8" if text.isascii() else "utf-8-sig")
