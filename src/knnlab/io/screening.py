"""Tell a feature from an identifier, a date or the class in other words."""

import re
from functools import lru_cache

import numpy as np

from knnlab.io.categories import Categories
from knnlab.io.cells import MEASURE, MISSING, NUMBER, WORD, are_whole
from knnlab.io.limits import MAX_CATEGORIES, MAX_CLASSES
from knnlab.io.source import Column, Unfit

_SUBJECTS = (
    "patient|subject|subj|participant|respondent|donor|animal|mouse|rat|customer|user|person"
    "|individual|student|speaker|volunteer|writer|player|athlete|employee|client"
)
_NUMBERED = " ?(id|no|nr|nbr|num|number|code|index|name|#|code number)?"
_SUBJECT_NAME = re.compile(rf"({_SUBJECTS}){_NUMBERED}|id|pid|mrn")
_IDENTIFIER_NAME = re.compile(
    r"(.* )?(id|uid|uuid|identifier)( (no|nr|num|number|code))?|id .*"
    rf"|({_SUBJECTS}|sample|specimen|accession|barcode|case|record|serial|row){_NUMBERED}"
    r"|pid|mrn|idx|index|obs|no|nr|#|unnamed \d+|index level \d+"
)
_PERSONAL_NAME = re.compile(r"(.* )?(name|address)")
_COUNTER_NAME = re.compile(r"[xnik]|num|number|s ?no|s[rl] no|seq|line|key|entry|column \d+")
_TEXT_NAME = re.compile(r"(.* )?(text|message|sms|tweet|review|comment|headline|sentence)s?")
_DATE_NAME = re.compile(r"(.* )?(date|timestamp|datetime)( .*)?")
_FOLD_NAME = re.compile(r"split|(k|cv) ?fold|fold")
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_TIME = r"\d\d?:\d\d(:\d\d([.,]\d+)?)? ?"
_ZONE = r"(z|utc|[+-]\d\d:?(\d\d)?)"
_DATE = re.compile(
    rf"([a-z]+,? )?(\d{{4}}([-/.])\d\d?\3\d\d?|\d\d?([-/.])\d\d?\4\d\d(\d\d)?|(19|20)\d\d-[01]\d"
    rf"|\d\d?\.?[ -]?{_MONTH}[ ,-]*\d{{2,4}}|{_MONTH} \d\d?,? \d{{4}}|{_MONTH}[ -]\d{{4}})"
    rf"([t, ]+{_TIME}([ap]m)? ?{_ZONE}?)?|{_TIME}([ap]m|{_ZONE})",
    re.IGNORECASE,
)
_BEFORE_AMOUNT = r"about|approx|ca(?![^\W\d])|circa|USD|EUR|GBP|CHF"
_AMOUNT = re.compile(rf"^({_BEFORE_AMOUNT})?\W*\d|\d[.,]\d")
_SERIAL = re.compile(rf"(?!{_BEFORE_AMOUNT})[^\W\d].*\d|\d+(?![KM]B?$)([-/]?[A-Z]+\d*|[abc]|_\w+)")
_WORD_BREAK = re.compile(
    r" |[\u3040-\u30ff\u4e00-\u9fff]{2}"
)  # Chinese and Japanese have no spaces
_SAMPLE = 200  # spellings that show a column's form
_MOST_CODES = 50  # more different ones, of numbers and serial numbers mixed, name the rows
_FEW_ROWS = 50  # so few measurements may well be all different, and sort the classes too


def has_identifier_name(name: str) -> bool:
    return _IDENTIFIER_NAME.fullmatch(_words(name)) is not None


