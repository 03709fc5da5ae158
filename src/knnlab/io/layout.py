"""From a grid of cells to named columns, without the rows that are not data."""

from collections import Counter
from collections.abc import Collection

import numpy as np

from knnlab.errors import InputError
from knnlab.io.cells import EMPTY, MEASURE, NUMBER, WORD, matches
from knnlab.io.formats import orange
from knnlab.io.grid import Grid
from knnlab.io.header import find_header, joined_header
from knnlab.io.limits import MAX_CLASSES
from knnlab.io.names import ORANGE_PREFIX, Names, name_key
from knnlab.io.source import Log, Source

_TOTAL = r"(sub-?|grand )?totals?|totale|totaal|sum|summe|suma|gesamt|overall|合計|合计|итого"
_STATISTIC = (
    r"all|mean|average|avg|median|min(imum)?|max(imum)?|count|n|sd|sem?|std"
    r"|st(d|andard)?\.? ?dev\w*|variance|mittelwert|moyenne"
)
_SUMMARY = rf"(?i)^ *((.+ )?({_TOTAL}|mean|average)|({_TOTAL}|mean|average) .+|{_STATISTIC})[:. ]*$"
_MOST_SUBHEADERS = 3
_SAMPLE_COLUMNS = 20  # enough to tell a total by


def lay_out(grid: Grid, wanted: Collection[str], target: str | None, log: Log) -> Source:
    """The columns below the header, which is found by a `wanted` name; with none, it is absent.

    `target` is None for new rows, where a row with few values still gets its prediction.
    """
    filled = (grid.kinds != EMPTY).any(axis=1)
    if not filled.any():
        raise InputError("the file is empty; export the table again")
    if target is None:
        is_inside = np.logical_or.accumulate(filled) & np.logical_or.accumulate(filled[::-1])[::-1]
        log.leave_out(grid.rows[is_inside & ~filled], "blank")
    body = grid if filled.all() else grid.take(filled)

    def leave_out(rows: np.ndarray, reason: str) -> Grid:
        log.leave_out(body.rows[rows], reason)
        return body.take(~rows) if rows.any() else body

    declarations: list[orange.Declaration] = []
    header = [""] * body.kinds.shape[1]
    if wanted:
        top = find_header(body, wanted)
        log.leave_out(body.rows[:top], "above the header")
        header, width = body.row(top), body.widths[top]
        body = body.take(slice(top + 1, None))
        declarations, declaring_rows = orange.in_rows(body)
        body = body.take(slice(declaring_rows, None))
        if not declarations and _has_row_names(body, width):
            header, width = ["", *header[:-1]], width + 1
            log.note("The header is one cell short, so the first column is row names")
        least = max(at for at, name in enumerate(header, 1) if name)
    else:
        width = least = int(np.bincount(body.widths).argmax())
    label = None if target is None else Names(header).find(target)

    body = leave_out(_repeated_headers(body, header), "the header again")
    if not declarations:  # Orange's files hold data alone, and its rows may end early
        body = leave_out(_remarks(body, least, label), "a note, not data")
        below_header = _subheaders(body, label)
        if wanted and below_header.any():
            header = joined_header(header, body.row(0))
        body = leave_out(below_header, "units, or more of the header")
        body = leave_out(_summaries(body, label), "a total or summary of other rows")
    _refuse_ragged_rows(body, 0 if declarations else least, width)

    columns = [body.column(at, ORANGE_PREFIX.sub("", name)) for at, name in enumerate(header)]
    for column, declared in zip(columns, declarations or orange.in_names(header), strict=True):
        orange.declare(column, declared)
    return Source(columns if wanted else columns[:width], body.separator, body.has_commas)


def _has_row_names(body: Grid, width: int) -> bool:
    """R writes no name above its row names, which makes the header one cell short."""
    return (
        len(body.rows) > 1
        and (body.widths == width + 1).all()
        and (body.kinds[:, width] != EMPTY).all()
        and len(body.column(0).spellings.texts) == len(body.rows)
    )


def _refuse_ragged_rows(body: Grid, least: int, most: int) -> None:
    """A cell too many or too few may have moved the others under the wrong names."""
    too_long = (body.kinds[:, most:] != EMPTY).any(axis=1)
    for row in np.flatnonzero(too_long | (body.widths < least))[:1]:
        cure = "complete or delete that row"
        if too_long[row]:
            cure = f"name each column, and put quotes around any cell with a {body.separator!r}"
        raise InputError(
            f"row {body.rows[row]} has {body.widths[row]} cells, and the table has {most} "
            f"columns; {cure}"
        )


def _repeated_headers(body: Grid, header: list[str]) -> np.ndarray:
    """For each row, whether it is the header again, as where files were joined."""
    named = [at for at, name in enumerate(header) if name]
    numbered = sum(name[-1:].isdigit() for name in header)
    found = ((body.kinds == NUMBER).sum(axis=1) <= numbered) & (len(named) > 1)
    # Each column narrows the search, and words do so at once.
    for at in sorted(named, key=lambda at: header[at][-1].isdigit()):
        if not found.any():
            break
        texts, _, _, _, of_row = body.column(at).take(found).spellings
        found[found] = np.array([text.lower() == header[at].lower() for text in texts])[of_row]
    return found


