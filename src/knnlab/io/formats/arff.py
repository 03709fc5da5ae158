"""Weka's ARFF, dense or sparse. SciPy's reader takes neither sparse rows nor strings."""

import io
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

from knnlab.errors import InputError
from knnlab.io.parsing.grid import Grid, Record, grid_of

_QUOTED = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.+)", re.IGNORECASE)
_FIELD = re.compile(rf"(?:^|,)((?:{_QUOTED}|[^,%])*)|%.*")


def read_arff(text: bytes) -> Grid:
    stripped = map(str.strip, io.TextIOWrapper(io.BytesIO(text), encoding="utf-8"))
    lines = ((number, line) for number, line in enumerate(stripped, 1) if line[:1] not in "%")
    names: list[str] = []
    omitted: list[str] = []  # what a sparse row means by leaving each column out
    nominal: set[int] = set()
    for number, line in lines:
        if line.lower().startswith("@data"):
            records = chain([(number, names)], _records(lines, omitted))
            return replace(grid_of(records), separator=",", declared_categorical=frozenset(nominal))
        if attribute := _ATTRIBUTE.match(line):
            name, kind = attribute.groups()
            if kind.lower().startswith("relational"):
                raise InputError(f"row {number}: relational attributes are not read; flatten it")
            if is_nominal := kind.startswith("{"):
                nominal.add(len(names))
            names.append(_unquoted(name))
            omitted.append(_unquoted(_fields(kind.strip("{}"))[0]) if is_nominal else "0")
    raise InputError("the ARFF file has no @data line; put one above the rows")


def _records(lines: Iterator[tuple[int, str]], omitted: list[str]) -> Iterator[Record]:
    for number, line in lines:
        if not line.startswith("{"):
            plain = not re.search("['\"%?]", line)
            yield number, line.split(",") if plain else [*map(_unquoted, _fields(line))]
            continue
        cells = omitted.copy()
        for entry in filter(str.strip, _fields(line[1:].removesuffix("}"))):
            try:
                column, value = entry.split(maxsplit=1)
                cells[int(column)] = _unquoted(value)
            except (ValueError, IndexError):
                raise InputError(
                    f"row {number}: {entry!r} is not a column's index and a value; correct it"
                ) from None
        yield number, cells


def _fields(line: str) -> list[str]:
    return [field[1] for field in _FIELD.finditer(line) if field[1] is not None]


def _unquoted(field: str) -> str:
    field = field.strip()
    if re.fullmatch(_QUOTED, field):
        return re.sub(r"\\(.)", r"\1", field[1:-1])
    return "" if field == "?" else field
