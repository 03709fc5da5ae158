"""Excel and OpenDocument workbooks."""

import re
import shlex
import zipfile
from collections.abc import Collection, Iterator
from contextlib import suppress
from datetime import timedelta
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import python_calamine as calamine

from knnlab.errors import InputError, suggest
from knnlab.io.cells import NUMBER
from knnlab.io.grid import Grid, tabulate
from knnlab.io.header import starts_with_names
from knnlab.io.limits import LINES_ABOVE_DATA, MAX_CELLS, check_shape, check_size
from knnlab.io.names import name_key
from knnlab.io.source import Log, Refusal

_EXTENT = re.compile(rb'<dimension ref="[A-Z]+\d+:([A-Z]+)(\d+)"')


def read_workbook(path: Path, wanted: Collection[str], sheet: str | None, log: Log) -> Grid:
    try:
        _check_declared_size(path)
        # Given a path, the library would go by its suffix.
        with path.open("rb") as file, calamine.CalamineWorkbook.from_filelike(file) as book:
            chosen = _named_sheet(book, sheet) if sheet else _sheet_with(book, wanted)
            check_shape(chosen.height - 1, chosen.width)
            if book.sheet_names[1:]:
                log.note(f"Read the sheet {chosen.name!r}")
            return _grid(chosen)
    except (calamine.CalamineError, zipfile.BadZipFile):
        raise InputError(
            "this is no workbook, or it is damaged or locked by a password; unpack it, or save it "
            "again as .xlsx or CSV"
        ) from None


def _check_declared_size(path: Path) -> None:
    """A sheet is loaded whole, so its size has to be known before."""
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as archive:
        check_size(sum(member.file_size for member in archive.infolist()))
        for name in (name for name in archive.namelist() if name.startswith("xl/worksheets/")):
            with archive.open(name) as member:
                extent = _EXTENT.search(member.read(2000))
            letters = enumerate(reversed(extent[1] if extent else b""))
            width = sum((letter - ord("@")) * 26**place for place, letter in letters)
            if extent and int(extent[2]) * width > MAX_CELLS:
                raise InputError(
                    f"a sheet reaches to {extent[1].decode()}{int(extent[2])}, and the limit "
                    f"is {MAX_CELLS:,} cells; copy the table alone to a new workbook"
                )


def _load(book: calamine.CalamineWorkbook, name: str) -> calamine.CalamineSheet:
    with suppress(calamine.MergedCellsNotSupported):  # as in OpenDocument
        return book.get_sheet_by_name(name, load_merged_cells=True)
    return book.get_sheet_by_name(name, load_merged_cells=False)


def _named_sheet(book: calamine.CalamineWorkbook, wanted: str) -> calamine.CalamineSheet:
    for name in book.sheet_names:
        if name_key(name) == name_key(wanted):
            return _load(book, name)
    raise InputError(f"no sheet {wanted!r}; {suggest(wanted, book.sheet_names)}")


def _sheet_with(book: calamine.CalamineWorkbook, wanted: Collection[str]) -> calamine.CalamineSheet:
    """The one visible sheet whose header has a wanted name, or else the largest."""
    sheets = [
        _load(book, about.name)
        for about in book.sheets_metadata
        if about.visible == calamine.SheetVisibleEnum.Visible
        and about.typ == calamine.SheetTypeEnum.WorkSheet
    ]
    if not sheets:
        raise InputError("the workbook has no visible sheet; name one with --sheet")
    fitting = [sheet for sheet in sheets if sheet.start is not None]
    if wanted and fitting[1:]:
        fitting = [s for s in fitting if starts_with_names(_grid(s, LINES_ABOVE_DATA), wanted)]
    if len(fitting) > 1:
        names = ", ".join(repr(sheet.name) for sheet in fitting)
        raise Refusal(
            f"the sheets {names} could each be the table",
            "save one alone",
            *(f"--sheet {shlex.quote(sheet.name)}" for sheet in fitting[:2]),
        )
    return max(fitting or sheets, key=lambda sheet: sheet.height * sheet.width)


def _grid(sheet: calamine.CalamineSheet, most_rows: int | None = None) -> Grid:
    if sheet.start is None:
        return Grid.of(*tabulate([]))
    margin = [""] * sheet.start[1]
    stored_rows: Iterator[Any] = sheet.iter_rows(preserve_errors=True)
    rows = [[*margin, *row] for row in islice(stored_rows, most_rows)]
    # A cell merged down a column, such as one class beside its rows, holds for each of them.
    with suppress(calamine.MergedCellsNotSupported, calamine.MergedCellsNotLoaded):
        for (top, left), (bottom, _) in sheet.merged_cell_ranges:
            for row in rows[top + 1 : bottom + 1]:
                row[left : left + 1] = rows[top][left : left + 1]
    grid = Grid.of(*tabulate((at, list(map(_text, row))) for at, row in enumerate(rows, 1)))
    numbers = np.array([list(map(_number, row)) for row in rows], float)
    stored = ~np.isnan(numbers)
    grid.kinds[stored], grid.values[stored] = NUMBER, numbers[stored]
    return grid


def _text(value: Any) -> str:
    if type(value) in {float, int, timedelta}:
        return ""
    return value.value if isinstance(value, calamine.CellError) else str(value)


def _number(value: Any) -> float:
    if type(value) in {float, int}:
        return value
    return value.total_seconds() if isinstance(value, timedelta) else np.nan
