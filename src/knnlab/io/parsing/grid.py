"""A file's cells as they lie, before any row is known to be the header.

The cells are held as codes into one vocabulary, so that work is done on whole arrays, however
many columns there are.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain

import numpy as np
import pyarrow as pa

from knnlab.io.limits import check_shape
from knnlab.io.parsing.cells import Cells, interpret

BATCH_CELLS = 30_000  # as Python strings, they fit in the processor's cache

Record = tuple[int, list[str]]  # a row's number in the file, and its cells


@dataclass(frozen=True)
class Grid:
    codes: np.ndarray  # (rows, columns), into `vocabulary`; equal texts may have unequal codes
    vocabulary: Cells
    rows: np.ndarray  # each row's number in the file
    widths: np.ndarray  # how many cells each row had there
    separator: str | None = None
    declared_categorical: frozenset[int] = frozenset()  # columns, in formats that have types
    notes: tuple[str, ...] = ()

    @cached_property
    def kinds(self) -> np.ndarray:
        return self.vocabulary.kinds[self.codes]

    def texts(
        self, rows: int | slice | np.ndarray, columns: int | slice = slice(None)
    ) -> list[str]:
        """The text along one row, or down one column."""
        return self.vocabulary.texts.take(self.codes[rows, columns]).to_pylist()

    def take(self, rows: np.ndarray | slice) -> "Grid":
        codes = np.asfortranarray(self.codes[rows])
        return replace(self, codes=codes, rows=self.rows[rows], widths=self.widths[rows])


class Encoder:
    """Collects a vocabulary, a batch of cells at a time. Code 0 is the empty cell."""

    def __init__(self) -> None:
        self._parts = [pa.array([""])]
        self._size = 1

    def encode(self, texts: pa.Array) -> np.ndarray:
        encoded = texts.fill_null("").dictionary_encode()
        codes = encoded.indices.to_numpy() + self._size
        self._parts.append(encoded.dictionary)
        self._size += len(encoded.dictionary)
        return codes

    def finish(self) -> Cells:
        texts = pa.concat_arrays(self._parts)
        self._parts.clear()
        pa.default_memory_pool().release_unused()
        return interpret(texts)


def grid_of(records: Iterable[Record]) -> Grid:
    """Rows of any lengths, padded with empty cells."""
    encoder = Encoder()
    rows: list[int] = []
    widths: list[int] = []
    batches = [np.empty(0, np.int32)]
    widest = 0
    for batch in _batches(records):
        numbers, cells = zip(*batch, strict=True)
        rows += numbers
        widths += map(len, cells)
        widest = max(widest, *map(len, cells))
        check_shape(len(rows) - 1, widest)
        batches.append(encoder.encode(pa.array(list(chain.from_iterable(cells)), pa.string())))
    codes = np.zeros((len(rows), widest), np.int32)
    lengths = np.array(widths, int)
    codes[np.arange(widest) < lengths[:, None]] = np.concatenate(batches)
    return Grid(codes, encoder.finish(), np.array(rows, int), lengths)


def _batches(records: Iterable[Record]) -> Iterator[list[Record]]:
    batch, cells = [], 0
    for record in records:
        batch.append(record)
        cells += len(record[1])
        if cells >= BATCH_CELLS:
            yield batch
            batch, cells = [], 0
    if batch:
        yield batch
