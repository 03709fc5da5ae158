"""Why a column is unfit to be a feature. Each check gives the reason, or None."""

import re
from functools import lru_cache

import numpy as np

from knnlab.io.limits import MAX_CLASSES
from knnlab.io.parsing.categories import Categories
from knnlab.io.parsing.cells import GAP
from knnlab.io.parsing.column import Column
from knnlab.io.parsing.identifiers import (
    counts_rows,
    decides_class,
    is_in_blocks,
    numbers_subjects,
    steps_through_classes,
)

_SUBJECT = (
    "patient|subject|participant|respondent|donor|animal|mouse|customer"
    "|sample|specimen|accession|barcode|case|record|serial|row"
)
_IDENTIFIER_NAME = re.compile(
    r"(.* )?(id|uid|uuid|identifier)( (no|nr|num|number|code))?|id .*"
    rf"|({_SUBJECT}) ?(id|no|nr|num|number|code|index|name|#|code number)?"
    r"|pid|mrn|idx|index|obs|no|nr|#|unnamed \d+|index level \d+"
)
_DATE_NAME = re.compile(r"(.* )?(date|timestamp|datetime)( .*)?")
_FOLD_NAME = re.compile(r"split|(k|cv) ?fold|fold")
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_TIME = r"\d\d?:\d\d(:\d\d([.,]\d+)?)? ?([ap]m)? ?(z|utc|[+-]\d\d:?(\d\d)?)?"
_DATE = re.compile(
    rf"([a-z]+,? )?(\d{{4}}([-/.])\d\d?\3\d\d?|\d\d?([-/.])\d\d?\4\d\d(\d\d)?|(19|20)\d\d-[01]\d"
    rf"|\d\d?\.?[ -]?{_MONTH}[ ,-]*\d{{2,4}}|{_MONTH} \d\d?,? \d{{4}}|{_MONTH}[ -]\d{{4}})"
    rf"([t, ]+{_TIME})?|{_TIME}",
    re.IGNORECASE,
)

_DATES = "dates or times, which tell when a row was recorded"
_IDENTIFIER = "an identifier, which tells rows apart but says nothing about new ones"
_ROW_NUMBER = "a row number or identifier, which can give away the class by the order of the rows"
_SUBJECTS = "an identifier that several rows share; if they belong together, name it with --group"
_RESTATES = "it restates the class"
_FOLDS = "the folds of an earlier split; to use it, write train and test in it"


def unfit_by_form(column: Column) -> str | None:
    """What shows before a column of words is known to hold numbers or categories."""
    texts, kinds, _, counts, _ = column.spellings
    filled = np.flatnonzero(kinds > GAP)
    sample = filled[:200]
    dates = [bool(_DATE.fullmatch(texts[spelling])) for spelling in sample]
    if counts[sample][dates].sum() > 0.8 * counts[sample].sum():
        return _DATES
    if len(filled) > 10 and _IDENTIFIER_NAME.fullmatch(_words(column.name)):
        return _IDENTIFIER if len(filled) > 0.9 * counts[filled].sum() else _SUBJECTS
    return None


def unfit_categories(name: str, categories: Categories, labels: Categories) -> str | None:
    names, codes = categories.names, categories.codes
    filled = codes >= 0
    rows, distinct = filled.sum(), len(names)
    if distinct < 2:
        return _without_variety(distinct, filled)
    sample = names[:200]
    is_prose = sum(name.count(" ") for name in sample) >= 3 * len(sample)
    nearly_unique = distinct > max(rows / 2, 20) or (
        distinct == rows and (rows > 5 or rows < len(codes) / 2)
    )
    if nearly_unique or (is_prose and distinct > max(rows / 5, 20)):
        return "free text" if is_prose else "text that differs in most rows, like an identifier"
    if _words(name) == "split" and distinct <= 10:
        return _FOLDS
    if _restates(name, codes, distinct, labels, filled):
        return _RESTATES
    codes, classes = codes[filled], labels.codes[filled]
    if _names_subjects(name, codes, distinct, classes):
        return _SUBJECTS
    many = distinct >= max(20, 3 * len(labels.names))
    return _SUBJECTS if many and decides_class(codes, classes) else None


