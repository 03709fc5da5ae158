"""Counts and quotations in messages about a table."""

import numpy as np

from knnlab.results.wording import joined


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def rows_named(numbers: np.ndarray) -> str:
    return f"row{'s' if len(numbers) > 1 else ''} {joined(numbers, most=5)}"


def quoted(text: str) -> str:
    return repr(text if len(text) <= 40 else f"{text[:39]}…")
