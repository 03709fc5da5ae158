"""The activity done rightly, and done again with each of the usual mistakes."""

from dataclasses import replace

import numpy as np
import pandas as pd

from knnlab.results.store import Metrics
from knnlab.studies.outcomes import outcome_of_counts
from knnlab.studies.sections.split import Problem
from knnlab.studies.sections.steps import Attempt, attempt, standardise


def right_attempt(problem: Problem) -> Attempt:
    return attempt(problem, standardise(problem.X, problem.train), problem.folds)


def mistaken_attempts(right: Attempt, flipped: Problem) -> dict[str, Attempt]:
    """`flipped` is the problem that a student sets up who codes the positive class as 0."""
    problem = right.problem
    turned = {name: counts[::-1, ::-1] for name, counts in right.confusion.items()}
    return {
        "no_scaling": attempt(problem, problem.X, problem.folds),
        "scaler_on_all_rows": attempt(problem, standardise(problem.X, slice(None)), problem.folds),
        "k_chosen_on_test": attempt(problem, right.scaled, [(problem.train, problem.test)]),
        "flipped_in_coding": right_attempt(flipped),
        "flipped_in_scoring": replace(right, confusion=turned),
    }


def answers_of(work: Attempt) -> Metrics:
    """The numbers that a student hands in for steps 2 to 4."""
    return {
        "accuracy_raw": work.accuracy_raw,
        "accuracy_scaled": work.accuracy_scaled,
        "best_k": work.choice.k,
        "best_metric": work.metric,
        "cv_accuracy": work.choice.accuracy,
        "models": {name: outcome_of_counts(counts) for name, counts in work.confusion.items()},
    }


def checksums_of(work: Attempt) -> dict[str, float]:
    """One number for each array that the autograder checks; kit/marking.py has the same sums."""
    y, train, test = work.problem.y, work.problem.train, work.problem.test
    labels = {"y": y, "y_train": y[train], "y_test": y[test]}
    return {
        **{name: int(codes @ np.arange(1, len(codes) + 1)) for name, codes in labels.items()},
        "train_offset": round(float(np.abs(work.scaled[train].mean(axis=0)).max()), 6),
        "test_spread": float(np.mean(work.scaled[test] ** 2)),
    }


def attempts_table(answers: dict[str, Metrics]) -> pd.DataFrame:
    """A row for each attempt, and a column for each answer, named as in `models.knn.tp`."""
    return pd.json_normalize([{"attempt": name} | given for name, given in answers.items()])
