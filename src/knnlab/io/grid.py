"""A text file's or a sheet's cells as they lie, before any row is known to be the header."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import zip_longest

import numpy as np
import pyarrow as pa

from knnlab.io.cells import NUMBER, interpret
from knnlab.io.limits import check_shape
from knnlab.io.names import tidy
from knnlab.io.source import Column, spelt

_BATCH_CELLS = 1_000_000  # held as Python strings at one time

Record = tuple[int, list[str]]  # a row's number in the file, and its cells


@dataclass(frozen=True)
class Grid:
    texts: pa.Table  # strings; short rows are filled with nulls
    kinds: np.ndarray  # (rows, columns), as is `values`
    values: np.ndarray
    rows: np.ndarray  # each row's number in the file
    widths: np.ndarray  # how many cells each row had there
    has_commas: bool
    separator: str | None

    @classmethod
    def of(
        cls, texts: pa.Table, rows: np.ndarray, widths: np.ndarray, separator: str | None = None
    ) -> "Grid":
        kinds, values, has_commas = interpret(texts)
        return cls(texts, kinds, values, rows, widths, has_commas, separator)

    def row(self, row: int) -> list[str]:
        written = (tidy(column[row].as_py() or "") for column in self.texts.columns)
        return [
            text or (spelt(float(self.values[row, at])) if self.kinds[row, at] == NUMBER else "")
            for at, text in enumerate(written)
        ]

    def column(self, at: int, name: str = "") -> Column:
        return Column(name, self.texts.column(at), self.kinds[:, at], self.values[:, at], self.rows)

    def take(self, rows: np.ndarray | slice) -> "Grid":
        """The rows of a mask, or of a slice, which is not copied."""
        if isinstance(rows, slice):
            texts, kinds, values = self.texts[rows], self.kinds[rows], self.values[rows]
        else:
            texts = self.texts.filter(rows)
            kinds, values = (each.T.compress(rows, axis=1).T for each in (self.kinds, self.values))
        numbers, widths = self.rows[rows], self.widths[rows]
        return replace(self, texts=texts, kinds=kinds, values=values, rows=numbers, widths=widths)


def tabulate(records: Iterable[Record]) -> tuple[pa.Table, np.ndarray, np.ndarray]:
    """Rows of any lengths as a table of strings, with their numbers and their widths."""
    tables, rows, widths = [], [], []
    for batch in _batches(records):
        rows += [number for number, _ in batch]
        widths += [len(cells) for _, cells in batch]
        check_shape(len(rows) - 1, max(widths))
        columns = zip_longest(*(cells or [""] for _, cells in batch))
        arrays = {str(at): pa.array(cells, pa.string()) for at, cells in enumerate(columns)}
        tables.append(pa.table(arrays))
    texts = pa.concat_tables(tables or [pa.table({})], promote_options="default")
    return texts, np.array(rows, int), np.array(widths, int)


def _batches(records: Iterable[Record]) -> Iterator[list[Record]]:
    batch, cells = [], 0
    for record in records:
        batch.append(record)
        cells += len(record[1])
        if cells >= _BATCH_CELLS:
            yield batch
            batch, cells = [], 0
    if batch:
        yield batch
