"""How the models scored on the test rows, and which differences are real."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product

import numpy as np
import pandas as pd

from knnlab.classifiers.criteria import Scorer
from knnlab.evaluation.comparison import PooledMean, per_answer
from knnlab.evaluation.significance import hochberg, seed_deviation
from knnlab.studies.dataset.metrics import REFERENCES, RESCUES, Ranking, own_models
from knnlab.studies.dataset.problem import Problem

_LEVEL = 0.05
_TINY_CLASS = 3  # rows or groups
_FEWEST_AS_EVIDENCE = 10  # rows or groups in all the tiny classes together


@dataclass(frozen=True)
class Results:
    """Some or all of the `answers` that `evaluate_splits` gave."""

    answers: pd.DataFrame
    problem: Problem

    @cached_property
    def truth(self) -> np.ndarray:
        return self.problem.rows.labels[self.answers["row"]]

    @cached_property
    def models(self) -> list[str]:
        answered = [name for name in self.answers if f"{name}_margin" in self.answers]
        return [name for name in answered if name not in RESCUES]

    def where(self, chosen: np.ndarray | pd.Series) -> "Results":
        return replace(self, answers=self.answers[chosen])

    def scores(self, models: Sequence[str], names: Sequence[str]) -> pd.DataFrame:
        """A row for each model, and a column for each of the scores that are named."""
        return pd.DataFrame({name: self._scores(name, models) for name in names}, models)

    def standard_errors(self, models: Sequence[str], names: Sequence[str]) -> pd.DataFrame:
        """What drawing a new table would do to each of the `scores`."""
        errors = {}
        for name in names:
            tested = self._defined_for(name)
            errors[f"{name}_se"] = tested._mean(name).standard_errors(tested._values(name, models))
        return pd.DataFrame(errors, models)

    def with_seed_sd(self, measure: Callable[["Results"], pd.DataFrame]) -> pd.DataFrame:
        """The measure, and beside each column what a new seed would do to it."""
        whole, plan = measure(self), self.problem.plan
        if not self.problem.rows.is_split_by_seed:
            return whole.join((0 * whole).add_suffix("_seed_sd"))
        # Rounds of folds differ by their seed alone. Short of two, single splits give a bound.
        size = plan.folds if plan.folds and len(plan.splits) >= 2 * plan.folds else 1
        rounds = self.answers["split"] // size
        parts = [measure(self.where(rounds == at)) for at in range(len(plan.splits) // size)]
        spread = seed_deviation(np.array(parts, dtype=float), len(plan.splits) / size).round(9)
        return whole.join(pd.DataFrame(spread, whole.index, whole.columns + "_seed_sd"))

    def compare(self, pairs: Sequence[tuple[str, str]]) -> pd.DataFrame:
        """A row for each pair: the first model's `lead` by the criterion, and whether it is `real`.

        The p-values are adjusted for these pairs.
        """
        criterion = self.problem.recipe.criterion
        tested = self._defined_for(criterion)
        mean = tested._mean(criterion)
        leads = np.subtract(*(tested._values(criterion, side) for side in zip(*pairs, strict=True)))
        table = pd.DataFrame(pairs, columns=["model", "other"]).assign(lead=mean.scores(leads))
        # Answers that are no evidence may count against a lead, but never for it.
        is_evidence = tested._is_evidence()
        leads = np.where(is_evidence[:, None], leads, np.minimum(leads, 0))
        can_tell = len(np.unique(tested.truth[is_evidence])) >= min(len(np.unique(tested.truth)), 2)
        table["p"] = np.where(can_tell & (mean.scores(leads) > 0), mean.p_values(leads), 1.0)
        table["adjusted_p"] = hochberg(table["p"])
        table["real"] = table["adjusted_p"] < _LEVEL
        return table

    def rank(self) -> tuple[pd.DataFrame, Ranking]:
        """The leader against each other model, each model against chance, and what that shows.

        To be the winner is to beat every other model, so that claim needs no adjustment for their
        number, and Hochberg's method makes none.
        """
        criterion = self.problem.recipe.criterion
        contenders = [model for model in self.models if model != "majority"]
        scores = self._scores(criterion, contenders) * (-1 if criterion == "log_loss" else 1)
        leader, *others = ranked = [contenders[at] for at in np.argsort(-scores, kind="stable")]
        rivals = self.compare([(leader, other) for other in others])
        chance = self.compare([(model, "chance") for model in ranked])
        level, behind = (rivals["other"][rivals["real"] == real].tolist() for real in (False, True))
        beat_chance = chance["model"][chance["real"]].tolist()
        apart = bool(behind) and {leader, *level} <= set(beat_chance)
        return pd.concat([rivals, chance], ignore_index=True), {
            "leader": leader,
            "level_with_leader": level,
            "leaders_beat_the_rest": apart
            and bool(self.compare(list(product([leader, *level], behind)))["real"].all()),
            "winner": leader if leader in beat_chance and not level else None,
            "reference_is_better": leader in REFERENCES
            and leader in beat_chance
            and not own_models(level),
            "beat_chance": beat_chance,
            "chance": float(self._scores(criterion, ["chance"])[0]),
        }

    def _scores(self, name: str, models: Sequence[str]) -> np.ndarray:
        tested = self._defined_for(name)
        if tested.answers.empty:
            return np.full(len(models), np.nan)
        return np.abs(tested._mean(name).scores(tested._values(name, models)))

    def _defined_for(self, name: str) -> "Results":
        """A split that tests only one class has no ROC area."""
        is_undefined = self.answers["majority_roc_auc"].isna()
        return self.where(~is_undefined) if name == "roc_auc" and is_undefined.any() else self

    def _mean(self, name: str) -> PooledMean:
        strata, plan = self.truth * (name == "balanced_accuracy"), self.problem.plan
        if plan.folds is None:
            return PooledMean(strata, self.problem.rows.units[self.answers["row"]])
        return PooledMean(strata, self.answers["split"].to_numpy(), plan.test_to_train)

    def _values(self, name: str, models: Sequence[str]) -> np.ndarray:
        """Each answer's part in a score, (answers, models). Higher is better, even for a loss."""
        return np.column_stack(
            [self._by_chance(name) if m == "chance" else self._by_model(name, m) for m in models]
        )

    def _by_model(self, name: str, model: str) -> np.ndarray:
        if name in ("roc_auc", "log_loss"):
            return self.answers[f"{model}_{name}"].to_numpy() * (-1 if name == "log_loss" else 1)
        return self._by_prediction(name, self.answers[model].to_numpy())

    def _by_prediction(self, name: str, predicted: np.ndarray) -> np.ndarray:
        if name != "f1":
            return 1.0 * (predicted == self.truth)
        scorer = Scorer("f1", self.truth, positive=self._positive)
        return per_answer(*scorer.estimate_predictions(predicted[:, None]))[:, 0]

    def _by_chance(self, name: str) -> np.ndarray:
        """The best that can be done without the features, knowing the test rows' class sizes.

        The training rows' majority is often the test rows' minority, which is too easy to beat.
        """
        sizes, answers = np.bincount(self.truth), len(self.truth)
        if name == "log_loss":
            return np.log(sizes[self.truth] / answers)
        if name == "roc_auc":
            return np.full(answers, 0.5)
        if name == "f1" and self._positive is None:
            return np.full(answers, 1 / np.count_nonzero(sizes))
        guess = self._positive if name == "f1" else sizes.argmax()
        return self._by_prediction(name, np.full(answers, guess))

    @property
    def _positive(self) -> int | None:
        label = self.problem.recipe.positive
        return None if label is None else self.problem.rows.classes.tolist().index(label)

    def _is_evidence(self) -> np.ndarray:
        """False for the answers on a handful of rows or groups in tiny classes.

        Two rows of a class that happen to lie together find each other in every split, and would
        look to a test like a steady lead.
        """
        units = self.problem.rows.units[self.answers["row"]]
        sizes = np.bincount(np.unique([self.truth, units], axis=1)[0])
        is_tiny = sizes <= _TINY_CLASS
        return ~is_tiny[self.truth] | (sizes[is_tiny].sum() >= _FEWEST_AS_EVIDENCE)
