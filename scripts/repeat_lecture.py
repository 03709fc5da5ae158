"""Repeat, on fresh seeds, the lecture's experiments that rest on one."""

from knnlab.studies.lecture.experiments import fresh_seeds
from knnlab.tracking.step import Step


def main(step: Step) -> None:
    tables = fresh_seeds.run(step.settings("lecture", fresh_seeds.Repeated))
    step.write_tables("lecture", tables, "fresh_seeds")
