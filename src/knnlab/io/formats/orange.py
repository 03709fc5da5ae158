"""The types and roles that Orange writes in a header: two more rows, or a prefix on each name."""

import re
from typing import Literal, NamedTuple

import numpy as np

from knnlab.io.cells import EMPTY, MISSING, WORD
from knnlab.io.grid import Grid
from knnlab.io.names import ORANGE_PREFIX
from knnlab.io.source import Column, Unfit

_TYPES: dict[str, Literal["numeric", "categorical", "string"]] = {
    **dict.fromkeys(["c", "continuous", "n", "numeric"], "numeric"),
    **dict.fromkeys(["d", "discrete", "categorical"], "categorical"),
    **dict.fromkeys(["s", "string", "text", "t", "time", "basket"], "string"),
}
_FLAG = re.compile(r"c|class|m|meta|i|ignore|w|weight|.+=.*")
_UNESCAPED_SPACE = re.compile(r"(?<!\\) ")
_MISSING_WORDS = {"?", "~", ".", "NA", "nan"}


class Declaration(NamedTuple):
    type: str  # a keyword, a list of categories, or nothing
    flags: list[str]


def in_rows(body: Grid) -> tuple[list[Declaration], int]:
    """What the first rows below the header declare, if they are Orange's, and how many they are.

    There are two, of types and of flags, but a blank one is not in the `body`.
    """
    if len(body.rows) < 2:
        return [], 0
    types, flags = body.row(0), body.row(1)
    rows = 2 if body.rows[1] == body.rows[0] + 1 or "class" in flags else 1
    flags = flags if rows == 2 else [""] * len(types)
    split = [_UNESCAPED_SPACE.split(text) if text else [] for text in flags]
    is_keyword = [text in _TYPES for text in types]
    is_orange = ("class" in flags and 2 * sum(is_keyword) > len(types)) or (
        all(text in _TYPES or not text or " " in text for text in types)
        and all(_FLAG.fullmatch(flag) for each in split for flag in each)
        and ("class" in flags or (any(is_keyword) and not all(flags)))
        and (any(flags) or body.separator == "\t" or all(is_keyword))
    )
    return (list(map(Declaration, types, split)), rows) if is_orange else ([], 0)


def in_names(header: list[str]) -> list[Declaration]:
    """What prefixes such as `cD#` declare: a small letter is a flag, and a capital a type."""
    prefixes = [found[1] if (found := ORANGE_PREFIX.match(name)) else "" for name in header]
    return [Declaration(each.strip("cmiw").lower(), [each.strip("CDST")]) for each in prefixes]


def declare(column: Column, declaration: Declaration) -> None:
    kind, flags = declaration
    listed = _UNESCAPED_SPACE.split(kind) if " " in kind else []
    column.declared = "categorical" if listed else _TYPES.get(kind)
    if {"w", "weight"}.intersection(flags):
        column.unfit = Unfit.WEIGHT
    elif kind in {"t", "time"}:
        column.unfit = Unfit.DATES
    elif column.declared == "string" or any(flag and "=" not in flag for flag in flags):
        column.unfit = Unfit.META  # also a class that is not the target
    if column.declared:
        texts, kinds, _, _, of_row = column.spellings
        is_missing = np.isin(texts, list(_MISSING_WORDS.difference(listed)))
        if column.declared != "numeric":
            kinds[kinds == MISSING] = WORD
        kinds[is_missing & (kinds != EMPTY)] = MISSING
        column.kinds = kinds[of_row]
