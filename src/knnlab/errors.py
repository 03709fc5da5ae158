"""The one kind of error that users see without a traceback."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches

_MOST_LISTED = 8


class InputError(ValueError):
    """Bad input. The message is one line that names the cause and the cure."""


@contextmanager
def in_setting(key: str) -> Iterator[None]:
    """Start the message of an InputError with the setting that caused it."""
    try:
        yield
    except InputError as error:
        raise InputError(f"params.yaml: {key}: {error}") from None


def suggest(name: str, known: Iterable[str]) -> str:
    """The cure for an unknown name: the nearest known one, or else the choices.

    >>> suggest("sead", ["dataset", "seed"])
    "did you mean 'seed'?"
    >>> suggest("colour", ["dataset", "seed"])
    "choose from 'dataset', 'seed'"
    """
    by_folded = {choice.casefold(): choice for choice in known}
    if nearest := get_close_matches(name.casefold(), by_folded, n=1):
        return f"did you mean {by_folded[nearest[0]]!r}?"
    choices = [repr(choice) for choice in by_folded.values()]
    more = ", ..." if len(choices) > _MOST_LISTED else ""
    return f"choose from {', '.join(choices[:_MOST_LISTED])}{more}"
