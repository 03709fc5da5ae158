"""Keep a study's lock file true to the libraries that built its results.

Otherwise `./run` would give the next person other versions, and everything would be rebuilt.
"""

import sys
from importlib import metadata

from packaging.requirements import InvalidRequirement, Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name
from packaging.version import Version

from knnlab.tracking.receipts import LIBRARIES, library_version

LOCK = "requirements.lock"
_OLDEST_MINOR = 11
_PYTHON_NOTE = "# Pinned under "  # `run` tries the interpreter that this line names first


def pinned_versions(lock: str) -> dict[str, str]:
    """What the lock would install here.

    >>> pinned_versions("numpy==2.4.6\\nold==1.0 ; python_version < '3'\\n")
    {'numpy': '2.4.6'}
    """
    pins = filter(None, map(_pin_in_force, lock.splitlines()))
    return {pin.name: str(_versions_of(pin)[0]) for pin in pins if len(pin.specifier) == 1}


def own_pins(lock: str, *releases: str) -> str:
    r"""The lines for the libraries that none of these releases' locks has.

    >>> own_pins("numpy==2.0\nseaborn==0.13\n", "numpy==2.1\n")
    'seaborn==0.13\n'
    """
    known = {pin.name for pin in map(_parse_pin, "\n".join(releases).splitlines()) if pin}
    pins = {line: _parse_pin(line) for line in lock.splitlines()}
    return "".join(f"{line}\n" for line, pin in pins.items() if pin and pin.name not in known)


def pinned_to_installed(lock: str) -> str:
    """The lock, made to admit what is installed and to insist on it where results depend on it."""
    lines = lock.splitlines()
    moved = {
        pin: Version(installed)
        for pin in filter(None, map(_pin_in_force, lines))
        if (installed := library_version(pin.name))
        and not pin.specifier.contains(installed, prereleases=True)
    }
    if not moved:
        return lock
    strict = [pin.name for pin in moved if pin.name in LIBRARIES.values()]
    floor = max(map(_oldest_minor_for, strict), default=_OLDEST_MINOR)
    repinned = [f"{_PYTHON_NOTE}python3.{sys.version_info.minor}"]
    for line in lines:
        if (pin := _pin_in_force(line)) and pin in moved:
            repinned += _repinned(pin, Version(moved[pin].public), floor)
        elif not line.startswith(_PYTHON_NOTE):
            repinned.append(line)
    return "\n".join(repinned) + "\n"


def _repinned(pin: Requirement, installed: Version, floor: int) -> list[str]:
    def line(versions: str, *conditions: str) -> str:
        marker = " and ".join([f"({pin.marker})", *conditions] if pin.marker else conditions)
        return pin.name + versions + (f" ; {marker}" if marker else "")

    if pin.name not in LIBRARIES.values():
        # The lock also holds extras that are not installed here, which may need the old version.
        known = [*_versions_of(pin), installed]
        return [line(f">={min(known)},<={max(known)}")]
    if floor == _OLDEST_MINOR:
        return [line(f"=={installed}")]
    # An older Python cannot install these, but can still rebuild the study with the old pins.
    return [
        line(str(pin.specifier), f"python_version < '3.{floor}'"),
        line(f"=={installed}", f"python_version >= '3.{floor}'"),
    ]


def _oldest_minor_for(name: str) -> int:
    accepted = SpecifierSet(",".join(metadata.metadata(name).get_all("Requires-Python", [])))
    minors = range(_OLDEST_MINOR, sys.version_info.minor)
    return next((minor for minor in minors if f"3.{minor}.99" in accepted), sys.version_info.minor)


def _pin_in_force(line: str) -> Requirement | None:
    pin = _parse_pin(line)
    return pin if pin and (pin.marker is None or pin.marker.evaluate()) else None


def _parse_pin(line: str) -> Requirement | None:
    try:
        pin = Requirement(line.partition("#")[0])
    except InvalidRequirement:  # a comment, or an option for the installer
        return None
    pin.name = canonicalize_name(pin.name)
    return pin


def _versions_of(pin: Requirement) -> list[Version]:
    return [Version(bound.version.removesuffix(".*")) for bound in pin.specifier]
