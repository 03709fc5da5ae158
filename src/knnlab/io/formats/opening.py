"""Tell a file's format from its first bytes, since its name can mislead."""

import gzip
import re
import zlib
from collections.abc import Collection
from math import inf
from pathlib import Path

from charset_normalizer import from_bytes

from knnlab.errors import InputError
from knnlab.io.formats.arff import read_arff
from knnlab.io.formats.delimited import read_delimited
from knnlab.io.formats.typed import STATISTICS_PACKAGES, read_parquet, read_statistics
from knnlab.io.formats.workbook import read_workbook
from knnlab.io.grid import Grid
from knnlab.io.limits import check_shape, check_size
from knnlab.io.source import Log, Refusal, Source

_BLOCK_BYTES = 1 << 22
_PARQUET = re.compile(rb"PAR1[\x00-\x08\x0e-\x1f]")  # a header may start with the letters too
# PDF, JSON, bzip2, xz, Feather, HDF5 and R, and typed tables that were gzipped.
_OTHER_FORMAT = re.compile(
    rb'%PDF|\[\{|\{"|BZh\d1AY|\xfd7zXZ|ARROW1|\x89HDF|RD[AX]\d\n|X\n\0|PK\x03|'
    + b"|".join([_PARQUET.pattern, *STATISTICS_PACKAGES.values()])
)
_ARFF = re.compile(rb"(\s*%[^\n]*\n)*\s*@relation\s", re.IGNORECASE)


def open_table(
    path: Path, wanted: Collection[str], log: Log, sheet: str | None, encoding: str | None
) -> Grid | Source:
    """The columns of a format that declares them, or else the cells.

    Names that are `wanted` in the header help to find the separator or the sheet.
    """
    try:
        check_size(path.stat().st_size)
        with path.open("rb") as file:
            start = file.read(200)
        if start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
            return read_workbook(path, wanted, sheet, log)
        if sheet is not None:
            raise InputError("only a workbook has sheets; leave out --sheet")
        if _PARQUET.match(start):
            return read_parquet(path)
        for suffix, signature in STATISTICS_PACKAGES.items():
            if re.match(signature, start, re.DOTALL):
                return read_statistics(path, suffix, encoding)
        content = _unpacked(path, start.startswith(b"\x1f\x8b"))
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise InputError("the gzip file is damaged or cut short; copy or pack it again") from None
    except OSError as error:
        raise InputError(f"{error.strerror or error}; give the path of a table") from None
    if _OTHER_FORMAT.match(content):
        raise _no_table()
    text = _as_utf8(content, encoding, log)
    if text[:1000].count(b"\0") > len(text[:1000]) / 4:
        raise _no_table(*(["--encoding utf-16-le"] if re.match(rb"([^\0]\0){8}", text) else []))
    if b"\r" in text:
        text = text.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return read_arff(text) if _ARFF.match(text) else read_delimited(text, wanted)


def _no_table(*options: str) -> Refusal:
    return Refusal(
        "this is not a CSV, Excel, Parquet, ARFF, SPSS, Stata or SAS table",
        "unpack it, or save it as one of those",
        *options,
    )


def _unpacked(path: Path, gzipped: bool) -> bytes:
    """The file's bytes, given up as soon as they pass a limit."""
    if not gzipped and path.stat().st_size < 25 * _BLOCK_BYTES:
        return path.read_bytes()
    blocks, size, lines = [], 0, 0
    with gzip.open(path) if gzipped else path.open("rb") as file:
        while block := file.read(_BLOCK_BYTES):
            blocks.append(block)
            size += len(block)
            lines += max(block.count(b"\n"), block.count(b"\r"))
            check_size(size)
            check_shape(lines - 1, 1)
    return b"".join(blocks)


def _as_utf8(content: bytes, encoding: str | None, log: Log) -> bytes:
    if encoding is None and content.isascii():
        return content
    # A table has too little prose to tell code pages apart by, so the scoring of prose is turned
    # off, and the first candidate that can decode the whole file wins.
    candidates = [encoding] if encoding else ["utf_8", "utf_16", "utf_32", "cp1252"]
    matches = from_bytes(
        content,
        steps=1,
        chunk_size=1,
        threshold=inf,
        cp_isolation=candidates,
        preemptive_behaviour=False,
    )
    match = min(matches, key=lambda each: each.encoding == "cp1252", default=None)
    if match is None:
        raise InputError(
            f"cannot be read as {encoding or 'UTF-8, UTF-16 or Windows-1252'} text; save it as "
            "CSV UTF-8, or name its encoding with --encoding"
        )
    if match.encoding == "cp1252" and not encoding:
        log.note("Read as Windows-1252 text; if letters look wrong, name another with --encoding")
    return str(match).encode()
