"""The rule, and why units matter to it."""

from collections.abc import Iterator

import pandas as pd

from knnlab.plots.drawing import Drawing, new_figure
from knnlab.results.store import Tables
from knnlab.results.wording import counted
from knnlab.studies.lecture.figures.pieces import draw_neighborhood, frame, legend_below, scatter


def draw(tables: Tables) -> Iterator[Drawing]:
    yield _rule(tables["rule_points"], tables["rule"])
    yield _scaling(tables["scaling_points"], tables["scaling"])


def _rule(points: pd.DataFrame, votes: pd.DataFrame) -> Drawing:
    answers = ", then ".join(votes["answer"].replace("tie", "a tie"))
    figure, panels = new_figure(
        f"The k nearest points vote: {answers}", columns=len(votes), squeeze=False
    )
    for axes, vote in zip(panels.flat, votes.itertuples(), strict=True):
        handles = scatter(axes, points, ["A", "B"], markersize=14)
        voters = points[points["rank"] <= vote.k]
        star = draw_neighborhood(axes, (vote.query_x, vote.query_y), (vote.radius,) * 2, voters)
        frame(axes)
        axes.set_title(f"k = {vote.k}", fontsize=18)
        axes.margins(0.1)
        axes.set_xlabel(
            f"{vote.votes_A} A, {vote.votes_B} B  →  {vote.answer}",
            size=min(18, 60 / len(votes)),
            labelpad=10,
        )
    legend_below(figure, [*handles, star])
    return Drawing(
        "rule",
        figure,
        "Training only stores the points. To classify the star, k-NN widens a circle until it "
        "holds k of them and counts their classes. An even k can leave two classes level.",
        f"The same {len(points)} points for each k, with a circle round "
        f"one query. The votes give {answers}.",
    )


def _scaling(points: pd.DataFrame, neighborhoods: pd.DataFrame) -> Drawing:
    raw, scaled = neighborhoods.itertuples()
    voters = counted(raw.k, "neighbour")
    kept = (points["neighbour_raw"] & points["neighbour_standardised"]).sum()
    figure, panels = new_figure(
        f"Dollars drown out years: scaling replaces {raw.k - kept} of {voters}",
        columns=2,
        sharey=True,
    )
    for axes, hood in zip(panels, (raw, scaled), strict=True):
        handles = scatter(axes, points, ["does not buy", "buys"], markersize=11)
        star = draw_neighborhood(
            axes,
            (hood.query_age, hood.query_income),
            (hood.reach_age, hood.reach_income),
            points[points[f"neighbour_{hood.units}"]],
        )
        title = f"{hood.units.capitalize()}: “{hood.answer}”, {hood.votes} to {hood.k - hood.votes}"
        axes.set(title=title, xlabel="Age in years")
        axes.margins(0.09)
    panels[0].set_ylabel("Income")
    panels[0].yaxis.set_major_formatter("${x:,.0f}")
    legend_below(figure, [*handles, star])
    return Drawing(
        "scaling",
        figure,
        "In this made-up table age alone decides who buys. Unscaled, a dollar counts as much as "
        "a year, so the neighbourhood is a thin band of like incomes and all ages. Dividing each "
        "column by its standard deviation gives both a say.",
        f"Customers by age and income. The raw neighbourhood is a flat band that answers "
        f"“{raw.answer}”; the standardised one is round and answers “{scaled.answer}”.",
    )
