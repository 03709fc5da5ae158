"""What a written cell says when it is taken alone: nothing, a number or a word."""

from contextlib import suppress
from itertools import pairwise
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
_HEAD_ROWS = 8
_BLOCK_CELLS = 65_536  # a word slows only its own block


class Cells(NamedTuple):
    """`values` is NaN for no number. In `1.234` and `1,234`, the mark is taken as decimal."""

    kinds: np.ndarray
    values: np.ndarray
    has_commas: bool  # whether any number has one


def interpret(texts: pa.Table) -> Cells:
    """Read each string, in arrays of the table's shape; a null is an empty cell.

    >>> interpret(pa.table({"x": ["1.5", " 1 234,5 ", "40 mm", "n/a"]})).values.T.tolist()
    [[1.5, 1234.5, 40.0, nan]]
    """
    kinds, values = (np.empty(texts.shape, kind, order="F") for kind in (np.uint8, float))
    has_commas = False
    # The header's words must not slow the numbers below, nor many short columns each other.
    tops = [0, *range(_HEAD_ROWS, len(texts), _BLOCK_CELLS), len(texts)] if len(texts) else []
    for top, bottom in pairwise(tops):
        columns, height = texts[top:bottom].columns, bottom - top
        for left in range(0, len(columns), step := _BLOCK_CELLS // height):
            chunks = [chunk for column in columns[left : left + step] for chunk in column.chunks]
            block = _interpret_block(pa.chunked_array(chunks))
            at = np.s_[top:bottom, left : left + step]
            kinds[at], values[at] = (each.reshape(-1, height).T for each in block[:2])
            has_commas |= block.has_commas
    return Cells(kinds, values, has_commas)


def are_whole(values: np.ndarray) -> bool:
    return bool((values == np.rint(values)).all())


def matches(texts: pa.Array | pa.ChunkedArray, pattern: str) -> np.ndarray:
    return np.array(pc.match_substring_regex(texts, pattern).fill_null(False))


def tidied(texts: pa.Array) -> pa.Array:
    """`tidy` for each text. Few need more than trimming, which is fast."""
    texts = pc.ascii_trim_whitespace(texts)
    untidy = matches(texts, r"[^ -~]|  ")
    changed = pa.array(map(tidy, texts.filter(untidy).to_pylist()), texts.type)
    return pc.replace_with_mask(texts, untidy, changed) if len(changed) else texts


def _interpret_block(block: pa.ChunkedArray) -> Cells:
    """Plain numbers skip the slower patterns, and each other text meets them only once."""
    if matches(block[:20], "^ | $").any():
        block = pc.ascii_trim_whitespace(block)
    sample = matches(block[:20].drop_null(), _PLAIN)
    if sample.all():
        with suppress(pa.ArrowInvalid):
            values = block.cast(pa.float64()).to_numpy()
            finite = np.isfinite(values)
            if np.count_nonzero(finite) + block.null_count == len(block):  # no `inf` or `nan`
                return Cells(finite * np.uint8(NUMBER), values, False)
    texts = block.combine_chunks().fill_null("")
    kinds, values = np.full(len(texts), NUMBER, np.uint8), np.empty(len(texts))
    plain = matches(texts, _PLAIN) if sample.any() else np.zeros(len(texts), bool)
    values[plain] = texts.filter(plain).cast(pa.float64())
    others = texts.filter(~plain).dictionary_encode()
    distinct, at = _interpret_others(tidied(others.dictionary)), others.indices.to_numpy()
    kinds[~plain], values[~plain] = distinct.kinds[at], distinct.values[at]
    return Cells(kinds, values, distinct.has_commas)


def _interpret_others(texts: pa.Array) -> Cells:
    kinds = np.select([matches(texts, "^$"), matches(texts, _MISSING)], [EMPTY, MISSING], WORD)
    values = np.full(len(texts), np.nan)

    places = np.flatnonzero(matches(texts, r"^[^\da-zA-Z]*\d"))
    if not len(places):
        return Cells(kinds, values, False)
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
