"""Each claim of the lecture beside what was computed."""

import pandas as pd

from knnlab.results.blocks import Block, Chapter, Heading, Paragraph, Table, load_figures
from knnlab.results.store import Store
from knnlab.studies.lecture.settings import LectureSettings

_MOST_NAMED = 2  # of the failed claims, in a finding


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
        *([] if claims.empty else [_summary(claims)]),
        f"On iris the lecture’s seed picks k = {crowned}, as do {iris['seeds_won'][crowned]} of "
        f"{iris['seeds_won'].sum()} fresh seeds. Over the same {iris['splits'].max():,} splits "
        f"for every k, the leaders are {leaders}.",
    ]
    rules = ["repeat_lecture", "check_claims", "draw_fresh_seeds"]
    return [Chapter("The lecture’s claims", blocks, findings, rules, settings)]


def _summary(claims: pd.DataFrame) -> str:
    failed, seeded = claims[~claims["holds"]], claims.dropna(subset="fresh_seeds")
    text = (
        f"{len(claims) - len(failed)} of the lecture’s {len(claims)} claims hold on its own seeds."
    )
    for claim in failed.head(_MOST_NAMED).itertuples():
        text += f" “{claim.wording}” does not: stated {claim.stated}, computed {claim.computed}."
    if len(seeded):
        fragile = (2 * seeded["fresh_seeds_held"] < seeded["fresh_seeds"]).sum()
        text += f" Of the {len(seeded)} that rest on a seed, {fragile} fail on most fresh seeds."
    return text


def _verdicts(claims: pd.DataFrame) -> list[Block]:
    held = claims["fresh_seeds_held"].astype(str) + " of " + claims["fresh_seeds"].astype(str)
    shown = {
        "Claim": claims["wording"],
        "Stated": claims["stated"],
        "Computed": claims["computed"],
        "Verdict": claims["holds"].map({True: "holds", False: "does not hold"}),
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
