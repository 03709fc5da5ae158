"""CSV and its relatives, with whichever separator they use."""

import csv
import io
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import islice

from knnlab.errors import InputError
from knnlab.io.limits import LINES_ABOVE_DATA, MAX_BYTES, check_shape
from knnlab.io.names import name_key
from knnlab.io.parsing.grid import Grid, Record, grid_of

# The first wins a draw: in `1,5;2,5` the commas are decimal.
_SEPARATORS = "\t;|, "
_SAMPLE_BYTES = 1 << 20


def read_delimited(text: bytes, wanted: Collection[str]) -> Grid:
    csv.field_size_limit(MAX_BYTES)
    keys = set(map(name_key, wanted))
    sample = text[:_SAMPLE_BYTES].splitlines()[: 2 * LINES_ABOVE_DATA]
    lines = [line.decode(errors="ignore") for line in sample]
    fits = {separator: _fit(lines, separator, keys) for separator in _SEPARATORS}
    separator = max(fits, key=lambda separator: fits[separator][:2])
    check_shape(text.count(b"\n") - 1, fits[separator][2])
    return replace(grid_of(_records(text, separator)), separator=separator)


def _fit(lines: list[str], separator: str, keys: set[str]) -> tuple[bool, int, int]:
    """Whether a row of the usual width has a wanted name; how many have that width; the width."""
    rows = [row for row in csv.reader(lines, delimiter=separator, skipinitialspace=True) if row[1:]]
    if not rows:
        return False, int(separator == ","), 1
    width, count = Counter(map(len, rows)).most_common(1)[0]
    full = (row for row in rows if len(row) >= width - 1)
    named = count > len(lines) / 10 and any(
        name_key(cell) in keys for row in islice(full, 5) for cell in row
    )
    # Spaces occur in any text, so they separate only where that finds the name.
    return named, count if named or separator != " " else 0, width


def _records(text: bytes, separator: str) -> Iterator[Record]:
    lines = io.TextIOWrapper(io.BytesIO(text), encoding="utf-8")
    reader = csv.reader(
        map(str.strip, lines) if separator == " " else lines,
        delimiter=separator,
        skipinitialspace=True,
    )
    line = 0
    for number, cells in enumerate(reader, start=1):
        if reader.line_num > line + 1:
            _refuse_swallowed_rows(number, cells, separator)
        line = reader.line_num
        if cells:
            yield number, cells


def _refuse_swallowed_rows(number: int, cells: list[str], separator: str) -> None:
    """A cell may hold line breaks, but not lines that look like the table's own rows."""
    for column, cell in enumerate(cells, start=1):
        inner = cell.split("\n")[1:-1]
        alike = [line for line in inner if line.count(separator) >= max(len(cells) - 1, 1)]
        wraps_around = "\n" in cell and cell.count(separator) == len(cells) - 1 >= 4
        if wraps_around or (len(alike) > 0.9 * len(inner) and (len(cells) > 3 or len(alike) > 9)):
            raise InputError(
                f'row {number}, column {column}: a quote (") opens here and takes in the next '
                "rows; close or remove it"
            )
