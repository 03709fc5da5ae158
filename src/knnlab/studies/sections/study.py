"""One section's tables and metrics."""

import logging
import math
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pandas as pd

from knnlab.classifiers.bayes_working import BayesWorking
from knnlab.evaluation.splits import random_splits
from knnlab.io.labelled import LabelledTable
from knnlab.results.store import Metrics, Tables
from knnlab.studies.activity import FIRST_K, NOISE_COLUMNS, TEST_SHARE
from knnlab.studies.noise import follow_models, summarise
from knnlab.studies.sections import split, steps
from knnlab.studies.sections.records import Answers, ByHand, Products, SectionMetrics, Side
from knnlab.studies.sections.settings import SectionSettings
from knnlab.studies.sections.split import Problem
from knnlab.studies.sections.ties import accepted_ranges
from knnlab.studies.worksheets.bayes import BayesProblem, bayes_problem

NOISE_SPLITS = 5
_WIDEST_USEFUL_RANGE = 0.2  # of the accuracies that ties allow; a wider one lets a guess pass


def study_section(
    name: str, table: LabelledTable, section: SectionSettings
) -> tuple[Tables, Metrics]:
    """All seven steps of the activity on the slice `table`, and what the usual mistakes give."""
    problem = split.set_problem(table, section)
    right, noisy = steps.right_attempt(problem), steps.noisy_problems(problem)
    noisiest = noisy[NOISE_COLUMNS[-1]]
    selected = steps.columns_to_select(noisiest, problem.X.shape[1])
    answers, later = _all_answers(right, noisy, selected)

    attempts = steps.later_mistakes(right)
    mistakes = {mistake: attempt.answers() for mistake, attempt in attempts.items()}
    for mistake, wrong in split.mistaken_problems(table, section, problem).items():
        attempts[mistake] = steps.right_attempt(wrong)
        mistakes[mistake], _ = _all_answers(
            attempts[mistake], steps.noisy_problems(wrong), selected
        )

    roles = split.row_roles(problem)
    filled = split.filled_places(table.features, roles)
    handed_in = [
        {"attempt": key, **given, "checksum": attempts.get(key, right).checksums(filled)}
        for key, given in ({"right": answers} | mistakes).items()
    ]
    bayes_tables, by_hand = work_by_hand(section)
    tables = {
        "rows": roles,
        "columns": _columns(table, problem),
        "choice_of_k": _choice_of_k(right),
        "models": pd.DataFrame([{"model": key, **row} for key, row in answers["models"].items()]),
        **bayes_tables,
        "noise_on_the_split": pd.DataFrame(
            [{"noise_columns": int(count), **row} for count, row in answers["noise"].items()]
        ),
        "noise": _noise_over_splits(table, problem),
        "attempts": pd.json_normalize(handed_in),
        "accepted": accepted_ranges(problem, right.scaled, later),
    }
    others = sorted(set(table.labels) - {table.positive})
    metrics: SectionMetrics = {
        "section": name,
        "positive": str(table.positive),
        "negative": others[0] if len(others) == 1 else "the rest",
        "columns": problem.X.shape[1],
        "split": {
            "given": split.split_is_given(table),
            "train": _side(problem.y[problem.train]),
            "test": _side(problem.y[problem.test]),
        },
        "max_k": problem.max_k,
        "rows_under_noise": len(noisiest.y),
        "selected_columns": selected,
        "notes": [*table.notes, *_tie_warnings(name, tables["accepted"])],
        **answers,
        "cv_accuracy_se": right.choice.standard_error,
        "k_within_one_error": list(right.choice.close),
        "tied_votes": right.choice.tie_decided,
        "scaled_inside_folds": steps.scaled_inside_folds(right),
        "by_hand": by_hand,
        "mistakes": mistakes,
    }
    return tables, _with_errors(dict(metrics), len(problem.test), len(noisiest.test))


def _all_answers(
    attempt: steps.Attempt, noisy: dict[int, Problem], selected: int
) -> tuple[Answers, dict[str, Problem]]:
    """The answers to steps 2 to 7, and the problem behind each k-NN accuracy of the last two."""
    answers, noisiest = attempt.answers(), noisy[NOISE_COLUMNS[-1]]
    rescued = steps.rescued(noisiest, selected)
    answers["noise"] = {str(count): steps.measure_noise(each) for count, each in noisy.items()}
    answers["rescue"] = {name: steps.first_accuracy(noisiest, X) for name, X in rescued.items()}
    problems = {f"noise.{count}.knn": each for count, each in noisy.items()}
    problems |= {f"rescue.{name}": replace(noisiest, X=X) for name, X in rescued.items()}
    return answers, problems


