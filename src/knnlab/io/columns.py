"""The columns that a setting names."""

from collections.abc import Sequence
from fnmatch import fnmatchcase

from knnlab.errors import InputError, suggest


def select_columns(available: Sequence[str], wanted: str | Sequence[str]) -> list[str]:
    """The columns that a glob or a list names, in the table's order.

    >>> select_columns(["mean area", "area error", "mean radius"], "mean *")
    ['mean area', 'mean radius']
    """
    if not len(available):
        raise InputError("the table has only free text, and this needs numbers or categories")
    known = set(available)
    if isinstance(wanted, str) and wanted not in known:
        if matches := [name for name in available if fnmatchcase(name, wanted)]:
            return matches
        raise InputError(f"no column matches {wanted!r}; {suggest(wanted, available)}")
    names = dict.fromkeys([wanted] if isinstance(wanted, str) else wanted)
    if not names:
        raise InputError("the list of columns is empty; name at least one")
    for name in names:
        if name not in known:
            raise InputError(f"no column {name!r}; {suggest(name, available)}")
    return [name for name in available if name in names]
