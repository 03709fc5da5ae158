"""How to read one of the user's tables."""

from typing import Literal

from knnlab.params.base import Settings, Text


class TableSettings(Settings):
    path: str
    target: Text
    positive: Text | None = None
    ignore: tuple[Text, ...] = ()
    keep: tuple[Text, ...] = ()  # columns to use although reading would drop them
    categorical: tuple[Text, ...] = ()
    group: Text | None = None
    split: Text | None = None  # unset: a column of train/test values, if there is one
    sheet: Text | None = None  # unset: the one sheet that has the target
    decimal: Literal[".", ","] | None = None  # unset: as the file's numbers show
    encoding: Text | None = None  # unset: UTF-8, UTF-16 or Windows-1252
