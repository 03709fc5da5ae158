"""Keep a study's lock file true to the libraries that built its results.

Otherwise `./run` would give the next person other versions, and everything would be rebuilt.
"""

import sys
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name
from packaging.version import Version

from knnlab.tracking.receipts import library_version

LOCK = "requirements.lock"
_OLDEST_MINOR = 11
_PYTHON_NOTE = "# Pinned under "  # `run` tries the interpreter that this line names first


def pinned_versions(lock: str) -> dict[str, str]:
    """What the lock would install here.

    >>> pinned_versions("numpy==2.4.6\\nold==1.0 ; python_version < '3'\\n")
    {'numpy': '2.4.6'}
    """
    return {pin.name: _version_of(pin) for pin in map(_pin_in_force, lock.splitlines()) if pin}


def pin_installed(root: Path) -> None:
    """Pin the installed version of all that the lock names.

    If those need a newer Python than knnlab does, the old pins stay for the older Pythons.
    """
    lock = (root / LOCK).read_text(encoding="utf-8")
    moved = {
        name: Version(installed).public
        for name, pinned in pinned_versions(lock).items()
        if (installed := library_version(name)) and Version(installed).public != pinned
    }
    if not moved:
        return
    floor = max(map(_oldest_minor_for, moved))
    lines = [f"{_PYTHON_NOTE}python3.{sys.version_info.minor}"]
    for line in lock.splitlines():
        pin = _pin_in_force(line)
        if pin and pin.name in moved:
            lines += _repinned(pin, moved[pin.name], floor)
        elif not line.startswith(_PYTHON_NOTE):
            lines.append(line)
    (root / LOCK).write_text("\n".join(lines) + "\n", encoding="utf-8")


def _repinned(pin: Requirement, version: str, floor: int) -> list[str]:
    def line(version: str, *conditions: str) -> str:
        marker = " and ".join([f"({pin.marker})", *conditions] if pin.marker else conditions)
        return f"{pin.name}=={version}" + (f" ; {marker}" if marker else "")

    if floor == _OLDEST_MINOR:
        return [line(version)]
    return [
        line(_version_of(pin), f"python_version < '3.{floor}'"),
        line(version, f"python_version >= '3.{floor}'"),
    ]


def _oldest_minor_for(name: str) -> int:
    accepted = SpecifierSet(",".join(metadata.metadata(name).get_all("Requires-Python", [])))
    minors = range(_OLDEST_MINOR, sys.version_info.minor)
    return next((minor for minor in minors if f"3.{minor}.99" in accepted), sys.version_info.minor)


def _pin_in_force(line: str) -> Requirement | None:
    text = line.partition("#")[0].strip()
    if "==" not in text.partition(";")[0]:
        return None
    pin = Requirement(text)
    pin.name = canonicalize_name(pin.name)
    return pin if pin.marker is None or pin.marker.evaluate() else None


def _version_of(pin: Requirement) -> str:
    return next(iter(pin.specifier)).version
