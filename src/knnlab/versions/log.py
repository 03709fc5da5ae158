"""Chosen metrics across all snapshots."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from knnlab.errors import InputError, suggest
from knnlab.plots.curves import draw_curve, whole_ticks
from knnlab.plots.drawing import Drawing, new_figure
from knnlab.plots.labels import shorten
from knnlab.results.blocks import Table
from knnlab.results.wording import joined
from knnlab.versions.cache import Cache
from knnlab.versions.diff import Change, changed_code, changed_tables, changes
from knnlab.versions.history import SNAPSHOT, tags_of
from knnlab.versions.noise import ERROR_SUFFIXES, NOISE_WIDTH, is_number, seed_sd
from knnlab.versions.tools import require_versioning
from knnlab.versions.version import SavedVersion, flatten
from knnlab.versions.wording import brief, metric_name, setting_change

_MOST_LEVEL_LABELS = 3
_MOST_LABELS = 16  # more snapshots than this are not each named under the plot


@dataclass(frozen=True)
class Entry:
    """One snapshot. `settings`, `data` and `code` are what changed since the one before."""

    name: str
    date: str
    message: str
    commit: str
    values: dict[str, Any]  # None where the snapshot lacks the metric
    seed_sd: dict[str, float | None]
    settings: list[Change]
    data: list[str]
    code: list[str]

    @property
    def causes(self) -> list[str]:
        settings = [setting_change(change) for change in self.settings]
        return [*settings, *self.data, *(["code"] if self.code else [])]


def read_log(root: Path, metrics: Sequence[str]) -> list[Entry]:
    """Oldest first. A metric is named as in `section_A1.best_k`."""
    require_versioning(root)
    entries, cache, before = [], Cache.of(root), None
    known: set[str] = set()
    for tag in (tag for tag in tags_of(root) if tag.is_snapshot):
        version = SavedVersion(root, tag.name, cache)
        before = before or version
        values = flatten(version.metrics)
        keys = {".".join(key): key for key in values}
        known |= keys.keys()
        found = {name: keys.get(name, (name,)) for name in metrics}
        entries.append(
            Entry(
                name=tag.name,
                date=tag.date,
                message=tag.subject.removeprefix(f"{SNAPSHOT} {tag.name}").removeprefix(": "),
                commit=tag.commit,
                values={name: values.get(key) for name, key in found.items()},
                seed_sd={n: seed_sd(key, values, version.settings) for n, key in found.items()},
                settings=changes(before.settings, version.settings),
                data=[table.name for table in changed_tables(before, version)],
                code=changed_code(root, before, version),
            )
        )
        before = version
    if not entries:
        raise InputError("there is no snapshot yet; save one with `knnlab snapshot NAME`")
    for name in metrics:
        if name not in known:
            names = [each for each in sorted(known) if not each.endswith(ERROR_SUFFIXES)]
            names.sort(key=len)
            whole = [repr(each) for each in names if f".{name}." in f".{each}."]
            cure = (
                f"name one such as {joined(whole, 'or', most=8)}" if whole else suggest(name, names)
            )
            raise InputError(f"no snapshot has the metric {name!r}; {cure}")
    return entries


def log_table(entries: Sequence[Entry]) -> Table:
    def cell(entry: Entry, metric: str) -> str:
        sd = entry.seed_sd[metric]
        return brief(entry.values[metric]) + (f" ± {NOISE_WIDTH * sd:.2g}" if sd else "")

    rows = [
        {"snapshot": entry.name, "date": entry.date[:10]}
        | {metric: cell(entry, metric) for metric in entry.values}
        | {"changed": joined(entry.causes, most=4)}
        for entry in entries
    ]
    caption = "Snapshots, oldest first; ± is twice the standard deviation over new seeds"
    return Table(caption, pd.DataFrame(rows))


def plot_log(entries: Sequence[Entry], suffix: str) -> bytes:
    """A panel for each metric, above the snapshots' names and what changed in each."""
    metrics, places = list(entries[0].values), np.arange(len(entries))
    has_noise = any(sd for entry in entries for sd in entry.seed_sd.values())
    title = "Each snapshot" + (", and how far a new seed would move it" if has_noise else "")
    step = math.ceil(len(entries) / _MOST_LABELS)
    size = (12, 3.5 + 2.3 * len(metrics))
    figure, panels = new_figure(title, len(metrics), size=size, sharex=True, squeeze=False)
    for axes, metric in zip(panels.flat, metrics, strict=True):
        values = [entry.values[metric] for entry in entries]
        present = [value for value in values if value is not None]
        if not all(map(is_number, present)):
            levels = list(dict.fromkeys(map(brief, present)))
            values = [None if value is None else levels.index(brief(value)) for value in values]
            axes.set_yticks(range(len(levels)), levels)
        elif all(isinstance(value, int) for value in present):
            whole_ticks(axes.yaxis, most=5)
        noise = [NOISE_WIDTH * (entry.seed_sd[metric] or 0) for entry in entries]
        draw_curve(axes, places, np.array(values, dtype=float), noise, bars=True).set_markevery(1)
        for place, value, entry in list(zip(places, values, entries, strict=True))[::step]:
            if is_number(entry.values[metric]):
                beside = {"xytext": (7, 7), "textcoords": "offset points", "fontsize": "x-small"}
                axes.annotate(brief(value, 3), (place, value), **beside)
        axes.set_title(metric_name(metric), loc="left", fontsize="medium")
        axes.margins(x=0.08, y=0.2)
    labels = [
        f"{shorten(entry.name, 24)}\n{shorten(joined(entry.causes, most=1), 44)}".strip()
        for entry in entries[::step]
    ]
    axes.set_xticks(places[::step], labels, fontsize="small")
    if len(labels) > _MOST_LEVEL_LABELS:
        for label in axes.get_xticklabels():
            label.set(rotation=50, rotation_mode="anchor", ha="right", fontsize="x-small")
    return Drawing("log", figure, title, title).render([suffix])[suffix]
