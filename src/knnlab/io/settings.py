"""How to read one of the user's tables."""

import re
import unicodedata
from pathlib import Path
from typing import Literal

from knnlab.params.base import Settings, Text


class TableSettings(Settings):
    path: str
    target: Text
    positive: Text | None = None
    ignore: tuple[Text, ...] = ()
    keep: tuple[Text, ...] = ()  # columns to use although reading would drop them
    categorical: tuple[Text, ...] = ()
    text: tuple[Text, ...] = ()  # columns of free text that reading would not take for it
    group: Text | None = None  # unset: a column that names subjects, if there is one
    no_group: bool = False
    no_header: bool = False  # columns are then named by their position, from 1
    split: Text | None = None  # unset: a column of train/test values, if there is one
    test: str | None = None  # a second file, whose rows are the test rows
    sheet: Text | None = None  # unset: the one sheet that has the target
    decimal: Literal[".", ","] | None = None  # unset: as the file's numbers show
    encoding: Text | None = None  # unset: UTF-8, UTF-16 or Windows-1252

    @property
    def files(self) -> list[Path]:
        return [Path(file) for file in (self.path, self.test) if file]


def dataset_name(file: Path) -> str:
    """A name for the table in a file, fit to name other files.

    >>> dataset_name(Path("Clinic visits (v1.2).csv.gz"))
    'Clinic_visits_v1_2'
    """
    stem = file.name.removesuffix(table_suffix(file))
    words = re.sub(r"[^\w-]+", "_", unicodedata.normalize("NFC", stem))
    return words.strip("_-")[:60] or "table"


def table_suffix(file: Path) -> str:
    """The end of the file's name that tells its format, such as `.csv.gz`."""
    suffix = re.search(r"\.([a-z]+|sas7bdat)(\.gz)?$", file.name, re.IGNORECASE)
    return suffix[0] if suffix else ""
