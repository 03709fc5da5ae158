from knnlab.studies.lecture import distances, rule, space
from knnlab.tables.store import Metrics
from knnlab.tracking.step import Step


def main(step: Step) -> None:
    metrics: Metrics = {}
    results = {"rule": rule.run(), "space": space.run(), "distances": distances.run()}
    for topic, (tables, found) in results.items():
        step.write_tables("lecture", tables, topic)
        metrics |= found
    step.write_metrics("lecture_geometry", metrics)
