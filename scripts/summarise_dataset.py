"""Turn the answers of all of a table's splits into scores and a verdict."""

from pathlib import Path

from knnlab.io.labelled import read_labelled
from knnlab.studies.dataset.evaluate import gather
from knnlab.studies.dataset.metrics import to_stored
from knnlab.studies.dataset.problem import Problem
from knnlab.studies.dataset.settings import ComparisonSettings
from knnlab.studies.dataset.summary import summarise
from knnlab.tracking.step import Step


def main(step: Step, dataset: str) -> None:
    key = f"datasets.{dataset}"
    settings = step.settings(key, ComparisonSettings)
    problem = Problem.of(read_labelled(step, f"data/datasets/{dataset}"), settings)
    parts = dict.fromkeys(Path(path).parent.name for path in step.inputs if "/splits/" in path)
    evaluated = gather(step.read_tables(f"datasets/{dataset}/splits/{part}") for part in parts)
    tables, metrics = summarise(dataset, problem, evaluated)
    step.write_tables(f"datasets/{dataset}", tables)
    step.write_metrics(f"dataset_{dataset}", to_stored(metrics))
