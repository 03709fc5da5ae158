"""The columns that are not features: the class, the groups and a fixed split."""

import re

import numpy as np
import pandas as pd

from knnlab.errors import InputError, suggest
from knnlab.io.limits import MAX_CLASSES
from knnlab.io.names import name_key
from knnlab.io.parsing.categories import Categories, category_key, read_categories
from knnlab.io.parsing.cells import EMPTY, GAP, WORD
from knnlab.io.parsing.column import Column
from knnlab.io.parsing.phrases import quoted

_SIDE = re.compile(
    r"(?:(?P<train>train|training|trn|learn|learning)|(?P<test>test|testing|tst|hold[ -]?out)"
    r"|(?P<validation>val|valid|validation|dev))(?:[ _-]?(?:set|data))?",
    re.IGNORECASE,
)
_FLAG_NAME = re.compile(r"(?:is|in) ?(train|test)(?:ing)?(?: set)?")
_FLAGS = dict.fromkeys(["1", "true", "yes"], True) | dict.fromkeys(["0", "false", "no"], False)


def read_labels(column: Column, as_written: bool) -> Categories:
    """The class of each row. A word such as `NA` is no class, where it can be told from one."""
    labels = read_categories(column, as_written)
    texts, _, _, counts, of_row = column.spellings
    if column.name in texts and counts[texts.index(column.name)] == 1:
        raise column.refusal(
            of_row == texts.index(column.name), "starts a second table; move it to its own file"
        )
    for word in labels.missing_words:
        spelling = texts.index(word)
        if word[0].isalpha() and column.kinds.max() == WORD and counts[spelling] > len(of_row) / 5:
            if len(labels.names) == 1:
                return read_categories(column, as_written=True)
            raise column.refusal(
                of_row == spelling,
                f"could be a class or a missing label; pass {column.option('keep')} if it is a "
                "class, or else empty those cells",
            )
    return labels


def check_classes(column: Column, labels: Categories, are_codes: bool) -> None:
    """Refuse a target that does not sort the rows into classes."""
    target, counts = f"the target {column.name!r}", labels.counts
    classes, rows = len(counts), counts.sum()
    if classes < 2:
        found = f"only one class, {quoted(labels.names[0])}" if classes else "no labels"
        raise InputError(f"{target} has {found}; name a column with two classes or more")
    _, kinds, values, _, _ = column.spellings
    numbers = values[np.isfinite(values)]
    mostly_single = classes > max(rows / 2, 5)
    if not are_codes and len(numbers) > 0.8 * (kinds > GAP).sum():
        fractional = (numbers % 1 != 0).any()
        has_tail = (counts <= 2).mean() >= 0.1
        if mostly_single or (classes > (10 if fractional else 20) and (fractional or has_tail)):
            raise InputError(
                f"{target} is continuous ({classes:,} different numbers from {numbers.min():g} to "
                f"{numbers.max():g}); name a column of classes, cut this one into ranges, or pass "
                f"{column.option('categorical')} if the numbers are codes"
            )
    if classes == rows < len(labels.codes) / 2:
        raise column.refusal(labels.codes < 0, "has no label; fill each class down its rows")
    if mostly_single:
        raise InputError(
            f"{target} has {classes:,} different labels in {rows:,} rows, like an identifier; "
            "name a column of classes"
        )
    if classes > MAX_CLASSES:
        raise InputError(
            f"{target} has {classes:,} classes, and the limit is {MAX_CLASSES}; merge or remove "
            "the rare ones"
        )


def find_label(wanted: str, labels: list[str]) -> str:
    """The table's spelling of a label that the user typed."""
    for label in sorted(labels, key=lambda label: label != wanted):
        if category_key(label) == category_key(wanted):
            return label
    raise InputError(f"no class {wanted!r}; {suggest(wanted, sorted(labels))}")


def read_groups(column: Column) -> pd.Series:
    groups = read_categories(column)
    if (groups.codes < 0).any():
        raise column.refusal(groups.codes < 0, "names no group; give every row one")
    if len(groups.names) < 2:
        raise InputError(f"all rows are in one group of {column.name!r}; leave out --group")
    return pd.Series(groups.as_text(), name=column.name)


def marks_a_split(column: Column) -> bool:
    """Whether nearly all of the column says train or test, with some of each."""
    if column.kinds.max() < WORD and not _FLAG_NAME.fullmatch(name_key(column.name)):
        return False
    texts, kinds, _, counts, _ = column.spellings
    if len(texts) > 20:
        return False
    sides = _sides(column)
    known = counts[sides != ""].sum()
    return (
        "train" in sides
        and len(set(sides) - {""}) > 1
        and known > 0.9 * counts[kinds != EMPTY].sum()
    )


def read_split(column: Column, notes: list[str]) -> pd.Series:
    """Whether each row is a test row."""
    sides = _sides(column)[column.spellings.of_row]
    if (sides == "").any():
        raise column.refusal(
            sides == "", f"is neither train nor test; correct it, or pass {column.option('ignore')}"
        )
    is_test = sides == ("test" if "test" in sides else "validation")
    if is_test.all() or not is_test.any():
        raise InputError(f"{column.name!r} needs both train and test rows; leave out --split")
    if "validation" in sides:
        role = "training" if "test" in sides else "test"
        notes.append(f"The validation rows of {column.name!r} count as {role} rows")
    return pd.Series(is_test, name=column.name)


def _sides(column: Column) -> np.ndarray:
    """For each spelling: train, test, validation or nothing."""
    texts = column.spellings.texts
    if flag := _FLAG_NAME.fullmatch(name_key(column.name)):
        side = {True: flag[1], False: "test" if flag[1] == "train" else "train", None: ""}
        if any(flags := [side[_FLAGS.get(category_key(text))] for text in texts]):
            return np.array(flags)
    return np.array([match.lastgroup if match else "" for match in map(_SIDE.fullmatch, texts)])
