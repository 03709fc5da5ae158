"""Repeat, on fresh seeds, the lecture's experiments that rest on one."""

from knnlab.studies.lecture.experiments import fresh_seeds
from knnlab.studies.lecture.settings import LectureSettings
from knnlab.tracking.step import Step


def main(step: Step) -> None:
    settings = step.settings("lecture", LectureSettings)
    tables = fresh_seeds.run(settings.splits, settings.fresh_seeds)
    step.write_tables("lecture", tables, "fresh_seeds")
