"""Compute the lecture's geometry: the rule, volumes and distances."""

from knnlab.results.store import Metrics
from knnlab.studies.lecture.experiments import distances, rule, space
from knnlab.tracking.step import Step


def main(step: Step) -> None:
    metrics: Metrics = {}
    results = {"rule": rule.run(), "space": space.run(), "distances": distances.run()}
    for topic, (tables, found) in results.items():
        step.write_tables("lecture", tables, topic)
        metrics |= found
    step.write_metrics("lecture_geometry", metrics)
