"""Run the lecture's examples: blobs, circles, iris, digits and Bayes."""

from knnlab.results.store import Metrics
from knnlab.studies.lecture.experiments import bayes, circles, digits, imbalance, iris, varying_k
from knnlab.tracking.step import Step


def main(step: Step) -> None:
    splits = step.settings("lecture.splits")
    metrics: Metrics = {}
    results = {
        "varying_k": varying_k.run(),
        "circles": circles.run(splits),
        "imbalance": imbalance.run(),
        "iris": iris.run(splits),
        "digits": digits.run(splits),
        "bayes": bayes.run(),
    }
    for topic, (tables, found) in results.items():
        step.write_tables("lecture", tables, topic)
        metrics |= found
    step.write_metrics("lecture", metrics)
