"""Counts and lists as they stand within a sentence."""

from collections.abc import Iterable


def capital(text: str) -> str:
    """The text with a capital first letter, unless that is the k of k-NN.

    >>> capital("multiscale k-NN"), capital("k-NN")
    ('Multiscale k-NN', 'k-NN')
    """
    return text if text.startswith("k-") else text[:1].upper() + text[1:]


def counted(count: int, noun: str) -> str:
    """
    >>> counted(1, "row"), counted(1200, "row")
    ('1 row', '1,200 rows')
    """
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def joined(items: Iterable[object], word: str = "and", most: int = 12) -> str:
    """
    >>> joined(["a"]), joined([2, 3, 4], "or"), joined(["a", "b", "c"], most=1)
    ('a', '2, 3 or 4', 'a and 2 more')
    """
    words = [str(item) for item in items]
    if len(words) > most:
        words[most:] = [f"{len(words) - most:,} more"]
    return f"{', '.join(words[:-1])} {word} {words[-1]}" if len(words) > 1 else "".join(words)


def runs(numbers: list[int]) -> str:
    """Rising whole numbers, with each run as a range.

    >>> runs([1, 3, 4, 5, 9])
    '1, 3–5 and 9'
    """
    firsts = [number for number in numbers if number - 1 not in numbers]
    lasts = [number for number in numbers if number + 1 not in numbers]
    ranges = [f"{a}–{b}" if a < b else a for a, b in zip(firsts, lasts, strict=True)]
    return joined(ranges, most=len(ranges))
