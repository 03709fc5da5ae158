"""Compute the lecture's geometry: the rule, volumes and distances."""

from knnlab.results.store import Metrics
from knnlab.studies.lecture.experiments import distances, rule, space
from knnlab.studies.lecture.settings import (
    Ball,
    Bins,
    Concentration,
    Distances,
    Rule,
    Scaling,
    Shell,
)
from knnlab.tracking.step import Step


def main(step: Step) -> None:
    metrics: Metrics = {}
    results = {
        "rule": rule.run(
            step.settings("lecture.rule", Rule), step.settings("lecture.scaling", Scaling)
        ),
        "space": space.run(
            step.settings("lecture.bins", Bins),
            step.settings("lecture.ball", Ball),
            step.settings("lecture.shell", Shell),
        ),
        "distances": distances.run(
            step.settings("lecture.distances", Distances),
            step.settings("lecture.concentration", Concentration),
        ),
    }
    for topic, (tables, found) in results.items():
        step.write_tables("lecture", tables, topic)
        metrics |= found
    step.write_metrics("lecture_geometry", metrics)