def unfit_by_form(column: Column) -> Unfit | None:
    """What shows before a column of words is known to hold numbers, categories or text."""
    texts, kinds, values, counts, _ = column.spellings
    filled = np.flatnonzero(kinds > MISSING)
    sample = filled[:_SAMPLE]
    dates = [bool(_DATE.fullmatch(texts[at])) for at in sample]
    if (
        column.declared != "categorical"
        and counts[sample][dates].sum() > 0.8 * counts[sample].sum()
    ):
        return Unfit.DATES
    if len(filled) > 10 and has_identifier_name(column.name) and not is_prose(column):
        return _repeating_identifier(column.name, len(filled), counts[filled].sum())
    is_unique = is_nearly_unique(column)
    if is_unique and _PERSONAL_NAME.fullmatch(_words(column.name)):
        return Unfit.IDENTIFIER
    # Tickets such as 3101 and `PC 17599`, but not amounts such as 3101 and `about 40`.
    numbers = values[kinds == NUMBER]
    words = [texts[at] for at in np.flatnonzero(kinds >= MEASURE)[:_SAMPLE]]
    serials = sum(bool(_SERIAL.fullmatch(word)) for word in words)
    is_mixed = len(numbers) and are_whole(numbers) and serials > max(1, 0.8 * len(words))
    return Unfit.IDENTIFIER if is_mixed and (is_unique or len(filled) > _MOST_CODES) else None


def is_nearly_unique(column: Column) -> bool:
    _, kinds, _, counts, _ = column.spellings
    distinct, rows = (kinds > MISSING).sum(), counts[kinds > MISSING].sum()
    is_sparse = 1 < rows < counts.sum() / 2
    return distinct > max(rows / 2, 20) or (distinct == rows and (rows > 5 or is_sparse))


def is_prose(column: Column) -> bool:
    """Whether the cells are too varied for categories, and are sentences or are called text."""
    texts, _, _, counts, _ = column.spellings
    sample = texts[:_SAMPLE]
    is_varied = len(texts) > min(max(counts.sum() / 5, 20), MAX_CATEGORIES, 0.8 * counts.sum())
    is_wordy = sum(len(_WORD_BREAK.findall(text)) for text in sample) >= 3 * len(sample)
    return is_varied and (is_wordy or _TEXT_NAME.fullmatch(_words(column.name)) is not None)


def named_levels(column: Column) -> list[str]:
    """The words in a short scale of whole numbers, as in `2, 3, 4+`; none for another column.

    Each must be common, or it is a slip among numbers, and none may be a level with a unit.
    """
    texts, kinds, values, counts, _ = column.spellings
    levels, is_named = values[kinds == NUMBER], kinds >= MEASURE
    is_scale = (
        0 < len(levels) <= 10
        and are_whole(levels)
        and is_named.sum() <= 2
        and (counts[is_named] >= max(5, counts.sum() / 50)).all()
        and not np.isin(values[is_named], levels).any()
    )
    return [texts[at] for at in np.flatnonzero(is_named)] if is_scale else []


def is_mostly_amounts(column: Column) -> bool:
    """Whether it holds numbers and some other cells, which must not pass for categories."""
    texts, kinds, _, counts, _ = column.spellings
    numbers, measures, words = (kinds == kind for kind in (NUMBER, MEASURE, WORD))
    return bool(
        counts[numbers].sum() >= max(counts[measures | words].sum(), 1)
        or numbers.sum() > max((measures | words).sum(), 2)
        or (numbers | measures).sum() > max(words.sum(), 10)
        # Categories may hold digits (`1st`, `10-19`), but not in this many spellings.
        or (20 < len(texts) < counts.sum() / 2 and is_written_as_numbers(column))
    )


def is_written_as_numbers(column: Column) -> bool:
    sample = column.spellings.texts[:_SAMPLE]
    return sum(bool(_AMOUNT.search(text)) for text in sample) > 0.8 * len(sample)


def unfit_categories(column: Column, categories: Categories, labels: Categories) -> Unfit | None:
    names, codes = categories
    if len(names) < 2:
        return Unfit.CONSTANT if names else Unfit.EMPTY
    if _words(column.name) == "split" and len(names) <= 10:
        return Unfit.FOLDS
    filled = codes >= 0
    codes, classes = codes[filled], labels.codes[filled]
    if _restates(column.name, codes, len(names), classes, labels.names):
        return Unfit.RESTATES
    is_numbered = all(re.search(r"\d", name) for name in names[:_SAMPLE])
    if subject := _subject(column.name, codes, len(names), classes, is_numbered):
        return subject
    many = not column.asked and len(names) >= max(20, 3 * len(labels.names))
    return Unfit.SHARED if many and decides(codes, classes) else None


