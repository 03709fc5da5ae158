"""Fonts for the characters that the style's own font lacks, such as Chinese ones."""

import logging
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from importlib.resources import files

from matplotlib.figure import Figure
from matplotlib.font_manager import (
    FontEntry,
    FontProperties,
    findfont,
    findSystemFonts,
    fontManager,
)
from matplotlib.ft2font import FT2Font
from matplotlib.text import Text

_MOST_QUOTED = 12  # characters, in a warning


def add_fallback_fonts(figure: Figure) -> None:
    """Give the figure's text the fonts that it needs, and warn of a character that none has."""
    texts = figure.findobj(Text)
    written = {character for text in texts for character in text.get_text()}
    missing = set(filter(str.isprintable, written)) - _characters(findfont(FontProperties()))
    families = []
    for path in _font_files() if missing else []:
        if found := missing & _characters(path):
            families.append(_family(path))
            if not (missing := missing - found):
                break
    for text in texts:
        text.set_fontfamily([*text.get_fontfamily(), *families])
    if missing:
        _warn("".join(sorted(missing)[:_MOST_QUOTED]))


def _font_files() -> Iterator[str]:
    """Ours comes first, so that Chinese, Japanese and Korean look the same on every machine."""
    yield str(files("noto_cjk_sans_jp_regular") / "NotoSansCJKjp-Regular.otf")
    yield from sorted(findSystemFonts(), key=lambda path: ("regular" not in path.lower(), path))


def _characters(path: str) -> set[str]:
    with suppress(OSError, RuntimeError):  # a file that FreeType cannot read
        font = FT2Font(str(path))
        # The "last resort" font has a box for every character.
        if font.scalable and "lastresort" not in font.postscript_name.lower():
            return set(map(chr, font.get_charmap()))
    return set()


@cache
def _family(path: str) -> str:
    """Register the file as a family of its own, which serves for bold text too."""
    name = f"Fallback {len(fontManager.ttflist)}"
    for weight in (400, 700):
        fontManager.ttflist.append(FontEntry(path, name=name, weight=weight, size="scalable"))
    return name


@cache
def _warn(characters: str) -> None:
    logging.getLogger("knnlab").warning(
        "warning: no font here can draw %s, so figures show boxes; install a Noto font for that "
        "script, and draw them again",
        characters,
    )
