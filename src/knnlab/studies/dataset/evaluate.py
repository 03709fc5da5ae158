"""Every model's answers on the test rows of each split."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from knnlab.classifiers.criteria import Scorer
from knnlab.evaluation.comparison import per_answer
from knnlab.neighbors.threads import Progress
from knnlab.results.names import MODELS
from knnlab.results.store import Tables
from knnlab.studies.dataset.curse import rescues
from knnlab.studies.dataset.models import Training
from knnlab.studies.dataset.problem import Problem

_DECIMALS = 5  # a job's CSV keeps ten digits, and must give back these very numbers
_LEAST_PROBABILITY = 1e-300
# Over a small table's many splits, 100 trees would take as long as all the other models.
_SMALL_TABLE = 1_000  # rows
_TREES_IF_SMALL = 50


class Answers(NamedTuple):
    """One model's answers on the test rows, by the table's class numbers."""

    predicted: np.ndarray
    proba: np.ndarray | None  # (rows, classes)
    is_only_a_ranking: bool = False  # then it has an ROC area, but no log loss


OtherModel = Callable[[np.ndarray, np.ndarray], Answers]
"""A further model: from the positions of the training and of the test rows, its answers."""


def evaluate_splits(
    problem: Problem,
    job: int = 0,
    jobs: int = 1,
    progress: Progress | None = None,
    others: Mapping[str, OtherModel] | None = None,
) -> Tables:
    """The tables of every `jobs`-th split, starting from split `job`.

    `answers` has a row for each test row, with each model's class number and that row's part in
    its other scores. `choices` has what each split chose within its training rows.
    """
    numbers, parts, others = range(job, len(problem.plan.splits), jobs), [], others or {}
    for done, number in enumerate(numbers):
        train, test = problem.plan.splits[number]
        columns = {"split": np.full(len(test), number), "row": test}
        choices: dict[str, object] = {"split": number}
        for at, (model, answers) in enumerate(_answers(problem, train, test, choices, others), 1):
            columns |= _columns(model, answers, problem, test)
            if progress:
                progress((done + min(at / (len(MODELS) + len(others) + 3), 1)) / len(numbers))
        parts.append({"answers": pd.DataFrame(columns), "choices": pd.DataFrame([choices])})
    return gather(parts)


def gather(parts: Iterable[Tables]) -> Tables:
    """Tables joined in the order of the splits, however those were shared among jobs."""
    filled = [part for part in parts if len(part["choices"])]
    if not filled:  # a job beyond the last split
        return dict.fromkeys(["answers", "choices"], pd.DataFrame({"split": np.zeros(0, int)}))
    return {
        name: pd.concat(part[name] for part in filled).sort_values(
            "split", kind="stable", ignore_index=True
        )
        for name in filled[0]
    }


def curve_class(problem: Problem) -> int:
    """The class that the curves are drawn for: the positive one, or else the rarest."""
    label = problem.recipe.positive or problem.rows.class_sizes.index[0]
    return problem.rows.classes.tolist().index(label)


def _answers(
    problem: Problem,
    train: np.ndarray,
    test: np.ndarray,
    choices: dict[str, object],
    others: Mapping[str, OtherModel],
) -> Iterator[tuple[str, Answers]]:
    """Fit one model after another, and note what they chose."""
    rows = problem.rows
    training = Training.on(rows, train, problem.recipe)
    if problem.plan.folds:  # a fixed split tests the very model that would be saved
        training = training.renumbered()
    X = training.words.transform(rows.inputs.iloc[test])
    # The training rows may lack a class, and number the rest in their own way.
    in_table = rows.labels[train][np.unique(training.y, return_index=True)[1]]

    def answers(proba: np.ndarray) -> Answers:
        every_class = np.zeros((len(test), len(rows.classes)))
        every_class[:, in_table] = proba
        return Answers(in_table[proba.argmax(axis=1)], every_class)

    for model in MODELS:
        is_halved = model == "forest" and problem.plan.folds and len(rows.labels) <= _SMALL_TABLE
        estimator = training.fit(model, {"trees": _TREES_IF_SMALL} if is_halved else {})
        proba = estimator.predict_proba(X)
        yield model, answers(proba)
        if model == "tree":
            choices["leaves"] = estimator.model_.get_n_leaves()
        elif model == "knn":
            runner_up, best = np.sort(proba, axis=1)[:, -2:].T
            choices["k"], choices["metric"] = estimator.n_neighbors_, estimator.metric_
            choices["tied_votes"] = (best == runner_up).sum()
            for name, rescue in rescues(training, estimator, X).items():
                choices[f"{name}_dimensions"] = rescue.dimensions
                yield name, answers(rescue.proba)
    for model, answer in others.items():
        yield model, answer(train, test)


def _columns(
    model: str, answers: Answers, problem: Problem, test: np.ndarray
) -> dict[str, np.ndarray]:
    """What later steps need of the probabilities, which would take a column for each class."""
    truth, proba = problem.rows.labels[test], answers.proba
    parts = dict.fromkeys(["log_loss", "roc_auc", "margin"], np.full(len(test), np.nan))
    if proba is not None:
        is_defined = {"log_loss": not answers.is_only_a_ranking, "roc_auc": np.ptp(truth) > 0}
        for score in filter(is_defined.__getitem__, is_defined):
            parts[score] = per_answer(*Scorer(score, truth).estimate(proba[:, None]))[:, 0]
        parts["log_loss"] = -parts["log_loss"]
        chosen = curve_class(problem)
        odds = np.array([proba[:, chosen], np.delete(proba, chosen, axis=1).sum(axis=1)])
        parts["margin"] = np.subtract(*np.log(odds + _LEAST_PROBABILITY))
    rounded = {f"{model}_{name}": values.round(_DECIMALS) + 0.0 for name, values in parts.items()}
    return {model: answers.predicted} | rounded
