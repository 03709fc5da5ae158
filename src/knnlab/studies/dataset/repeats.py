"""What the results owe to test rows that are exact copies of training rows."""

import numpy as np
import pandas as pd

from knnlab.results.store import Metrics
from knnlab.results.wording import MODELS, SCORES
from knnlab.studies.dataset.rows import Problem
from knnlab.studies.dataset.standings import Results, rank_models

_FEWEST_TO_SCORE = 10


def without_repeats(
    results: Results, verdict: Metrics, patterns: np.ndarray, problem: Problem
) -> tuple[pd.DataFrame, Metrics, bool]:
    """The scores without the copies, their count, and whether `verdict` rests on them.

    Rows with equal features share a number in `patterns`.
    """
    splits = problem.plan.splits
    is_copy = np.concatenate([np.isin(patterns[test], patterns[train]) for train, test in splits])
    fresh = results.answers[~is_copy]
    repeats: Metrics = {
        "rows": results.answers.loc[is_copy, "row"].nunique(),
        "answers": is_copy.sum(),
    }
    if not is_copy.any():
        return pd.DataFrame(), repeats, False
    repeats["by_coincidence"] = _coincide(problem.rows.cells)
    is_suspect = not repeats["by_coincidence"]
    if len(fresh) < _FEWEST_TO_SCORE or fresh["split"].nunique() < min(len(splits), 2):
        unknown = pd.DataFrame(np.nan, range(len(MODELS)), list(SCORES))
        return unknown.add_suffix("_without_repeats"), repeats, is_suspect and is_copy.mean() > 0.5
    fresh_results = Results.of(fresh, problem)
    _, repeats["verdict_without"] = rank_models(fresh_results)
    rests = _overturns(repeats["verdict_without"], verdict) and _scores_lower(
        verdict["leader"], fresh_results, results
    )
    scores = fresh_results.scores(list(MODELS))[list(SCORES)]
    return scores.add_suffix("_without_repeats"), repeats, is_suspect and rests


def _coincide(cells: np.ndarray) -> bool:
    """Whether so few values occur that, even with unrelated columns, a row would expect a copy."""
    copies = float(len(cells))
    for column in cells.T:
        copies *= ((np.unique(column, return_counts=True)[1] / len(column)) ** 2).sum()
        if copies < 1:
            return False
    return True


def _overturns(fresh: Metrics, verdict: Metrics) -> bool:
    in_the_lead = [verdict["leader"], *verdict["level_with_leader"]]
    return not fresh["beat_chance"] or fresh["leader"] not in in_the_lead


def _scores_lower(model: str, fresh: Results, results: Results) -> bool:
    """Fewer rows alone can change a verdict, so the score itself must clearly fall."""
    right = fresh.right([model])
    highest = fresh.judge.scores(right) + 2 * fresh.judge.standard_errors(right)
    return bool(highest.item() < results.judge.scores(results.right([model])).item())
