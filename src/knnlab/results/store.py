"""Read and write a study's metrics, tables and figures."""

import json
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import pandas as pd

from knnlab.results.paths import figure_index, figure_path, metrics_path, table_index, table_path
from knnlab.results.spreadsheet import column_kinds, read_csv, to_csv

Tables = dict[str, pd.DataFrame]
Metrics = dict[str, Any]


@dataclass(frozen=True)
class FigureNote:
    """The words that go with a figure. `table` names the CSV that holds its numbers.

    `function` is the dotted name of the function that drew it.
    """

    name: str
    title: str
    caption: str
    alt: str
    table: str
    function: str = ""


class Picture(Protocol):
    @property
    def note(self) -> FigureNote: ...

    def render(self, formats: Sequence[str]) -> dict[str, bytes]: ...


def metrics_json(metrics: Metrics) -> str:
    """Floats keep 6 significant digits, so that machines agree; an undefined one is null.

    >>> json.loads(metrics_json({"recall": 2 / 3, "precision": math.nan}))
    {'recall': 0.666667, 'precision': None}
    """
    return _as_json(_rounded(metrics))


def _rounded(value: Any) -> Any:
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): _rounded(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_rounded(item) for item in value]
    if isinstance(value, float):
        return float(f"{value:.6g}") if math.isfinite(value) else None
    return value


def _as_json(value: Any) -> str:
    return json.dumps(value, indent=2, ensure_ascii=False) + "\n"


class Store:
    """The results under one folder. Paths are relative to it, with forward slashes.

    Tables and figures are written in groups: `study` is the group's folder, and `part` tells
    apart the jobs that share one. Each group has an index, `_<part>.json`.
    """

    def __init__(self, root: Path) -> None:
        self.root = root

    def source(self, path: str) -> Path:
        """The place to read `path` from."""
        return self.root / path

    def destination(self, path: str) -> Path:
        """The place to write `path` to."""
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        return file

    def write(self, path: str, content: str | bytes) -> None:
        self.destination(path).write_bytes(
            content.encode() if isinstance(content, str) else content
        )

    def write_json(self, path: str, value: Any) -> None:
        self.write(path, _as_json(value))

    def read_json(self, path: str) -> Any:
        return json.loads(self.source(path).read_bytes())

    def write_metrics(self, name: str, metrics: Metrics) -> None:
        self.write(metrics_path(name), metrics_json(metrics))

    def read_metrics(self, name: str) -> Metrics:
        return self.read_json(metrics_path(name))

    def write_tables(self, study: str, tables: Tables, part: str = "index") -> None:
        for name, table in tables.items():
            self.write(table_path(study, name), to_csv(table, float_format="%.10g"))
        index = {name: column_kinds(table) for name, table in tables.items()}
        self.write_json(table_index(study, part), index)

    def read_tables(self, study: str, *parts: str) -> Tables:
        return {
            name: read_csv(self.source(table_path(study, name)), kinds)
            for part in parts or ["index"]
            for name, kinds in self.read_json(table_index(study, part)).items()
        }

    def read_table(self, study: str, name: str, part: str = "index") -> pd.DataFrame:
        kinds = self.read_json(table_index(study, part))[name]
        return read_csv(self.source(table_path(study, name)), kinds)

    def write_figures(
        self, study: str, pictures: Iterable[Picture], formats: Sequence[str], part: str = "index"
    ) -> None:
        index = []
        for picture in pictures:
            for suffix, content in picture.render(formats).items():
                self.write(figure_path(study, picture.note.name, suffix), content)
            index.append(asdict(picture.note))
        self.write_json(figure_index(study, part), index)

    def read_figure_notes(self, study: str, *parts: str) -> dict[str, FigureNote]:
        return {
            note["name"]: FigureNote(**note)
            for part in parts or ["index"]
            for note in self.read_json(figure_index(study, part))
        }
