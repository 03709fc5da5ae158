"""Change one setting in the text of params.yaml, and not a character besides.

Loading and dumping would keep the comments, but redo the indentation, spacing and line ends.
"""

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode

_RESERVED = {"true", "false", "null", "yes", "no", "on", "off", "y", "n"}


def with_setting(text: str, keys: Sequence[Any], value: Any) -> str:
    r"""The text with `value` at the nested `keys`.

    >>> print(with_setting("datasets: {} # mine\n", ["datasets", "a"], {"target": "1"}), end="")
    datasets: # mine
      a: {target: "1"}
    """
    node = YAML(typ="safe", pure=True).compose(text)
    parent_key = None
    for depth, key in enumerate(keys):
        entries = node.value if isinstance(node, MappingNode) else []
        found = [entry for entry in entries if entry[0].value == str(key)]
        if not found:
            return _insert(text, node, parent_key, keys[depth:], value)
        parent_key, node = found[0]
    assert parent_key is not None
    return f"{text[: parent_key.end_mark.index]}: {_flow(value)}{text[_end(parent_key, node) :]}"


def without_setting(text: str, keys: Sequence[Any]) -> str:
    r"""The text without the setting at the nested `keys`, which must be there.

    >>> without_setting("a: {b: 1, c: 2} # mine\nd: 3\n", ["a", "c"])
    'a: {b: 1} # mine\nd: 3\n'
    """
    node = YAML(typ="safe", pure=True).compose(text)
    for key in keys:
        parent, entries = node, node.value
        at = [name.value for name, _ in entries].index(str(key))
        node = entries[at][1]
    start, end = entries[at][0].start_mark.index, _end(*entries[at])
    if len(entries) == 1 and len(keys) > 1:
        return with_setting(text, keys[:-1], {})
    if not parent.flow_style:
        start, end = text.rfind("\n", 0, start) + 1, f"{text}\n".index("\n", end) + 1
    elif at:
        start = _end(*entries[at - 1])
    else:
        end = entries[1][0].start_mark.index
    return text[:start] + text[end:]


def _insert(text: str, node: Any, key: Node | None, keys: Sequence[str], value: Any) -> str:
    """Put the new keys last in `node`, the value of `key` or else the whole file."""
    entries = node.value if isinstance(node, MappingNode) else []
    if entries and node.flow_style:
        for inner in reversed(keys):
            value = {inner: value}
        end = _end(*entries[-1])
        return f"{text[:end]}, {_flow(value)[1:-1]}{text[end:]}"
    if entries:
        after, indent = _end(*entries[-1]), entries[0][0].start_mark.column
    elif key is not None:
        after, indent = key.end_mark.index, key.start_mark.column + 2
        text = f"{text[:after]}:{text[_end(key, node) :]}"
    else:
        after, indent = len(text.rstrip()), 0
    newline = "\r\n" if "\r\n" in text else "\n"
    lines = [f"{' ' * (indent + 2 * depth)}{_flow(inner)}:" for depth, inner in enumerate(keys)]
    place = (text + newline).index(newline, after)
    added = newline.join(["", *lines]) + f" {_flow(value)}"
    return text[:place] + added + (text[place:] or newline)


def _end(key: Node, node: Any) -> int:
    """Where an entry's last character ends. The parser counts what follows a block into it."""
    while not isinstance(node, ScalarNode) and not node.flow_style:
        key, node = node.value[-1] if isinstance(node, MappingNode) else (key, node.value[-1])
    if node.start_mark.index == node.end_mark.index:  # nothing follows the colon
        return key.end_mark.index + 1
    return node.end_mark.index


def _flow(value: Any) -> str:
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{_flow(key)}: {_flow(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_flow, value))}]"
    if not isinstance(value, str):
        return json.dumps(value, default=str)
    is_word = re.fullmatch(r"[^\W\d_][\w./-]*", value) and value.lower() not in _RESERVED
    return value if is_word else json.dumps(value, ensure_ascii=False)
