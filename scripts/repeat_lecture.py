"""Repeat, on fresh seeds, the lecture's experiments that rest on one."""

from typing import get_type_hints

from knnlab.studies.lecture.experiments import fresh_seeds
from knnlab.tracking.step import Step


def main(step: Step) -> None:
    models = get_type_hints(fresh_seeds.Trials)
    trials = {key: step.settings(f"lecture.{key}", model) for key, model in models.items()}
    splits, count = step.settings("lecture.splits"), step.settings("lecture.fresh_seeds")
    tables = fresh_seeds.run(fresh_seeds.Trials(**trials), splits, count)
    step.write_tables("lecture", tables, "fresh_seeds")