def unfit_numbers(
    column: Column, known: np.ndarray, distinct: np.ndarray, classes: np.ndarray, labels: list[str]
) -> Unfit | None:
    """`known` holds the values that are not missing, and `classes` those rows' classes."""
    # Too many digits for a float are too many for a measurement.
    if len(known) and distinct[0] > 2**53 and column.spellings.texts[-1].isdigit():
        return Unfit.IDENTIFIER
    if len(distinct) < 2:
        return Unfit.CONSTANT if len(distinct) else Unfit.EMPTY
    if _restates(column.name, known, len(distinct), classes, labels):
        return Unfit.RESTATES
    if not are_whole(distinct):
        return Unfit.ROW_NUMBER if _is_a_clock(known, classes) else None
    words = _words(column.name)
    if subject := _subject(column.name, known, len(distinct), classes, is_numbered=True):
        return subject
    if _FOLD_NAME.fullmatch(words) and len(distinct) <= 10 and distinct[-1] <= 10:
        return Unfit.FOLDS
    if _DATE_NAME.fullmatch(words) and distinct[0] > 10_000:
        return Unfit.DATES
    if len(distinct) < 6:
        return None
    # A file with no header often starts each row with its case's number.
    is_named = has_identifier_name(column.name) or (words == "column 1" and np.median(known) > 1e5)
    if _counts_rows(known, distinct, classes) and (
        is_named or not _may_be_ranks(column, known, distinct, classes)
    ):
        return Unfit.ROW_NUMBER
    if is_named and len(distinct) > 0.9 * len(known):
        return Unfit.IDENTIFIER
    # An `index` with many ties is a score.
    if is_named and len(distinct) > 10 and words not in {"index", "no", "row", "column 1"}:
        return _repeating_identifier(column.name, len(distinct), len(known))
    return Unfit.BLOCKS if _marks_blocks(known, distinct, classes) else None


def decides(values: np.ndarray, others: np.ndarray) -> bool:
    """Whether rows with the same value always agree in `others`, such as their class."""
    # Most columns fail on their first value, which saves the sort.
    if (others[values == values[0]] != others[0]).any():
        return False
    order = np.argsort(values)
    return not ((np.diff(values[order]) == 0) & (np.diff(others[order]) != 0)).any()


def ranges_tell_the_class(values: np.ndarray, classes: np.ndarray) -> bool:
    """Whether each class has a range of numbers to itself, on too many rows for chance."""
    step = len(values) // _SAMPLE + 1
    return (
        len(values) >= 30
        and _is_in_blocks(classes[::step][np.argsort(values[::step])])
        and np.bincount(classes).max() <= len(values) - 10
        and _is_in_blocks(classes[np.argsort(values)])
        and decides(values, classes)
    )


def _counts_rows(values: np.ndarray, distinct: np.ndarray, classes: np.ndarray) -> bool:
    """Whether whole numbers were handed out, not measured."""
    ties, steps = len(values) - len(distinct), np.diff(values)
    same_class = np.diff(classes) == 0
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
    return rises_with_the_classes(values, classes)


def is_run(distinct: np.ndarray, rows: int) -> bool:
    """Whether the sorted values could be 1 to n, from any start, with some rows missing."""
    return distinct[-1] - distinct[0] < rows and are_whole(distinct)


def _may_be_ranks(
    column: Column, values: np.ndarray, distinct: np.ndarray, classes: np.ndarray
) -> bool:
    """Whether numbers that could count the rows may as well be a feature, such as a rank."""
    order = np.argsort(classes, kind="stable")
    rises = np.diff(values[order])[np.diff(classes[order]) == 0] > 0
    if not 0.1 * len(rises) < rises.sum() < 0.9 * len(rises):  # they follow the rows' order
        return False
    if len(values) <= _FEW_ROWS:
        return True
    if column.name == "column 1" or not is_run(distinct, len(column.rows)):
        return False
    # Rows that were numbered class by class, and then shuffled, would give their class away.
    is_counter = _COUNTER_NAME.fullmatch(_words(column.name))
    return not (is_counter and _is_in_blocks(classes[np.argsort(values)]))


