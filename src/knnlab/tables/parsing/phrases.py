"""Counts and lists in messages about a table."""

from collections.abc import Sequence

import numpy as np


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(names: Sequence[str], most: int = 12) -> str:
    """
    >>> listed(["a", "b", "c", "d"], most=2)
    'a, b and 2 more'
    """
    more = len(names) - most
    return ", ".join(names[:most]) + (f" and {more:,} more" if more > 0 else "")


def rows_named(numbers: np.ndarray) -> str:
    return f"row{'s' if len(numbers) > 1 else ''} {listed(list(map(str, numbers)), most=5)}"


def quoted(text: str) -> str:
    return repr(text if len(text) <= 40 else f"{text[:39]}…")
