"""One section's tables and metrics."""

import math

import numpy as np
import pandas as pd

from knnlab.evaluation.choice import choose_among
from knnlab.io.labelled import LabelledTable
from knnlab.results.store import Metrics, Tables
from knnlab.studies.activity import NOISE_COLUMNS
from knnlab.studies.noise import draw_splits, follow_models, summarise
from knnlab.studies.sections.by_hand import work_by_hand
from knnlab.studies.sections.mistakes import (
    answers_of,
    attempts_table,
    checksums_of,
    mistaken_attempts,
    right_attempt,
)
from knnlab.studies.sections.settings import SectionSettings
from knnlab.studies.sections.split import Problem, row_roles, set_problem, split_is_given
from knnlab.studies.sections.steps import Attempt, rows_under_noise, sweep_metrics, under_noise
from knnlab.studies.sections.ties import accepted_ranges

NOISE_SPLITS = 5


def study_section(
    name: str, table: LabelledTable, section: SectionSettings
) -> tuple[Tables, Metrics]:
    """All six steps of the activity on the slice `table`, and what the usual mistakes give."""
    problem, flipped = (set_problem(table, section, flip) for flip in (False, True))
    right = right_attempt(problem)
    attempts = {"right": right, **mistaken_attempts(right, flipped)}
    answers = {attempt: answers_of(work) for attempt, work in attempts.items()}
    noise = {"right": under_noise(problem), "flipped_in_coding": under_noise(flipped)}
    for attempt, measured in noise.items():
        answers[attempt]["noise"] = measured.set_index("noise_columns").to_dict("index")
    in_folds = choose_among(sweep_metrics(problem, problem.X, problem.folds, "standard"))
    bayes_tables, by_hand = work_by_hand(section.seed)
    tables = {
        "rows": row_roles(problem),
        "columns": _columns(table, problem),
        "choice_of_k": _choice_of_k(right),
        "models": pd.DataFrame(
            [{"model": model} | scores for model, scores in answers["right"]["models"].items()]
        ),
        **bayes_tables,
        "noise_on_the_split": noise["right"],
        "noise": _noise_over_splits(table, problem),
        "attempts": attempts_table(
            {key: answers[key] | {"checksum": checksums_of(work)} for key, work in attempts.items()}
        ),
        "accepted": accepted_ranges(problem, right.scaled),
    }
    metrics = {
        "section": name,
        **_about_the_slice(table, problem),
        **_with_errors(answers.pop("right"), right),
        "k_within_one_error": list(right.choice.close),
        "tied_votes": right.choice.tie_decided,
        "scaled_inside_folds": {"best_k": in_folds[1].k, "best_metric": in_folds[0]},
        "by_hand": by_hand,
        "mistakes": answers,
    }
    return tables, metrics


def _about_the_slice(table: LabelledTable, problem: Problem) -> Metrics:
    others = sorted(set(table.labels) - {table.positive})
    return {
        "positive": table.positive,
        "negative": others[0] if len(others) == 1 else "the rest",
        "columns": problem.X.shape[1],
        "split": {
            "given": split_is_given(table),
            **{
                side: {"rows": len(rows), "positives": int(problem.y[rows].sum())}
                for side, rows in [("train", problem.train), ("test", problem.test)]
            },
        },
        "max_k": problem.max_k,
        "rows_under_noise": sum(map(len, rows_under_noise(problem))),
        "notes": table.notes,
    }


def _with_errors(answers: Metrics, right: Attempt) -> Metrics:
    """Add how far each answer would move with another draw of test rows: its binomial error."""
    rows = len(right.problem.test)
    noise_rows = len(rows_under_noise(right.problem)[1])

    def error(share: float, count: int) -> float:
        # A perfect score is uncertain too, so one hit and one miss are added.
        softened = (share * count + 1) / (count + 2)
        return math.sqrt(softened * (1 - softened) / (count + 2))

    for name in ("accuracy_raw", "accuracy_scaled"):
        answers[f"{name}_se"] = error(answers[name], rows)
    answers["cv_accuracy_se"] = right.choice.standard_error
    for scores in answers["models"].values():
        positives, negatives = scores["tp"] + scores["fn"], scores["tn"] + scores["fp"]
        scores["accuracy_se"] = error(scores["accuracy"], rows)
        scores["precision_se"] = error(scores["precision"], scores["tp"] + scores["fp"])
        scores["recall_se"] = error(scores["recall"], positives)
        scores["tp_se"] = scores["fn_se"] = positives * scores["recall_se"]
        scores["tn_se"] = scores["fp_se"] = negatives * error(scores["tn"] / negatives, negatives)
    for scores in answers["noise"].values():
        scores |= {f"{name}_se": error(scores[name], noise_rows) for name in ("knn", "naive_bayes")}
    return answers


def _columns(table: LabelledTable, problem: Problem) -> pd.DataFrame:
    """A column's share of the variance is its share of the average raw squared distance."""
    train = problem.X[problem.train]
    varies = np.ptp(train, axis=0) > 0
    variance = varies * train.var(axis=0)
    return pd.DataFrame(
        {
            "column": table.features.columns,
            "mean": train.mean(axis=0),
            "standard_deviation": np.sqrt(variance),
            "share_of_raw_distance": variance / (variance.sum() or 1),
            "share_of_scaled_distance": varies / (varies.sum() or 1),
        }
    )


def _choice_of_k(right: Attempt) -> pd.DataFrame:
    curves = [
        {
            "metric": metric,
            "k": sweep.k,
            "accuracy": sweep.accuracy.mean(axis=0),
            "accuracy_se": sweep.accuracy.std(axis=0, ddof=1) / math.sqrt(len(sweep.tested)),
        }
        for metric, sweep in right.sweeps.items()
    ]
    return pd.concat(map(pd.DataFrame, curves), ignore_index=True)


def _noise_over_splits(table: LabelledTable, problem: Problem) -> pd.DataFrame:
    """Step 6 again over fresh splits, to show which of the students' numbers are luck."""
    if table.is_test is not None:
        splits = [(problem.train, problem.test)] * NOISE_SPLITS
    else:
        groups = None if table.groups is None else table.groups.to_numpy()
        splits = draw_splits(problem.y, NOISE_SPLITS, problem.seed, groups)
    kept = np.concatenate(rows_under_noise(problem))
    thinned = [
        (np.flatnonzero(np.isin(kept, train)), np.flatnonzero(np.isin(kept, test)))
        for train, test in splits
    ]
    X, y = table.features.to_numpy()[kept], problem.y[kept]
    return summarise(follow_models(X, y, thinned, problem.seed, NOISE_COLUMNS))
