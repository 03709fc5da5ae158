"""Rows below the header that are not data: units, notes, totals and the header again."""

from collections import Counter

import numpy as np
import pyarrow.compute as pc

from knnlab.io.limits import MAX_CLASSES
from knnlab.io.names import name_key
from knnlab.io.parsing.cells import EMPTY, MEASURE, NUMBER, WORD
from knnlab.io.parsing.column import Column
from knnlab.io.parsing.grid import Grid

_TOTAL = r"(sub-?|grand )?totals?|totale|totaal|sum|summe|suma|gesamt|overall|合計|合计|итого"
_STATISTIC = (
    r"all|mean|average|avg|median|min(imum)?|max(imum)?|count|n|sd|sem?|std"
    r"|st(d|andard)?\.? ?dev\w*|variance|mittelwert|moyenne"
)
_SUMMARY = rf"(?i)^((.+ )?({_TOTAL}|mean|average)|({_TOTAL}|mean|average) .+|{_STATISTIC})[:.]?$"
_MOST_SUBHEADERS = 3


def repeated_headers(body: Grid, header: list[str]) -> np.ndarray:
    """For each row, whether it is the header again, as where files were joined."""
    named = [place for place, name in enumerate(header) if name]
    found = np.zeros(len(body.rows), bool)
    rows = np.arange(len(body.rows))
    # Names that are words narrow the search at once; a wavelength as a name does not.
    rows = rows[(body.kinds == NUMBER).sum(axis=1) <= sum(name[-1:].isdigit() for name in header)]
    for column in named:
        if not len(rows):
            break
        texts = body.vocabulary.texts.take(body.codes[rows, column])
        rows = rows[np.asarray(pc.equal(pc.utf8_lower(texts), pc.utf8_lower(header[column])))]
    found[rows] = len(named) > 1
    return found


def subheaders(body: Grid, label: int | None) -> np.ndarray:
    """For each row, whether it follows the header with words, such as units, over the numbers."""
    found = np.zeros(len(body.rows), bool)
    numeric = _mostly_numbers(body)
    for row, kinds in enumerate(body.kinds[:_MOST_SUBHEADERS, numeric]):
        if (kinds == NUMBER).any() or (kinds == EMPTY).all():
            break
        if label is None:
            if (kinds == WORD).sum() < 2:
                break
        elif body.kinds[row, label] != EMPTY:
            labels = list(map(name_key, body.texts(slice(None), label)))
            if labels.count(labels[row]) > 1:
                break
        found[row] = True
    return found


def remarks(body: Grid, width: int) -> np.ndarray:
    """For each row, whether it is a footnote or a caption: a few words that no data row has."""
    filled = body.kinds != EMPTY
    counts = filled.sum(axis=1)
    found = ((counts == 1) & (width > 1)) | (body.widths <= width / 2)
    first = filled.argmax(axis=1)
    for column in np.unique(first[found]):
        in_data = set(map(str.casefold, body.texts(~found, column)))
        rows = np.flatnonzero(found & (first == column))
        found[rows] = [
            kind == WORD and text.casefold() not in in_data and (count == 1 or " " in text)
            for text, kind, count in zip(
                body.texts(rows, column), body.kinds[rows, column], counts[rows], strict=True
            )
        ]
    return found


def summaries(body: Grid, label: int | None) -> np.ndarray:
    """For each row, whether it sums up others.

    A word is not enough, since `Average` can be a grade and `Max` a name. The numbers must add up,
    or the word must stand alone in its column, at the table's top or foot.
    """
    found = np.zeros(len(body.rows), bool)
    numeric = _mostly_numbers(body)
    if len(found) < 4 or not numeric.any():
        return found
    worded, alone = _summary_words(body, numeric, label)
    for edge in (slice(None), slice(None, None, -1)):
        found[edge] |= np.logical_and.accumulate(worded[edge]) & alone[edge]

    # A sample of the columns settles it.
    values = body.vocabulary.values[body.codes[:, np.flatnonzero(numeric)[:20]]]
    start = 0
    for row in np.flatnonzero(worded).tolist():
        found[row] |= _adds_up(values[row], values[start:row], means=True)
        start = row + 1
    if label is not None:
        if 0 < worded.sum() <= MAX_CLASSES:
            classes = Column("", body, label).spellings.of_row
            for row in np.flatnonzero(worded).tolist():
                of_its_class = values[~worded & (classes == classes[row])]
                found[row] |= _adds_up(values[row], of_its_class, means=True)
        found[-1] |= _adds_up(values[-1], values[:-1][~found[:-1]], means=False)
    return found


def _mostly_numbers(body: Grid) -> np.ndarray:
    """For each column, whether numbers outnumber words in it."""
    kinds = body.kinds
    return ((kinds == NUMBER) | (kinds == MEASURE)).sum(axis=0) > (kinds == WORD).sum(axis=0)


def _summary_words(
    body: Grid, numeric: np.ndarray, label: int | None
) -> tuple[np.ndarray, np.ndarray]:
    """The rows with a rare word such as `Total`, and those where it cannot be a value."""
    worded, alone = np.zeros((2, len(body.rows)), bool)
    words = np.flatnonzero(body.vocabulary.kinds == WORD)
    is_summary = np.zeros(len(body.vocabulary.kinds), bool)
    is_summary[words] = pc.match_substring_regex(body.vocabulary.texts.take(words), _SUMMARY)
    hits = is_summary[body.codes]
    # What is not a number is left blank in a summary row, or repeats the word.
    bare = ((body.kinds[:, ~numeric] == EMPTY) | hits[:, ~numeric]).all(axis=1)
    for column in np.flatnonzero(hits.any(axis=0)).tolist():
        rows = np.flatnonzero(hits[:, column])
        texts = body.texts(rows, column)
        counts = Counter(texts)
        uses = np.array([counts[text] for text in texts])
        worded[rows[uses <= max(1, len(body.rows) / 5)]] = True
        is_total = np.array(["total" in text.casefold() for text in texts])
        no_value = is_total | (bare[rows] & (label is not None)) | (column == label)
        alone[rows[(uses == 1) & no_value]] = True
    return worded, alone


def _adds_up(row: np.ndarray, block: np.ndarray, means: bool) -> bool:
    """Whether most of the row's numbers are the sums, or the means, of the block's columns."""
    given = np.isfinite(row) & (row != 0) & np.isfinite(block).any(axis=0)
    if len(block) < 3 or not given.any():
        return False
    row, block = row[given], block[:, given]
    with np.errstate(all="ignore"):
        # In a column of mostly zeros, an ordinary value can equal the sum.
        sums = np.isclose(row, np.nansum(block, axis=0), rtol=1e-3)
        sums &= np.abs(row) > 2 * np.nanmax(np.abs(block), axis=0)
        averages = np.abs(row - np.nanmean(block, axis=0)) < 0.03 * np.nanstd(block, axis=0)
    return sums.mean() > 0.5 or (means and len(row) > 2 and averages.mean() > 0.7)
