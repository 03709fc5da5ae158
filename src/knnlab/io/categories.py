"""Columns of categories: which spellings are one, and which mean no value."""

import re
from collections import defaultdict
from typing import NamedTuple

import numpy as np
import pandas as pd

from knnlab.io.cells import EMPTY, MISSING, NUMBER, SPREADSHEET_ERROR, are_whole
from knnlab.io.names import category_key, plain_whole, quoted
from knnlab.io.rules import ColumnRule
from knnlab.io.source import Column, Log

# Among words, `None` is an answer, and so are `unknown` and `-` unless they are rare.
_ALWAYS_MISSING = re.compile(rf"NA|N/A|n/a|NaN|nan|NULL|null|<NA>|\\N|\?|{SPREADSHEET_ERROR}")
_ANSWER = re.compile(r"(?i:none|nil)|Na")
_INITIALS = [{"m", "f"}, {"y", "n"}, {"t", "f"}]
_RARE = 0.05  # the share of rows below which a spelling is a slip


class Categories(NamedTuple):
    names: list[str]
    codes: np.ndarray  # for each row, a position in `names`, or -1 for a missing value

    def as_text(self) -> pd.api.extensions.ExtensionArray:
        return pd.Series(self.names, dtype=str).array.take(self.codes, allow_fill=True)


def category_rule(column: Column, as_written: bool = False, is_label: bool = False) -> ColumnRule:
    """Name each category by its commonest spelling, or keep all apart if they are declared."""
    texts, kinds, values, counts, _ = column.spellings
    is_verbatim = column.keep or column.declared is not None
    missing = _missing(column)
    present = sorted(np.flatnonzero(~missing).tolist(), key=lambda at: (-counts[at], texts[at]))
    by_key = defaultdict(list)
    for at in present:
        by_key[category_key(texts[at])].append(at)
    as_written = as_written or is_verbatim or _case_matters(column, by_key, is_label)
    # 1.0 is the code 1, unless there are codes such as 1.1.
    all_whole = not is_verbatim and are_whole(values[kinds == NUMBER])
    categories: dict[str, str | None] = {texts[at]: None for at in np.flatnonzero(missing)}
    for alike in by_key.values():
        for at in alike:
            name = texts[at if as_written else alike[0]]
            categories[texts[at]] = plain_whole(name) if all_whole else name
    return ColumnRule(
        name=column.name,
        kind="categorical",
        missing=column.missing,
        categories=dict(sorted((column.value_labels | categories).items())),
        as_written=as_written,
    )


def read_categories(column: Column, rule: ColumnRule) -> Categories:
    """The column by the rule. A category that the rule lacks keeps its own spelling."""
    texts, kinds, values, _, of_row = column.spellings
    known = rule.categories
    is_new = not known.keys() >= set(texts)
    by_key = {category_key(text): known[text] for text in known if is_new and not rule.as_written}

    def category(text: str, kind: int, value: float) -> str | None:
        for spelling in (text, plain_whole(text)):
            if spelling in known:
                return known[spelling]
        is_code = any(low <= value <= high for low, high in rule.missing)
        if is_code or (kind <= MISSING and not _ANSWER.fullmatch(text)):
            return by_key.get(category_key(text)) or known.get("")
        return by_key.get(category_key(text), text)

    codes, names = pd.factorize(np.array(list(map(category, texts, kinds, values)), object))
    return Categories(names.tolist(), codes[of_row])


def log_spellings(column: Column, rule: ColumnRule, log: Log) -> None:
    """Say which spellings were merged, and which were kept apart although they are much alike."""
    texts, kinds, values, _, _ = column.spellings
    seen: dict[object, str] = {}
    for text, kind, value in sorted(zip(texts, kinds, values, strict=True)):
        name = rule.categories[text]
        if name is None or kind <= MISSING:
            continue
        if name not in (text, plain_whole(text)):
            log.note("Read as the same", f"{quoted(text)} as {quoted(name)} in {column.name!r}")
        other = seen.setdefault(value if kind == NUMBER else category_key(text), name)
        if other != name and not (column.keep or column.declared):
            topic = "Kept apart, though spelt almost alike; make them equal if they are one"
            log.caution(topic, column, f"{quoted(other)} and {quoted(name)}")


def _missing(column: Column) -> np.ndarray:
    """For each spelling, whether it stands for no value."""
    texts, kinds, _, counts, _ = column.spellings
    if column.declared or column.keep:
        return kinds <= (MISSING if column.declared else EMPTY)
    missing = kinds == EMPTY
    others = [text for text, kind in zip(texts, kinds.tolist(), strict=True) if kind > MISSING]
    for at in np.flatnonzero(kinds == MISSING):
        text = texts[at]
        if _ANSWER.fullmatch(text) or (text == "-" and "+" in others):
            continue
        if counts[at] < _RARE * counts.sum() or (kinds.max() == NUMBER and len(others) > 1):
            missing[at] = True
        elif not (text == "NA" and _are_codes(others)):
            missing[at] = bool(_ALWAYS_MISSING.fullmatch(text))
    return missing


def _are_codes(texts: list[str]) -> bool:
    """Beside EU and APAC, NA is a region."""
    shouted = {"YES", "TRUE", "MALE", "POS", "HIGH"}.intersection(texts)
    return bool(texts) and not shouted and all(re.fullmatch("[A-Z]{2,5}", text) for text in texts)


def _case_matters(column: Column, by_key: dict[str, list[int]], is_label: bool) -> bool:
    """As in the classes Co and CO, or the genotypes AaBb and aabb, and unlike in Yes and yes."""
    texts, kinds, _, counts, _ = column.spellings
    cased = [
        alike
        for alike in by_key.values()
        if kinds[alike[0]] != NUMBER and len({texts[at].removesuffix(".") for at in alike}) > 1
    ]
    common = [alike for alike in cased if counts[alike[1]] > max(1, _RARE * counts[alike].sum())]
    if all(len(key) <= 2 for key in by_key):
        are_initials = not is_label and set(by_key) in _INITIALS
        return not are_initials and (bool(common) or len(cased) > 5 or len(by_key) == 1)
    code = r"[a-z][A-Z]|^(?!(?i:no|ok)$)\w\w?$" if is_label else "[a-z][A-Z]"
    return any(re.search(code, texts[at]) for alike in common for at in alike)
