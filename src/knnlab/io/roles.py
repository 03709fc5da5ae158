"""The columns that are not features: the class, the groups and a fixed split."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from knnlab.errors import InputError
from knnlab.io.categories import Categories, category_rule, log_spellings, read_categories
from knnlab.io.cells import EMPTY, MISSING, NUMBER, WORD, are_whole
from knnlab.io.limits import MAX_CLASSES
from knnlab.io.names import category_key, name_key, quoted
from knnlab.io.rules import ColumnRule
from knnlab.io.sentinels import distinct_numbers, missing_codes
from knnlab.io.source import Column, Log, Refusal

_SIDE = re.compile(
    r"(?:(?P<train>train|training|trn|learn|learning)|(?P<test>test|testing|tst|hold[ -]?out)"
    r"|(?P<validation>val|valid|validation|dev))(?:[ _-]?(?:set|data))?",
    re.IGNORECASE,
)
_FLAG_NAME = re.compile(r"(?:is|in) ?(train|test)(?:ing)?(?: set)?")
_FLAGS = dict.fromkeys(["1", "true", "yes"], True) | dict.fromkeys(["0", "false", "no"], False)


def label_rule(column: Column) -> ColumnRule:
    """How to read the classes. A word such as `NA` is no class, where it can be told from one."""
    rule = category_rule(column, as_written=column.asked is not None)
    texts, kinds, values, counts, of_row = column.spellings
    if kinds.max() == NUMBER and not (
        column.keep or column.asked or column.declared == "categorical"
    ):
        # A class may be numbered 99, but hardly -99.
        codes = missing_codes(column.values, distinct_numbers(values))
        unlabelled = [texts[at] for at in np.flatnonzero(np.isin(values, codes) & (values < 0))]
        rule = rule.model_copy(update={"categories": rule.categories | dict.fromkeys(unlabelled)})
    if column.declared:
        return rule
    if column.name in texts and counts[at := texts.index(column.name)] == 1:
        raise column.refusal(of_row == at, "starts a second table", "move it to its own file")
    for at in np.flatnonzero((kinds == MISSING) & (counts > len(of_row) / 5)).tolist():
        if rule.categories[texts[at]] is None and texts[at][0].isalpha() and kinds.max() == WORD:
            if len(set(rule.categories.values()) - {None}) == 1:
                return category_rule(replace(column, keep=True))
            problem, option = "could be a class or a missing label", column.option("keep")
            raise column.refusal(
                of_row == at, problem, "empty those cells", f"{option} for a class"
            )
    return rule


def check_classes(column: Column, labels: Categories) -> None:
    """Refuse a target that does not sort the rows into classes."""
    target, counts = f"the target {column.name!r}", np.bincount(labels.codes[labels.codes >= 0])
    classes, rows = len(counts), counts.sum()
    if classes < 2:
        found = f"only one class, {quoted(labels.names[0])}" if classes else "no labels"
        raise InputError(f"{target} has {found}; name a column with two classes or more")
    _, kinds, values, _, _ = column.spellings
    numbers = values[np.isfinite(values) & (kinds > MISSING)]
    mostly_single = classes > max(rows / 2, 5)
    are_codes = column.asked or column.declared == "categorical"
    if not are_codes and len(numbers) > 0.8 * (kinds > MISSING).sum():
        fractional, has_tail = not are_whole(numbers), (counts <= 2).mean() >= 0.1
        if mostly_single or (classes > (10 if fractional else 20) and (fractional or has_tail)):
            as_codes = f"{column.option('categorical')} if the numbers are codes"
            raise Refusal(
                f"{target} is continuous ({classes:,} different numbers from {numbers.min():g} to "
                f"{numbers.max():g})",
                "name a column of classes, or cut this one into ranges",
                *([] if mostly_single or classes > MAX_CLASSES else [as_codes]),
            )
    if classes == rows < len(labels.codes) / 2:
        raise column.refusal(labels.codes < 0, "has no label", "fill each class down its rows")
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


def read_groups(column: Column, log: Log, asked_for: bool) -> pd.Series:
    """Each row's group, as written. In a column that was only recognised, a blank row is alone."""
    rule = category_rule(column, as_written=True)
    groups = read_categories(column, rule)
    if asked_for and (groups.codes < 0).any():
        raise column.refusal(groups.codes < 0, "names no group", "give every row one")
    if len(groups.names) < 2:
        raise InputError(f"all rows are in one group of {column.name!r}; leave out --group")
    log_spellings(column, rule, log)
    named = pd.Series(groups.as_text(), name=column.name)
    return named.fillna(pd.Series(column.rows).map("(row {})".format)) if named.hasnans else named


def marks_a_split(column: Column) -> bool:
    """Whether nearly all of the column says train or test, with some of each."""
    has_words = column.kinds.max() == WORD or column.value_labels
    if not has_words and not _FLAG_NAME.fullmatch(name_key(column.name)):
        return False
    texts, kinds, _, counts, _ = column.spellings
    if len(texts) > 20:
        return False
    sides = _sides(column)
    is_known = counts[sides != ""].sum() > 0.9 * counts[kinds != EMPTY].sum()
    return is_known and "train" in sides and len(set(sides) - {""}) > 1


def read_split(column: Column, log: Log) -> pd.Series:
    """Whether each row is a test row."""
    sides, ignore = _sides(column)[column.spellings.of_row], column.option("ignore")
    if (sides == "").any():
        raise column.refusal(sides == "", "is neither train nor test", "correct it", ignore)
    is_test = sides == ("test" if "test" in sides else "validation")
    if is_test.all() or not is_test.any():
        raise Refusal(f"{column.name!r} needs both train and test rows", "mark some", ignore)
    if "validation" in sides:
        role = "training" if "test" in sides else "test"
        log.note(f"The validation rows of {column.name!r} count as {role} rows")
    return pd.Series(is_test, name=column.name)


def _sides(column: Column) -> np.ndarray:
    """For each spelling: train, test, validation or nothing."""
    texts = column.spellings.texts
    if flag := _FLAG_NAME.fullmatch(name_key(column.name)):
        side = {True: flag[1], False: "test" if flag[1] == "train" else "train", None: ""}
        if any(flags := [side[_FLAGS.get(category_key(text))] for text in texts]):
            return np.array(flags)
    return np.array([match.lastgroup if match else "" for match in map(_SIDE.fullmatch, texts)])
