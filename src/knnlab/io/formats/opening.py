"""Tell a file's format from its first bytes, since its name can mislead."""

import gzip
import re
import zlib
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from charset_normalizer import from_bytes

from knnlab.errors import InputError
from knnlab.io.formats.arff import read_arff
from knnlab.io.formats.delimited import read_delimited
from knnlab.io.formats.parquet import read_parquet
from knnlab.io.formats.workbook import read_workbook
from knnlab.io.limits import check_shape, check_size
from knnlab.io.parsing.grid import Grid

_BLOCK_BYTES = 1 << 22
_ARFF = re.compile(rb"(\s*%[^\n]*\n)*\s*@relation\s", re.IGNORECASE)
_NOT_A_TABLE = (
    "this is not a CSV, TSV, Excel, Parquet or ARFF table; save it as one of those, or name its "
    "encoding with --encoding"
)


def open_grid(path: Path, wanted: Collection[str], sheet: str | None, encoding: str | None) -> Grid:
    """The file's cells. Names `wanted` in its header help to find the separator or the sheet."""
    try:
        with path.open("rb") as file:
            start = file.read(4)
        check_size(path.stat().st_size)
        if start in {b"PK\x03\x04", b"\xd0\xcf\x11\xe0"}:
            return read_workbook(path, wanted, sheet)
        if sheet is not None:
            raise InputError("only a workbook has sheets; leave out --sheet")
        if start == b"PAR1":
            return read_parquet(path)
        text, notes = _as_utf8(_unpacked(path, start.startswith(b"\x1f\x8b")), encoding)
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise InputError("the gzip file is damaged or cut short; copy or pack it again") from None
    except OSError as error:
        raise InputError(f"{error.strerror or error}; give the path of a table") from None
    if text.count(b"\0", 0, 1000) > len(text[:1000]) / 4 or text.startswith(
        (b"%PDF", b"[{", b'{"')
    ):
        raise InputError(_NOT_A_TABLE)
    return replace(
        read_arff(text) if _ARFF.match(text) else read_delimited(text, wanted), notes=notes
    )


def _unpacked(path: Path, gzipped: bool) -> bytearray:
    """The file's bytes, given up as soon as they pass a limit."""
    content, lines = bytearray(), 0
    with gzip.open(path) if gzipped else path.open("rb") as file:
        while block := file.read(_BLOCK_BYTES):
            content += block
            lines += block.count(b"\n")
            check_size(len(content))
            check_shape(lines - 1, 1)
    return content


def _as_utf8(content: bytearray, encoding: str | None) -> tuple[bytes, tuple[str, ...]]:
    # A table has too little prose to tell code pages apart by, so the scoring of prose is turned
    # off, and the first candidate that can decode the whole file wins.
    candidates = [encoding] if encoding else ["utf_8", "utf_16", "utf_32", "cp1252"]
    match = from_bytes(
        content, steps=1, chunk_size=1, cp_isolation=candidates, preemptive_behaviour=False
    ).best()
    if match is None:
        raise InputError(
            f"cannot be read as {encoding or 'UTF-8, UTF-16 or Windows-1252'} text; save it as "
            "CSV UTF-8, or name its encoding with --encoding"
        )
    guessed = match.encoding == "cp1252" and not encoding
    note = "Read as Windows-1252 text; if letters look wrong, name another with --encoding"
    return str(match).encode(), (note,) if guessed else ()
