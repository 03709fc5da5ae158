"""Fit and test every model on one job's share of a table's splits."""

import sys

from knnlab.io.labelled import read_labelled
from knnlab.studies.dataset.evaluate import evaluate_splits, gather
from knnlab.studies.dataset.rows import Problem
from knnlab.studies.dataset.settings import ComparisonSettings
from knnlab.tracking.step import Step

_SLOW_FROM_CELLS = 200_000


def main(step: Step, dataset: str, part: str) -> None:
    """`part`, such as `2-of-5`, is this job's share of the splits."""
    settings = step.settings(f"datasets.{dataset}", ComparisonSettings)
    problem = Problem.of(read_labelled(step, f"data/datasets/{dataset}"), settings)
    job, jobs = map(int, part.split("-of-"))
    finished = []
    for tables in evaluate_splits(problem, job - 1, jobs):
        finished.append(tables)
        if problem.rows.cells.size >= _SLOW_FROM_CELLS:
            split = tables["choices"]["split"].item() + 1
            print(f"{dataset}: split {split} of {len(problem.plan.splits)} done", file=sys.stderr)
    step.write_tables(f"datasets/{dataset}/splits/{part}", gather(finished))
