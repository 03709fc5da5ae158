"""CSV and its relatives, with whichever separator they use."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Iterator
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.csv

from knnlab.io.grid import Grid, Record, tabulate
from knnlab.io.limits import LINES_ABOVE_DATA, MAX_BYTES, check_shape
from knnlab.io.names import name_key
from knnlab.io.source import Refusal

_SEPARATORS = "\t;|,"  # the first wins a draw: in `1,5;2,5` the commas are decimal
_SAMPLE_BYTES = 1 << 20
_NUMBER = re.compile(r" *[+-]?[\d.,]+ *")


class _Fit(NamedTuple):
    """How well a separator splits the first rows."""

    finds_a_name: bool
    rows: int  # those of the usual width
    share: float  # of all rows
    width: int


def read_delimited(text: bytes, wanted: Collection[str]) -> Grid:
    """`text` is UTF-8, and its lines end in line feeds."""
    csv.field_size_limit(MAX_BYTES)
    separator, width = _separator(text[:_SAMPLE_BYTES], set(map(name_key, wanted)))
    lines = text.count(b"\n") + (not text.endswith(b"\n"))
    check_shape(lines - 1, width)
    try:
        rows = _by_arrow(text, separator, width, lines) or tabulate(
            _records(text, separator, width)
        )
    except Refusal:
        if separator != "\t":
            raise
        # Many programs never quote between tabs, so a message may well start with a quote.
        rows = tabulate(enumerate(_reader(text, separator, quoting=csv.QUOTE_NONE), start=1))
    return Grid.of(*rows, separator)


def _separator(sample: bytes, keys: set[str]) -> tuple[str, int]:
    fits = {separator: _fit(sample, separator, keys) for separator in f"{_SEPARATORS} "}
    best = max(_SEPARATORS, key=lambda separator: fits[separator][:2])
    fit, spaces = fits[best], fits[" "]
    # Spaces occur in any text, so they must do far better, unless they only even out stray tabs.
    margin = 1 if best == "\t" and spaces.share == 1 else 2
    if (spaces.finds_a_name or not keys) and spaces[:2] > (fit.finds_a_name, margin * fit.rows):
        return " ", spaces.width
    first = sample.partition(b"\n")[0].decode(errors="ignore").strip('"')
    is_one_column = not fit.finds_a_name and (fit.share < 0.2 or name_key(first) in keys)
    return (",", 1) if is_one_column else (best, fit.width)


def _fit(sample: bytes, separator: str, keys: set[str]) -> _Fit:
    rows = list(filter(None, islice(_reader(sample, separator), 2 * LINES_ABOVE_DATA)))
    widths = Counter(len(row) for row in rows if row[1:])
    if not widths:
        return _Fit(False, 0, 0, 1)
    width, count = widths.most_common(1)[0]
    full = islice((row for row in rows if len(row) >= max(width - 1, 2)), 5)
    named = count > len(rows) / 10 and any(name_key(cell) in keys for row in full for cell in row)
    return _Fit(named, count, count / len(rows), width)


def _reader(text: bytes, separator: str, **options: Any) -> Iterator[list[str]]:
    lines: Iterator[str] = io.TextIOWrapper(io.BytesIO(text), encoding="utf-8", errors="ignore")
    if separator == " ":
        lines = (line.replace("\t", " ").strip() for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, **options)


def _by_arrow(
    text: bytes, separator: str, width: int, lines: int
) -> tuple[pa.Table, np.ndarray, np.ndarray] | None:
    """The rows, read fast; None unless each is one line, with no spaces that need skipping."""
    has_quotes = b'"' in text
    if separator == " " or (has_quotes and b' "' in text):
        return None
    odd: dict[int, str] = {}

    def set_aside(row: pa.csv.InvalidRow) -> str:
        odd[row.number] = row.text
        return "skip"

    names = list(map(str, range(width)))
    try:
        texts = pa.csv.read_csv(
            pa.BufferReader(text),
            pa.csv.ReadOptions(column_names=names, use_threads=False, block_size=width << 14),
            pa.csv.ParseOptions(
                delimiter=separator,
                newlines_in_values=has_quotes,
                ignore_empty_lines=False,
                invalid_row_handler=set_aside,
            ),
            pa.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()),
                null_values=[""],
                strings_can_be_null=True,
                check_utf8=False,
            ),
        )
    except pa.ArrowInvalid:  # no rows, or one that is longer than a block
        return None
    if len(texts) + len(odd) != lines:
        return None
    widths = np.full(lines, width)
    if odd:
        others = ((row, next(csv.reader([odd[row]], delimiter=separator))) for row in odd)
        extra, rows, counts = tabulate(others)
        check_shape(lines - 1, counts.max())
        widths[rows - 1] = counts
        order = np.argsort(np.concatenate([np.delete(np.arange(lines), rows - 1), rows - 1]))
        texts = pa.concat_tables([texts, extra], promote_options="default").take(order)
    return texts, np.arange(lines) + 1, widths


def _records(text: bytes, separator: str, width: int) -> Iterator[Record]:
    for number, cells in enumerate(_reader(text, separator), start=1):
        line = separator.join(cells)
        if "\n" in line and _are_rows(line.strip("\n").split("\n"), separator, width):
            column = next(at for at, cell in enumerate(cells, start=1) if "\n" in cell)
            raise Refusal(
                f'row {number}, column {column}: a quote (") opens here and takes in the next rows',
                "close or remove it",
            )
        yield number, cells


def _are_rows(lines: list[str], separator: str, width: int) -> bool:
    """Whether the lines that a quote joins are rows of the table, and not those of an address."""
    rows = [line.split(separator) for line in lines if line]
    whole = [row for row in rows if len(row) == width > 1]
    if len(whole) < max(2, 0.8 * len(rows)):
        return False
    first, second = ([bool(_NUMBER.fullmatch(cell)) for cell in row] for row in whole[:2])
    return separator == "\t" or len(whole) > 9 or width > 5 or (any(first) and first == second)