def _tie_warnings(name: str, accepted: pd.DataFrame) -> Iterator[str]:
    low, high = accepted.set_index("answer").loc["accuracy_scaled", ["low", "high"]]
    if high - low > _WIDEST_USEFUL_RANGE:
        warning = (
            f"So many rows are equally far apart that any {FIRST_K}-NN accuracy from {low:.2f} to "
            f"{high:.2f} is marked right. Read the students' code, or choose other columns."
        )
        logging.getLogger("knnlab").warning("warning: section %s: %s", name, warning)
        yield warning


def _side(labels: np.ndarray) -> Side:
    return Side(rows=len(labels), positives=int(labels.sum()))


def _with_errors(metrics: Metrics, test_rows: int, noisy_test_rows: int) -> Metrics:
    """Add how far each answer would move with another draw of test rows: its binomial error."""

    def error(share: float, count: int) -> float:
        # A perfect score is uncertain too, so one hit and one miss are added.
        softened = (share * count + 1) / (count + 2)
        return math.sqrt(softened * (1 - softened) / (count + 2))

    for name in ("accuracy_raw", "accuracy_scaled"):
        metrics[f"{name}_se"] = error(metrics[name], test_rows)
    for scores in metrics["models"].values():
        positives, negatives = scores["tp"] + scores["fn"], scores["tn"] + scores["fp"]
        scores["accuracy_se"] = error(scores["accuracy"], test_rows)
        scores["precision_se"] = error(scores["precision"], scores["tp"] + scores["fp"])
        scores["recall_se"] = error(scores["recall"], positives)
        scores["tp_se"] = scores["fn_se"] = positives * scores["recall_se"]
        scores["tn_se"] = scores["fp_se"] = negatives * error(scores["tn"] / negatives, negatives)
    for scores in metrics["noise"].values():
        for name in ("knn", "naive_bayes"):
            scores[f"{name}_se"] = error(scores[name], noisy_test_rows)
    for name, share in list(metrics["rescue"].items()):
        metrics["rescue"][f"{name}_se"] = error(share, noisy_test_rows)
    return metrics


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


def _choice_of_k(right: steps.Attempt) -> pd.DataFrame:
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
        splits = random_splits(problem.y, NOISE_SPLITS, TEST_SHARE, problem.seed, groups)
    kept = np.concatenate(steps.rows_under_noise(problem))
    thinned = [
        (np.flatnonzero(np.isin(kept, train)), np.flatnonzero(np.isin(kept, test)))
        for train, test in splits
    ]
    X, y = table.features.to_numpy()[kept], problem.y[kept]
    return summarise(follow_models(X, y, thinned, problem.seed, NOISE_COLUMNS))


def work_by_hand(section: SectionSettings) -> tuple[Tables, ByHand]:
    """Step 5: Naive Bayes on a table small enough for pencil and paper."""
    if own := section.by_hand:
        query = dict(zip(own.columns[:-1], own.query, strict=True))
        problem = BayesProblem("row", pd.DataFrame(own.rows, columns=own.columns), query)
    else:
        problem = bayes_problem(section.seed)
    workings = {"unsmoothed": problem.unsmoothed, "smoothed": problem.smoothed}
    steps = [_steps(working).assign(smoothing=name) for name, working in workings.items()]
    empty_term, empty_class = problem.empty_bin or (None, None)
    answers = ByHand(
        subject=problem.subject,
        query=problem.query,
        empty_term=empty_term,
        empty_class=empty_class,
        unsmoothed=_products(problem.unsmoothed),
        smoothed=_products(problem.smoothed),
    )
    working = pd.concat(steps, ignore_index=True)
    return {"bayes_rows": problem.table, "bayes_working": working}, answers


def _steps(working: BayesWorking) -> pd.DataFrame:
    table = working.table()
    if not any(working.products.values()):
        table.loc[table["term"] == "posterior", "value"] = math.nan  # by hand, 0/0
    return table


def _products(working: BayesWorking) -> Products:
    products = {str(label): Fraction(product) for label, product in working.products.items()}
    best, total = max(products.values()), sum(products.values())
    leaders = [label for label, product in products.items() if product == best]
    return Products(
        products={label: str(product) for label, product in products.items()},
        prediction=leaders[0] if len(leaders) == 1 else None,
        posterior=float(best / total) if total else math.nan,
    )
