"""From a file's grid to named columns of data rows."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from knnlab.errors import InputError
from knnlab.io.names import Names
from knnlab.io.parsing.cells import EMPTY
from knnlab.io.parsing.column import Column
from knnlab.io.parsing.grid import Grid
from knnlab.io.parsing.header import distinct_names, find_header, joined_header
from knnlab.io.parsing.phrases import rows_named
from knnlab.io.parsing.stray_rows import remarks, repeated_headers, subheaders, summaries


@dataclass
class Layout:
    body: Grid
    header: list[str]  # as written, so with blanks and repeats
    notes: list[str]

    def columns(self) -> list[Column]:
        names = distinct_names(self.header)
        return [Column(name, self.body, place) for place, name in enumerate(names)]

    def leave_out(self, rows: np.ndarray, reason: str) -> None:
        if rows.any():
            self.notes.append(f"Left out {rows_named(self.body.rows[rows])}: {reason}")
            self.body = self.body.take(~rows)


def lay_out(grid: Grid, wanted: Collection[str], target: str | None = None) -> Layout:
    """Find the header by a `wanted` name, and leave out the rows that are not data."""
    grid = grid.take((grid.kinds != EMPTY).any(axis=1))
    top = find_header(grid, wanted)
    layout = Layout(grid.take(slice(top + 1, None)), grid.texts(top), list(grid.notes))
    if top:
        layout.notes.append(f"Left out {rows_named(grid.rows[:top])}: above the header")
    width = _allow_for_row_names(layout, grid.widths[top])
    label = None if target is None else Names(layout.header).find(target)
    named_width = max(place for place, name in enumerate(layout.header, 1) if name)

    layout.leave_out(repeated_headers(layout.body, layout.header), "the header again")
    layout.leave_out(remarks(layout.body, named_width), "a note, not data")
    below_header = subheaders(layout.body, label)
    if below_header.any():
        layout.header = joined_header(layout.header, layout.body.texts(0))
    layout.leave_out(below_header, "units, or more of the header")
    layout.leave_out(summaries(layout.body, label), "a total or summary of other rows")
    if not len(layout.body.rows):
        raise InputError("there is a header but no rows of data; export the table again")
    _refuse_ragged_rows(layout, named_width, width)
    return layout


def _allow_for_row_names(layout: Layout, width: int) -> int:
    """The header's width. R writes no name above its row names, which makes it one short."""
    body = layout.body
    if (
        len(body.rows) > 1
        and (body.widths == width + 1).all()
        and (body.kinds[:, width] != EMPTY).all()
        and len(set(body.texts(slice(None), 0))) == len(body.rows)
    ):
        layout.header = ["", *layout.header[:-1]]
        layout.notes.append("The header is one cell short, so the first column is row names")
        return width + 1
    return width


def _refuse_ragged_rows(layout: Layout, least: int, most: int) -> None:
    """A cell too many or too few may have moved the others under the wrong names."""
    body = layout.body
    too_long = (body.kinds[:, most:] != EMPTY).any(axis=1)
    for row in np.flatnonzero(too_long | (body.widths < least))[:1]:
        place = f"row {body.rows[row]} has {body.widths[row]} cells, and the header has {most}"
        if too_long[row]:
            raise InputError(
                f"{place}: column {body.widths[row]} has no name; name it, or put quotes around "
                f"any cell that holds a {body.separator!r}"
            )
        raise InputError(
            f"{place}: it ends before column {layout.header[body.widths[row]]!r}; "
            "complete or delete that row"
        )
