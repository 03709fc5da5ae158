"""The largest table that is read."""

from knnlab.errors import InputError

MAX_ROWS = 1_000_000  # every line but the header counts, so that no parsing is needed
MAX_COLUMNS = 50_000
MAX_CELLS = 60_000_000
MAX_BYTES = 1_000_000_000  # after unpacking
MAX_CLASSES = 200
MAX_CATEGORIES = 1_000  # in one column
MAX_MAGNITUDE = 1e100  # squares, and their sums, must not overflow

LINES_ABOVE_DATA = 200  # room for a title, notes and the header


def check_shape(rows: int, columns: int) -> None:
    if rows > MAX_ROWS:
        raise InputError(f"more than the limit of {MAX_ROWS:,} rows; use a random sample of them")
    if columns > MAX_COLUMNS:
        raise InputError(f"{columns:,} columns, and the limit is {MAX_COLUMNS:,}; remove some")
    if rows * columns > MAX_CELLS:
        raise InputError(
            f"{columns:,} columns by {rows:,} rows or more, and the limit is {MAX_CELLS:,} cells; "
            "use fewer rows or columns"
        )


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(
            f"more than the limit of {MAX_BYTES / 1e9:g} GB unpacked; use fewer rows or columns"
        )
