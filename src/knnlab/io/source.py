"""A file's columns, which every format gives, and the record of what is done to them."""

import shlex
from collections import defaultdict
from dataclasses import dataclass, field, replace
from enum import Enum
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from knnlab.errors import InputError
from knnlab.io.cells import EMPTY, tidied
from knnlab.io.labelled import Caution, Findings, LeftOut, MissingCode
from knnlab.io.names import distinct_names, quoted, tidy
from knnlab.results.wording import joined

_MOST_NAMED = 5  # instances in one message


class Refusal(InputError):
    """A problem with a file, its cure, and options of which any one gets past it."""

    def __init__(self, problem: str, cure: str, *options: str) -> None:
        self.without_options = f"{problem}; {cure}"
        passing = f", or pass {' or '.join(options)}" if options else ""
        super().__init__(self.without_options + passing)


class Unfit(Enum):
    """Why a column is no feature."""

    IGNORED = "ignored on request"
    META = "the file marks it as no feature"
    WEIGHT = "the rows' weights"
    NESTED = "lists, records or bytes"
    BESIDE = "no name and mostly empty, like notes beside the table"
    EMPTY = "empty"
    CONSTANT = "constant: no two rows differ"
    DATES = "dates or times, which tell when a row was recorded"
    IDENTIFIER = "an identifier, which tells rows apart but says nothing about new ones"
    DISTINCT = "text that differs in most rows, like an identifier; use --text for its words"
    ROW_NUMBER = "a row number or identifier, which can give away the class by the order of rows"
    SUBJECT = "it names subjects that have several rows; --group keeps their rows together"
    SHARED = "an identifier that several rows share; if they belong together, name it with --group"
    BLOCKS = "numbers that mark blocks of rows, as an identifier does; see --group and --keep"
    CODES = "an identifier with few values; use it with --categorical or --group"
    RESTATES = "it restates the class"
    FOLDS = "the folds of an earlier split; to use it, write train and test in it"
    SPLIT = "another train/test split"


class Spellings(NamedTuple):
    """A column's distinct texts with their kinds, values and counts, and which each row has."""

    texts: list[str]
    kinds: np.ndarray
    values: np.ndarray
    counts: np.ndarray
    of_row: np.ndarray


@dataclass(eq=False)
class Column:
    """One column's cells. A number that the file stores as such has a value and no text."""

    name: str
    texts: pa.ChunkedArray
    kinds: np.ndarray
    values: np.ndarray
    rows: np.ndarray  # each row's number in the file
    # What the file declares. `kinds` then says for certain which cells are missing.
    declared: Literal["numeric", "categorical", "string"] | None = None
    unfit: Unfit | None = None
    value_labels: dict[str, str] = field(default_factory=dict)
    missing: tuple[tuple[float, float], ...] = ()
    # What the user asks for.
    asked: Literal["categorical", "text"] | None = None
    keep: bool = False

    @cached_property
    def spellings(self) -> Spellings:
        texts = self.texts.combine_chunks().fill_null("")
        if (stored := (self.kinds != EMPTY) & (np.array(pc.binary_length(texts)) == 0)).any():
            numbers, at = np.unique(self.values[stored], return_inverse=True)
            texts = pc.replace_with_mask(texts, stored, pa.array(map(spelt, numbers)).take(at))
        encoded = texts.dictionary_encode()
        clean = tidied(encoded.dictionary)
        if self.value_labels:
            clean = pa.array([self.value_labels.get(text, text) for text in clean.to_pylist()])
        if not clean.equals(encoded.dictionary):
            encoded = clean.take(encoded.indices).dictionary_encode()
        of_row, last = encoded.indices.to_numpy(), np.empty(len(encoded.dictionary), int)
        last[of_row] = np.arange(len(of_row))
        kinds, values, counts = self.kinds[last], self.values[last], np.bincount(of_row)
        return Spellings(encoded.dictionary.to_pylist(), kinds, values, counts, of_row)

    @property
    def is_empty(self) -> bool:
        return bool(self.kinds.max() == EMPTY)

    def written(self) -> np.ndarray:
        """Each row's text."""
        return np.array(self.spellings.texts, object)[self.spellings.of_row]

    def take(self, rows: np.ndarray) -> "Column":
        """The rows that a mask selects."""
        texts, kinds, values = self.texts.filter(rows), self.kinds[rows], self.values[rows]
        return replace(self, texts=texts, kinds=kinds, values=values, rows=self.rows[rows])

    def refusal(self, faulty: np.ndarray, problem: str, cure: str, *options: str) -> Refusal:
        """An error that names the first faulty cell. `problem` follows the cell's text."""
        row = int(faulty.argmax())
        place = f"row {self.rows[row]}, column {self.name!r}"
        if (others := faulty.sum() - 1) > 0:
            place += f" (and {others:,} more)"
        cell = quoted(text) if (text := self.written()[row]) else "an empty cell"
        return Refusal(f"{place}: {cell} {problem}", cure, *options)

    def option(self, name: str) -> str:
        """How to give an option for this column on the command line."""
        return f"--{name} {shlex.quote(self.name)}"


