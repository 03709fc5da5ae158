"""Columns of categories: which spellings are one, and which mean no value."""

import re
from collections import Counter, defaultdict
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
_SAME_IN_ANY_CASE = {"yes", "no", "true", "false", "male", "female"}
_RARE = 0.05  # the share of rows below which a spelling is a slip
_RARE_CASE = 0.2  # the same for a word in another case, as a share of that word's rows


class Categories(NamedTuple):
    names: list[str]
    codes: np.ndarray  # for each row, a position in `names`, or -1 for a missing value

    def as_text(self) -> pd.api.extensions.ExtensionArray:
        return pd.Series(self.names, dtype=str).array.take(self.codes, allow_fill=True)


def category_rule(column: Column, as_written: bool = False) -> ColumnRule:
    """Merge each rare spelling with the usual one, unless the categories are declared."""
    texts, kinds, values, counts, _ = column.spellings
    is_verbatim = column.keep or column.declared is not None
    missing = _missing(column)
    by_key = defaultdict(list)  # the usual spelling first
    for at in sorted(
        np.flatnonzero(~missing).tolist(),
        key=lambda at: (texts[at].endswith("."), -counts[at], texts[at]),
    ):
        by_key[category_key(texts[at])].append(at)
    as_written = as_written or is_verbatim or _case_matters(column, by_key)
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


def _case_matters(column: Column, by_key: dict[str, list[int]]) -> bool:
    """Whether a category is common in two cases, as `a` and `A` are, so that neither is a slip."""
    texts, kinds, _, counts, _ = column.spellings
    for key, alike in by_key.items():
        if len(alike) == 1 or key in _SAME_IN_ANY_CASE or kinds[alike[0]] == NUMBER:
            continue
        rows: Counter[str] = Counter()
        for at in alike:
            rows[texts[at].removesuffix(".")] += counts[at]
        share = _RARE if len(key) <= 2 else _RARE_CASE
        most_slips = max(1, share * rows.total()) if len(by_key) > 1 else 0
        if any(count > most_slips for _, count in rows.most_common()[1:]):
            return True
    return False
