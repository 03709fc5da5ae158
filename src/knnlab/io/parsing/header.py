"""Find the row of column names, below whatever title stands above it."""

from collections import Counter
from collections.abc import Collection, Iterator

import numpy as np

from knnlab.errors import InputError
from knnlab.io.limits import LINES_ABOVE_DATA
from knnlab.io.names import name_key
from knnlab.io.parsing.cells import EMPTY, NUMBER
from knnlab.io.parsing.grid import Grid


def header_candidates(grid: Grid, wanted: Collection[str]) -> Iterator[tuple[int, bool]]:
    """Each wide row that has a wanted name, and whether it is wider than all rows above it."""
    keys = set(map(name_key, wanted))
    filled = _filled(grid)
    usual = np.median(filled[filled > 0][-LINES_ABOVE_DATA // 2 :]) if filled.any() else 0
    is_wide = filled[:LINES_ABOVE_DATA] >= max(usual / 2, min(usual, 2), 1)
    for row in np.flatnonzero(is_wide).tolist():
        if not keys.isdisjoint(map(name_key, set(grid.texts(row)))):
            yield row, filled[row] > filled[:row].max(initial=0)


def find_header(grid: Grid, wanted: Collection[str]) -> int:
    """The header's position in a grid that has no blank rows.

    Without a wanted name, it is the row in which to look for the nearest one.
    """
    if not len(grid.rows):
        raise InputError("the file is empty; export the table again")
    keys = set(map(name_key, wanted))
    filled = _filled(grid)
    for row, is_first in header_candidates(grid, wanted):
        cells = list(map(name_key, grid.texts(row)))
        column = next(place for place, cell in enumerate(cells) if cell in keys)
        # A label, given in place of its column's name, is in that column again and again.
        if is_first or [*map(name_key, grid.texts(slice(None), column))].count(cells[column]) == 1:
            _refuse_if_transposed(grid, row, column)
            return row
    row = int(np.argmax(filled >= 0.8 * filled.max()))
    # A header may name only a few of the columns.
    if row and not keys.isdisjoint(map(name_key, grid.texts(row - 1)[1:])):
        return row - 1
    kinds = grid.kinds[row : row + 2]
    if len(kinds) == 2 and (kinds[0] == kinds[1]).all() and (kinds[0] == NUMBER).mean() >= 0.5:
        raise InputError(
            f"no column {next(iter(wanted))!r}, and row {grid.rows[row]} holds data, not names; "
            "add a first row that names the columns"
        )
    return row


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


def distinct_names(header: list[str]) -> list[str]:
    """A name of its own for each column.

    >>> distinct_names(["", "mass", "mass"])
    ['column 1', 'mass', 'mass (2)']
    """
    names: dict[str, None] = {}
    given = set(header)
    copies: Counter[str] = Counter()
    for position, text in enumerate(header, start=1):
        name = stem = text or f"column {position}"
        while name in names or (name != text and name in given):
            copies[stem] += 1
            name = f"{stem} ({copies[stem] + 1})"
        names[name] = None
    return list(names)


def _refuse_if_transposed(grid: Grid, row: int, column: int) -> None:
    others = list(filter(None, grid.texts(row)[1:]))
    if column == 0 and len(others) >= 10 and len(set(others)) <= len(others) / 5:
        raise InputError(
            f"row {grid.rows[row]} repeats a few values, so the table seems to have a column for "
            "each case; transpose it, so that each case is a row"
        )


def _filled(grid: Grid) -> np.ndarray:
    return (grid.kinds[: 2 * LINES_ABOVE_DATA] != EMPTY).sum(axis=1)
