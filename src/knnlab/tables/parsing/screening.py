"""Why a column is unfit to be a feature. Each check gives the reason, or None."""

import re

import numpy as np

from knnlab.tables.parsing.categories import Categories
from knnlab.tables.parsing.cells import GAP
from knnlab.tables.parsing.column import Column

_SUBJECT = "patient|subject|participant|sample|specimen|case|record|serial|customer|animal|row"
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
_RESTATES = "it restates the class: each class has a value of its own"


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


def unfit_categories(categories: Categories, labels: np.ndarray) -> str | None:
    """`labels` holds each row's class as a code."""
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
        return "free text" if is_prose else _IDENTIFIER
    if _decides_class(codes[filled], labels[filled]):
        if _restates(distinct, labels, filled):
            return _RESTATES
        if distinct >= max(20, 3 * (labels.max() + 1)):
            return _SUBJECTS
    return None


def unfit_numbers(column: Column, values: np.ndarray, labels: np.ndarray) -> str | None:
    filled = ~np.isnan(values)
    known, classes = values[filled], labels[filled]
    distinct = np.unique(known)
    # Too many digits for a float are too many for a measurement.
    if len(known) and distinct[0] > 2**53 and column.spellings.texts[-1].isdigit():
        return _IDENTIFIER
    if len(distinct) < 2:
        return _without_variety(len(distinct), filled)
    if _restates(len(distinct), labels, filled) and _decides_class(known, classes):
        return _RESTATES
    if (distinct != np.rint(distinct)).any():
        return None
    words = _words(column.name)
    if _FOLD_NAME.fullmatch(words) and len(distinct) <= 10 and distinct[-1] <= 10:
        return "the folds of an earlier split"
    if _DATE_NAME.fullmatch(words) and distinct[0] > 10_000:
        return _DATES
    if len(distinct) < 6:
        return None
    if _counts_rows(known, distinct, classes):
        return _ROW_NUMBER
    if _IDENTIFIER_NAME.fullmatch(words):
        if len(distinct) > 0.9 * len(known):
            return _IDENTIFIER
        # An `index` with many ties is a score.
        if len(distinct) > 10 and words not in {"index", "no", "row"}:
            return _SUBJECTS
    return _SUBJECTS if _numbers_subjects(known, distinct, classes) else None


def decides_class(codes: np.ndarray, labels: np.ndarray) -> bool:
    """Whether a column of categories is never wrong about the class, on enough rows to matter."""
    filled = codes >= 0
    return filled.sum() >= 10 * (codes.max() + 1) and _decides_class(codes[filled], labels[filled])


def _without_variety(distinct: int, filled: np.ndarray) -> str:
    if not distinct:
        return "empty"
    if filled.mean() > 0.9:
        return "constant: the same value in every row"
    return "constant apart from its empty cells; fill those in if they mean something"


def _restates(distinct: int, labels: np.ndarray, filled: np.ndarray) -> bool:
    """Whether there are as many values as classes, on more rows than chance would explain."""
    classes = labels.max() + 1
    return (
        distinct == classes
        and filled.sum() >= max(3 * classes, 12)
        and np.bincount(labels[filled], minlength=classes).all()
    )


def _decides_class(values: np.ndarray, labels: np.ndarray) -> bool:
    # Most columns fail on their first value, which saves the sort.
    if (labels[values == values[0]] != labels[0]).any():
        return False
    order = np.argsort(values)
    return not ((np.diff(values[order]) == 0) & (np.diff(labels[order]) != 0)).any()


def _counts_rows(values: np.ndarray, distinct: np.ndarray, labels: np.ndarray) -> bool:
    """Whether whole numbers were handed out, not measured."""
    ties = len(values) - len(distinct)
    steps = np.diff(values)
    same_class = np.diff(labels) == 0
    if same_class.mean() > 0.8 and (steps[same_class] == 1).all():
        return True  # the count starts again in each class
    if ties > len(values) / 5:
        return False
    gaps = np.diff(distinct)
    if not ties and (gaps == gaps[0]).all() and (gaps[0] == 1 or len(values) >= 20):
        return True
    # Measurements that lie this close together would often coincide, as birthdays do.
    expected_ties = np.log(2) * len(distinct) / (2 * np.median(gaps))
    if ties <= expected_ties / 4 and expected_ties - ties > 3.5 * np.sqrt(expected_ties):
        return True
    sorted_by_class = (~same_class).sum() == len(np.unique(labels)) - 1
    return len(values) >= 20 and sorted_by_class and bool((steps > 0).all())


def _numbers_subjects(values: np.ndarray, distinct: np.ndarray, labels: np.ndarray) -> bool:
    """Whether the values name units that have several rows and one class each."""
    if not 10 <= len(distinct) <= len(values) / 2 or not _decides_class(values, labels):
        return False
    # A measurement that decides the class does so by ranges, with uneven counts.
    switches = np.count_nonzero(np.diff(labels[np.argsort(values)]))
    counts = np.unique(values, return_counts=True)[1]
    return switches > 3 * (labels.max() + 1) or (
        counts.min() == counts.max() and np.ptp(distinct) < len(distinct)
    )


def _words(name: str) -> str:
    """
    >>> _words("PatientID"), _words("Sample_no."), _words("Unnamed: 0")
    ('patient id', 'sample no', 'unnamed 0')
    """
    return " ".join(re.findall(r"[^\W_]+|#", re.sub(r"([a-z])([A-Z])", r"\1 \2", name))).casefold()
