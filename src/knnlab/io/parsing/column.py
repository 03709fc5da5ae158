"""One named column of a grid."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from knnlab.errors import InputError
from knnlab.io.parsing.grid import Grid
from knnlab.io.parsing.phrases import quoted


class Spellings(NamedTuple):
    """A column's distinct texts with their kinds, values and counts, and which each row has."""

    texts: list[str]
    kinds: np.ndarray
    values: np.ndarray
    counts: np.ndarray
    of_row: np.ndarray


class Column:
    def __init__(self, name: str, grid: Grid, position: int) -> None:
        self.name = name
        self.grid = grid
        self.position = position
        self.codes = grid.codes[:, position]
        self.kinds = grid.kinds[:, position]

    @cached_property
    def spellings(self) -> Spellings:
        vocabulary = self.grid.vocabulary
        encoded = vocabulary.texts.take(self.codes).dictionary_encode()
        of_row = encoded.indices.to_numpy()
        counts = np.bincount(of_row)
        codes = np.empty(len(counts), int)
        codes[of_row] = self.codes
        texts = encoded.dictionary.to_pylist()
        return Spellings(texts, vocabulary.kinds[codes], vocabulary.values[codes], counts, of_row)

    def refusal(self, faulty: np.ndarray, problem: str) -> InputError:
        """An error that names the first faulty cell. `problem` follows the cell's text."""
        row = int(faulty.argmax())
        (text,) = self.grid.texts(slice(row, row + 1), self.position)
        place = f"row {self.grid.rows[row]}, column {self.name!r}"
        if (others := faulty.sum() - 1) > 0:
            place += f" (and {others:,} more)"
        return InputError(f"{place}: {quoted(text) if text else 'an empty cell'} {problem}")

    def option(self, name: str) -> str:
        """How to give an option for this column on the command line."""
        return f"--{name} {self.name if self.name.isidentifier() else repr(self.name)}"
