"""How to read one of the user's tables."""

from knnlab.params.base import Settings, Text


class TableSettings(Settings):
    path: str
    target: Text
    positive: Text | None = None
    ignore: tuple[Text, ...] = ()
    categorical: tuple[Text, ...] = ()
    group: Text | None = None
    split: Text | None = None
    sheet: Text | None = None
