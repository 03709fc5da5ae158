"""Fit and test every model on one job's share of a table's splits."""

from knnlab.io.labelled import read_labelled
from knnlab.results.progress import progress_lines
from knnlab.studies.dataset.evaluate import evaluate_splits
from knnlab.studies.dataset.problem import Problem
from knnlab.studies.dataset.settings import ComparisonSettings
from knnlab.tracking.step import Step


def main(step: Step, dataset: str, part: str) -> None:
    """`part`, such as `2-of-5`, is this job's share of the splits."""
    settings = step.settings(f"datasets.{dataset}", ComparisonSettings)
    problem = Problem.of(read_labelled(step, f"data/datasets/{dataset}"), settings)
    job, jobs = map(int, part.split("-of-"))
    tables = evaluate_splits(problem, job - 1, jobs, progress_lines(f"{dataset}, job {part}"))
    step.write_tables(f"datasets/{dataset}/splits/{part}", tables)
