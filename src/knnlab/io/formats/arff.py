"""Weka's ARFF. No library reads all of it: SciPy's lacks sparse rows, and liac-arff dates."""

import io
import re
from collections.abc import Iterator
from typing import NamedTuple

from knnlab.errors import InputError
from knnlab.io.cells import MISSING, WORD
from knnlab.io.grid import Grid, Record, tabulate
from knnlab.io.limits import check_shape
from knnlab.io.names import quoted, tidy
from knnlab.io.source import Source, Unfit

# As in Weka, commas and white space both separate, and `%` starts a comment.
_TOKEN = re.compile(r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|%.*|[{}]|[^\s,{}%]+""")
_NEEDS_TOKENS = re.compile(r"""['"%{]""")
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|.)")
_TYPES = {"numeric", "real", "integer", "string", "date", "{"}


class _Attribute(NamedTuple):
    name: str
    type: str
    categories: list[str]

    @property
    def omitted(self) -> str:
        """What a sparse row means by leaving the attribute out."""
        if self.categories:
            return self.categories[0]
        return "" if self.type in {"string", "date"} else "0"


def read_arff(text: bytes) -> Source:
    numbered = enumerate(io.TextIOWrapper(io.BytesIO(text), encoding="utf-8"), start=1)
    lines = ((number, tokens) for number, line in numbered if (tokens := _tokens(line)))
    attributes = _attributes(lines)
    check_shape(text.count(b"\n") - len(attributes) - 2, len(attributes))
    grid = Grid.of(*tabulate(_records(lines, attributes)))
    if not len(grid.rows):
        return Source([])
    columns = [grid.column(at, attribute.name) for at, attribute in enumerate(attributes)]
    for column, (_, kind, categories) in zip(columns, attributes, strict=True):
        if kind not in {"{", "string", "date"}:
            column.declared = "numeric"
            continue
        column.declared = "categorical" if kind == "{" else "string"
        column.unfit = Unfit.DATES if kind == "date" else None
        column.kinds[column.kinds == MISSING] = WORD
        if kind == "{" and (odd := set(column.spellings.texts) - {"", *map(tidy, categories)}):
            faulty = column.written() == min(odd)
            raise column.refusal(faulty, "is not declared", "add it to the @attribute line")
    weights = grid.column(len(attributes), "instance weight")
    weights.unfit = Unfit.WEIGHT
    return Source([*columns, weights] if (weights.values != 1).any() else columns)


def _tokens(line: str) -> list[str]:
    if not _NEEDS_TOKENS.search(line):
        return line.replace(",", " ").split()
    return [token for token in _TOKEN.findall(line) if token[0] != "%"]


def _value(token: str) -> str:
    if token[0] in "'\"" and token[1:].endswith(token[0]):
        return _ESCAPE.sub(_unescaped, token[1:-1])
    return "" if token == "?" else token


def _unescaped(escape: re.Match[str]) -> str:
    code = escape[1]
    if len(code) > 1:
        return chr(int(code[1:], 16)).encode(errors="replace").decode()
    return " " if code in "nrt" else code


def _attributes(lines: Iterator[Record]) -> list[_Attribute]:
    attributes: list[_Attribute] = []
    for number, (keyword, *rest) in lines:
        if keyword.lower() == "@data":
            return attributes
        if keyword.lower() == "@attribute" and rest:
            name, kind = _value(rest[0]), "".join(rest[1:2]).lower().partition("[")[0]
            if kind not in _TYPES:
                raise InputError(
                    f"row {number}: attribute {name!r} has the type {quoted(kind)}, which is not "
                    "read; make it numeric, nominal, string or date"
                )
            listed = [token for token in rest[2:] if token != "}"] if kind == "{" else []
            attributes.append(_Attribute(name, kind, list(map(_value, listed))))
    raise InputError("the ARFF file has no @data line; put one above the rows")


def _records(lines: Iterator[Record], attributes: list[_Attribute]) -> Iterator[Record]:
    """Each row's values, and last its weight."""
    omitted = [attribute.omitted for attribute in attributes]
    for number, tokens in lines:
        weight = "1"
        if len(tokens) > 3 and (tokens[-3], tokens[-1]) == ("{", "}"):
            tokens, weight = tokens[:-3], tokens[-2]
        if tokens[0] == "{":
            cells = omitted.copy()
            try:
                for index, token in zip(tokens[1:-1:2], tokens[2:-1:2], strict=True):
                    cells[int(index)] = _value(token)
            except (ValueError, IndexError):
                raise InputError(
                    f"row {number} is not pairs of an attribute's index and a value; correct it"
                ) from None
        else:
            cells = list(map(_value, tokens))
        if len(cells) != len(attributes):
            raise InputError(
                f"row {number} has {len(cells)} values for {len(attributes)} attributes; write ? "
                "for a missing one, and put quotes around any that holds a space"
            )
        yield number, [*cells, weight]
