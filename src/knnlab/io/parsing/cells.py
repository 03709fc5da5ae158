"""What a cell says when it is taken alone: nothing, a number or a word."""

import re
import unicodedata
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

# Kinds of cell. A GAP is a word such as `n/a`; a MEASURE is a number with a unit.
EMPTY, GAP, NUMBER, MEASURE, WORD = range(5)
# What a number shows of the decimal mark. In `1.234` and `1,234` it may separate thousands.
NO_MARK, POINT, COMMA, MAYBE_POINT, MAYBE_COMMA = range(5)

SPREADSHEET_ERROR = r"#(N/A|NV|[A-Z/0_]+[!?])"
_GAP = (
    r"(?i)^(n[./]?[ad]\.?|-?nan|<na>|nat|null|\\n|none|nil|missing|unknown|\?+|[-–—]+|\.+"
    rf"|{SPREADSHEET_ERROR})$"
)
_EXPONENT = r"([eE][+-]?\d+)?"
_PLAIN = rf"^[+-]?(\d+\.?\d*|\.\d+){_EXPONENT}$"
_EITHER_WAY = r"^[+-]?[1-9]\d{0,2}[.,]\d{3}$"
_WITH_POINT = (
    rf"^[+-]?(\d*|[1-9]\d{{0,2}}((,\d\d\d?)*,\d{{3}}|([ '’]\d{{3}})+))(\.\d*)?{_EXPONENT}$"
)
_WITH_COMMA = rf"^[+-]?(\d*|[1-9]\d{{0,2}}([. '’]\d{{3}})+)(,\d+)?{_EXPONENT}$"
_WITH_UNIT = (
    r"^(?P<sign>[+-]?)(?P<currency>\p{Sc} ?)?"
    r"(?P<number>[+-]?[\d.,][\d.,'’ ]*\d(?:[eE][+-]?\d+)?|[+-]?\d(?:[eE][+-]?\d+)?)"
    r"(?P<unit> ?[\pL\p{Sc}%‰°℃][\pL/%°²³·.]{0,11}[23]?)?$"
)
_INVISIBLE = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1b\x7f\xad\u200b\u200e\u200f\ufeff]")
_BLOCK = 250_000
_TO_ASCII = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | {ord("−"): ord("-")}


class Cells(NamedTuple):
    """Parallel arrays. `values` is NaN for no number, and reads a doubtful mark as decimal."""

    texts: pa.Array
    kinds: np.ndarray
    marks: np.ndarray
    values: np.ndarray


def tidy(text: str) -> str:
    """The text without the differences that nobody sees on a screen.

    >>> tidy(" Ade\\u0301lie\\u00a0 penguin\\u200b") == "Ad\\u00e9lie penguin"
    True
    """
    if text.isascii() and text.isprintable():
        return " ".join(text.split())
    visible = _INVISIBLE.sub("", text).translate(_TO_ASCII)
    return " ".join(unicodedata.normalize("NFC", visible).split())


def interpret(texts: pa.Array) -> Cells:
    """Read each string of an array that has no nulls.

    >>> interpret(pa.array(["1.5", " 1 234,5 ", "40 mm", "n/a"])).values.tolist()
    [1.5, 1234.5, 40.0, nan]
    """
    kinds, marks = np.empty((2, len(texts)), np.uint8)
    values = np.empty(len(texts))
    tidied = []
    for start in range(0, len(texts), _BLOCK):
        at = slice(start, start + _BLOCK)
        block, kinds[at], marks[at], values[at] = _interpret_block(texts[at])
        tidied.append(block)
    if not pa.chunked_array(tidied, texts.type).equals(pa.chunked_array([texts])):
        texts = pa.concat_arrays(tidied)
    return Cells(texts, kinds, marks, values)


