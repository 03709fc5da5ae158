"""Find the row of column names, below whatever title stands above it."""

from collections.abc import Collection

import numpy as np

from knnlab.errors import InputError
from knnlab.io.cells import EMPTY, MEASURE, MISSING, NUMBER
from knnlab.io.grid import Grid
from knnlab.io.limits import LINES_ABOVE_DATA
from knnlab.io.names import name_key
from knnlab.io.source import Refusal

_SAMPLE_ROWS, _SAMPLE_COLUMNS = 600, 30  # enough to tell data from names
_MOST_DATA_ROWS = 5  # that may seem to stand above the header


def find_header(grid: Grid, wanted: Collection[str]) -> int:
    """The header's position in a grid that has no blank rows. A row of data is never taken.

    Without a wanted name, it is the row in which to look for the nearest one.
    """
    keys, top = set(map(name_key, wanted)), grid.take(slice(_SAMPLE_ROWS))
    data_rows = 0
    for row in _wide_rows(top):
        cells = top.row(row)
        named = [at for at, cell in enumerate(cells) if name_key(cell) in keys]
        typical = _typical(top, row, named[:1])
        is_data = 2 * sum(typical.values()) > len(typical)
        # Names may be numbers: wavelengths beside a word, or pandas' 0, 1, 2.
        if named and (
            not is_data
            or (not data_rows and not typical[named[0]])
            or len({name_key(cells[at]) for at in named}) == len(keys) > 1
            or cells == [str(at) for at in range(max(3, len(cells)))]
        ):
            _refuse_if_transposed(cells, named[0], top.rows[row])
            return row
        if (data_rows := data_rows + is_data) > _MOST_DATA_ROWS:
            break
    filled = (top.kinds != EMPTY).sum(axis=1)
    row = int(np.argmax(filled >= 0.8 * filled.max()))
    # A header may name only a few of the columns.
    if row and not keys.isdisjoint(map(name_key, top.row(row - 1)[1:])):
        return row - 1
    if np.mean(list(_typical(top, row, []).values())) > 0.5:
        name = next(iter(wanted))
        raise Refusal(
            f"no column {name!r}, and row {top.rows[row]} holds data, not names",
            "add a first row that names the columns",
            "--no-header" if name.isdigit() else _headerless_option(top.take(slice(row, None))),
        )
    return row


def starts_with_names(grid: Grid, wanted: Collection[str]) -> bool:
    """Whether a wanted name is in a row wider than all above it, unlike in a list of variables."""
    keys, filled = set(map(name_key, wanted)), (grid.kinds != EMPTY).sum(axis=1)
    widest = (row for row in _wide_rows(grid) if filled[row] > filled[:row].max(initial=0))
    return any(not keys.isdisjoint(map(name_key, grid.row(row))) for row in widest)


def joined_header(upper: list[str], lower: list[str]) -> list[str]:
    """One row of names from two. Under a heading that spans columns, the lower row has the names.

    >>> joined_header(["Size", "", "mass", "class"], ["length", "width", "kg", ""])
    ['length', 'width', 'mass', 'class']
    """
    spanned = [not above and bool(below) for above, below in zip(upper, lower, strict=True)]
    return [
        lower[place] if lower[place] and any(spanned[place : place + 2]) else name
        for place, name in enumerate(upper)
    ]


def _wide_rows(grid: Grid) -> list[int]:
    filled = (grid.kinds[: 2 * LINES_ABOVE_DATA] != EMPTY).sum(axis=1)
    usual = np.median(filled[filled > 0][-LINES_ABOVE_DATA // 2 :]) if filled.any() else 0
    is_wide = filled[:LINES_ABOVE_DATA] >= max(usual / 2, min(usual, 2), 1)
    return np.flatnonzero(is_wide).tolist()


def _typical(grid: Grid, row: int, also: list[int]) -> dict[int, bool]:
    """For a sample of the row's cells, whether each is like those further down its column."""
    columns = {*np.flatnonzero(grid.kinds[row] != EMPTY)[:_SAMPLE_COLUMNS].tolist(), *also}
    below = slice(row + 3 if row + 6 < len(grid.rows) else row + 1, None)  # past any more header
    texts = {at: grid.column(at).written() for at in columns}
    # Where files were joined, the header comes again.
    differs = np.any([column[below] != column[row] for column in texts.values()], axis=0)

    def is_typical(at: int) -> bool:
        text, others = texts[at][row], texts[at][below][differs]
        numbers = grid.values[below, at][np.isfinite(grid.values[below, at])]
        if grid.kinds[row, at] in (NUMBER, MEASURE) and len(numbers):
            reach = 3 * np.ptp(numbers) + abs(numbers).max() / 2
            return abs(grid.values[row, at] - np.median(numbers)) <= reach
        # A message is like other messages, but a survey's question is not like its few answers.
        is_prose = text.count(" ") > 2 and 2 * len(set(others)) > len(others)
        return is_prose or text in others or grid.kinds[row, at] == MISSING

    return {at: is_typical(at) for at in columns}


def _headerless_option(data: Grid) -> str:
    """The class is most often the last column, or else the first."""
    ends = [int(data.widths[0]), 1]
    position = min(ends, key=lambda end: len(data.column(end - 1).spellings.texts))
    return f"--no-header --target {position} if column {position} holds the class"


def _refuse_if_transposed(cells: list[str], named: int, number: int) -> None:
    others = list(filter(None, cells[1:]))
    if named == 0 and len(others) >= 10 and len(set(others)) <= len(others) / 5:
        raise InputError(
            f"row {number} repeats a few values, so the table seems to have a column for "
            "each case; transpose it, so that each case is a row"
        )
