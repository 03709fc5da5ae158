"""Users' text and large numbers, made short enough for a figure."""

from collections import Counter
from collections.abc import Iterable

SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def shorten(label: object, width: int = 18) -> str:
    """One line of at most `width` characters. The middle goes, since names often differ at an end.

    >>> shorten("mean fractal\\ndimension", 15)
    'mean fr…mension'
    """
    text = " ".join("".join(c if c.isprintable() else " " for c in str(label)).split())
    if len(text) <= width:
        return text
    return f"{text[: width // 2]}…{text[len(text) - (width - 1) // 2 :]}"


def shorten_all(labels: Iterable[object], width: int = 18) -> list[str]:
    """As `shorten`, with a number after any that would otherwise look alike.

    >>> shorten_all(["stage one tumour", "stage two tumour", "none"], 9)
    ['stag…mour (1)', 'stag…mour (2)', 'none']
    """
    short = [shorten(label, width) for label in labels]
    uses = Counter(short)
    return [f"{text} ({n})" if uses[text] > 1 else text for n, text in enumerate(short, start=1)]


def superscript(number: int) -> str:
    return str(number).translate(SUPERSCRIPTS)


def power_of_ten(exponent: int) -> str:
    """
    >>> power_of_ten(-36)
    '10⁻³⁶'
    """
    return f"10{superscript(exponent)}"