def _remarks(body: Grid, width: int, label: int | None) -> np.ndarray:
    """For each row, whether it is a footnote or a caption: a few words that no data row has."""
    filled = body.kinds != EMPTY
    counts = filled.sum(axis=1)
    is_short = body.widths <= width / 2
    found = ((counts == 1) & (width > 1)) | is_short
    first = np.full(len(found), -1)
    first[found] = filled[found].argmax(axis=1)
    for at in np.unique(first[found]).tolist():
        column, rows = body.column(at), first == at
        others = column.take(~found)
        in_data = set(map(str.casefold, others.spellings.texts))
        found[rows] = [
            text.casefold() not in in_data and (count == 1 or " " in text)
            for text, count in zip(column.take(rows).written(), counts[rows], strict=True)
        ]
        found[rows] &= column.kinds[rows] == WORD
        if label is None:
            found[rows] &= is_short[rows] | (others.kinds == NUMBER).all()
    return found


def _subheaders(body: Grid, label: int | None) -> np.ndarray:
    """For each row, whether it follows the header with words, such as units, over the numbers."""
    found = np.zeros(len(body.rows), bool)
    for row, kinds in enumerate(body.kinds[:_MOST_SUBHEADERS, _mostly_numbers(body)]):
        if (kinds == NUMBER).any() or (kinds == EMPTY).all():
            break
        if label is None:
            if (kinds == WORD).sum() < 2:
                break
        elif body.kinds[row, label] != EMPTY:
            labels = list(map(name_key, body.column(label).written()))
            if labels.count(labels[row]) > 1:
                break
        found[row] = True
    return found


def _summaries(body: Grid, label: int | None) -> np.ndarray:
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

    columns = [body.values[:, at] for at in np.flatnonzero(numeric)[:_SAMPLE_COLUMNS]]
    start = 0
    for row in np.flatnonzero(worded).tolist():
        found[row] |= _adds_up(columns, row, slice(start, row), means=True)
        start = row + 1
    if label is not None:
        if 0 < worded.sum() <= MAX_CLASSES:
            classes = body.column(label).spellings.of_row
            for row in np.flatnonzero(worded).tolist():
                found[row] |= _adds_up(columns, row, ~worded & (classes == classes[row]), True)
        above = np.flatnonzero(~found[:-1]) if found.any() else slice(-1)
        found[-1] |= _adds_up(columns, -1, above, means=False)
    return found


def _mostly_numbers(body: Grid) -> np.ndarray:
    """For each column, whether numbers outnumber words in it, among rows from all over."""
    kinds = body.kinds[:: len(body.rows) // 5000 + 1]
    return ((kinds == NUMBER) | (kinds == MEASURE)).sum(axis=0) > (kinds == WORD).sum(axis=0)


def _summary_words(
    body: Grid, numeric: np.ndarray, label: int | None
) -> tuple[np.ndarray, np.ndarray]:
    """The rows with a rare word such as `Total`, and those where it cannot be a value."""
    worded, alone = np.zeros((2, len(body.rows)), bool)
    with_words = np.flatnonzero(body.kinds.max(axis=0) == WORD).tolist()
    hits = np.zeros(body.kinds.shape, bool, order="F")
    for at in {*with_words[:_SAMPLE_COLUMNS], *{label}.intersection(with_words)}:
        encoded = body.texts.column(at).combine_chunks().dictionary_encode("encode")
        hits[:, at] = matches(encoded.dictionary, _SUMMARY)[encoded.indices]
    # What is not a number is left blank in a summary row, or repeats the word.
    bare = ((body.kinds[:, ~numeric] == EMPTY) | hits[:, ~numeric]).all(axis=1)
    for at in np.flatnonzero(hits.any(axis=0)).tolist():
        rows, texts = np.flatnonzero(hits[:, at]), body.column(at).take(hits[:, at]).written()
        uses = np.array(list(map(Counter(texts).get, texts)))
        # A sentence may end in `total` too.
        is_brief = np.array([text.count(" ") < 4 for text in texts])
        worded[rows[is_brief & (uses <= max(1, len(body.rows) / 5))]] = True
        is_total = np.array(["total" in text.casefold() for text in texts])
        no_value = is_total | (bare[rows] & (label is not None)) | (at == label)
        alone[rows[(uses == 1) & no_value]] = True
    return worded, alone


def _adds_up(columns: list[np.ndarray], row: int, rows: slice | np.ndarray, means: bool) -> bool:
    """Whether most of the row's numbers are the sums, or the means, of those in other rows."""
    sums, averages = [], []
    with np.errstate(all="ignore"):
        for column in columns:
            value, block = column[row], column[rows]
            if len(block) < 3 or not value or np.isnan(value) or np.isnan(largest := _peak(block)):
                continue
            # In a column of mostly zeros, an ordinary value can equal the sum.
            sums.append(abs(value) > 2 * largest and np.isclose(value, np.nansum(block), rtol=1e-3))
            averages.append(means and abs(value - np.nanmean(block)) < 0.03 * np.nanstd(block))
    return sum(sums) > len(sums) / 2 or (len(sums) > 2 and sum(averages) > 0.7 * len(sums))


def _peak(values: np.ndarray) -> float:
    return np.fmax.reduce(np.abs(values))
