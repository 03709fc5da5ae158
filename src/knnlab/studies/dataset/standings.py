"""How the models scored on the test rows, and which differences are real."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations, product

import numpy as np
import pandas as pd

from knnlab.evaluation.comparison import Judge
from knnlab.evaluation.significance import holm
from knnlab.results.store import Metrics
from knnlab.results.wording import CONTENDERS, SCORES
from knnlab.studies.dataset.rows import Problem

_LEVEL = 0.05
_TINY_CLASS = 3
_FEWEST_AS_EVIDENCE = 10


@dataclass(frozen=True)
class Results:
    """The answers on all test rows, a column for each model, and what judges them."""

    answers: pd.DataFrame
    judge: Judge
    is_evidence: np.ndarray

    @classmethod
    def of(cls, answers: pd.DataFrame, problem: Problem) -> "Results":
        rows, plan, tested = problem.rows, problem.plan, answers["row"].to_numpy()
        truth = rows.labels[tested]
        if plan.folds is None:
            judge = Judge(truth, rows.units[tested], rows.is_imbalanced)
        else:
            splits = answers["split"].to_numpy()
            judge = Judge(truth, splits, rows.is_imbalanced, plan.test_to_train)
        # The training rows' majority is often the test rows' minority, which is too easy to beat.
        answers = answers.assign(chance=np.bincount(truth).argmax())
        return cls(answers, judge, _is_evidence(truth, rows.units[tested]))

    def right(self, models: Sequence[str]) -> np.ndarray:
        return self.answers[list(models)].to_numpy() == self.judge.truth[:, None]

    def scores(self, models: Sequence[str]) -> pd.DataFrame:
        """A row for each model, with both scores and their standard errors."""
        table, right = pd.DataFrame({"model": models}), self.right(models)
        for name, balanced in zip(SCORES, (False, True), strict=True):
            judge = replace(self.judge, balanced=balanced)
            table[name], table[f"{name}_se"] = judge.scores(right), judge.standard_errors(right)
        return table

    def compare(self, pairs: Sequence[tuple[str, str]]) -> pd.DataFrame:
        """A row for each pair: the first model's `lead`, and whether it is `real`."""
        first, second = (self.right(models) for models in zip(*pairs, strict=True))
        table = pd.DataFrame(pairs, columns=["model", "other"])
        table["lead"] = (self.judge.scores(first) - self.judge.scores(second)).round(9)
        # Answers that are no evidence may count against a lead, but never for it.
        is_against = (first.astype(int) - second) * table["lead"].to_numpy() < 0
        first = np.where(self.is_evidence[:, None] | is_against, first, second)
        agrees = (self.judge.scores(first) - self.judge.scores(second)) * table["lead"] > 0
        table["p"] = np.where(agrees, self.judge.p_values(first, second), 1.0)
        table["adjusted_p"] = holm(table["p"])
        table["real"] = table["adjusted_p"] < _LEVEL
        return table


def rank_models(results: Results) -> tuple[pd.DataFrame, Metrics]:
    """Every pair of models compared, best first, and the verdict.

    The leader is only known afterwards, so the p-values are adjusted for all the pairs.
    """
    scores = results.judge.scores(results.right(CONTENDERS))
    leader, *others = ranked = [CONTENDERS[at] for at in np.argsort(-scores, kind="stable")]
    pairs = results.compare(list(combinations([*ranked, "chance"], 2)))
    wins = pairs[pairs["real"] & (pairs["lead"] > 0)]
    beat_chance = wins.loc[wins["other"] == "chance", "model"].tolist()
    beats = set(zip(wins["model"], wins["other"], strict=True))
    level = [model for model in others if (leader, model) not in beats]
    behind = [model for model in others if model not in level]
    stand_apart = bool(behind) and beats.issuperset(product([leader, *level], [*behind, "chance"]))
    return pairs, {
        "leader": leader,
        "level_with_leader": level,
        "leaders_beat_the_rest": stand_apart,
        "winner": leader if leader in beat_chance and not level else None,
        "beat_chance": beat_chance,
        "chance": results.judge.scores(results.right(["chance"])).item(),
    }


def _is_evidence(truth: np.ndarray, units: np.ndarray) -> np.ndarray:
    """False for the answers on a handful of rows or groups in tiny classes.

    Two rows of a class that happen to lie together find each other in every split, and would
    look to a test like a steady lead.
    """
    sizes = np.bincount(np.unique([truth, units], axis=1)[0])
    is_tiny = sizes <= _TINY_CLASS
    return ~is_tiny[truth] | (sizes[is_tiny].sum() >= _FEWEST_AS_EVIDENCE)
