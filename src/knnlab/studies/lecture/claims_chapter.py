"""Each claim of the lecture beside what was computed."""

import numpy as np
import pandas as pd

from knnlab.results.blocks import Block, Chapter, Heading, Notice, Paragraph, Table, load_figures
from knnlab.results.store import Store
from knnlab.results.wording import counted
from knnlab.studies.lecture.settings import LectureSettings


def chapters(store: Store, settings: LectureSettings) -> list[Chapter]:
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
    return [Chapter("The lecture’s claims", blocks, findings, rules, settings, _notices(claims))]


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
