"""Run the lecture's examples: blobs, circles, iris, digits and Bayes."""

from knnlab.results.store import Metrics
from knnlab.studies.lecture.experiments import bayes, circles, digits, imbalance, iris, varying_k
from knnlab.studies.lecture.settings import (
    Bayes,
    Circles,
    Digits,
    Imbalance,
    Iris,
    IrisTree,
    ParameterCounts,
    VaryingK,
)
from knnlab.tracking.step import Step


def main(step: Step) -> None:
    splits = step.settings("lecture.splits")
    metrics: Metrics = {}
    results = {
        "varying_k": varying_k.run(step.settings("lecture.varying_k", VaryingK)),
        "circles": circles.run(step.settings("lecture.circles", Circles), splits),
        "imbalance": imbalance.run(step.settings("lecture.imbalance", Imbalance)),
        "iris": iris.run(
            step.settings("lecture.iris", Iris),
            step.settings("lecture.iris_tree", IrisTree),
            splits,
        ),
        "digits": digits.run(step.settings("lecture.digits", Digits), splits),
        "bayes": bayes.run(
            step.settings("lecture.bayes", Bayes),
            step.settings("lecture.parameter_counts", ParameterCounts),
        ),
    }
    for topic, (tables, found) in results.items():
        step.write_tables("lecture", tables, topic)
        metrics |= found
    step.write_metrics("lecture", metrics)
