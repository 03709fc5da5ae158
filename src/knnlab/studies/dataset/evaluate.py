"""Every model's answers on the test rows of each split."""

from collections.abc import Iterable, Iterator
from functools import partial

import numpy as np
import pandas as pd

from knnlab.neighbors.threads import run_all, thread_count
from knnlab.neighbors.tiers import repeated
from knnlab.results.store import Tables
from knnlab.results.wording import CONTENDERS
from knnlab.studies.dataset.models import fit_models
from knnlab.studies.dataset.rescues import rescue_answers
from knnlab.studies.dataset.rows import Problem, Rows, Training

_COMPILED_ABOVE_ROWS = 5_000  # for fewer, compiling once costs more than it saves in a run
_THREADED_FROM_CELLS = 100_000
_MOST_CELLS_AT_ONCE = 10_000_000
_MOST_AT_ONCE = 4
_LARGEST_MARGIN = 9999.0  # with six decimals, the ten digits that a table's CSV keeps


def evaluate_splits(problem: Problem, job: int = 0, jobs: int = 1) -> Iterator[Tables]:
    """The tables of one split after another: every `jobs`-th, starting from split `job`.

    `answers` holds class numbers for each test row and, with two classes, each model's margin
    for the second. `sweep` and `choices` hold what was chosen within the training rows.
    """
    numbers = range(job, len(problem.plan.splits), jobs)
    at_once = _splits_at_once(problem.rows)
    for start in range(0, len(numbers), at_once):
        yield from run_all(partial(_evaluate_split, problem), numbers[start : start + at_once])


def gather(parts: Iterable[Tables]) -> Tables:
    """Splits' tables joined in the order of the splits, however they were shared among jobs."""
    by_name: dict[str, list[pd.DataFrame]] = {}
    for part in parts:
        for name, table in part.items():
            by_name.setdefault(name, []).append(table)
    return {
        name: pd.concat(tables).sort_values("split", kind="stable", ignore_index=True)
        for name, tables in by_name.items()
    }


def _splits_at_once(rows: Rows) -> int:
    """A tree grows on one core, so splits run side by side where that pays and memory allows."""
    cells = len(rows.labels) * int(rows.widths.sum())
    if cells < _THREADED_FROM_CELLS:
        return 1
    return max(1, min(thread_count(), _MOST_AT_ONCE, _MOST_CELLS_AT_ONCE // cells))


def _evaluate_split(problem: Problem, number: int) -> Tables:
    train, test = problem.plan.splits[number]
    training = Training.of(problem.rows, train, problem.settings)
    is_large = len(problem.rows.labels) > _COMPILED_ABOVE_ROWS
    with repeated(len(problem.plan.splits) if is_large else 1):
        tables = _evaluate(training, problem.rows, test)
    for table in tables.values():
        table.insert(0, "split", number)
    return tables


def _evaluate(training: Training, rows: Rows, test: np.ndarray) -> Tables:
    models, cells = fit_models(training), rows.cells[test]
    neighbours, support = models.neighbours, models.support(cells)
    rescues = rescue_answers(training, neighbours, cells)

    answers = {model: values.argmax(axis=1) for model, values in support.items()}
    answers |= {name: answer for name, (_, answer) in rescues.items()}
    # A class can be absent from the training rows, which number only those that they have.
    in_table = np.searchsorted(rows.classes, training.rows.classes)
    columns = {"row": test} | {model: in_table[answer] for model, answer in answers.items()}
    if len(rows.classes) == 2:
        for model in CONTENDERS:
            margin = np.diff(support[model])[:, 0].clip(-_LARGEST_MARGIN, _LARGEST_MARGIN)
            columns[f"{model}_margin"] = margin.round(6)

    runner_up, best = np.sort(support["knn"], axis=1)[:, -2:].T
    choices = {
        "k": neighbours.k,
        "metric": neighbours.metric,
        "tied_votes": int((best == runner_up).sum()),
        "leaves": int(models.tree.model.get_n_leaves()),
    } | {f"{name}_dimensions": size for name, (size, _) in rescues.items()}
    return {
        "answers": pd.DataFrame(columns),
        "sweep": neighbours.sweep,
        "choices": pd.DataFrame([choices]),
    }