def numbers_as_text(numbers: pa.Array) -> pa.Array:
    """Numbers that a file stores as such, spelt so that none can be taken for thousands.

    >>> numbers_as_text(pa.array([1.234, 12.0])).to_pylist()
    ['1.2340', '12']
    """
    texts = numbers.cast(pa.string())
    doubtful = pc.match_substring_regex(texts, _EITHER_WAY)
    return pc.if_else(doubtful, pc.binary_join_element_wise(texts, "0", ""), texts)


def _interpret_block(texts: pa.Array) -> Cells:
    """Most cells are plain numbers, and skip the slower patterns."""
    kinds = np.full(len(texts), NUMBER, np.uint8)
    values = np.empty(len(texts))
    plain = _matches(texts, _PLAIN)
    values[plain] = texts.filter(plain).cast(pa.float64())
    marks = np.where(np.asarray(pc.find_substring(texts, ".")) >= 0, POINT, NO_MARK)
    short = (marks == POINT) & (np.asarray(pc.binary_length(texts)) <= len("-123.456"))
    marks[np.flatnonzero(short)[_matches(texts.filter(short), _EITHER_WAY)]] = MAYBE_POINT
    if not plain.all():
        untidy = texts.filter(~plain)
        tidied, kinds[~plain], marks[~plain], values[~plain] = _interpret_others(untidy)
        if not tidied.equals(untidy):
            texts = pc.replace_with_mask(texts, pa.array(~plain), tidied)
    return Cells(texts, kinds, marks, values)


def _interpret_others(texts: pa.Array) -> Cells:
    texts = pc.utf8_trim_whitespace(texts)
    untidy = _matches(texts, r"[^ -~]|  ")
    tidied = pa.array(map(tidy, texts.filter(untidy).to_pylist()), texts.type)
    texts = pc.replace_with_mask(texts, pa.array(untidy), tidied)

    digits, has_unit = _without_units(texts)
    as_point, as_comma = _matches(digits, _WITH_POINT), _matches(digits, _WITH_COMMA)
    is_number = (as_point | as_comma) & _matches(digits, r"^[+-]?[.,]?\d")
    doubtful = _matches(digits, _EITHER_WAY)
    has_comma = np.asarray(pc.find_substring(digits, ",")) >= 0
    marks = np.select(
        [~is_number, doubtful & has_comma, doubtful, ~as_comma, ~as_point],
        [NO_MARK, MAYBE_COMMA, MAYBE_POINT, POINT, COMMA],
        NO_MARK,
    )
    with_point = pc.if_else(
        pa.array((marks == COMMA) | (marks == MAYBE_COMMA)),
        pc.replace_substring(pc.replace_substring(digits, ".", ""), ",", "."),
        digits,
    ).filter(is_number)
    for separator in ", '’":
        with_point = pc.replace_substring(with_point, separator, "")
    values = np.full(len(texts), np.nan)
    values[is_number] = with_point.cast(pa.float64())
    is_empty = np.asarray(pc.binary_length(texts)) == 0
    kinds = np.select(
        [is_number & has_unit, is_number, is_empty, _matches(texts, _GAP)],
        [MEASURE, NUMBER, EMPTY, GAP],
        WORD,
    )
    return Cells(texts, kinds, marks, values)


def _without_units(texts: pa.Array) -> tuple[pa.Array, np.ndarray]:
    # The pattern is slow to compile and to run, so it is kept from cells that cannot have a unit.
    has_unit = _matches(texts, r"\d") & ~_matches(texts, rf"^[+-]?[\d.,'’ ]*{_EXPONENT}$")
    if not has_unit.any():
        return texts, has_unit
    has_unit[has_unit] = _matches(texts.filter(has_unit), _WITH_UNIT)
    sign, _, number, _ = pc.extract_regex(texts.filter(has_unit), _WITH_UNIT).flatten()
    bare = pc.binary_join_element_wise(sign, number, "")
    return pc.replace_with_mask(texts, pa.array(has_unit), bare), has_unit


def _matches(texts: pa.Array, pattern: str) -> np.ndarray:
    return pc.match_substring_regex(texts, pattern).to_numpy(zero_copy_only=False)
