"""The figures of the curse study."""

from collections.abc import Iterator, Sequence

import pandas as pd
from matplotlib.axes import Axes

from knnlab.plots.curves import draw_curve, percent_ticks
from knnlab.plots.drawing import Drawing, label_log_axis, new_figure
from knnlab.plots.style import ink, look, paper
from knnlab.results.names import MODEL_NAMES, RESCUE_NAMES
from knnlab.results.store import Tables
from knnlab.studies.activity import MODELS
from knnlab.studies.noise_figures import draw_collapse, label_steps

_BANDS = "Bands are one standard error"


def curse_drawings(tables: Tables) -> Iterator[Drawing]:
    yield _concentration(tables["concentration"])
    yield _shells(tables["shells"])
    yield _contrast(tables["contrast"])
    yield _hubs(tables["hubs"], tables["contrast"])
    yield _collapse(tables["collapse"])
    yield _rescues(tables["rescues"], tables["rescue_gains"])
    yield _copies(tables["copies"])
    yield _words(tables["words"])


def _ends(table: pd.DataFrame, model: str) -> tuple[float, float]:
    accuracy = table.loc[table["model"] == model, "accuracy"]
    return accuracy.iloc[0], accuracy.iloc[-1]


def _journey(table: pd.DataFrame, model: str) -> str:
    return "{} from {:.0%} to {:.0%}".format(MODEL_NAMES[model], *_ends(table, model))


def _journeys(table: pd.DataFrame, models: Sequence[str] = MODELS) -> str:
    return ", ".join(_journey(table, model) for model in models)


def _collapse(table: pd.DataFrame) -> Drawing:
    figure, axes = new_figure(
        f"{table['added'].max():,} noise columns take {_journey(table, 'knn')}, "
        f"and {_journey(table, 'naive_bayes')}"
    )
    draw_collapse(axes, table)
    return Drawing(
        "collapse",
        figure,
        f"Mean test accuracy; all models share the splits and the noise. {_BANDS}, corrected for "
        "the rows that splits share.",
        f"Accuracy against noise columns: {_journeys(table)}.",
    )


def _rescues(table: pd.DataFrame, gains: pd.DataFrame) -> Drawing:
    figure, axes = new_figure(
        f"With {table['added'].max():,} noise columns, plain k-NN scores "
        f"{_ends(table, 'knn')[1]:.0%} and the best rescue {gains['accuracy'].max():.0%}"
    )
    stacked = gains.set_index("rescue").loc["stacked_knn"]
    axes.plot(
        table["added"].nunique() - 1,
        stacked["accuracy"],
        "*",
        color=ink(),
        markersize=18,
        zorder=3,
        label=RESCUE_NAMES["stacked_knn"],
    )
    draw_collapse(axes, table, models=["knn", *(n for n in RESCUE_NAMES if n != "stacked_knn")])
    return Drawing(
        "rescues",
        figure,
        f"k-NN after each rescue, which is fitted on the training rows alone. {_BANDS}. "
        f"The star is stacked k-NN, tried at the most noise on {stacked['splits']} of the splits.",
        "Accuracy against noise columns, ending at: "
        + ", ".join(f"{RESCUE_NAMES[row.rescue]} {row.accuracy:.0%}" for row in gains.itertuples())
        + ".",
    )


def _copies(table: pd.DataFrame) -> Drawing:
    figure, axes = new_figure(
        f"{table['added'].max():,} copies of one column take {_journey(table, 'naive_bayes')}"
    )
    draw_collapse(axes, table, "Copies of one column added")
    return Drawing(
        "copies",
        figure,
        "Each split copies one column, drawn at random. Naive Bayes counts every copy as fresh "
        f"evidence and k-NN as more distance, while a tree gains nothing from one. {_BANDS}.",
        f"Accuracy against copies: {_journeys(table)}.",
    )


def _words(table: pd.DataFrame) -> Drawing:
    models = ("knn", "naive_bayes")
    figure, axes = new_figure(
        f"On {table['added'].max():,} words, Naive Bayes scores "
        f"{_ends(table, 'naive_bayes')[1]:.0%} and k-NN {_ends(table, 'knn')[1]:.0%}"
    )
    draw_collapse(axes, table, "Words in the vocabulary", models)
    return Drawing(
        "words",
        figure,
        "Simulated documents in which each word leans slightly to one class, independently of "
        f"the others: just what Naive Bayes assumes. {_BANDS} over fresh collections.",
        f"Accuracy against vocabulary: {_journeys(table, models)}.",
    )


def _sample_and_formula(axes: Axes, rows: pd.DataFrame, series: int = 0, what: str = "") -> None:
    style = look(series)
    axes.plot(rows["dimensions"], rows["formula"], color=style.color, label=f"formula{what}")
    axes.plot(
        rows["dimensions"],
        rows["sampled"],
        style.marker,
        color=style.color,
        markerfacecolor=paper(),
        markeredgewidth=2,
        markersize=10,
        label=f"sampled{what}",
    )
    axes.set(xscale="log", xlabel="Dimensions", ylim=(-0.04, 1.04))
    axes.grid(True, axis="y")
    label_log_axis(axes.xaxis)
    percent_ticks(axes.yaxis)


