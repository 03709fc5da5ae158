from knnlab.io.labelled import read_labelled
from knnlab.studies.dataset.evaluate import gather
from knnlab.studies.dataset.rows import Problem
from knnlab.studies.dataset.settings import ComparisonSettings, job_parts
from knnlab.studies.dataset.summary import summarise
from knnlab.tracking.step import Step


def main(step: Step, dataset: str) -> None:
    key = f"datasets.{dataset}"
    settings = step.settings_as(ComparisonSettings, key)
    problem = Problem.of(read_labelled(step, f"data/datasets/{dataset}"), settings)
    parts = job_parts(step.settings(f"{key}.jobs"), step.source(step.settings(f"{key}.path")))
    evaluated = gather(step.read_tables(f"datasets/{dataset}/splits/{part}") for part in parts)
    tables, metrics = summarise(dataset, problem, evaluated)
    step.write_tables(f"datasets/{dataset}", tables)
    step.write_metrics(f"dataset_{dataset}", metrics)
