"""Compute the lecture's geometry: the rule, volumes and distances."""

from knnlab.studies.lecture.experiments import geometry
from knnlab.studies.lecture.settings import GeometrySettings
from knnlab.tracking.step import Step


def main(step: Step) -> None:
    tables, metrics = geometry.run(step.settings("lecture", GeometrySettings))
    step.write_tables("lecture", tables, "geometry")
    step.write_metrics("lecture_geometry", metrics)
