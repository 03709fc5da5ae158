"""The splits' answers turned into the study's tables and metrics."""

import json
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score, roc_curve

from knnlab.classifiers.choice import LeftOutChoice
from knnlab.evaluation.scores import confusion_counts, precision, recall
from knnlab.io.summary import change_lines, column_summary, summary_lines
from knnlab.results.names import SCORES
from knnlab.results.store import Tables, metrics_json
from knnlab.studies.dataset.curse import Signs, measure_signs
from knnlab.studies.dataset.evaluate import curve_class
from knnlab.studies.dataset.metrics import (
    RESCUES,
    BestK,
    Curse,
    DatasetMetrics,
    Protocol,
    Ranking,
    Repeats,
    Scores,
)
from knnlab.studies.dataset.models import Training
from knnlab.studies.dataset.problem import Problem
from knnlab.studies.dataset.scoring import Results

_FEW_TESTED = 10  # rows of a class
_FEW_GROUPS = 5
_FEWEST_TO_SCORE = 10  # answers on rows that repeat no training row
_MOST_CURVE_POINTS = 200


class Summary(NamedTuple):
    tables: Tables
    metrics: DatasetMetrics


def summarise(name: str, problem: Problem, evaluated: Tables) -> Summary:
    """`evaluated` holds every split's tables. The metrics come rounded, as they are stored."""
    rows, table, choices = problem.rows, problem.rows.table, evaluated["choices"]
    results = Results(evaluated["answers"], problem)
    comparisons, verdict = results.rank()
    fresh_scores, repeats, rests = _without_repeats(results, verdict)
    verdict["rests_on_repeats"], verdict["winner"] = rests, None if rests else verdict["winner"]
    scores = _scores(results, results.models).join(results.with_seed_sd(_average_precision))
    by_class = results.with_seed_sd(_by_class).reset_index()

    knn = Training.on(rows, rows.known, problem.recipe).fit("knn")
    sweep, best_k = _sweep(knn.choice_, choices)
    signs = measure_signs(knn, rows.patterns[rows.known])
    rescues, curse = _curse(signs, results, choices)

    tables = {
        "read": pd.DataFrame({"line": summary_lines(table)}),
        "columns": column_summary(table),
        "scores": scores.join(fresh_scores).reset_index(names="model"),
        "comparisons": comparisons,
        "sweep": sweep,
        "choices": choices,
        "confusion": _confusion(results),
        "classes": by_class,
        "curves": _curves(results),
        "rescues": rescues,
        "hubs": signs.hubs,
    }
    weighs_classes = problem.recipe.criterion in ("balanced_accuracy", "f1") or rows.is_imbalanced
    metrics: DatasetMetrics = {
        "dataset": name,
        "rows": len(rows.labels),
        "classes": dict(zip(rows.classes, np.bincount(rows.labels).tolist(), strict=True)),
        "positive": problem.recipe.positive,
        "rare_class": rows.class_sizes.index[0] if weighs_classes else None,
        "numeric": table.numeric,
        "categorical": table.categorical,
        "text": table.text,
        "dropped": dict(sorted(table.dropped.items())),
        "missing_cells": int(table.features.isna().to_numpy().sum()),
        "changes": change_lines(table),
        "cautions": [caution.message for caution in table.cautions],
        "protocol": _protocol(results),
        "verdict": verdict,
        "k": best_k,
        "models": _models(tables["scores"], by_class),
        "repeats": repeats,
        "curse": curse,
    }
    return Summary(tables, json.loads(metrics_json(dict(metrics))))


def _scores(results: Results, models: list[str]) -> pd.DataFrame:
    table = results.with_seed_sd(lambda part: part.scores(models, list(SCORES)))
    table = table.join(results.standard_errors(models, list(SCORES)))
    return table[[name + suffix for name in SCORES for suffix in ("", "_se", "_seed_sd")]]


def _counts(results: Results) -> np.ndarray:
    classes = len(results.problem.rows.classes)
    return confusion_counts(results.truth, results.answers[results.models].T, classes)


