"""Merge two people's edits of params.yaml: the values key by key, and the comments line by line."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from difflib import SequenceMatcher
from typing import Any, NamedTuple

from ruamel.yaml.error import YAMLError

from knnlab.errors import InputError
from knnlab.params.editing import with_setting, without_setting
from knnlab.params.loading import parse_yaml

_UNSET = object()


class _Edit(NamedTuple):
    """The base's lines from `start` up to `end` become `lines`."""

    start: int
    end: int
    lines: Sequence[str]


def merge_settings(base: str, ours: str, theirs: str) -> str:
    r"""The text with both sides' changes. Two different changes of one setting are an InputError.

    >>> merge_settings("a: {b: 1, c: 1}\n", "a: {b: 2, c: 1}\n", "a: {b: 1, c: 3} # new\n")
    'a: {b: 2, c: 3} # new\n'
    """
    conflicts: list[str] = []
    merged = _merge_values(*map(parse_yaml, (base, ours, theirs)), keys=(), conflicts=conflicts)
    if conflicts:
        raise InputError(f"both sides changed {'; '.join(conflicts)}")
    # Merged lines keep both sides' comments, but may not even be YAML.
    for text in (merge_lines(base, ours, theirs)[0], ours):
        with suppress(ValueError, YAMLError):
            for keys, value in _differences(parse_yaml(text), merged, ()):
                is_set = value is not _UNSET
                text = with_setting(text, keys, value) if is_set else without_setting(text, keys)
            if _same(parse_yaml(text), merged):
                return text
    raise InputError("both sides changed params.yaml, whose anchors or layout defeat a merge")


def merge_lines(base: str, ours: str, theirs: str) -> tuple[str, bool]:
    r"""The merged text, with our side where edits overlap, and whether none did.

    Unlike git's merge, it takes edits of adjacent lines, and additions at the same place.

    >>> merge_lines("a\nb\n", "A\nb\n", "a\nB\n")
    ('A\nB\n', True)
    """
    lines = _lines(base)
    edits, is_whole = list(_edits(lines, _lines(ours))), True
    for edit in _edits(lines, _lines(theirs)):
        met = [other for other in edits if other.start < edit.end and edit.start < other.end]
        if edit in edits:
            continue
        if not met:
            edits.append(edit)
            continue
        is_whole = False
        if met[0][:2] == edit[:2] and len(met[0].lines) == len(edit.lines) == 1:
            sides = lines[edit.start], met[0].lines[0], edit.lines[0]
            edits[edits.index(met[0])] = edit._replace(lines=[_with_their_comment(*sides)])
    for start, end, new in sorted(edits, key=lambda edit: edit[:2])[::-1]:
        lines[start:end] = new
    return "".join(lines), is_whole


def _lines(text: str) -> list[str]:
    return (text if text.endswith("\n") or not text else f"{text}\n").splitlines(keepends=True)


def _edits(old: list[str], new: list[str]) -> Iterator[_Edit]:
    for kind, start, end, first, last in SequenceMatcher(None, old, new, False).get_opcodes():
        if kind == "replace" and end - start == last - first:
            for step in range(end - start):
                yield _Edit(start + step, start + step + 1, [new[first + step]])
        elif kind != "equal":
            yield _Edit(start, end, new[first:last])


def _with_their_comment(*lines: str) -> str:
    """Our line, with their comment if only they changed that."""
    parts = (re.split(r"(?= #|\r?\n)", line, maxsplit=1) for line in lines)
    (_, base), (setting, ours), (_, theirs) = parts
    return setting + (theirs if ours == base else ours)


def _merge_values(
    base: Any, ours: Any, theirs: Any, *, keys: tuple[Any, ...], conflicts: list[str]
) -> Any:
    if _same(base, theirs) or _same(ours, theirs):
        return ours
    if _same(base, ours):
        return theirs
    if not (isinstance(ours, dict) and isinstance(theirs, dict)):
        name = ".".join(map(str, keys))
        conflicts.append(f"{name} (yours is {_shown(ours)}, theirs is {_shown(theirs)})")
        return ours
    sides = (base if isinstance(base, dict) else {}, ours, theirs)
    merged = {
        key: _merge_values(
            *(side.get(key, _UNSET) for side in sides), keys=(*keys, key), conflicts=conflicts
        )
        for key in ours | theirs
    }
    return {key: value for key, value in merged.items() if value is not _UNSET}


def _differences(
    found: Any, wanted: Any, keys: tuple[Any, ...]
) -> Iterator[tuple[tuple[Any, ...], Any]]:
    if isinstance(found, dict) and isinstance(wanted, dict):
        for key in wanted | found:
            yield from _differences(found.get(key, _UNSET), wanted.get(key, _UNSET), (*keys, key))
    elif not _same(found, wanted):
        yield keys, wanted


def _same(one: Any, other: Any) -> bool:
    if isinstance(one, dict) and isinstance(other, dict):
        return one.keys() == other.keys() and all(_same(one[key], other[key]) for key in one)
    return _shown(one) == _shown(other)  # as text, because Python takes True for 1


def _shown(value: Any) -> str:
    return "removed" if value is _UNSET else json.dumps(value, ensure_ascii=False, default=str)
