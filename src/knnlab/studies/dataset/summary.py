"""The splits' answers turned into the study's tables and metrics."""

import numpy as np
import pandas as pd

from knnlab.io.labelled import LabelledTable
from knnlab.io.summary import column_summary, summary_lines
from knnlab.results.store import Metrics, Tables
from knnlab.results.wording import MODELS
from knnlab.studies.dataset.classes import class_tables, curves
from knnlab.studies.dataset.curse import diagnose
from knnlab.studies.dataset.neighbours import best_setting
from knnlab.studies.dataset.repeats import without_repeats
from knnlab.studies.dataset.rows import Problem, Rows
from knnlab.studies.dataset.standings import Results, rank_models

_FEW_TESTED = 10
_FEW_GROUPS = 5


def summarise(name: str, problem: Problem, evaluated: Tables) -> tuple[Tables, Metrics]:
    """`evaluated` is what `gather` makes of every split."""
    table, rows = problem.table, problem.rows
    results, choices = Results.of(evaluated["answers"], problem), evaluated["choices"]
    comparisons, verdict = rank_models(results)
    sweep, best_k = _sweep(evaluated["sweep"], choices)
    patterns = table.patterns
    fresh_scores, repeats, rests = without_repeats(results, verdict, patterns, problem)
    verdict |= {"rests_on_repeats": rests, "winner": None if rests else verdict["winner"]}
    distinct = rows.take(np.unique(patterns, return_index=True)[1])
    curse_tables, curse = diagnose(distinct, results, choices, problem.settings.scaling)
    tables = {
        "read": pd.DataFrame({"line": summary_lines(table)}),
        "columns": column_summary(table),
        "scores": results.scores(list(MODELS)).join(fresh_scores),
        "comparisons": comparisons,
        "sweep": sweep,
        "choices": choices,
        **class_tables(results, rows.classes),
        **curse_tables,
    }
    positive = _positive(table)
    if positive is not None and np.ptp(results.judge.truth):
        tables["curves"], areas = curves(results, list(rows.classes).index(positive))
        tables["scores"] = tables["scores"].merge(areas, how="left")

    return tables, {
        "dataset": name,
        "rows": len(rows.labels),
        "classes": table.class_counts,
        "positive": positive,
        "numeric": table.numeric,
        "categorical": table.categorical,
        "dropped": dict(sorted(table.dropped.items())),
        "missing_cells": np.isnan(rows.cells).sum(),
        "protocol": _protocol(problem, results.answers["row"]),
        "verdict": verdict,
        "k": best_k,
        "models": _models(tables),
        "repeats": repeats,
        "curse": curse,
    }


def _protocol(problem: Problem, answered: pd.Series) -> Metrics:
    rows, plan, classes = problem.rows, problem.plan, len(problem.rows.classes)
    tested = np.bincount(rows.labels[answered.unique()], minlength=classes)
    trained = [np.bincount(rows.labels[train], minlength=classes) for train, _ in plan.splits]
    is_few = tested < _FEW_TESTED
    return {
        "criterion": "balanced_accuracy" if rows.is_imbalanced else "accuracy",
        "splits": len(plan.splits),
        "folds": plan.folds,
        "groups": None if rows.groups is None else rows.groups.max() + 1,
        "rows_tested": tested.sum(),
        "answers": len(answered),
        "barely_tested": dict(zip(rows.classes[is_few], tested[is_few], strict=True)),
        "few_groups": _few_groups(rows),
        "absent_from_training": rows.classes[np.min(trained, axis=0) == 0],
    }


def _few_groups(rows: Rows) -> dict[str, int]:
    if rows.groups is None:
        return {}
    counts = pd.Series(rows.groups).groupby(rows.classes[rows.labels]).nunique()
    return counts[counts < _FEW_GROUPS].to_dict()


def _positive(table: LabelledTable) -> str | None:
    """Of two classes: the one that the user names, or else the rarer, or else the later."""
    counts = table.class_counts
    if len(counts) != 2:
        return None
    return table.positive or min(reversed(counts), key=lambda label: counts[label])


def _sweep(by_split: pd.DataFrame, choices: pd.DataFrame) -> tuple[pd.DataFrame, Metrics]:
    """The mean over the splits' training rows, and the k within a standard error of the best."""
    shared = by_split[by_split["k"] <= by_split.groupby("split")["k"].max().min()]
    means = shared.groupby(["k", "metric"], sort=False)[["score", "score_se"]].mean()
    sweep = means.round(9).reset_index()
    k, metric = best_setting(sweep)
    score, error = sweep.loc[sweep["score"].argmax(), ["score", "score_se"]]
    sweep["ties_for_best"] = sweep["score"] >= score - error
    ties = sweep[sweep["ties_for_best"]]
    return sweep, {
        "best": k,
        "metric": metric,
        "ties_for_best": ties.loc[ties["metric"] == metric, "k"].tolist(),
        "metrics_that_tie": [name for name in ties["metric"].unique() if name != metric],
        "largest_tried": sweep["k"].max(),
        "training_score": score,
        "training_score_se": error,
        "tied_votes": choices["tied_votes"].sum(),
    }


def _models(tables: Tables) -> Metrics:
    models = tables["scores"].set_index("model").to_dict("index")
    for model, by_class in tables["classes"].groupby("model"):
        models[model] |= by_class.set_index("class")[["precision", "recall"]].to_dict()
    return models