def _confusion(results: Results) -> pd.DataFrame:
    """The counts that are not 0."""
    counts, classes = _counts(results), results.problem.rows.classes
    model, truth, predicted = counts.nonzero()
    return pd.DataFrame(
        {
            "model": np.array(results.models)[model],
            "true": classes[truth],
            "predicted": classes[predicted],
            "count": counts[model, truth, predicted],
        }
    )


def _by_class(results: Results) -> pd.DataFrame:
    counts, levels = _counts(results), [results.models, results.problem.rows.classes]
    return pd.DataFrame(
        {"precision": precision(counts).ravel(), "recall": recall(counts).ravel()},
        pd.MultiIndex.from_product(levels, names=["model", "class"]),
    )


def _models(scores: pd.DataFrame, by_class: pd.DataFrame) -> dict[str, Scores]:
    models: dict[Any, Any] = scores.set_index("model").to_dict("index")
    for model, rows in by_class.groupby("model"):
        models[model] |= rows.drop(columns="model").set_index("class").to_dict()
    return models


def _margins(results: Results) -> tuple[np.ndarray, dict[str, pd.Series]]:
    """Which answers are on the curves' class, and the margin for it of each model that has one."""
    is_positive = results.truth == curve_class(results.problem)
    margins = {model: results.answers[f"{model}_margin"] for model in results.models}
    has_both = is_positive.any() and not is_positive.all()
    return is_positive, {
        model: margin
        for model, margin in margins.items()
        if has_both and model != "majority" and margin.notna().all()
    }


def _average_precision(results: Results) -> pd.DataFrame:
    is_positive, margins = _margins(results)
    areas = {model: average_precision_score(is_positive, by) for model, by in margins.items()}
    return pd.DataFrame({"average_precision": areas}, results.models, dtype=float)


def _curves(results: Results) -> pd.DataFrame:
    """The ROC and precision-recall curves of all splits' answers together."""
    is_positive, margins = _margins(results)
    label, points = results.problem.rows.classes[curve_class(results.problem)], []
    for model, margin in margins.items():
        false_rate, found_rate, _ = roc_curve(is_positive, margin, drop_intermediate=False)
        along = false_rate + found_rate
        for at in np.unique(along.searchsorted(np.linspace(0, 2, _MOST_CURVE_POINTS))):
            found, false = found_rate[at] * is_positive.sum(), false_rate[at] * (~is_positive).sum()
            share = found / (found + false) if at else np.nan
            points.append((model, label, false_rate[at], found_rate[at], share))
    columns = ["model", "class", "false_positive_rate", "recall", "precision"]
    return pd.DataFrame(points, columns=columns)


def _protocol(results: Results) -> Protocol:
    rows, plan = results.problem.rows, results.problem.plan

    def class_sizes(chosen: np.ndarray) -> pd.Series:
        sizes = np.bincount(rows.labels[chosen], minlength=len(rows.classes))
        return pd.Series(sizes, rows.classes)

    tested, groups = class_sizes(results.answers["row"].unique()), rows.table.groups
    trained = pd.concat([class_sizes(train) for train, _ in plan.splits], axis="columns")
    few_groups = {}
    if groups is not None:
        by_class = groups.groupby(rows.classes[rows.labels]).nunique()
        few_groups = by_class[by_class < _FEW_GROUPS].to_dict()
    copies = pd.DataFrame({"pattern": rows.patterns, "unit": rows.units})[rows.is_copy]
    return {
        "criterion": results.problem.recipe.criterion,
        "splits": len(plan.splits),
        "folds": plan.folds,
        "groups": None if groups is None else groups.nunique(),
        "copies_kept_together": int(copies.duplicated().sum()),
        "rows_tested": tested.sum(),
        "answers": len(results.answers),
        "barely_tested": tested[tested < _FEW_TESTED].to_dict(),
        "few_groups": few_groups,
        "absent_from_training": rows.classes[trained.min(axis="columns") == 0].tolist(),
    }