def unfit_numbers(column: Column, values: np.ndarray, labels: Categories) -> str | None:
    filled = ~np.isnan(values)
    known, classes = values[filled], labels.codes[filled]
    distinct = np.unique(known)
    # Too many digits for a float are too many for a measurement.
    if len(known) and distinct[0] > 2**53 and column.spellings.texts[-1].isdigit():
        return _IDENTIFIER
    if len(distinct) < 2:
        return _without_variety(len(distinct), filled)
    if _restates(column.name, values, len(distinct), labels, filled):
        return _RESTATES
    if (distinct != np.rint(distinct)).any():
        return _ROW_NUMBER if steps_through_classes(known, classes) else None
    words = _words(column.name)
    if _names_subjects(column.name, known, len(distinct), classes):
        return _SUBJECTS
    if _FOLD_NAME.fullmatch(words) and len(distinct) <= 10 and distinct[-1] <= 10:
        return _FOLDS
    if _DATE_NAME.fullmatch(words) and distinct[0] > 10_000:
        return _DATES
    if len(distinct) < 6:
        return None
    if counts_rows(known, distinct, classes):
        return _ROW_NUMBER
    if _IDENTIFIER_NAME.fullmatch(words):
        if len(distinct) > 0.9 * len(known):
            return _IDENTIFIER
        # An `index` with many ties is a score.
        if len(distinct) > 10 and words not in {"index", "no", "row"}:
            return _SUBJECTS
    return _SUBJECTS if numbers_subjects(known, distinct, classes) else None


def tells_the_class(codes: np.ndarray, labels: np.ndarray) -> bool:
    """Whether a column of categories is never wrong about the class, on enough rows to matter."""
    filled = codes >= 0
    return filled.sum() >= 10 * (codes.max() + 1) and decides_class(codes[filled], labels[filled])


def ranges_tell_the_class(values: np.ndarray, labels: np.ndarray) -> bool:
    """Whether each class has a range of numbers to itself, on too many rows for chance."""
    filled = ~np.isnan(values)
    values, labels = values[filled], labels[filled]
    if len(labels) < 30 or np.bincount(labels).max() > len(labels) - 10:
        return False
    return is_in_blocks(labels[np.argsort(values)]) and decides_class(values, labels)


def _without_variety(distinct: int, filled: np.ndarray) -> str:
    if not distinct:
        return "empty"
    if filled.mean() > 0.9:
        return "constant: the same value in every row"
    return "constant apart from its empty cells; fill those in if they mean something"


def _names_subjects(name: str, values: np.ndarray, distinct: int, classes: np.ndarray) -> bool:
    """Whether a column such as `patient` has several rows and one class for each of its values."""
    is_named = _IDENTIFIER_NAME.fullmatch(_words(name)) is not None
    return is_named and 3 * distinct <= len(values) and decides_class(values, classes)


def _restates(
    name: str, values: np.ndarray, distinct: int, labels: Categories, filled: np.ndarray
) -> bool:
    """Whether there is one value for each class, or the column flags the class it is named for."""
    classes = len(labels.names)
    if distinct not in {2, classes} or filled.sum() < max(3 * classes, 12):
        return False  # on fewer rows it may be chance
    values, codes = values[filled], labels.codes[filled]
    if distinct == classes:
        return decides_class(values, codes) and bool(np.bincount(codes, minlength=classes).all())
    return any(
        decides_class(values, codes == code)
        for code, label in enumerate(labels.names)
        if f" {_words(label)} " in f" {_words(name)} "
    )


@lru_cache(maxsize=2 * MAX_CLASSES)
def _words(name: str) -> str:
    """
    >>> _words("PatientID"), _words("Sample_no."), _words("Unnamed: 0")
    ('patient id', 'sample no', 'unnamed 0')
    """
    return " ".join(re.findall(r"[^\W_]+|#", re.sub(r"([a-z])([A-Z])", r"\1 \2", name))).casefold()