def spelt(number: float) -> str:
    """A stored number as a label or a name.

    >>> spelt(2.0), spelt(float(np.float32(0.1)))
    ('2', '0.1')
    """
    is_single = abs(number) < 2**24 and float(np.float32(number)) == number
    return str(np.float32(number) if is_single else number + 0.0).removesuffix(".0")


class Log:
    """Collects the findings. Notes or cautions with one topic become one line."""

    def __init__(self) -> None:
        self._found = Findings()
        self._notes: dict[str, list[str]] = defaultdict(list)
        self._cautions: dict[str, dict[str, str]] = defaultdict(dict)  # instance -> column

    def leave_out(self, rows: np.ndarray, reason: str) -> None:
        if len(rows):
            self._found.left_out.append(LeftOut(reason, len(rows), rows[:_MOST_NAMED].tolist()))

    def missing(self, column: Column, is_missing: np.ndarray) -> None:
        """Record the cells that are taken as missing although they hold something."""
        if (coded := is_missing & (column.kinds != EMPTY)).any():
            texts, _, _, counts, _ = column.take(coded).spellings
            for code, count in sorted(zip(texts, counts.tolist(), strict=True)):
                self._found.missing_codes.append(MissingCode(column.name, code, count))

    def note(self, topic: str, *instances: str) -> None:
        self._notes[topic] += instances

    def caution(self, topic: str, column: Column, what: str = "") -> None:
        place = repr(column.name)
        self._cautions[topic][f"{what} in {place}" if what else place] = column.name

    def findings(self) -> Findings:
        def line(topic: str, instances: list[str]) -> str:
            return f"{topic}: {joined(instances, most=_MOST_NAMED)}" if instances else topic

        return replace(
            self._found,
            notes=[line(topic, instances) for topic, instances in self._notes.items()],
            cautions=[
                Caution(list(dict.fromkeys(found.values())), line(topic, list(found)))
                for topic, found in self._cautions.items()
            ],
        )


@dataclass
class Source:
    """A file's rows of data, as columns. Each column gets a name of its own."""

    columns: list[Column]
    separator: str | None = None
    has_commas: bool = False  # whether any written number has one
    header: list[str] = field(init=False)  # as written, so with blanks and repeats

    def __post_init__(self) -> None:
        if not self.columns or not len(self.columns[0].rows):
            raise InputError("there is a header but no rows of data; export the table again")
        self.header = [tidy(column.name) for column in self.columns]
        for column, name in zip(self.columns, distinct_names(self.header), strict=True):
            column.name = name

    @property
    def width(self) -> int:
        """The number of columns, up to the last that holds anything."""
        return max(at for at, column in enumerate(self.columns, 1) if not column.is_empty)
