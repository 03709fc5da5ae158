"""The lecture's figures in order, and each of its claims beside what was computed."""

import numpy as np
import pandas as pd

from knnlab.results.blocks import Block, Chapter, Heading, Notice, Paragraph, Table, load_figures
from knnlab.results.store import Metrics, Store
from knnlab.results.wording import counted
from knnlab.studies.lecture.settings import LectureSettings
from knnlab.studies.lecture.wording import about

_PARTS = ("geometry", "examples", "real_data")
_OPENING = ("rule", "scaling", "blobs", "varying_k")  # the others follow as they were drawn
_HEADINGS = {  # by the figure that follows each
    "rule": "The rule, k and scaling",
    "bin_grids": "Space in many dimensions",
    "circles": "Judging a classifier",
    "iris_accuracy": "Choosing k on real data",
    "bayes_rule": "Naive Bayes",
}
_SCORES = dict.fromkeys(["Accuracy", "Precision", "Recall"], ".0%")


def lecture_chapter(store: Store, settings: LectureSettings) -> Chapter:
    after = _tables_by_figure(store)
    blocks: list[Block] = []
    figures = load_figures(store, "lecture", *_PARTS)
    for name in dict.fromkeys([*_OPENING, *figures]):
        blocks += [Heading(_HEADINGS[name])] if name in _HEADINGS else []
        blocks += [figures[name], after[name]] if name in after else [figures[name]]
    metrics = store.read_metrics("lecture") | store.read_metrics("lecture_geometry")
    rules = ["lecture_geometry", "lecture_examples", *(f"draw_{part}" for part in _PARTS)]
    return Chapter("The lecture", blocks, _findings(metrics, settings), rules, settings)


def _findings(metrics: Metrics, settings: LectureSettings) -> list[str]:
    iris, digits = metrics["iris"], next(iter(metrics["digits"].values()))
    ratio, most = metrics["distance_ratio"]["euclidean"], settings.distances.dimensions[-1]
    return [
        f"k-NN gets {iris['best_accuracy']:.1%} of test irises right at k = {iris['best_k']}, and "
        f"{digits['best_accuracy']:.1%} of handwritten digits at k = {digits['best_k']}.",
        f"Among random points, the farthest pair is {about(ratio['d2'])} times as far apart as the "
        f"nearest in 2 dimensions, and {about(ratio[f'd{most}'])} times in {most:,}.",
    ]


def _tables_by_figure(store: Store) -> dict[str, Table]:
    """The table to print after a figure, by that figure's name."""
    ratios = store.read_table("lecture", "distance_ratios", "geometry")
    ratios = ratios.pivot_table("ratio", "dimensions", "metric", sort=False)
    ratios = ratios.reset_index().rename(columns=str.capitalize)
    shown = {name.lower(): name for name in ["k", "TN", "FP", "FN", "TP", *_SCORES]}
    outcomes = store.read_table("lecture", "circles_outcomes", "examples")
    outcomes = outcomes[list(shown)].rename(columns=shown)
    return {
        "distance_ratios": Table(
            "The farthest pair’s distance over the nearest pair’s",
            ratios,
            dict.fromkeys(
                ratios.columns[1:], lambda ratio: f"{ratio:,.3f}" if ratio < 1e4 else f"{ratio:.1e}"
            ),
        ),
        "circles_missed": Table("The test half; the outer ring is Positive", outcomes, _SCORES),
        "iris_accuracy": _leaders(store.read_table("lecture", "iris_accuracy", "real_data")),
        "parameter_counts": Table(
            "The tax records, from Tan, Steinbach and Kumar; income is in thousands",
            store.read_table("lecture", "tax_records", "real_data"),
        ),
    }


def _leaders(curve: pd.DataFrame) -> Table:
    columns = {
        "test_accuracy": "Test accuracy",
        "standard_error": "Standard error",
        "training_accuracy": "Training accuracy",
    }
    best = curve.nlargest(5, "test_accuracy")[["k", *columns]].rename(columns=columns)
    return Table("The best k on iris", best, dict.fromkeys(columns.values(), ".2%"))


def claims_chapter(store: Store) -> Chapter:
    tables = store.read_tables("lecture", "claims", "fresh_seeds")
    claims, iris = tables["claims"], tables["iris_same_splits"].set_index("k")
    blocks: list[Block] = [] if claims.empty else _verdicts(claims)
    blocks += [
        Heading("The best k depends on the seed"),
        load_figures(store, "lecture", "fresh_seeds")["iris_same_splits"],
    ]
    crowned = store.read_metrics("lecture")["iris"]["best_k"]
    leaders = " and ".join(
        f"k = {k} ({accuracy:.2%})" for k, accuracy in iris["test_accuracy"].nlargest(2).items()
    )
    findings = [
        f"On iris the lecture’s seed picks k = {crowned}, as do {iris['seeds_won'][crowned]} of "
        f"{iris['seeds_won'].sum()} fresh seeds. Over the same {iris['splits'].max():,} splits "
        f"for every k, the lead goes to {leaders}.",
    ]
    if len(claims):
        held = f"{claims['holds'].sum()} of {counted(len(claims), 'claim')}"
        findings.append(f"On its own seeds, the lecture is right in {held}.")
    rules = ["repeat_lecture", "check_claims", "draw_fresh_seeds"]
    return Chapter("The lecture’s claims", blocks, findings, rules, notices=_notices(claims))


def _is_fragile(claims: pd.DataFrame) -> pd.Series:
    """Whether each claim fails on most fresh seeds."""
    return (2 * claims["fresh_seeds_held"] < claims["fresh_seeds"]).fillna(False).astype(bool)


def _notices(claims: pd.DataFrame) -> list[Notice]:
    """For the top of the report: the claims that are false, and those true by luck."""
    false = [
        f"{claim.wording}: stated {claim.stated}, computed {claim.computed}."
        for claim in claims[~claims["holds"]].itertuples()
    ]
    fragile = [
        f"{claim.wording} ({claim.stated}) holds on {claim.fresh_seeds_held} of "
        f"{claim.fresh_seeds} fresh seeds."
        for claim in claims[claims["holds"] & _is_fragile(claims)].itertuples()
    ]
    kinds = {"the results contradict": false, "most fresh seeds contradict": fragile}
    return [
        Notice(f"{counted(len(lines), 'claim')} that {kind}", lines, is_warning=True)
        for kind, lines in kinds.items()
        if lines
    ]


def _verdicts(claims: pd.DataFrame) -> list[Block]:
    """The false claims come first, then those that hold on the fewest fresh seeds."""
    claims = claims.assign(share=claims["fresh_seeds_held"] / claims["fresh_seeds"])
    claims = claims.sort_values(["holds", "share"], kind="stable", ignore_index=True)
    held = claims["fresh_seeds_held"].astype(str) + " of " + claims["fresh_seeds"].astype(str)
    shown = {
        "Claim": claims["wording"],
        "Stated": claims["stated"],
        "Computed": claims["computed"],
        "Verdict": np.select(
            [~claims["holds"], _is_fragile(claims)],
            ["does not hold", "fails on most fresh seeds"],
            "holds",
        ),
        "Holds on fresh seeds": held.where(claims["fresh_seeds"].notna(), "rests on no seed"),
        "They usually give": claims["usually"],
    }
    return [
        Paragraph(
            "A decimal holds when the computed value rounds to it. A fresh seed redraws all that "
            "is random, and gives every k the same splits. The last column is the commonest "
            "value over those seeds or, for a decimal, the range of the middle 90%."
        ),
        Table("What the lecture states, and what was computed", pd.DataFrame(shown), missing="–"),
    ]