def _concentration(table: pd.DataFrame) -> Drawing:
    first, last = table.iloc[0], table.iloc[-1]
    figure, axes = new_figure(
        f"In {last['dimensions']:,.0f} dimensions, the nearest point is {last['sampled']:.1%} "
        "as far away as the farthest"
    )
    _sample_and_formula(axes, table)
    axes.set_ylabel("Nearest ÷ farthest distance")
    axes.legend(loc="lower right")
    return Drawing(
        "concentration",
        figure,
        f"{last['points']:.0f} points drawn uniformly in a ball, as seen from its centre. The line "
        "is the exact mean for n points, Γ(1 + 1/d) Γ(n) / Γ(n + 1/d).",
        f"Sampled ratios lie on a curve that rises from {first['sampled']:.0%} to "
        f"{last['sampled']:.1%} with the dimension.",
    )


def _shells(table: pd.DataFrame) -> Drawing:
    thinnest = table[table["thickness"] == table["thickness"].min()]
    crowded = thinnest[thinnest["formula"] > 0.9].iloc[0]
    figure, axes = new_figure(
        f"In {crowded['dimensions']:.0f} dimensions, {crowded['sampled']:.0%} of the sampled "
        f"points lie in the outer {crowded['thickness']:.0%} of the radius"
    )
    for series, (thickness, rows) in enumerate(table.groupby("thickness", sort=False)):
        _sample_and_formula(axes, rows, series, f", outer {thickness:.0%}")
    axes.set_ylabel("Share of points in the shell")
    axes.legend(loc="upper left")
    return Drawing(
        "shells",
        figure,
        "The same points. A shell of thickness ε holds 1 − (1 − ε)ᵈ of the ball.",
        "Two S-shaped curves rise to 100% with the dimension, the thicker shell's first; "
        "the sampled shares lie on them.",
    )


def _contrast(table: pd.DataFrame) -> Drawing:
    ratio = table["nearest_over_farthest"]
    figure, (left, right) = new_figure(
        f"With {table['added'].iloc[-1]:,} noise columns, the nearest row goes from "
        f"{ratio.iloc[0]:.0%} to {ratio.iloc[-1]:.0%} as far away as the farthest",
        columns=2,
    )
    for series, (axes, values) in enumerate([(left, ratio), (right, table["skew"])]):
        draw_curve(axes, range(len(table)), values, series=series)
        label_steps(axes, table["added"], "Noise columns added")
    left.set(title="Contrast", ylabel="Nearest ÷ farthest distance", ylim=(0, 1))
    right.set(title="Hubness", ylabel="Skew of neighbour counts")
    percent_ticks(left.yaxis)
    return Drawing(
        "contrast",
        figure,
        "The standardised slice with standard normal columns appended. A large skew means that "
        "a few rows, the hubs, are among the neighbours of many.",
        f"Two lines against the noise columns: the ratio ends at {ratio.iloc[-1]:.0%}, and the "
        f"skew goes from {table['skew'].iloc[0]:.1f} to {table['skew'].iloc[-1]:.1f}.",
    )


def _hubs(table: pd.DataFrame, contrast: pd.DataFrame) -> Drawing:
    clean, noisy = contrast.iloc[0], contrast.iloc[-1]
    figure, panels = new_figure(
        f"Under noise, one row is a neighbour of {noisy['largest_hub']:.0f} others; "
        f"without it, of at most {clean['largest_hub']:.0f}",
        columns=2,
        sharex=True,
        sharey=True,
    )
    for series, (axes, end) in enumerate(zip(panels, (clean, noisy), strict=True)):
        rows = table[table["added"] == end["added"]]
        edges = [times - 0.5 for times in range(len(rows) + 1)]
        axes.stairs(rows["rows"], edges, fill=True, color=look(series).color)
        axes.annotate(
            "largest hub",
            (end["largest_hub"], 2),
            (0, 55),
            textcoords="offset points",
            ha="right" if end is noisy else "left",
            arrowprops={"arrowstyle": "->", "color": ink()},
        )
        axes.set_title(f"{end['added']:,.0f} noise columns: skew {end['skew']:.1f}")
        axes.set_xlabel("Times a row is a neighbour")
    panels[0].set_ylabel("Rows")
    return Drawing(
        "hubs",
        figure,
        "How often each row is among another row's nearest neighbours. Both sides have the same "
        "mean; rows in a long right tail have far more than their share of the votes.",
        f"Two histograms, which reach {clean['largest_hub']:.0f} without noise and "
        f"{noisy['largest_hub']:.0f} with it.",
    )
