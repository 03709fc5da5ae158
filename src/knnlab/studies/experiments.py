"""A chapter for an experiment of the user's own, made from whatever files it wrote."""

import ast
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from knnlab.results.blocks import Block, Bullets, Chapter, Figure, Paragraph, Table
from knnlab.results.paths import table_path
from knnlab.results.store import FigureNote, Store
from knnlab.results.wording import capital

_MOST_ROWS = 30


class Experiment(NamedTuple):
    job: str
    script: str
    outputs: list[str]


def experiment_chapter(store: Store, experiment: Experiment) -> Chapter:
    """The script's docstring, then its PNG figures, its metrics and the top of its tables."""
    about = ast.get_docstring(ast.parse(store.source(experiment.script).read_bytes()))
    blocks: list[Block] = [Paragraph(text) for text in (about or "").split("\n\n") if text]
    paths = [Path(path) for path in experiment.outputs]
    indexes = [path for path in paths if path.match("_*.json")]
    notes = {
        index.with_name(f"{note['name']}.png"): FigureNote(**note)
        for index in indexes
        if index.is_relative_to("figures")
        for note in store.read_json(index.as_posix())
    }
    others = []
    for path in sorted(set(paths) - set(indexes), key=lambda path: (path.suffix != ".png", path)):
        file, title = store.source(path.as_posix()), _as_words(path.stem)
        if path.suffix == ".png":
            note = notes.get(path, FigureNote(path.stem, title, "", title, path.stem))
            numbers = Path(table_path(Path(*path.parts[1:-1]).as_posix(), note.table))
            svg, csv = (
                store.source(beside.as_posix()).read_bytes() if beside in paths else None
                for beside in (path.with_suffix(".svg"), numbers)
            )
            blocks.append(Figure(note, file.read_bytes(), svg, csv))
        elif path.suffix == ".json" and path.is_relative_to("reports/metrics"):
            rows = _leaves(store.read_json(path.as_posix()), "")
            blocks.append(
                Table(
                    path.as_posix(), pd.DataFrame(rows, columns=["Metric", "Value"], dtype=object)
                )
            )
        elif path.suffix == ".csv" and (top := _top_of(file)) is not None:
            cut = f", first {_MOST_ROWS} rows" if len(top) > _MOST_ROWS else ""
            blocks.append(Table(f"{path.as_posix()}{cut}", top.head(_MOST_ROWS), missing=""))
        elif path.with_suffix(".png") not in paths:
            others.append(f"Also written: {path.as_posix()}")
    if others:
        blocks.append(Bullets(others))
    return Chapter(_as_words(experiment.job), blocks, rules=[experiment.job.partition("/")[0]])


def _top_of(file: Path) -> pd.DataFrame | None:
    try:
        return pd.read_csv(file, nrows=_MOST_ROWS + 1)
    except ValueError:  # the report must not fail for a file that is no table
        return None


def _as_words(name: str) -> str:
    return capital(name.replace("_", " ").replace("/", ": "))


def _leaves(value: Any, name: str) -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _leaves(item, f"{name}.{key}".lstrip("."))
    else:
        yield name, ", ".join(map(str, value)) if isinstance(value, list) else value
