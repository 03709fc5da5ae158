"""Make Python check the study's cached bytecode by content.

By default it checks only the source's size and its date in whole seconds, so after a quick edit a
job could run the old code while its receipt names the new.
"""

from contextlib import suppress
from importlib.util import MAGIC_NUMBER, cache_from_source
from pathlib import Path

_CHECKED_BY_HASH = MAGIC_NUMBER + (0b11).to_bytes(4, "little")  # the header of PEP 552


def check_by_content(source: Path) -> None:
    cached = Path(cache_from_source(source))
    with suppress(OSError):
        if not (cached.exists() and cached.read_bytes().startswith(_CHECKED_BY_HASH)):
            # The hash is wrong, so the next import compiles anew, and keeps this kind of check.
            cached.parent.mkdir(parents=True, exist_ok=True)
            cached.write_bytes(_CHECKED_BY_HASH + bytes(8))
