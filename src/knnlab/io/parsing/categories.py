"""Columns of categories, with the spellings of each brought together."""

import re
from collections import defaultdict
from typing import NamedTuple

import numpy as np
import pandas as pd

from knnlab.io.parsing.cells import EMPTY, GAP, NUMBER, SPREADSHEET_ERROR, tidy
from knnlab.io.parsing.column import Column

# Among words, `None` is an answer, and so are `unknown` and `-` unless they are rare.
_MISSING_WORD = re.compile(rf"NA|N/A|n/a|NaN|nan|NULL|null|<NA>|\\N|\?|{SPREADSHEET_ERROR}")
_NUMERAL = re.compile(r"[+-]?\d{1,15}([.,]\d*)?([eE][+-]?\d\d?)?")
_TEXT = pd.Series([""], dtype=str).dtype


class Categories(NamedTuple):
    names: list[str]
    codes: np.ndarray  # for each row, a position in `names`, or -1 for a missing cell
    merged: list[tuple[str, str]]  # a spelling, and the name that it was read as
    missing_words: list[str]

    @property
    def counts(self) -> np.ndarray:
        return np.bincount(self.codes[self.codes >= 0], minlength=len(self.names))

    def as_text(self) -> pd.api.extensions.ExtensionArray:
        return pd.array(np.array([*self.names, np.nan], object)[self.codes], dtype=_TEXT)


def category_key(text: str) -> str:
    """What spellings of one category share.

    >>> category_key("Male. ") == category_key("male"), category_key("1.0") == category_key("1")
    (True, True)
    """
    text = tidy(text)
    if _NUMERAL.fullmatch(text):
        return _numeral(text)
    return text.casefold().removesuffix(".") or text


def read_categories(column: Column, as_written: bool = False) -> Categories:
    """Each category is named by its commonest spelling. `as_written` keeps all spellings apart."""
    texts, kinds, _, counts, of_row = column.spellings
    missing = kinds == EMPTY if as_written else _missing(texts, kinds, counts)
    present = sorted(np.flatnonzero(~missing).tolist(), key=lambda at: (-counts[at], texts[at]))
    by_key = defaultdict(list)
    for spelling in present:
        by_key[category_key(texts[spelling])].append(spelling)
    alike = list(by_key.values())
    if as_written or _case_matters(by_key):
        alike = [[spelling] for spelling in present]

    names, merged = [], []
    code_of_spelling = np.full(len(texts), -1)
    for code, spellings in enumerate(alike):
        name, *others = (texts[spelling] for spelling in spellings)
        if not as_written and _NUMERAL.fullmatch(name) and not name.isdigit():
            name = _numeral(name)
        names.append(name)
        merged += [(other, name) for other in others if other != name]
        code_of_spelling[spellings] = code
    missing_words = [texts[spelling] for spelling in np.flatnonzero(missing & (kinds != EMPTY))]
    return Categories(names, code_of_spelling[of_row], merged, missing_words)


def as_known(column: Column, known: list[str]) -> pd.api.extensions.ExtensionArray:
    """The column in the `known` spellings. A category that is not among them keeps its own."""
    texts, kinds, _, _, of_row = column.spellings
    by_key = {category_key(name): name for name in known}
    names = [
        text if text in known else by_key.get(category_key(text), text if kind > GAP else np.nan)
        for text, kind in zip(texts, kinds, strict=True)
    ]
    return pd.array(np.array(names, object)[of_row], dtype=_TEXT)


def _numeral(text: str) -> str:
    if re.fullmatch(r"[+-]?[1-9]\d{0,2},\d{3}", text):  # 1,000 is no spelling of 1
        return text
    return repr(float(text.replace(",", ".")) + 0.0).removesuffix(".0")


def _missing(texts: list[str], kinds: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """For each spelling, whether it stands for no value."""
    missing = kinds == EMPTY
    others = [text for text, kind in zip(texts, kinds, strict=True) if kind > GAP]
    for gap in np.flatnonzero(kinds == GAP):
        text = texts[gap]
        is_rare = counts[gap] < counts.sum() / 20
        if text.casefold() in {"none", "nil"} or text == "Na" or (text == "-" and "+" in others):
            continue
        if is_rare or (kinds.max() == NUMBER and len(others) > 1):
            missing[gap] = True
        elif not (text == "NA" and _are_codes(others)):
            missing[gap] = bool(_MISSING_WORD.fullmatch(text))
    return missing


def _are_codes(texts: list[str]) -> bool:
    """Beside EU and APAC, NA is a region."""
    shouted = {"YES", "TRUE", "MALE", "POS", "HIGH"}.intersection(texts)
    return bool(texts) and not shouted and all(re.fullmatch("[A-Z]{2,5}", text) for text in texts)


def _case_matters(by_key: dict[str, list[int]]) -> bool:
    """As in the genotypes AA, Aa and aa, or an alphabet in both cases."""
    if not all(len(key) <= 2 and key.isalpha() for key in by_key):
        return False
    doubled = sum(len(spellings) > 1 for spellings in by_key.values())
    return len(by_key) == 1 or doubled > 5