def _sweep(choice: LeftOutChoice, choices: pd.DataFrame) -> tuple[pd.DataFrame, BestK]:
    """The table's one k, which `KNNClassifier("auto")` chose on all the known rows."""
    ties = choice.score - choice.table["score"] <= choice.standard_error + 1e-9
    sweep = choice.table.assign(score=choice.table["score"].abs(), ties_for_best=ties)
    return sweep, {
        "model": "knn",
        "best": choice.k,
        "metric": choice.metric,
        "ties_for_best": list(choice.close),
        "metrics_that_tie": [m for m in sweep["metric"][ties].unique() if m != choice.metric],
        "largest_tried": sweep["k"].max(),
        "training_score": abs(choice.score),
        "training_score_se": choice.standard_error,
        "tied_votes": choices["tied_votes"].sum(),
    }


def _curse(signs: Signs, results: Results, choices: pd.DataFrame) -> tuple[pd.DataFrame, Curse]:
    _, *cures = RESCUES
    tests = results.compare([(cure, "all_columns") for cure in cures])
    table = _scores(results, list(RESCUES))
    dimensions = [choices[f"{name}_dimensions"].quantile(0.5, "lower") for name in RESCUES]
    table.insert(0, "dimensions", dimensions)
    scores: dict[Any, Any] = table.to_dict("index")
    table = table.reset_index(names="model")
    return table.merge(tests[["model", "lead", "adjusted_p"]], how="left"), {
        "distance_contrast": signs.distance_contrast,
        "hubness": signs.hubness,
        "signs": signs.found,
        "helped_by": tests["model"][tests["real"]].tolist(),
        "all_columns": scores["all_columns"],
        "selection": scores["selection"],
        "pca": scores["pca"],
    }


def _without_repeats(results: Results, verdict: Ranking) -> tuple[pd.DataFrame, Repeats, bool]:
    """The scores on test rows that equal no training row, and whether `verdict` needs the others.

    Such rows remain where they are a coincidence, the split is fixed, or the user allows them.
    """
    rows, splits = results.problem.rows, results.problem.plan.splits
    is_repeat = np.hstack([np.isin(rows.patterns[b], rows.patterns[a]) for a, b in splits])
    repeated, fresh = results.answers["row"][is_repeat], results.where(~is_repeat)
    repeats: Repeats = {"rows": repeated.nunique(), "answers": len(repeated)}
    if not is_repeat.any():
        return pd.DataFrame(), repeats, False
    is_suspect = bool(rows.is_copy[repeated].any())
    repeats["by_coincidence"] = not is_suspect
    criterion, leader = results.problem.recipe.criterion, verdict["leader"]
    names = list(dict.fromkeys(["accuracy", "balanced_accuracy", criterion]))
    columns = [f"{name}_without_repeats" for name in names]
    is_spread = fresh.answers["split"].nunique() >= min(len(splits), 2)
    if len(fresh.answers) < _FEWEST_TO_SCORE or not is_spread or not np.ptp(fresh.truth):
        unknown = pd.DataFrame(np.nan, results.models, columns)
        return unknown, repeats, is_suspect and is_repeat.mean() > 0.5

    repeats["verdict_without"] = without = fresh.rank()[1]
    in_the_lead = [leader, *verdict["level_with_leader"]]
    is_overturned = not without["beat_chance"] or without["leader"] not in in_the_lead
    # Fewer rows alone can change a verdict, so the score itself must clearly change.
    change = fresh.scores([leader], [criterion]) - results.scores([leader], [criterion])
    error = fresh.standard_errors([leader], [criterion])
    rests = is_suspect and is_overturned and abs(change.to_numpy()) > 2 * error.to_numpy()
    scores = fresh.with_seed_sd(
        lambda part: part.scores(results.models, names).set_axis(columns, axis="columns")
    )
    return scores, repeats, bool(rests)
