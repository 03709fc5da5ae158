"""The prototype exercise: what each column adds to each distance, and a map of the points."""

import math
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from knnlab.plots.drawing import Drawing, new_figure
from knnlab.plots.labels import shorten, shorten_all
from knnlab.plots.regions import draw_classes
from knnlab.plots.style import ink, look, muted, paper
from knnlab.results.store import Tables

_MOST_ROWS, _MOST_PROTOTYPES = 8, 3
_FILLS = [("C5", ""), ("C4", "//"), ("C2", ".."), ("C3", "xx"), ("C0", "--")]
_STEPS = {
    "rows": "a, b. To the rows",
    "prototypes": "d. To the prototypes",
    "weighted": "e. Normalised, weighted",
}


def exercise_drawings(tables: Tables) -> list[Drawing]:
    answers = tables["answers"].set_index("part")["answer"]
    drawings = [_terms(tables["terms"], answers)]
    if "plane" in tables:
        drawings.append(_plane(tables, answers))
    return drawings


def _terms(terms: pd.DataFrame, answers: pd.Series) -> Drawing:
    before, after = shorten(answers["d"], 30), shorten(answers["e"], 30)
    change = (
        f"leave the answer at “{before}”"
        if answers["d"] == answers["e"]
        else f"turn “{before}” into “{after}”"
    )
    figure, whole = new_figure(f"Normalising and weighting {change}")
    whole.remove()
    panels = figure.subplot_mosaic([["rows", "prototypes"], ["rows", "weighted"]])
    names = terms["column"].unique().tolist()
    shown = shorten_all(names, 12)
    if len(names) > len(_FILLS):
        share = terms["term"] / terms.groupby("step")["term"].transform("sum")
        names = share.groupby(terms["column"]).sum().nlargest(len(_FILLS) - 1).index.tolist()
        shown = [*shorten_all(names, 12), "the rest"]
    fill = terms["column"].map({name: index for index, name in enumerate(names)}).fillna(len(names))
    for step, steps_terms in terms.assign(fill=fill).groupby("step"):
        _draw_bars(panels[step], steps_terms, of_rows=step == "rows")
        panels[step].set_title(_STEPS[step])
    keys = [
        Patch(facecolor=color, hatch=hatch, edgecolor=paper(), label=f"from {name}")
        for name, (color, hatch) in zip(shown, _FILLS, strict=False)
    ]
    spacing: dict[str, Any] = {"ncols": len(keys), "columnspacing": 1, "handletextpad": 0.4}
    figure.legend(handles=keys, loc="outside lower center", **spacing)
    return Drawing(
        "terms",
        figure,
        "Each bar is a squared distance from the query, split into what each column adds; the "
        f"nearest are shown. By prototype the answer is “{answers['d']}” in the table's own "
        f"units, and “{answers['e']}” once the columns are normalised and weighted.",
        "Three charts of stacked bars: squared distances from the query to the nearest rows, to "
        "the prototypes, and to the prototypes after normalising and weighting.",
    )


def _draw_bars(axes: Axes, terms: pd.DataFrame, of_rows: bool) -> None:
    stacks = terms.groupby(["number", "class", "fill"])["term"].sum().unstack()
    totals = stacks.sum(axis="columns").nsmallest(_MOST_ROWS if of_rows else _MOST_PROTOTYPES)
    stacks, places = stacks.loc[totals.index], range(len(totals))
    starts = stacks.cumsum(axis="columns") - stacks
    for fill, (color, hatch) in zip(stacks, _FILLS, strict=False):
        bars = axes.barh(
            places, stacks[fill], 0.6, starts[fill], color=color, hatch=hatch, edgecolor=paper()
        )
    axes.bar_label(bars, [_short(total) for total in totals], padding=4)
    names = [
        f"row {number} ({shorten(label, 8)})" if of_rows else f"class {shorten(label, 8)}"
        for number, label in totals.index
    ]
    axes.set_yticks(places, names)
    axes.locator_params(axis="x", nbins=3)
    axes.xaxis.set_major_formatter("{x:g}")
    axes.set(
        xlabel="Squared distance",
        xlim=(0, totals.max() * 1.35 or 1),
        ylim=(len(totals) - 0.5, -0.5),
    )


