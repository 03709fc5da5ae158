"""Excel and OpenDocument workbooks."""

import re
import zipfile
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

import python_calamine as calamine

from knnlab.errors import InputError, suggest
from knnlab.io.limits import LINES_ABOVE_DATA, MAX_CELLS, check_shape, check_size
from knnlab.io.names import name_key
from knnlab.io.parsing.grid import Grid, Record, grid_of
from knnlab.io.parsing.header import header_candidates

_EXTENT = re.compile(rb'<dimension ref="[A-Z]+\d+:([A-Z]+)(\d+)"')


def read_workbook(path: Path, wanted: Collection[str], sheet: str | None) -> Grid:
    try:
        _check_declared_size(path)
        # Given a path, the library would go by its suffix.
        with path.open("rb") as file, calamine.CalamineWorkbook.from_filelike(file) as book:
            chosen = _named_sheet(book, sheet) if sheet else _sheet_with(book, wanted)
            check_shape(chosen.height - 1, chosen.width)
            notes = (f"Read the sheet {chosen.name!r}",) if book.sheet_names[1:] else ()
            return replace(grid_of(_records(chosen)), notes=notes)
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
        for name in archive.namelist():
            if not name.startswith("xl/worksheets/"):
                continue
            with archive.open(name) as member:
                extent = _EXTENT.search(member.read(2000))
            if extent:
                letters = enumerate(reversed(extent[1]))
                width = sum((letter - ord("@")) * 26**place for place, letter in letters)
                if int(extent[2]) * width > MAX_CELLS:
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
    if len(sheets) == 1:
        return sheets[0]
    fitting = []
    for sheet in sheets:
        top = grid_of(islice(_records(sheet), LINES_ABOVE_DATA))
        # A list of variables has the name too, but below a header of its own.
        if any(is_first for _, is_first in header_candidates(top, wanted)):
            fitting.append(sheet)
    if len(fitting) > 1:
        names = ", ".join(repr(sheet.name) for sheet in fitting)
        raise InputError(
            f"the sheets {names} could each be the table; name one with --sheet, or save it alone"
        )
    return max(fitting or sheets, key=lambda sheet: sheet.height * sheet.width)


def _records(sheet: calamine.CalamineSheet) -> Iterator[Record]:
    if sheet.start is None:
        return
    # A cell merged down a column, such as one class beside its rows, holds for each of them.
    merged_down: dict[int, list[int]] = {}
    with suppress(calamine.MergedCellsNotSupported, calamine.MergedCellsNotLoaded):
        for (top, left), (bottom, _) in sheet.merged_cell_ranges:
            for row in range(top + 1, bottom + 1):
                merged_down.setdefault(row, []).append(left)
    margin = [""] * sheet.start[1]
    above: list[str] = []
    rows: Iterator[Any] = sheet.iter_rows(preserve_errors=True)
    for row, values in enumerate(rows):
        cells = [*margin, *map(_as_text, values)]
        for column in merged_down.get(row, ()):
            cells[column : column + 1] = above[column : column + 1]
        yield row + 1, cells
        above = cells


def _as_text(value: Any) -> str:
    if isinstance(value, float):
        text = repr(value).removesuffix(".0")
        # With a fourth decimal, a stored 1.234 cannot be taken for thousands.
        return f"{text}0" if text[-4:-3] == "." and "e" not in text else text
    return value.value if isinstance(value, calamine.CellError) else str(value)
