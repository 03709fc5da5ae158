"""What a written cell says when it is taken alone: nothing, a number or a word."""

from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from knnlab.io.names import tidy

# Kinds of cell. A MISSING cell has a word such as `n/a`; a MEASURE is a number with a unit.
EMPTY, MISSING, NUMBER, MEASURE, WORD = range(5)

SPREADSHEET_ERROR = r"#(N/A|NV|[A-Z/0_]+[!?])"
_MISSING = (
    r"(?i)^(n[./]?[ad]\.?|-?nan|<na>|nat|null|\\n|none|nil|missing|unknown|\?+|[-–—]+|\.+"
    rf"|{SPREADSHEET_ERROR})$"
)
_EXPONENT = r"([eE][+-]?\d+)?"
_PLAIN = rf"^[+-]?(\d+\.?\d*|\.\d+){_EXPONENT}$"
_WITH_POINT = (
    rf"^[+-]?(\d*|[1-9]\d{{0,2}}((,\d\d\d?)*,\d{{3}}|([ '’]\d{{3}})+))(\.\d*)?{_EXPONENT}$"
)
_WITH_COMMA = rf"^[+-]?(\d*|[1-9]\d{{0,2}}([. '’]\d{{3}})+)(,\d+)?{_EXPONENT}$"
_WITH_UNIT = (
    r"^(?P<sign>[+-]?)(?:\p{Sc} ?)?"
    r"(?P<number>[+-]?(?:[\d.,][\d.,'’ ]*)?\d(?:[eE][+-]?\d+)?)"
    r"(?: ?[\pL\p{Sc}%‰°℃][\pL/%°²³·.]{0,11}[23]?)?$"
)
_BLOCK_CELLS = 32_768  # a header or a word slows only its own block


class Cells(NamedTuple):
    """`values` is NaN for no number. In `1.234` and `1,234`, the mark is taken as decimal."""

    kinds: np.ndarray
    values: np.ndarray
    has_commas: bool  # whether any number has one


def interpret(texts: pa.ChunkedArray) -> Cells:
    """Read each string; a null is an empty cell.

    >>> interpret(pa.chunked_array([["1.5", " 1 234,5 ", "40 mm", "n/a"]])).values.tolist()
    [1.5, 1234.5, 40.0, nan]
    """
    kinds, values = np.empty(len(texts), np.uint8), np.empty(len(texts))
    has_commas = False
    for start in range(0, len(texts), _BLOCK_CELLS):
        at = slice(start, start + _BLOCK_CELLS)
        kinds[at], values[at], commas = _interpret_block(texts[at])
        has_commas |= commas
    return Cells(kinds, values, has_commas)


def matches(texts: pa.Array | pa.ChunkedArray, pattern: str) -> np.ndarray:
    return np.array(pc.match_substring_regex(texts, pattern).fill_null(False))


def _interpret_block(block: pa.ChunkedArray) -> Cells:
    if matches(block[:20].drop_null(), _PLAIN).all():
        with suppress(pa.ArrowInvalid):
            values = block.cast(pa.float64()).to_numpy()
            finite = np.isfinite(values)
            if np.count_nonzero(finite) + block.null_count == len(block):  # no `inf` or `nan`
                return Cells(finite * np.uint8(NUMBER), values, False)
    texts = pc.ascii_trim_whitespace(block.combine_chunks().fill_null(""))
    kinds, values = np.full(len(texts), NUMBER, np.uint8), np.empty(len(texts))
    plain = matches(texts, _PLAIN)
    values[plain] = texts.filter(plain).cast(pa.float64())
    others = texts.filter(~plain).dictionary_encode()
    distinct, at = _interpret_others(others.dictionary), others.indices.to_numpy()
    kinds[~plain], values[~plain] = distinct.kinds[at], distinct.values[at]
    return Cells(kinds, values, distinct.has_commas)


def _interpret_others(texts: pa.Array) -> Cells:
    untidy = matches(texts, r"[^ -~]|  ")
    tidied = pa.array(map(tidy, texts.filter(untidy).to_pylist()), texts.type)
    texts = pc.replace_with_mask(texts, pa.array(untidy), tidied)
    kinds = np.select([matches(texts, "^$"), matches(texts, _MISSING)], [EMPTY, MISSING], WORD)
    values = np.full(len(texts), np.nan)

    places = np.flatnonzero(matches(texts, r"^[^\da-zA-Z]*\d"))
    digits, has_unit = _without_units(texts.take(places))
    as_point, as_comma = matches(digits, _WITH_POINT), matches(digits, _WITH_COMMA)
    is_number = (as_point | as_comma) & matches(digits, r"^[+-]?[.,]?\d")
    has_comma = matches(digits, ",")
    plain = pc.if_else(
        pa.array(as_comma & (has_comma | ~as_point)),
        pc.replace_substring(pc.replace_substring(digits, ".", ""), ",", "."),
        digits,
    ).filter(is_number)
    for separator in ", '’":
        plain = pc.replace_substring(plain, separator, "")
    values[places[is_number]] = plain.cast(pa.float64())
    kinds[places[is_number]] = np.where(has_unit[is_number], MEASURE, NUMBER)
    return Cells(kinds, values, bool(has_comma[is_number].any()))


def _without_units(texts: pa.Array) -> tuple[pa.Array, np.ndarray]:
    # The pattern is slow to compile and to run, so it is kept from cells that cannot have a unit.
    has_unit = ~matches(texts, rf"^[+-]?[\d.,'’ ]*{_EXPONENT}$|\d[-/:]\d")
    if not has_unit.any():
        return texts, has_unit
    has_unit[has_unit] = matches(texts.filter(has_unit), _WITH_UNIT)
    sign, number = pc.extract_regex(texts.filter(has_unit), _WITH_UNIT).flatten()
    bare = pc.binary_join_element_wise(sign, number, "")
    return pc.replace_with_mask(texts, pa.array(has_unit), bare), has_unit
