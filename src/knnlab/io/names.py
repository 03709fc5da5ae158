"""Match the names and labels that a user types to those in a table."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from fnmatch import fnmatchcase

from knnlab.errors import InputError, suggest

# Orange's one-row header puts a role and a type before a name, as in `cD#species`.
ORANGE_PREFIX = re.compile(r"^([cmiw][CDST]?|[CDST][cmiw]?)#(?=[^\W_])")
_DIGITS = re.compile(r"([0-9]{1,30})")
_WHOLE_WITH_MARK = re.compile(r"[+-]?\d{1,15}(\.\d*([eE][+-]?\d\d?)?|,00?)")
_INVISIBLE = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1b\x7f\xad\u200b\u200e\u200f\ufeff]")
_TO_ASCII = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | {ord("−"): ord("-")}


def tidy(text: str) -> str:
    """The text without the differences that nobody sees on a screen.

    >>> tidy(" Ade\\u0301lie\\u00a0 penguin\\u200b") == "Ad\\u00e9lie penguin"
    True
    """
    if not (text.isascii() and text.isprintable()):
        text = unicodedata.normalize("NFC", _INVISIBLE.sub("", text).translate(_TO_ASCII))
    return " ".join(text.split())


def name_key(name: str) -> str:
    """What is left of a name without letter case, or the way that its words are joined.

    >>> name_key("Bill Length ") == name_key("bill_length")
    True
    """
    words = tidy(ORANGE_PREFIX.sub("", name).replace("_", " "))
    return words.casefold().removeprefix("# ") or name.strip()


def plain_whole(text: str) -> str:
    """A whole number without the zeros that an export of floats adds; other text as it is.

    >>> [plain_whole(text) for text in ["1.0", "2.000e+00", "01", "1.10"]]
    ['1', '2', '01', '1.10']
    """
    if _WHOLE_WITH_MARK.fullmatch(text) and (number := float(text.replace(",", "."))) % 1 == 0:
        return str(int(number))
    return text


def category_key(text: str) -> str:
    """What the spellings of one category share, such as `Male`, `male` and `MALE.`."""
    return plain_whole(tidy(text)).casefold().removesuffix(".") or text


def find_label(wanted: str, labels: Sequence[str]) -> str:
    """The table's spelling of a label that the user typed."""
    for label in sorted(labels, key=lambda label: label != wanted):
        if category_key(label) == category_key(wanted):
            return label
    raise InputError(f"no class {wanted!r}; {suggest(wanted, sorted(labels))}")


def distinct_names(header: Sequence[str]) -> list[str]:
    """A name of its own for each column.

    >>> distinct_names(["", "mass", "mass"])
    ['column 1', 'mass', 'mass (2)']
    """
    names: dict[str, None] = {}
    given = set(header)
    copies: Counter[str] = Counter()
    for position, text in enumerate(header, start=1):
        name = stem = text or f"column {position}"
        while name in names or (name != text and name in given):
            copies[stem] += 1
            name = f"{stem} ({copies[stem] + 1})"
        names[name] = None
    return list(names)


class Names:
    """A table's column names. The exact spelling wins over one that only has the same key.

    A column with no name answers to its position, from 1.
    """

    def __init__(self, names: Sequence[str]) -> None:
        self._names = [name or f"column {place}" for place, name in enumerate(names, 1)]
        self._by_key: dict[str, list[int]] = defaultdict(list)
        for position, name in enumerate(self._names):
            self._by_key[name_key(name)].append(position)

    def matches(self, wanted: str) -> list[int]:
        key = name_key(wanted)
        alike = self._by_key.get(key) or self._by_key.get(f"column {key}", [])
        return [position for position in alike if self._names[position] == wanted] or alike

    def find(self, wanted: str) -> int:
        found = self.matches(wanted)
        if not found:
            absent = "no column matches" if "*" in wanted else "no column"
            raise InputError(f"{absent} {wanted!r}; {suggest(wanted, self._names)}")
        if len(found) > 1:
            raise InputError(
                f"columns {found[0] + 1} and {found[1] + 1} are both called {wanted!r}; rename one"
            )
        return found[0]

    def select(self, wanted: Sequence[str]) -> set[int]:
        """The columns that these names or globs stand for."""
        found: set[int] = set()
        for pattern in wanted:
            found.update(
                self.matches(pattern)
                or [at for at, name in enumerate(self._names) if fnmatchcase(name, pattern)]
                or [self.find(pattern)]
            )
        return found


def select_columns(available: Sequence[str], wanted: str | Sequence[str]) -> list[str]:
    """The columns that a setting's names or globs stand for, in the table's order.

    >>> select_columns(["mean area", "area error", "mean radius"], "mean *")
    ['mean area', 'mean radius']
    """
    if not len(available):
        raise InputError("the table has only free text, and this needs numbers or categories")
    if not len(wanted):
        raise InputError("the list of columns is empty; name at least one")
    found = Names(available).select([wanted] if isinstance(wanted, str) else wanted)
    return [available[at] for at in sorted(found)]


def natural_order(name: str) -> tuple[list[str | int], str]:
    """A sort key that puts `x2` before `x10`."""
    parts = _DIGITS.split(name_key(name))
    return [int(part) if place % 2 else part for place, part in enumerate(parts)], name


def quoted(text: str) -> str:
    """A user's text, cut short enough for a message."""
    return repr(text if len(text) <= 40 else f"{text[:39]}…")
