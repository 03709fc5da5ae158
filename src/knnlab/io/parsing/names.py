"""Match the names that a user types to those in a table."""

import re
from collections import defaultdict
from collections.abc import Sequence
from fnmatch import fnmatchcase

from knnlab.errors import InputError, suggest
from knnlab.io.parsing.cells import tidy

_DIGITS = re.compile(r"([0-9]{1,30})")


def name_key(name: str) -> str:
    """What is left of a name without letter case, or the way that its words are joined.

    >>> name_key("Bill Length ") == name_key("bill_length")
    True
    """
    return tidy(name.replace("_", " ")).casefold().removeprefix("# ") or name.strip()


class Names:
    """A table's column names. The exact spelling wins over one that only has the same key."""

    def __init__(self, names: Sequence[str]) -> None:
        self._names = names
        self._by_key: dict[str, list[int]] = defaultdict(list)
        for position, name in enumerate(names):
            self._by_key[name_key(name)].append(position)

    def find(self, wanted: str) -> int:
        alike = self._by_key.get(name_key(wanted), [])
        found = [position for position in alike if self._names[position] == wanted] or alike
        if not found:
            raise InputError(f"no column {wanted!r}; {suggest(wanted, filter(None, self._names))}")
        if len(found) > 1:
            raise InputError(
                f"columns {found[0] + 1} and {found[1] + 1} are both called {wanted!r}; rename one"
            )
        return found[0]

    def select(self, wanted: Sequence[str]) -> set[int]:
        """The columns that these names or globs stand for."""
        found: set[int] = set()
        for pattern in wanted:
            key = name_key(pattern)
            matches = self._by_key.get(key) or [
                position for position, name in enumerate(self._names) if fnmatchcase(name, pattern)
            ]
            exact = [position for position in matches if self._names[position] == pattern]
            found.update(exact or matches or [self.find(pattern)])
        return found


def natural_order(name: str) -> tuple[list[str | int], str]:
    """A sort key that puts `x2` before `x10`."""
    parts = _DIGITS.split(name_key(name))
    return [int(part) if place % 2 else part for place, part in enumerate(parts)], name