def _short(length: float) -> str:
    """
    >>> _short(0.20833), _short(10010.0)
    ('0.208', '10,010')
    """
    return f"{length:,.0f}" if 100 <= length < 1e6 else f"{length:.3g}"


def _plane(tables: Tables, answers: pd.Series) -> Drawing:
    # A category goes up the page, where its two names have room.
    across, up = sorted(
        (rows for _, rows in tables["plane"].groupby("column", sort=False)),
        key=lambda rows: rows["category"].notna().any(),
    )
    classes = across.loc[across["kind"] == "prototype", "class"].tolist()
    is_same = answers["d"] == answers["e"]
    title = f"Rescaling the axes {'keeps' if is_same else 'changes'} the query's nearest prototype"
    figure, panels = new_figure(title, columns=2)
    views = [
        ("raw", "d", "to_prototypes", "Own units"),
        ("weighted", "e", "weighted", "Rescaled"),
    ]
    for axes, (view, part, table, heading) in zip(panels, views, strict=True):
        points = across.assign(x=across[view], y=up[view].to_numpy())
        handles = _draw_points(axes, points, classes, tables[table]["distance"])
        answer = "a tie" if answers[part] not in classes else f"“{shorten(answers[part], 9)}”"
        axes.set_title(f"{part}. {heading}: {answer}")
        for axis, rows in [(axes.xaxis, across), (axes.yaxis, up)]:
            name = shorten(rows["column"].iloc[0])
            categories = rows.dropna(subset="category").drop_duplicates("category")
            axis.set_label_text(name if view == "raw" else f"{name}, rescaled")
            if len(categories):
                axis.set_ticks(categories[view], shorten_all(categories["category"], 10))
    figure.legend(handles=handles, loc="outside lower center", ncols=min(len(handles), 4))
    return Drawing(
        "plane",
        figure,
        "Both maps are to scale, and the numbers are distances. On the right each column is "
        "mapped to 0..1 and multiplied by the square root of its weight. The answer "
        + ("stays the same." if is_same else f"goes from “{answers['d']}” to “{answers['e']}”."),
        "Two maps of the rows, the prototypes and the query, with a line from the query to each "
        "prototype: in the table's own units, and after normalising and weighting.",
    )


def _draw_points(
    axes: Axes, points: pd.DataFrame, classes: list[str], distances: pd.Series
) -> list[Line2D]:
    rows, prototypes, query = (
        points[points["kind"] == kind] for kind in ("row", "prototype", "query")
    )
    qx, qy = query["x"].item(), query["y"].item()
    hollow: dict[str, Any] = {"markerfacecolor": paper(), "markeredgewidth": 2.5}
    for index, (x, y, distance) in enumerate(np.column_stack([prototypes[["x", "y"]], distances])):
        style, is_nearest = look(index), math.isclose(distance, distances.min())
        axes.plot([qx, x], [qy, y], color=style.color, linestyle="-" if is_nearest else ":")
        axes.plot(x, y, marker=style.marker, markersize=22, color=style.color, **hollow)
        font: dict[str, Any] = {"ha": "center", "fontweight": "bold" if is_nearest else "normal"}
        axes.annotate(_short(distance), (x, y), (0, 17), textcoords="offset points", **font)
    handles = draw_classes(axes, rows["x"], rows["y"], rows["class"], classes, markersize=11)
    for handle in handles:
        handle.set_label(f"class {handle.get_label()}")
    ring = axes.plot([], [], "o", markersize=16, color=muted(), label="prototype", **hollow)
    star = axes.plot(qx, qy, "*", color=ink(), markersize=20, label="query")
    # Equal scales would eat into mere margins, which the distances are written in.
    axes.update_datalim(axes.dataLim.expanded(1.3, 1.3).get_points())
    axes.set_aspect("equal", adjustable="datalim")
    return [*handles, *ring, *star]