def rises_with_the_classes(values: np.ndarray, classes: np.ndarray) -> bool:
    """Whether the values only rise, or only fall, through a file that is sorted by class."""
    steps = np.diff(values)
    return len(values) >= 20 and bool(steps.min() > 0 or steps.max() < 0) and _is_in_blocks(classes)


def _is_in_blocks(classes: np.ndarray) -> bool:
    """Whether each class's rows follow one another."""
    return bool(np.count_nonzero(np.diff(classes)) < np.count_nonzero(np.bincount(classes)))


def _is_a_clock(values: np.ndarray, classes: np.ndarray) -> bool:
    """Whether fractions move in even steps through a file that is sorted by class."""
    if len(values) < 20:
        return False
    slack = 0.01 * abs(values[1] - values[0])
    is_even = all(np.ptp(np.diff(part)) < slack for part in (values[:3], values))
    return is_even and _is_in_blocks(classes)


def _marks_blocks(values: np.ndarray, distinct: np.ndarray, classes: np.ndarray) -> bool:
    """Whether whole numbers name units, such as patients or days, that have several rows each."""
    if not 10 <= len(distinct) <= len(values) / 2:
        return False
    is_pure = decides(values, classes)
    if not (is_pure or (len(distinct) >= 20 and (np.diff(values) >= 0).all())):
        return False
    # A measurement that decides the class does so by ranges, and some values are commoner.
    switches = np.count_nonzero(np.diff(classes[np.argsort(values)]))
    counts = np.unique(values, return_counts=True)[1]
    is_even = np.ptp(distinct) < len(distinct) and np.mean(counts == np.median(counts)) > 0.9
    return bool(is_even or (is_pure and switches > 3 * (classes.max() + 1)))


def _subject(
    name: str, values: np.ndarray, distinct: int, classes: np.ndarray, is_numbered: bool
) -> Unfit | None:
    """A column such as `patient`, with several rows for each value. `subject` may be a school's."""
    if not has_identifier_name(name) or 2 * distinct > len(values):
        return None
    is_pure = 3 * distinct <= len(values) and decides(values, classes)
    if _SUBJECT_NAME.fullmatch(_words(name)):
        return Unfit.SUBJECT if is_pure or (is_numbered and distinct >= 5) else None
    return Unfit.SHARED if is_pure else None


def _repeating_identifier(name: str, distinct: int, rows: int) -> Unfit:
    if distinct > 0.9 * rows:
        return Unfit.IDENTIFIER
    if _SUBJECT_NAME.fullmatch(_words(name)):
        return Unfit.SUBJECT
    return Unfit.SHARED if distinct >= 30 else Unfit.CODES


def _restates(
    name: str, values: np.ndarray, distinct: int, classes: np.ndarray, labels: list[str]
) -> bool:
    """Whether there is one value for each class, or the column flags the class it is named for."""
    if distinct not in {2, len(labels)} or len(values) < max(3 * len(labels), 12):
        return False  # on fewer rows it may be chance
    if distinct == len(labels):
        return decides(values, classes) and bool(np.bincount(classes, minlength=distinct).all())
    return any(
        decides(values, classes == code)
        for code, label in enumerate(labels)
        if f" {_words(label)} " in f" {_words(name)} "
    )


@lru_cache(maxsize=2 * MAX_CLASSES)
def _words(name: str) -> str:
    """
    >>> _words("PatientID"), _words("Sample_no."), _words("Unnamed: 0")
    ('patient id', 'sample no', 'unnamed 0')
    """
    return " ".join(re.findall(r"[^\W_]+|#", re.sub(r"([a-z])([A-Z])", r"\1 \2", name))).casefold()
